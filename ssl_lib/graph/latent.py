"""Latent semantic analysis: the main directions of a corpus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ssl_lib.basics.checks import Floats, Matrix
from ssl_lib.basics.linalg import unit_length

DIMENSIONS = 200


@dataclass(frozen=True, eq=False)
class Projection:
    """Onto the directions, to length 1, less the corpus's mean, and to length 1 again."""

    columns: NDArray[np.bool_]
    directions: Floats
    mean: Floats
    typical: float

    def familiar(self, X: Matrix) -> Floats:
        """How much of each unit row is in `columns`: 1 for a typical share or more."""
        return np.minimum((X * X) @ self.columns / self.typical, 1)

    def __call__(self, X: Matrix) -> Floats:
        Z = unit_length(X[:, self.columns] @ self.directions)
        centred = Z - self.mean * Z.any(axis=1, keepdims=True)
        # What is left of a document that *is* the mean is rounding error, and no direction.
        return unit_length(centred * (np.vecdot(centred, centred) > 1e-8)[:, None])


def fit_projection(X: Matrix) -> Projection:
    """The leading right singular vectors of X."""
    from sklearn.utils.extmath import randomized_svd

    columns = (X != 0).sum(axis=0) > 1  # a word seen once relates no two documents
    directions = np.zeros((0, 1), dtype=X.dtype)
    if columns.any():
        shared = X[:, columns]
        *_, vectors = randomized_svd(
            shared,
            min(DIMENSIONS, *shared.shape),
            n_iter=2,
            power_iteration_normalizer="LU",
            random_state=0,
        )
        directions = np.ascontiguousarray(vectors.T)
    mean = unit_length(X[:, columns] @ directions).mean(axis=0)
    return Projection(columns, directions, mean, max(float(np.median((X * X) @ columns)), 1e-9))
