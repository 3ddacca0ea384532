"""Progress bars, which appear only when work takes long."""

from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from threading import RLock
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE = 3  # seconds before a bar appears
# Set by a caller that runs jobs side by side. Each job then has no bar, and one thread.
silent = ContextVar("silent", default=False)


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
