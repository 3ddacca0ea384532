"""The classifier as the label notebook uses it: sets of names in, sets of names out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.classification.graph_classifier import GraphClassifier
from ssl_lib.graph.document_graph import Graph
from ssl_lib.graph.neighbors import index
from ssl_lib.your_texts.spelling import OTHER, LabelSet, label_key

_FOLDS = 5
_DOUBT = 0.4  # the lead of another class over the given one, at which a label is questioned
_UNLIKE = 0.05  # the share of the first file's own documents that would be flagged


@dataclass(frozen=True, eq=False)
class Guesses:
    """`nearest` is the labelled document of the greatest `cosine`, or -1 if none shares a word."""

    labels: list[LabelSet]
    confidence: Floats
    nearest: Ints
    cosine: Floats


class Labeller:
    """It has a model only once two documents that are not empty have different labels."""

    def __init__(self, X: Matrix, graph: Graph, given: Mapping[int, LabelSet]) -> None:
        self.X, self.graph = X, graph
        self.given = {d: labels for d, labels in given.items() if graph.node[d] >= 0}
        self.examples = np.array(sorted(self.given), dtype=np.intp)
        self.classes = sorted({label for labels in self.given.values() for label in labels})
        self.several = any(len(labels) > 1 for labels in self.given.values())
        self.y = self._encode(self.given)
        self.model = self._fit(self.given)

    def infer(self, new: Matrix | None = None) -> Guesses:
        """Guesses for the rows of X, or for new rows."""
        X = self.X if new is None else new
        labels: list[LabelSet] = [()] * X.shape[0]
        confidence, nearest, cosine = (
            np.zeros(len(labels)),
            np.full(len(labels), -1),
            np.zeros(len(labels)),
        )
        if self.model:
            codes = self.model.transduction_ if new is None else self.model.predict(new)
            scores = (
                self.model.label_distributions_ if new is None else self.model.predict_proba(new)
            )
            on = codes == 1 if self.several else codes[:, None] == np.arange(len(self.classes))
            on = self._other_alone(on, scores)
            labels = [tuple(self.classes[c] for c in np.flatnonzero(row)) for row in on]
            confidence = np.where(on, scores, 1 - scores).min(axis=1) * on.any(axis=1)
        if len(self.examples):
            found = index(unit_length(self.X[self.examples])).search(1, unit_length(X)).tocoo()
            nearest[found.row], cosine[found.row] = self.examples[found.col], found.data
        return Guesses(labels, confidence, nearest, cosine)

    def unlike(self, old: Guesses, new: Guesses) -> Any:
        """Whether each new document is less like the examples than nearly all the old ones were."""
        usual = np.delete(old.confidence * old.cosine, self.examples)
        cut = np.quantile(usual[usual > 0], _UNLIKE) if usual.any() else 0
        return new.confidence * new.cosine <= cut

    def questioned(self) -> dict[int, str]:
        """The labelled documents that the others put firmly in another class, most firmly first."""
        nodes = np.unique(self.graph.node[self.examples], return_inverse=True)[1]
        leads = []
        for fold in progress(range(_FOLDS), "Checking the labels"):
            held = set(self.examples[nodes % _FOLDS == fold].tolist())
            rest = {d: labels for d, labels in self.given.items() if d not in held}
            if not held or (model := self._fit(rest)) is None:
                continue
            names = [self.classes[code] for code in model.classes_]
            taught = {label for labels in rest.values() for label in labels}
            for d in (d for d in held if taught.issuperset(self.given[d])):
                scores, own = model.label_distributions_[d], np.isin(names, self.given[d])
                other = np.where(own, 0, scores)
                leads.append((other.max() - scores[own].max(), d, names[other.argmax()]))
        return {d: name for lead, d, name in sorted(leads, reverse=True) if lead > _DOUBT}

    def _other_alone(self, on: NDArray[np.bool_], scores: Floats) -> NDArray[np.bool_]:
        """Where `other` is one of several labels, only the best of them stays."""
        other = [label_key(label) == OTHER for label in self.classes]
        best = np.arange(len(other)) == scores.argmax(axis=1, keepdims=True)
        return np.where(on[:, other].any(axis=1, keepdims=True), best, on)

    def _encode(self, given: Mapping[int, LabelSet]) -> Ints:
        code = {label: number for number, label in enumerate(self.classes)}
        y = np.full((self.X.shape[0], len(code)) if self.several else self.X.shape[0], -1)
        for document, labels in given.items():
            y[document] = [name in labels for name in code] if self.several else code[labels[0]]
        return y

    def _fit(self, given: Mapping[int, LabelSet]) -> GraphClassifier | None:
        if len(set(given.values())) < 2:
            return None
        return GraphClassifier().fit(self.X, self._encode(given), graph=self.graph)
