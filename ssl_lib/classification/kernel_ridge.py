"""Ridge regression from the labelled documents, on smoothed vectors and on words."""

from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.progress import progress
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.kernel import RIDGE, View

MAX_EXAMPLES = 4000


@dataclass(frozen=True, eq=False)
class Ridge:
    """score(i, class) = the sum over examples j of k(i, j) * weights[j, class].

    `kept` gives each example's position among the labelled nodes, and `Y` its classes.
    """

    examples: View
    kept: Ints
    Y: Floats
    weights: Floats

    def scores(self, documents: View) -> Floats:
        def block(some: slice) -> Floats:
            return self.examples.smoothed_part(documents.H[some]) @ self.weights

        pieces = blocks(len(documents.H), len(self.weights), 500_000)
        smoothed = np.vstack(in_threads(block, pieces, "Scores"))
        return smoothed + self.examples.words * (documents.X @ (self.examples.X.T @ self.weights))


def fit_ridge(labelled: View, Y: Floats) -> Ridge:
    """Solve (K + RIDGE * I) weights = Y.

    Past MAX_EXAMPLES labels, only that many get a weight, but the weights fit all the labels.
    """
    kept = _share_out(Y)
    examples = labelled[kept]
    K = examples.likeness(examples).astype(np.float64)
    if len(kept) == len(Y):
        weights = np.linalg.solve(K + RIDGE * np.eye(len(K)), Y)
    else:
        system, moments = RIDGE * K + 1e-4 * np.eye(len(K)), np.zeros((len(K), Y.shape[1]))
        for block in progress(blocks(len(Y), len(K), 8_000_000), "Labels"):
            across = examples.likeness(labelled[block]).astype(np.float64)
            system += across @ across.T
            moments += across @ Y[block]
        weights = np.linalg.solve(system, moments)
    return Ridge(examples, kept, Y[kept], weights.astype(np.float64))


def _share_out(Y: Floats) -> Ints:
    """Up to MAX_EXAMPLES rows, taken from the classes in turn, so that a rare one keeps all."""
    shuffled = np.random.default_rng(0).permutation(len(Y))
    member = np.column_stack([Y > 0, ~Y.any(axis=1)])[shuffled]
    turn = np.where(member, member.cumsum(axis=0), len(Y)).min(axis=1)
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:MAX_EXAMPLES]])
