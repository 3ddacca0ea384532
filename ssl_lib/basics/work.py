"""Long work, done in short pieces: it shares the cores, shows progress and stops on Ctrl-C."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import RLock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 3  # seconds before a bar appears
# Set by a caller that runs jobs side by side. Each job then has no bar, and one thread.
silent = ContextVar("silent", default=False)
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_LIMITS = ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def progress(
    items: Iterable[T] | None, title: str, total: int | None = None, *, at_once: bool = False
) -> Any:
    """The items, with a bar on standard error if they take long. TQDM_DISABLE=1 hides it."""
    options = {"disable": True} if silent.get() else {}  # False would override TQDM_DISABLE
    delay = 0 if at_once else PATIENCE
    return _tqdm()(items, title, total, False, ncols=80, mininterval=1, delay=delay, **options)


def bars_disabled() -> bool:
    """Whether TQDM_DISABLE is on, as tqdm itself reads it."""
    with _tqdm()(delay=PATIENCE) as bar:
        return bool(bar.disable)


def in_threads(work: Callable[[T], R], pieces: Sequence[T], title: str) -> list[R]:
    """`work(piece)` for each piece, in order."""
    if len(pieces) == 1:
        return [work(pieces[0])]
    with own_threads() as pool:
        if pool is None:
            return list(map(work, progress(pieces, title)))
        return list(progress(pool.map(work, pieces), title, len(pieces)))


@contextmanager
def own_threads() -> Iterator[ThreadPoolExecutor | None]:
    """The threads that BLAS is allowed go to `in_threads`, so OMP_NUM_THREADS rules both.

    After a product, BLAS's threads spin for a while on the cores that ours need. So work that
    takes turns between the two is quicker if all of it runs in here.
    """
    threads = allowed_threads()
    if _pool.get() or threads == 1:
        yield _pool.get()
        return
    with _blas().limit(limits=1):
        pool = ThreadPoolExecutor(threads, initializer=_work_alone)
        token = _pool.set(pool)
        try:
            yield pool
        finally:
            _pool.reset(token)
            pool.shutdown(cancel_futures=True)


def allowed_threads() -> int:
    """As many as BLAS may use."""
    if silent.get():
        return 1
    if libraries := _blas().info():
        return min(library["num_threads"] for library in libraries)

    # threadpoolctl cannot see Apple's Accelerate, so read the limits as a BLAS would.
    from joblib import cpu_count

    values = [os.environ.get(name, "").partition(",")[0].strip() for name in _LIMITS]
    limits = [int(value) for value in values if value.isdecimal() and int(value) > 0]
    return min([cpu_count(), *limits])


def blocks(n_rows: int, row_size: int, entries: int = 4_000_000) -> list[slice]:
    """Runs of rows, each with at most so many entries in all."""
    step = max(1, entries // max(row_size, 1))
    return [slice(start, start + step) for start in range(0, max(n_rows, 1), step)]


def _work_alone() -> None:
    """A pool's thread starts no threads of its own."""
    _pool.set(None)
    silent.set(True)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _tqdm() -> Any:
    """tqdm, with a lock for threads only.

    Its own lock is a semaphore. Python 3.14 starts a process to watch that, which warns of a leak
    when a notebook's kernel is stopped.
    """
    from tqdm import tqdm

    class Bar(tqdm):
        pass

    Bar.set_lock(RLock())
    return Bar
