"""The default classifier: a first guess from the labels, improved by learning from the guesses."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from ssl_lib._utils.linalg import blocks, ratio
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.kernel import class_overlap, several_classes, view
from ssl_lib.classification.kernel_ridge import Ridge, fit_ridge
from ssl_lib.graph.document_graph import Graph, Points

ROUNDS = 6
SHARPNESS = 8  # turns a score into a logit
THRESHOLD = 0.25  # of a strong score: above it, a document is guessed to have a class
GUESS_RIDGE = 10


@dataclass(frozen=True, eq=False)
class Model:
    """logits = scale * first + second + bias, where `second` is learned from the guesses.

    `on_island` says which classes have an example on each island of the graph, and `reached`
    whether a node's island has any label. A document has its best class, and any other whose logit
    is above `threshold`. That is infinite unless some example has several classes.
    """

    ridge: Ridge
    overlap: float
    on_island: NDArray[np.bool_]
    reached: NDArray[np.bool_]
    scale: float
    coefficients: Floats
    bias: Floats
    threshold: float

    def probabilities(self, points: Points, allowed: NDArray[np.bool_]) -> Floats:
        """The less a document is like any example, the flatter. Only an `allowed` class can win."""
        documents = view(points, self.overlap)
        return self._finish(self.ridge.scores(documents), documents.H, points.familiar, allowed)

    def _finish(
        self, first: Floats, H: Floats, familiar: Floats, allowed: NDArray[np.bool_]
    ) -> Floats:
        logits = self.scale * first + H @ self.coefficients.astype(H.dtype) + self.bias
        # A class that is not allowed stays below both the best allowed one and the threshold.
        ceiling = np.where(allowed, logits, logits.min()).max(axis=1, keepdims=True)
        ceiling = np.minimum(ceiling, self.threshold)
        logits = np.where(allowed, logits, np.minimum(logits, ceiling - 1))
        sureness = (self._nearness(H, logits.argmax(axis=1)) * familiar).clip(0.05)
        competing = softmax(logits * sureness[:, None], axis=1)
        if np.isinf(self.threshold):
            return competing
        independent = expit(logits - self.threshold)
        mixed = (1 - self.overlap) * competing + self.overlap * independent
        # To be one of several, a class must pass the threshold, and so must the runner-up.
        one_of_several = np.minimum(independent, _runner_up(independent)[:, None])
        return np.maximum(mixed, one_of_several)

    def _nearness(self, H: Floats, answers: Ints) -> Floats:
        """Each document's greatest cosine with an example of its answer."""
        nearest = np.zeros(len(H))
        for answer in np.unique(answers):
            examples = self.ridge.examples.H[self.ridge.Y[:, answer] > 0]
            rows = np.flatnonzero(answers == answer)
            for some in blocks(len(rows), len(examples)):
                nearest[rows[some]] = (H[rows[some]] @ examples.T).max(axis=1, initial=0)
        return nearest


def default_trust(n_guessed: int, n_labelled: int, n_classes: int) -> float:
    """The weight of the second score: high only if guesses far outnumber labels and classes."""
    return 0.8 * n_guessed / (n_guessed + 10 * n_labelled + 40 * n_classes)


def learn(
    graph: Graph, labelled: Ints, Y: Floats, *, trust: float | None = None, **kernel: Any
) -> tuple[Model, Floats]:
    """Fit to the nodes `labelled`, whose rows of Y hold their classes. Also every node's chances.

    `trust`, and the weights of the kernel's terms, can be set in order to measure their worth.
    """
    overlap = class_overlap(Y)
    documents = replace(view(graph.points, overlap), **kernel)
    reached = np.isin(graph.component, graph.component[labelled])
    if trust is None:
        trust = default_trust(int(reached.sum()) - len(labelled), *Y.shape) / (1 + overlap)
    ridge = fit_ridge(documents[labelled], Y)
    scores = ridge.scores(documents)
    first, Z, H = (
        A if reached.all() else A[reached] for A in (scores, graph.points.Z, documents.H)
    )
    given = np.searchsorted(np.flatnonzero(reached), labelled)
    # With few labels every score is small, so each is measured against a typical strong one.
    best = first.max(axis=1)
    unit = (1 - overlap) * (best - first.mean(axis=1)).mean() + overlap * np.quantile(best, 0.99)
    scale = SHARPNESS / max(float(unit), 1e-6)
    start = scale * first

    def guess(logits: Floats) -> Floats:
        chances = softmax(logits, axis=1)
        if overlap:
            chances += overlap * (expit(logits - SHARPNESS * THRESHOLD) - chances)
        chances[given] = Y
        return chances

    inverse = np.linalg.inv(Z.T @ Z + GUESS_RIDGE * np.eye(Z.shape[1]))
    guesses = guess(start)
    for _ in progress(range(ROUNDS), "Guesses"):
        coefficients = inverse @ (Z.T @ (guesses - guesses.mean(axis=0)).astype(Z.dtype))
        second = (H @ coefficients.astype(H.dtype)).astype(np.float64)
        # Each class keeps the mean and spread of its first score, so none can swallow another.
        gain = trust * ratio(start.std(axis=0), second.std(axis=0).round(9))
        mixed = (1 - trust) * scale * first + gain * second
        bias = (start - mixed).mean(axis=0)
        guesses = (guesses + guess(mixed + bias)) / 2
    on_island = np.zeros((graph.component.max() + 1, Y.shape[1]), dtype=bool)
    np.logical_or.at(on_island, graph.component[labelled], Y > 0)
    threshold = _threshold(mixed + bias, Y)
    scale, coefficients = (1 - trust) * scale, gain * coefficients
    model = Model(ridge, overlap, on_island, reached, scale, coefficients, bias, threshold)
    return model, model._finish(
        scores, documents.H, graph.points.familiar, on_island[graph.component]
    )


def _threshold(logits: Floats, Y: Floats) -> float:
    """The logit above which documents get a second class as often as the examples have one."""
    if not (share := several_classes(Y).mean()):
        return np.inf
    return max(float(np.quantile(_runner_up(logits), 1 - share)), SHARPNESS * THRESHOLD)


def _runner_up(scores: Floats) -> Floats:
    return np.partition(scores, -2, axis=1)[:, -2]
