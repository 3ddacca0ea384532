"""The row-wise product of a CSR matrix and a dense one (SpMM), compiled by numba.

The algorithm is that of SciPy's `csr_matvecs`, with its loop unrolled and its rows shared among
threads. SciPy's uses one core, and even there makes `build_graph` on a large corpus about a third
slower.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats

Unsigned: TypeAlias = NDArray[np.uint32]  # which spares numba a test for negative indices

_PIECES = 15


class Rows(NamedTuple):
    """A CSR matrix for compiled loops. Row i has the entries from starts[i] to starts[i + 1]."""

    starts: Unsigned
    columns: Unsigned
    values: Floats


def rows_of(A: sparse.csr_array) -> Rows:
    columns = A.indices.astype(np.int32, copy=False).view(np.uint32)
    return Rows(A.indptr.astype(np.uint32), columns, A.data)


def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """The loop as machine code, which is kept for later processes if any folder can be written."""
    options: dict[str, Any] = {"nogil": True, "fastmath": {"contract", "reassoc"}}
    try:
        return numba.njit(loop, cache=True, **options)
    except RuntimeError:
        return numba.njit(loop, **options)


def sparse_product(A: sparse.csr_array, B: Floats) -> Floats:
    """A @ B. Each row is one thread's work, so the number of threads cannot change a bit of it."""
    dtype = np.result_type(A.dtype, B.dtype)
    rows = rows_of(A.astype(dtype, copy=False))
    B = np.ascontiguousarray(B, dtype)
    result = np.zeros((A.shape[0], B.shape[1]), dtype)

    def fill(piece: tuple[int, int]) -> None:
        _add_product(rows, *piece, B, result)

    # Runs of rows that have about as many entries each.
    cuts = np.searchsorted(rows.starts, np.linspace(0, A.nnz, _PIECES + 1))
    in_threads(fill, list(pairwise(np.unique(cuts))), "Product")
    return result


@compiled
def _add_product(A: Rows, first_row: int, end_row: int, B: Floats, result: Floats) -> None:
    """Four rows of B at a time, so that the waits for memory overlap."""
    starts, columns, values = A
    for row in range(first_row, end_row):
        start, end = np.int64(starts[row]), np.int64(starts[row + 1])
        leftover = end - (end - start) % 4
        for entry in range(start, leftover, 4):
            a, b, c, d = values[entry], values[entry + 1], values[entry + 2], values[entry + 3]
            i, j, k, m = columns[entry], columns[entry + 1], columns[entry + 2], columns[entry + 3]
            for e in range(B.shape[1]):
                result[row, e] += a * B[i, e] + b * B[j, e] + c * B[k, e] + d * B[m, e]
        for entry in range(leftover, end):
            a, i = values[entry], columns[entry]
            for e in range(B.shape[1]):
                result[row, e] += a * B[i, e]
