"""The default classifier's steps, in order: a kernel, kernel ridge regression, self-training."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.validation import Floats
from ssl_lib.classification.confidence import nearness, only_allowed, probabilities
from ssl_lib.classification.descriptions import Descriptions, ZeroShot, fit_zero_shot
from ssl_lib.classification.examples import Examples
from ssl_lib.classification.kernel_ridge import LEAST_RIDGE, RIDGE, KernelRidge, fit_kernel_ridge
from ssl_lib.classification.kernels import Features, average, candidate_kernels
from ssl_lib.classification.leave_one_out import graph_prior, weigh_kernels
from ssl_lib.classification.multilabel import class_overlap, second_class_threshold
from ssl_lib.classification.self_training import SelfTraining, default_trust, self_train
from ssl_lib.graph.document_graph import Graph, Points

BALANCE = 0.2
SHARPNESS = 8  # the logit of a typical strong score


@dataclass(frozen=True, eq=False)
class Model:
    """`ridge` has the labelled nodes as its first examples, and then the descriptions.

    `has_example` says which classes have one in each connected component of the graph. A document
    has its best class, and any other whose logit is above `threshold`.
    """

    kernel_weights: dict[str, float]
    overlap: float
    ridge: KernelRidge
    zero_shot: ZeroShot | None
    scale: float
    self_training: SelfTraining
    threshold: float
    has_example: NDArray[np.bool_]

    def predict_proba(self, points: Points, allowed: NDArray[np.bool_]) -> Floats:
        """For new documents. Only an `allowed` class can win."""
        documents = Features.of(points, self.overlap)
        first = self.ridge.scores(documents)
        if self.zero_shot:
            first = self.zero_shot.adjust(first, documents)
        logits = self.self_training.logits(self.scale * first, documents.smoothed)
        return self.probabilities(logits, documents.smoothed, points.familiar, allowed)

    def probabilities(
        self, logits: Floats, H: Floats, familiar: Floats, allowed: NDArray[np.bool_]
    ) -> Floats:
        logits = only_allowed(logits, allowed, self.threshold)
        near = nearness(H, logits.argmax(axis=1), self.ridge.examples.smoothed, self.ridge.Y)
        return probabilities(logits, near * familiar, self.threshold, self.overlap)


def fit_model(
    graph: Graph,
    labelled: Examples,
    descriptions: Descriptions | None = None,
    kernel: str | Mapping[str, float] = "auto",
    ridge: float = RIDGE,
    balance: float = BALANCE,
    trust: float | None = None,
) -> tuple[Model, Floats]:
    """The model, and each node's probabilities. The options are those of `GraphClassifier`."""
    n_labelled, n_classes = labelled.Y.shape
    overlap = class_overlap(labelled.Y)
    documents = Features.of(graph.points, overlap)
    examples, Y = documents[labelled.nodes], labelled.Y
    ridges = np.maximum(ridge / labelled.weights, LEAST_RIDGE)
    has_example = np.zeros((graph.component.max() + 1, n_classes), dtype=bool)
    np.logical_or.at(has_example, graph.component[labelled.nodes], Y > 0)

    candidates = candidate_kernels(documents, overlap, kernel)
    prior = graph_prior(n_classes, described=descriptions is not None)
    weights = weigh_kernels(candidates, examples, Y, ridges, prior)
    mixture = average(candidates, weights)

    if descriptions:
        described = Features.of(graph.place(descriptions.X), overlap)
        own_ridges = np.full(len(described), ridge)
        alone = fit_kernel_ridge(mixture, described, descriptions.Y, own_ridges)
        examples = examples.followed_by(described)
        Y, ridges = np.vstack([Y, descriptions.Y]), np.append(ridges, own_ridges)
        has_example |= graph.touched(descriptions.X).T @ descriptions.Y > 0
    # The ridge shrinks a class's scores the more, the fewer examples it has. This makes up for it.
    targets = Y / Y.sum(axis=0).clip(1) ** balance
    regression = fit_kernel_ridge(mixture, examples, targets, ridges)
    first, zero_shot = regression.scores(documents), None
    if descriptions:
        zero_shot = fit_zero_shot(first, alone, documents, n_labelled / n_classes)
        first = zero_shot.adjust(first, documents)

    # Only the nodes that are connected to some example get pseudo-labels.
    reached = has_example[graph.component].any(axis=1)
    nodes = np.flatnonzero(reached)
    rows = slice(None) if reached.all() else nodes  # a slice copies nothing
    if trust is None:
        trust = default_trust(len(nodes) - n_labelled, n_labelled, n_classes)
        trust *= _belief_in_graph(weights) ** 2 / (1 + overlap)
    scale = _scale(first[rows], overlap)
    H = documents.smoothed
    given = np.searchsorted(nodes, labelled.nodes)
    self_training = self_train(
        scale * first[rows], graph.points.Z[rows], H[rows], given, labelled.Y, trust, overlap
    )
    logits = self_training.logits(scale * first, H)
    threshold = second_class_threshold(logits[rows], labelled.Y)
    model = Model(
        weights, overlap, regression, zero_shot, scale, self_training, threshold, has_example
    )
    return model, model.probabilities(
        logits, H, graph.points.familiar, has_example[graph.component]
    )


def _belief_in_graph(weights: dict[str, float]) -> float:
    """Self-training leans on the graph, so it is trusted only as far as the graph's kernel is."""
    return weights.get("graph", 0) + weights.get("custom", 0) + weights.get("mixed", 0) / 2


def _scale(scores: Floats, overlap: float) -> float:
    """With few labels every score is small, so each is measured against a typical strong one."""
    best = scores.max(axis=1)
    lead = (best - scores.mean(axis=1)).mean()
    strong = (1 - overlap) * lead + overlap * np.quantile(best, 0.99)
    return SHARPNESS / max(float(strong), 1e-6)
