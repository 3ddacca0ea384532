"""The default classifier: a first guess from the labels, improved by learning from the guesses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from ssl_lib.basics.checks import Floats, Ints
from ssl_lib.basics.linalg import ratio
from ssl_lib.graph.documents import Graph, Points
from ssl_lib.propagation.ridge import Ridge, fit_ridge, view

ROUNDS = 6
SHARPNESS = 8  # turns a score into a logit
THRESHOLD = 0.25  # of a strong score: above it, a document has a class, if it may have several
GUESS_RIDGE = 10


@dataclass(frozen=True, eq=False)
class Model:
    """logits = scale * first + second + bias, where `second` is learned from the guesses.

    `reached` says whether a chain of shared words leads from each node to a label.
    """

    ridge: Ridge
    Y: Floats
    multilabel: bool
    reached: NDArray[np.bool_]
    scale: float
    coefficients: Floats
    bias: Floats

    def probabilities(self, points: Points) -> Floats:
        """For the graph's nodes or for new documents. The less like any example, the flatter."""
        points = view(points, self.multilabel)
        logits = self.scale * self.ridge.scores(points) + points.H @ self.coefficients + self.bias
        if self.multilabel:
            return expit(logits)
        answers, nearest = logits.argmax(axis=1), np.zeros(len(logits))
        for answer in np.unique(answers):
            examples = self.ridge.H[self.Y[:, answer] > 0]
            nearest[answers == answer] = (points.H[answers == answer] @ examples.T).max(axis=1)
        return softmax(logits * nearest.clip(0.05)[:, None], axis=1)


def default_trust(n_guessed: int, n_labelled: int, n_classes: int) -> float:
    """The weight of the second score: high only if guesses far outnumber labels and classes."""
    return 0.8 * n_guessed / (n_guessed + 10 * n_labelled + 40 * n_classes)


def learn(
    graph: Graph, labelled: Ints, Y: Floats, multilabel: bool = False, *, trust: float | None = None
) -> Model:
    """Fit to the nodes `labelled`, whose rows of Y hold their classes."""
    points, reached = view(graph.points, multilabel), np.isin(graph.island, graph.island[labelled])
    if trust is None:
        trust = default_trust(reached.sum() - len(labelled), *Y.shape) / (1 + multilabel)
    ridge = fit_ridge(points, labelled, Y)
    first, Z, H = (
        ridge.scores(points)[reached],
        points.Z[reached].astype(np.float64),
        points.H[reached],
    )
    given = np.searchsorted(np.flatnonzero(reached), labelled)
    # With few labels every score is small, so each is measured against a typical strong one.
    best = first.max(axis=1)
    unit = np.quantile(best, 0.99) if multilabel else (best - first.mean(axis=1)).mean()
    scale = SHARPNESS / max(float(unit), 1e-6)
    start = scale * first - SHARPNESS * THRESHOLD * multilabel

    def guess(logits: Floats) -> Floats:
        chances = expit(logits) if multilabel else softmax(logits, axis=1)
        chances[given] = Y
        return chances

    solver = np.linalg.solve(Z.T @ Z + GUESS_RIDGE * np.eye(Z.shape[1]), Z.T)
    guesses = guess(start)
    for _ in range(ROUNDS):
        coefficients = solver @ (guesses - guesses.mean(axis=0))
        second = H @ coefficients
        # Each class keeps the mean and spread of its first score, so none can swallow another.
        gain = trust * ratio(start.std(axis=0), second.std(axis=0).round(9))
        mixed = (1 - trust) * scale * first + gain * second
        bias = (start - mixed).mean(axis=0)
        guesses = (guesses + guess(mixed + bias)) / 2
    bias[~Y.any(axis=0)] = -1e3  # a class with no example in the graph is never inferred
    return Model(ridge, Y, multilabel, reached, (1 - trust) * scale, gain * coefficients, bias)
