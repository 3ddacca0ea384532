"""How alike two documents are to the default classifier, and to the choice of its examples."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Floats, Ints, Matrix, dense
from ssl_lib.graph.document_graph import Points

RIDGE = 0.3  # added to an example's likeness to itself, since its label may mislead


@dataclass(frozen=True, eq=False)
class View:
    """Documents, with the kernel k(i, j) = linear * s + cubic * s³ + words * x_i · x_j.

    Here s = h_i · h_j. Its linear term carries a label far, and its cube tells close classes apart.
    """

    H: Floats
    X: Matrix
    linear: float
    cubic: float
    words: float

    def __getitem__(self, rows: Ints | slice) -> "View":
        return replace(self, H=self.H[rows], X=self.X[rows])

    def likeness(self, other: "View") -> Floats:
        return self.smoothed_part(other.H).T + self.words * dense(self.X @ other.X.T)

    def smoothed_part(self, H: Floats) -> Floats:
        s = H @ self.H.T
        return s * (self.linear + self.cubic * s * s)


def view(points: Points, overlap: float = 0) -> View:
    """Overlapping classes are told apart by words, so they get more words and less smoothing.

    `overlap` runs from 0, if each example has one class, to 1: see `class_overlap`.
    """
    H = unit_length(points.H + overlap * points.Z) if overlap else points.H
    return View(H, points.X, linear=(1 + overlap) / 2, cubic=1 - overlap, words=0.5 + overlap)


def class_overlap(Y: Floats) -> float:
    """How far the classes overlap, from 0 to 1, by how many of the examples have several.

    It is 0 for one such example, and rises in even steps, so that no answer changes the model much.
    It reaches 1 at a twentieth of the examples and four more.
    """
    return float(np.clip((several_classes(Y).sum() - 1) / (3 + len(Y) / 20), 0, 1))


def several_classes(Y: Floats) -> NDArray[np.bool_]:
    """Whether each example has several classes. Copies that disagree, half and half, do not."""
    return Y.sum(axis=1) >= 1.5
