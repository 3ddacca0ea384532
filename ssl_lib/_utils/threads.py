"""Long work in short pieces, which share the cores and stop on Ctrl-C.

The pool is the standard library's `ThreadPoolExecutor`, held to BLAS's limit by threadpoolctl.
Sparse products and the search for neighbours are most of `build_graph`'s work on a large corpus,
and without it they would use one core.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from ssl_lib._utils.progress import progress, silent

T = TypeVar("T")
R = TypeVar("R")

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_LIMITS = ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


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


def _work_alone() -> None:
    """A pool's thread starts no threads of its own."""
    _pool.set(None)
    silent.set(True)


@cache
def _blas() -> ThreadpoolController:
    """Without any BLAS that was built for one thread, such as the one that cvxpy's SCS loads."""
    blas = ThreadpoolController().select(user_api="blas")
    threaded = [found for found in blas.info() if found.get("threading_layer") != "disabled"]
    return blas.select(filepath=[found["filepath"] for found in threaded])
