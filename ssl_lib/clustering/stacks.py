"""Stacks: arrays of runs by clusters by nodes, in which every run advances at once.

The long axis comes last because NumPy is then quick at sums and maxima over the clusters.
"""

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import product
from ssl_lib._utils.validation import Floats, Matrix


def stack_product(A: Matrix, stack: Floats) -> Floats:
    """`A @ stack[run, cluster]` for every run and cluster, as one product. A may be sparse."""
    n_runs, n_clusters, length = stack.shape
    vectors = stack.reshape(n_runs * n_clusters, length)
    result = product(A, vectors.T).T if sparse.issparse(A) else vectors @ A.T
    return np.ascontiguousarray(result).reshape(n_runs, n_clusters, A.shape[0])
