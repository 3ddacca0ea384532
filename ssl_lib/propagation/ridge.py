"""Ridge regression from the labelled documents, on smoothed vectors and on words."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ssl_lib.basics.checks import Floats, Ints, Matrix, dense
from ssl_lib.basics.linalg import conjugate_gradients
from ssl_lib.graph.documents import Points
from ssl_lib.graph.latent import unit_length

WORDS = 0.5  # the weight of the documents as given, beside 1 for their smoothed vectors
RIDGE = 0.3


def view(points: Points, multilabel: bool) -> Points:
    """Classes that overlap are told apart by detail, so they get less smoothing and more words."""
    if not multilabel:
        return points
    return replace(points, H=unit_length(points.H + points.Z), X=points.X * 3**0.5)


def likeness(a: Points, rows: Ints | slice, b: Points, columns: Ints | slice) -> Floats:
    """The kernel k(i, j) = h_i · h_j + WORDS * x_i · x_j."""
    return a.H[rows] @ b.H[columns].T + WORDS * dense(a.X[rows] @ b.X[columns].T)


@dataclass(frozen=True, eq=False)
class Ridge:
    """score(i, class) = the sum over labelled j of k(i, j) * weights[j, class]."""

    H: Floats
    X: Matrix
    weights: Floats

    def scores(self, points: Points) -> Floats:
        return _spread(points.H, points.X, self.H, self.X, self.weights)


def fit_ridge(points: Points, labelled: Ints, Y: Floats) -> Ridge:
    """Solve (K + RIDGE * I) weights = Y, without forming K, so that the labels may be many."""
    H, X = points.H[labelled].astype(np.float64), points.X[labelled].astype(np.float64)
    used = X[:, np.unique(X.indices)] if sparse.issparse(X) else X
    weights, converged = conjugate_gradients(
        lambda A: _spread(H, used, H, used, A) + RIDGE * A, Y, np.ones((len(Y), 1)), 1e-7
    )
    if not converged:
        raise RuntimeError("The regression on the labelled documents did not converge")
    return Ridge(H, X, weights)


def _spread(H: Floats, X: Matrix, H_labelled: Floats, X_labelled: Matrix, A: Floats) -> Floats:
    return H @ (H_labelled.T @ A) + WORDS * (X @ (X_labelled.T @ A))
