"""Independent trials, whose results do not depend on their order or on the number of workers."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")


def digest(value: Any) -> str:
    """A hash of plain data that is the same in every process and on every computer."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def trial_seed(seed: int, *key: str | int) -> int:
    """A 32-bit seed from the run's seed and the trial's key, never from its position."""
    return int(digest([seed, *key])[:8], 16)


def run_trials(
    trial: Callable[..., T], arguments: Sequence[tuple[Any, ...]], n_jobs: int, title: str
) -> list[T]:
    """`trial(*args)` for each tuple of arguments, in order, with a progress bar."""
    calls = (delayed(_on_one_thread)(trial, args) for args in arguments)
    results = Parallel(n_jobs, return_as="generator")(calls)
    return list(tqdm(results, title, len(arguments), mininterval=2, ncols=80))


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings a BLAS of its own, which must be loaded first)

    return ThreadpoolController()


def _on_one_thread(trial: Callable[..., T], args: tuple[Any, ...]) -> T:
    # A threaded BLAS adds up in another order, and so rounds differently.
    with _thread_pools().limit(limits=1):
        return trial(*args)
