"""Independent trials, whose results depend neither on their order nor on where they are run."""

import pickle
import pkgutil
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import cloudpickle
import joblib
from threadpoolctl import ThreadpoolController

from ssl_book.hashes import (
    OUR_PACKAGES,
    hash_inputs,
    hash_json,
    hash_source,
    installed_versions,
    notebook_source,
)
from ssl_book.settings import Settings, top_package
from ssl_book.workers import run_locally, run_on_cluster
from ssl_lib._utils.atomic_files import write_whole
from ssl_lib._utils.progress import progress, silent

T = TypeVar("T")

# Their versions are recorded with a table, and a worker may have no other.
PACKAGES = {"numpy", "scipy", "scikit-learn", "nltk", "gensim", "tomotopy", "kmedoids", "numba"}
PACKAGES |= {"graphlearning", "scikit-activeml", "sentence-transformers", "torch"}
PACKAGES |= {"active-semi-supervised-clustering", "sdpa-python", "setfit"}

# A process runs the source that it loaded, whatever has been edited since.
_source_as_loaded = cache(hash_source)
_versions_as_loaded = cache(installed_versions)
_source_as_loaded("ssl_lib")
_source_as_loaded("ssl_book")
_ALONE = RLock()


@dataclass(frozen=True)
class Software:
    """What a notebook and its workers must agree on: hashes of sources, and versions."""

    sources: dict[str, str]
    versions: dict[str, str]

    def differences(self, other: "Software") -> list[str]:
        """The packages that both have, but not alike."""
        mine, theirs = self.sources | self.versions, other.sources | other.versions
        return [name for name in mine if name in theirs and mine[name] != theirs[name]]


def trial_seed(seed: int, *key: str | int) -> int:
    """A 32-bit seed from the run's seed and the trial's key, never from its position."""
    return int(hash_json([seed, *key])[:8], 16)


def run_trials(
    trial: Callable[..., T], arguments: Sequence[tuple[Any, ...]], settings: Settings, title: str
) -> list[T]:
    """`trial(*args)` for each tuple of arguments, in order, with a progress bar.

    Each result is saved as it comes in, until the table is written, so that a run can resume. Any
    data that a trial reads must therefore be among its arguments, or come from a corpus or a file
    that the parameters name.
    """
    names = _trial_names(trial, arguments, settings)
    paths = {name: _folder(settings) / f"{name}.trial" for name in names}
    results = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
    if results:
        print(f"{title}: {len(results)} of {len(names)} were finished earlier", file=sys.stderr)

    missing = {
        name: args for name, args in zip(names, arguments, strict=True) if name not in results
    }
    if missing:
        expected = _software([*OUR_PACKAGES, *settings.own_packages()])
        calls = (partial(_run, name, trial, args, expected) for name, args in missing.items())
        if settings.scheduler:
            finished = run_on_cluster(calls, settings.scheduler)
        else:
            finished = run_locally(calls, settings.n_jobs)
        with closing(finished):
            for name, result in progress(finished, title, len(missing), at_once=True):
                write_whole(paths[name], result)
                results[name] = result
    return [pickle.loads(results[name]) for name in names]


def import_method(name: str) -> Any:
    """The class `package:Name`. Its source is hashed as it is loaded, before any later edit."""
    _source_as_loaded(top_package(name))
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


def _trial_names(
    trial: Callable[..., Any], arguments: Sequence[tuple[Any, ...]], settings: Settings
) -> list[str]:
    """For each trial, a hash of all that its result depends on."""
    run = [
        notebook_source(),
        [_source_as_loaded(package) for package in [*OUR_PACKAGES, *settings.own_packages()]],
        [hash_source(package) for package in OUR_PACKAGES],  # a module may be loaded late
        sorted(_versions_as_loaded().items()),
        sys.version,
        hash_inputs(settings),
        _hash_value(settings),
        _hash_value(trial),
    ]
    # Many trials share one corpus, which is hashed once.
    distinct = {id(value): value for args in arguments for value in args}
    hashes = {key: _hash_value(value) for key, value in distinct.items()}
    return [hash_json([run, [hashes[id(value)] for value in args]]) for args in arguments]


def _hash_value(value: Any) -> str:
    if isinstance(value, Settings):
        return hash_json(value.model_dump(mode="json"))  # without `n_jobs` and its like
    try:
        return joblib.hash(value)
    except pickle.PicklingError:  # a lambda, say: its trial is run again, and never resumed
        return uuid.uuid4().hex


def _software(packages: Sequence[str]) -> Software:
    sources = {package: _source_as_loaded(package) for package in packages}
    versions = {name: v for name, v in _versions_as_loaded().items() if name in PACKAGES}
    return Software(sources, versions)


def _run(
    name: str, trial: Callable[..., Any], args: tuple[Any, ...], expected: Software
) -> tuple[str, bytes]:
    """The worker's side of `run_trials`."""
    if other := _software(list(expected.sources)).differences(expected):
        raise RuntimeError(
            f"A worker has another version of {', '.join(other)} than this notebook. Install the "
            "same on both, and start both again"
        )
    with one_thread():
        return name, cloudpickle.dumps(trial(*args))
