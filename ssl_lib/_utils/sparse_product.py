"""Compiled loops over sparse matrices, and the commonest: a product with a dense matrix."""

from typing import Any

import numba
import numpy as np
from scipy import sparse

from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats


def compiled(loop: Any) -> Any:
    """The loop as machine code, which is kept for later processes if any folder can be written."""
    options: Any = {"nogil": True, "fastmath": {"contract", "reassoc"}}
    try:
        return numba.njit(loop, cache=True, **options)
    except RuntimeError:
        return numba.njit(loop, **options)


def large_product(A: sparse.csr_array, B: Floats) -> Floats:
    """A @ B. Each row is one thread's work, so the number of threads cannot change a bit of it."""
    dtype = np.result_type(A.dtype, B.dtype)
    result = np.zeros((A.shape[0], B.shape[1]), dtype)
    starts, columns, values = unsigned(A.astype(dtype, copy=False))
    B = np.ascontiguousarray(B, dtype)
    cuts = np.unique([0, *np.searchsorted(starts, np.linspace(0, A.nnz, 16)[:-1]), len(result)])

    def fill(piece: int) -> None:
        rows = slice(cuts[piece], cuts[piece + 1])
        _add_product(starts[rows.start :], columns, values, B, result[rows])

    in_threads(fill, range(len(cuts) - 1), "Product")
    return result


def unsigned(A: sparse.csr_array) -> tuple[Any, Any, Any]:
    """Its three arrays, in a form that spares numba a test for negative indices."""
    columns = A.indices.astype(np.int32, copy=False).view(np.uint32)
    return A.indptr.astype(np.uint32), columns, A.data


@compiled
def _add_product(starts: Any, columns: Any, values: Any, B: Any, result: Any) -> None:
    """Four rows of B at a time, so that the waits for memory overlap."""
    for row in range(len(result)):
        last = starts[row + 1] - 1
        for a in range(starts[row], last + 1, 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            p, q, r, s = values[a], values[b] * (b > a), values[c] * (c > b), values[d] * (d > c)
            i, j, k, m = columns[a], columns[b], columns[c], columns[d]
            for e in range(B.shape[1]):
                result[row, e] += p * B[i, e] + q * B[j, e] + r * B[k, e] + s * B[m, e]
