"""Independent trials, whose results depend neither on their order nor on where they are run."""

import hashlib
import json
import pickle
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import cloudpickle
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from ssl_book.dask_backend import dask_backend
from ssl_book.fingerprints import code_of, fingerprint, installed
from ssl_book.settings import Settings, top_package
from ssl_lib._utils.atomic_files import write_whole
from ssl_lib._utils.progress import progress, silent

T = TypeVar("T")

# Their versions are recorded with a table, and a worker may have no other.
PACKAGES = {"numpy", "scipy", "scikit-learn", "nltk", "gensim", "tomotopy", "kmedoids", "numba"}
PACKAGES |= {"graphlearning", "scikit-activeml", "sentence-transformers", "torch"}
PACKAGES |= {"active-semi-supervised-clustering", "sdpa-python"}

_as_loaded, _installed = cache(code_of), cache(installed)
_as_loaded("ssl_lib")
_as_loaded("ssl_book")
_ALONE = RLock()


def digest(value: Any) -> str:
    """A hash of plain data that is the same in every process and on every computer."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def trial_seed(seed: int, *key: str | int) -> int:
    """A 32-bit seed from the run's seed and the trial's key, never from its position."""
    return int(digest([seed, *key])[:8], 16)


def run_trials(
    trial: Callable[..., T], arguments: Sequence[tuple[Any, ...]], settings: Settings, title: str
) -> list[T]:
    """`trial(*args)` for each tuple of arguments, in order, with a progress bar.

    Each result is saved as it comes in, until the table is written, so that a run can resume. A
    trial must therefore read nothing but its arguments and the variables that it names.
    """
    code = {
        package: _as_loaded(package)
        for package in ["ssl_lib", "ssl_book", *settings.own_packages()]
    }
    versions = {name: _installed()[name] for name in sorted(PACKAGES & _installed().keys())}
    on_disk = list(map(code_of, code))
    run = fingerprint([code, on_disk, sorted(_installed().items()), sys.version, settings, trial])
    distinct = {id(value): value for args in arguments for value in args}
    names = {key: fingerprint(value) for key, value in distinct.items()}
    paths = [
        _folder(settings) / f"{digest([run, *(names[id(value)] for value in args)])}.trial"
        for args in arguments
    ]
    found = {path: path.read_bytes() for path in paths if path.exists()}
    missing = {path: args for path, args in zip(paths, arguments, strict=True) if path not in found}
    if found:
        print(f"{title}: {len(found)} of {len(paths)} were finished earlier", file=sys.stderr)
    if missing:
        with dask_backend(settings.scheduler) if settings.scheduler else nullcontext() as backend:
            workers = Parallel(settings.n_jobs, backend, "generator_unordered", batch_size=1)
            calls = (delayed(_run)(trial, a, str(p), code, versions) for p, a in missing.items())
            for path, result in progress(workers(calls), title, len(missing), at_once=True):
                write_whole(Path(path), result)
                found[Path(path)] = result
    return [pickle.loads(found[path]) for path in paths]


def import_method(name: str) -> Any:
    """The class `package:Name`. Its source is hashed as it is loaded, before any later edit."""
    _as_loaded(top_package(name))
    return pkgutil.resolve_name(name)


def forget_trials(settings: Settings) -> None:
    """Delete the saved trials of this output, and no other file."""
    for path in _folder(settings).glob("*.trial"):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        _folder(settings).rmdir()


@contextmanager
def one_thread() -> Iterator[None]:
    """A threaded BLAS adds up in another order, and so rounds differently.

    The limit holds for a whole process, as does the seed that some peers use. So a worker with
    several threads runs its trials in turn.
    """
    with _ALONE, _thread_pools().limit(limits=1):
        token = silent.set(True)
        try:
            yield
        finally:
            silent.reset(token)


def _folder(settings: Settings) -> Path:
    return settings.output.with_suffix(".trials")


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings a BLAS of its own, which must be loaded first)

    return ThreadpoolController()


def _run(
    trial: Callable[..., Any],
    args: tuple[Any, ...],
    name: str,
    code: dict[str, str],
    versions: dict[str, str],
) -> tuple[str, bytes]:
    other = [package for package in code if _as_loaded(package) != code[package]]
    other += [p for p, version in versions.items() if _installed().get(p, version) != version]
    if other:
        raise RuntimeError(
            f"A worker has another version of {', '.join(other)} than this notebook. Install the "
            "same on both, and start both again"
        )
    with one_thread():
        return name, cloudpickle.dumps(trial(*args))
