"""Running calls side by side. Each answer is given as soon as it is ready, in any order."""

import sys
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import TypeVar

from joblib import Parallel, delayed

T = TypeVar("T")


def run_locally(calls: Iterator[Callable[[], T]], n_jobs: int) -> Generator[T, None, None]:
    """In `n_jobs` processes on this computer."""
    workers = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
    return workers(delayed(call)() for call in calls)


def run_on_cluster(calls: Iterator[Callable[[], T]], address: str) -> Generator[T, None, None]:
    """On the workers of a Dask scheduler.

    joblib's Dask back end would wait for ever on a call that Dask has given up.
    """
    try:
        from distributed.client import Client, ClosedClientError, as_completed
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
        # Each call carries its own data, so only a few are sent ahead.
        futures = (client.submit(call, pure=False) for call in calls)
        ahead = 2 * sum(client.nthreads().values())
        running = as_completed(list(islice(futures, ahead)), loop=client.loop)
        for future in running:
            if future.status == "error":
                future.result()  # raises the call's own error, which may be an OSError too
            try:
                yield future.result()
                running.update(list(islice(futures, 1)))
            except (CancelledError, ClosedClientError, OSError) as error:
                raise ConnectionError(
                    f"The scheduler at {address} was lost. "
                    "Run again to resume from the finished trials"
                ) from error
