"""A joblib back end that sends its tasks to a Dask scheduler.

joblib's own waits for ever when Dask gives a task up, as it does one that has killed several
workers. This one raises Dask's error. Each task carries its own data, so a lost worker loses none.
"""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from joblib import ParallelBackendBase


class _Dask(ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client, self.executor = client, client.get_executor(pure=False)

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, sum(self.client.nthreads().values()))  # at 1, joblib would work here

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        future = self.executor.submit(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()


@contextmanager
def dask_backend(address: str) -> Iterator[ParallelBackendBase]:
    """The back end for one run. On leaving, whatever has not started is cancelled."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError(
            '`scheduler` needs the cluster extra: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr)
            client.wait_for_workers(1)
        try:
            yield _Dask(client)
        except CancelledError as error:
            raise ConnectionError(
                f"The scheduler at {address} was lost. Run again to resume from the finished trials"
            ) from error
