"""`GraphClassifier` on sets of label names, and two warnings that come from it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ssl_lib import GraphClassifier, knn_graph
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.graph.document_graph import Graph
from ssl_lib.your_texts.label.codebook import Descriptions
from ssl_lib.your_texts.spelling import OTHER, LabelSet, label_key

_FOLDS = 5
_DOUBT = 0.4  # the lead of another class over the given one, at which a label is questioned
_UNLIKE = 0.05  # the share of the first file's own documents that would be flagged


@dataclass(frozen=True, eq=False)
class Predictions:
    """`nearest` is the example of the greatest `cosine`, or -1 if none shares a word.

    If a class's description is nearer still, `cosine` is that one's.
    """

    labels: list[LabelSet]
    confidence: Floats
    nearest: Ints
    cosine: Floats

    @property
    def familiarity(self) -> Floats:
        """Low for a document that is unlike anything labelled."""
        return self.confidence * self.cosine


class Labeller:
    """`model` is None until two documents or descriptions that are not empty differ in label."""

    def __init__(
        self,
        X: Matrix,
        graph: Graph,
        given: Mapping[int, LabelSet],
        described: Descriptions | None = None,
    ) -> None:
        self.X = X
        self.graph = graph
        self.given = {d: labels for d, labels in given.items() if graph.node[d] >= 0}
        self.examples = np.array(sorted(self.given), dtype=np.intp)
        self.described = described
        self.classes = sorted(self._classes_of(self.given))
        self.multi_label = any(len(labels) > 1 for labels in self.given.values())
        self.y = self._encode(self.given)
        self.model = self._fit(self.given)

    @property
    def descriptions(self) -> tuple[Matrix, list[int]] | None:
        """As the classifier and the suggester take them."""
        if self.described is None:
            return None
        return self.described.X, [self.classes.index(name) for name in self.described.classes]

    def predict(self, new: Matrix | None = None) -> Predictions:
        """For the rows of X, or for new rows."""
        X = self.X if new is None else new
        nearest, cosine = self._nearest_examples(X)
        if self.model is None:
            return Predictions([()] * X.shape[0], np.zeros(X.shape[0]), nearest, cosine)
        if new is None:
            y, scores = self.model.transduction_, self.model.label_distributions_
        else:
            y, scores = self.model.predict(new), self.model.predict_proba(new)
        chosen = y == 1 if self.multi_label else y[:, None] == np.arange(len(self.classes))
        chosen = self._keep_other_alone(chosen, scores)
        labels = [tuple(self.classes[c] for c in np.flatnonzero(row)) for row in chosen]
        # A set of labels is as sure as the least sure of its yeses and noes.
        confidence = np.where(chosen, scores, 1 - scores).min(axis=1)
        confidence[~chosen.any(axis=1)] = 0
        return Predictions(labels, confidence, nearest, cosine)

    def unlike_examples(self, old: Predictions, new: Predictions) -> NDArray[np.bool_]:
        """Whether each new document is less like the examples than nearly all the old ones were."""
        usual = np.delete(old.familiarity, self.examples)
        threshold = np.quantile(usual[usual > 0], _UNLIKE) if usual.any() else 0
        return new.familiarity <= threshold

    def questioned(self) -> dict[int, str]:
        """The examples that cross-validation puts firmly in another class, most firmly first."""
        # By node, so that copies are held out together.
        fold_of = np.unique(self.graph.node[self.examples], return_inverse=True)[1] % _FOLDS
        rivals = []
        for fold in progress(range(_FOLDS), "Checking the labels"):
            rivals += self._rivals(set(self.examples[fold_of == fold].tolist()))
        return {d: rival for lead, d, rival in sorted(rivals, reverse=True) if lead > _DOUBT}

    def _rivals(self, held_out: set[int]) -> list[tuple[float, int, str]]:
        """For each example held out: the lead of the best other class, the example, that class."""
        rest = {d: labels for d, labels in self.given.items() if d not in held_out}
        model = self._fit(rest) if held_out else None
        if model is None:
            return []
        names = [self.classes[code] for code in model.classes_]
        learned = self._classes_of(rest)
        rivals = []
        for d in held_out:
            if learned.issuperset(self.given[d]):
                scores, is_own = model.label_distributions_[d], np.isin(names, self.given[d])
                others = np.where(is_own, 0, scores)
                rivals.append((others.max() - scores[is_own].max(), d, names[others.argmax()]))
        return rivals

    def _nearest_examples(self, X: Matrix) -> tuple[Ints, Floats]:
        nearest, cosine = np.full(X.shape[0], -1), np.zeros(X.shape[0])
        if len(self.examples):
            found = knn_graph(self.X[self.examples], 1, queries=X).tocoo()
            nearest[found.row] = self.examples[found.col]
            cosine[found.row] = found.data
        if self.described:
            to_description = knn_graph(self.described.X, 1, queries=X).sum(axis=1)
            cosine = np.maximum(cosine, to_description)
        return nearest, cosine

    def _label_sets(self, given: Mapping[int, LabelSet]) -> set[LabelSet]:
        """The distinct answers among these examples and the descriptions."""
        described = self.described.classes if self.described else []
        return {*given.values(), *((name,) for name in described)}

    def _classes_of(self, given: Mapping[int, LabelSet]) -> set[str]:
        return {label for labels in self._label_sets(given) for label in labels}

    def _keep_other_alone(self, chosen: NDArray[np.bool_], scores: Floats) -> NDArray[np.bool_]:
        """Where `other` is one of several labels, only the best of them stays."""
        is_other = [label_key(label) == OTHER for label in self.classes]
        best = np.arange(len(self.classes)) == scores.argmax(axis=1, keepdims=True)
        return np.where(chosen[:, is_other].any(axis=1, keepdims=True), best, chosen)

    def _encode(self, given: Mapping[int, LabelSet]) -> Ints:
        """The labels as `y`, with -1 for an unlabelled document."""
        if self.multi_label:
            y = np.full((self.X.shape[0], len(self.classes)), -1)
            for d, labels in given.items():
                y[d] = [name in labels for name in self.classes]
            return y
        code = {name: number for number, name in enumerate(self.classes)}
        codes = np.full(self.X.shape[0], -1)
        for d, (label,) in given.items():
            codes[d] = code[label]
        return codes

    def _fit(self, given: Mapping[int, LabelSet]) -> GraphClassifier | None:
        if len(self._label_sets(given)) < 2:
            return None
        y = self._encode(given)
        return GraphClassifier().fit(self.X, y, descriptions=self.descriptions, graph=self.graph)
