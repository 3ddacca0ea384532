"""Labels for every document, from labels for a few."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ssl_lib._utils.labels import read_labels, switched_on, write_labels
from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_count, checked_vectors
from ssl_lib.classification.kernel import view
from ssl_lib.classification.labelled_nodes import labelled_nodes
from ssl_lib.classification.self_training import learn
from ssl_lib.graph.document_graph import Graph, graph_for


class GraphClassifier(ClassifierMixin, BaseEstimator):
    """A semi-supervised classifier for very few labels, with nothing to tune.

    After `fit`, `transduction_` holds a label for each row and `label_distributions_` a
    probability for each of `classes_`. A row's largest probability is its confidence.

    One model serves for one label to a document and for several. A document gets its best class,
    and any other whose score is above 0.5, which happens about as often as the examples have
    several. If some examples have no class, "none" competes to be the best.

    Rows are compared by their cosine, as suits texts: their lengths play no part.

    A given label is always kept. A document that no chain of shared words joins to a labelled one
    stays unlabelled: -1 among numbers and otherwise None, with uniform probabilities.
    """

    def fit(self, X: Matrix, y: Any, *, graph: Graph | None = None) -> Self:
        """Learn from all the rows of X, dense or sparse, and the labels that some of them have.

        `y` has a label for each row, or None, NaN, pd.NA or -1. For several labels to a document,
        it has a column of 1 and 0 for each class, and whole rows of -1 where unlabelled.
        """
        X = checked_vectors(self, X, reset=True)
        labels = read_labels(y, X.shape[0])
        if len(np.unique(labels.Y, axis=0)) < 2:
            found = "only one class" if labels.given.any() else "no class"
            raise ValueError(f"y labels {found}. Label at least two documents, differently")
        graph = graph_for(X, graph)
        nodes, Y, _ = labelled_nodes(graph, labels)
        if not Y[:, : len(labels.classes)].any():
            raise ValueError("Every document that has a class is empty: its row of X is zero")
        model, self._scores = learn(graph, nodes, Y)
        self.classes_, self._labels, self._graph, self._model = labels.classes, labels, graph, model
        self._scores[nodes] = Y

        known = (graph.node >= 0) & model.reached[graph.node]
        scores = np.where(known[:, None], self._scores[graph.node], 1 / len(self.classes_))
        scores[labels.given] = labels.targets
        self.label_distributions_ = scores[:, : len(self.classes_)]
        self.transduction_ = write_labels(labels, scores, known | labels.given)
        return self

    def predict(self, X: Matrix) -> NDArray[Any]:
        """Labels for new documents. A copy of a document seen in `fit` gets that one's label."""
        scores, known = self._infer(X)
        return write_labels(self._labels, scores, known)

    def predict_proba(self, X: Matrix) -> Floats:
        """As `label_distributions_`, for new documents."""
        return self._infer(X)[0][:, : len(self.classes_)]

    def score(self, X: Matrix, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The share of documents whose labels are exactly right. One left unlabelled is wrong.

        Rows that `y` leaves unlabelled cannot be judged, and are left out.
        """
        scores, known = self._infer(X)
        truth = read_labels(y, len(known))
        if not truth.given.any():
            raise ValueError("y has no label to score against")
        if truth.multilabel != self._labels.multilabel:
            raise ValueError("y must have the form that it had in fit: a label, or a row of them")
        expected = write_labels(truth, truth.targets, truth.given[truth.given])
        right = write_labels(self._labels, scores, known)[truth.given] == expected
        weights = None if sample_weight is None else np.asarray(sample_weight)[truth.given]
        return float(np.average(right.reshape(len(right), -1).all(axis=1), weights=weights))

    def explain(self, X: Matrix, n_examples: int = 3) -> tuple[Ints, Floats]:
        """For each row of X, the labelled rows that most caused its label, and the pull of each.

        The rows are those of `fit`, strongest first; a place with no example holds -1 and 0. The
        first score of a class is a sum with a term for each labelled document, and these are the
        largest terms among the examples of the predicted classes.
        """
        check_count(n_examples, "n_examples")
        scores, known = self._infer(X)
        graph, model = self._graph, self._model
        nodes, _, rows = labelled_nodes(graph, self._labels)
        nodes, rows = nodes[model.ridge.kept], rows[model.ridge.kept]
        chosen = switched_on(scores)
        X = checked_vectors(self, X, reset=False)
        documents, node = view(graph.place(X), model.overlap), graph.find(X)
        credit = (model.ridge.weights.clip(0) * (model.ridge.Y > 0)).T

        def block(some: slice) -> tuple[Ints, Floats]:
            pulls = (chosen[some] * known[some, None]) @ credit
            pulls *= documents[some].likeness(model.ridge.examples)
            # A labelled document's label is caused by nothing but itself.
            itself = (node[some, None] == nodes).astype(float)
            pulls = np.where(itself.any(axis=1, keepdims=True), itself, pulls)
            pulls = np.pad(pulls.clip(0), [(0, 0), (0, n_examples)])
            order = np.argsort(-pulls, kind="stable")[:, :n_examples].copy()
            return order, np.take_along_axis(pulls, order, axis=1)

        found = in_threads(block, blocks(len(node), len(nodes), 1_000_000), "Causes")
        order, pulls = map(np.vstack, zip(*found, strict=True))
        return np.where(pulls > 0, np.pad(rows, (0, n_examples))[order], -1), pulls

    def _infer(self, X: Matrix) -> tuple[Floats, NDArray[np.bool_]]:
        check_is_fitted(self)
        X = checked_vectors(self, X, reset=False)
        graph, model = self._graph, self._model
        node, touched = graph.find(X), graph.touched(X)
        known = touched @ np.bincount(graph.component, model.reached) > 0
        scores = np.where(known[:, None], self._scores[node], 1 / len(self.classes_))
        if (new := known & (node < 0)).any():
            scores[new] = model.probabilities(
                graph.place(X[new]), touched[new] @ model.on_island > 0
            )
        return scores, known

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = True
        return tags
