"""Labels for every document, from labels for a few."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ssl_lib._utils.labels import read_labels, switched_on, write_labels
from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_count, checked_vectors
from ssl_lib.classification.descriptions import Described, read_described
from ssl_lib.classification.examples import check_usable, check_weights, labelled_nodes, tells_apart
from ssl_lib.classification.kernel_ridge import LEAST_RIDGE, RIDGE
from ssl_lib.classification.kernels import Features
from ssl_lib.classification.model import BALANCE, fit_model
from ssl_lib.graph.document_graph import Graph, graph_for


class GraphClassifier(ClassifierMixin, BaseEstimator):
    """A semi-supervised classifier for any number of labels, with nothing to tune.

    After `fit`, `transduction_` holds a label for each row and `label_distributions_` a
    probability for each of `classes_`. With one label to a row, the largest is its confidence.
    `kernel_weights_` says how far the labels made it trust the graph, the words and the embeddings.

    One model serves for one label to a document and for several. A document gets its best class,
    and any other whose score is above 0.5, which happens about as often as the examples have
    several. If some examples have no class, "none" competes to be the best.

    Rows are compared by their cosine, as suits texts: their lengths play no part.

    A given label is always kept. A document that no chain of shared words joins to an example
    stays unlabelled: -1 among numbers and otherwise None, with uniform probabilities.

    The options are there to measure what each part is worth:

    - `kernel`: "auto" weighs the kernels "graph", "mixed", "words" and "embeddings" by their
      leave-one-out likelihood. Or name one. Or give a dict of weights for the terms `smoothed`,
      `smoothed_cubed`, `words`, `presence`, `embeddings`, `embeddings_cubed` and `constant`.
    - `ridge`: the penalty of kernel ridge regression.
    - `balance`: from 0 to 1. A class's score is divided by its number of examples to this power.
      Raise it to find more of the rare classes, with more false alarms.
    - `trust`: the weight of self-training, from 0 to 1. By default it follows from the data.
    """

    def __init__(
        self,
        *,
        kernel: str | Mapping[str, float] = "auto",
        ridge: float = RIDGE,
        balance: float = BALANCE,
        trust: float | None = None,
    ) -> None:
        self.kernel = kernel
        self.ridge = ridge
        self.balance = balance
        self.trust = trust

    def fit(
        self,
        X: Matrix,
        y: Any,
        *,
        descriptions: Described | None = None,
        sample_weight: ArrayLike | None = None,
        graph: Graph | None = None,
    ) -> Self:
        """Learn from all the rows of X, dense or sparse, and the labels that some of them have.

        `y` has a label for each row, or None, NaN, pd.NA or -1. For several labels to a document,
        it has a column of 1 and 0 for each class, and whole rows of -1 where unlabelled.

        `descriptions` is a pair: the vectors of the classes' names or descriptions, from the
        encoder that made X, and the class of each (its column's number, if `y` has columns).
        A class may have several or none. With them, no row needs a label; labels outweigh them as
        they come.

        `sample_weight` says how much each row's label counts, relative to the others. A label of
        weight 0 teaches nothing. Copies of a document are one example, of their mean weight.
        """
        self._check_options()
        X = checked_vectors(self, X, reset=True)
        labels, described = read_described(X, y, descriptions)
        weights = check_weights(sample_weight, X.shape[0])
        if not tells_apart(labels.targets, described):
            found = "only one class" if labels.given.any() or described else "no class"
            source = "y labels" if descriptions is None else "y and the usable descriptions give"
            raise ValueError(f"{source} {found}. Label at least two documents, differently")
        graph = graph_for(X, graph)
        labelled = labelled_nodes(graph, labels, weights)
        check_usable(labels, labelled, described)
        model, self._scores = fit_model(graph, labelled, described, **self.get_params())
        self._scores[labelled.nodes] = labelled.Y
        self._labels, self._labelled, self._graph, self._model = labels, labelled, graph, model
        self.classes_, self.kernel_weights_ = labels.classes, model.kernel_weights

        reached = model.has_example[graph.component[graph.node]].any(axis=1)
        known = (graph.node >= 0) & reached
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
        weights = check_weights(sample_weight, len(known))[truth.given]
        if not weights.any():
            raise ValueError("Every labelled row has the sample_weight 0")
        return float(np.average(right.reshape(len(right), -1).all(axis=1), weights=weights))

    def explain(self, X: Matrix, n_examples: int = 3) -> tuple[Ints, Floats]:
        """For each row of X, the labelled rows that most caused its label, and the pull of each.

        The rows are those of `fit`, strongest first; a place with no example holds -1 and 0. Before
        self-training, a class's score is a sum with a term for each labelled document. These are
        the largest terms among the examples of the predicted classes. Descriptions are not listed.
        """
        check_count(n_examples, "n_examples")
        scores, known = self._infer(X)
        graph, ridge, labelled = self._graph, self._model.ridge, self._labelled
        X = checked_vectors(self, X, reset=False)
        documents, node = Features.of(graph.place(X), self._model.overlap), graph.find(X)
        n_labelled = len(labelled.nodes)
        examples = ridge.examples[:n_labelled]
        credit = (ridge.A.clip(0) * (ridge.Y > 0))[:n_labelled].T
        answers = switched_on(scores) & known[:, None]
        padding = (0, n_examples)  # in case there are fewer examples than that
        rows, strengths = [], []
        for some in progress(blocks(len(node), n_labelled, 1_000_000), "Causes"):
            pulls = answers[some] @ credit * ridge.kernel.between(documents[some], examples)
            # A labelled document's label is caused by nothing but itself.
            itself = node[some, None] == labelled.nodes
            pulls = np.where(itself.any(axis=1, keepdims=True), itself, pulls)
            pulls = np.pad(pulls.clip(0), [(0, 0), padding])
            order = np.argsort(-pulls, kind="stable")[:, :n_examples]
            strengths.append(np.take_along_axis(pulls, order, axis=1))
            rows.append(np.pad(labelled.rows, padding)[order])
        pulls = np.vstack(strengths)
        return np.where(pulls > 0, np.vstack(rows), -1), pulls

    def _infer(self, X: Matrix) -> tuple[Floats, NDArray[np.bool_]]:
        """Each row's probabilities, and whether any example is connected to it."""
        check_is_fitted(self)
        X = checked_vectors(self, X, reset=False)
        graph, model = self._graph, self._model
        node, allowed = graph.find(X), graph.touched(X) @ model.has_example > 0
        known = allowed.any(axis=1)
        scores = np.where(known[:, None], self._scores[node], 1 / len(self.classes_))
        if (new := known & (node < 0)).any():
            scores[new] = model.predict_proba(graph.place(X[new]), allowed[new])
        return scores, known

    def _check_options(self) -> None:
        if not (isinstance(self.ridge, Real) and LEAST_RIDGE <= self.ridge < np.inf):
            raise ValueError(f"ridge must be at least {LEAST_RIDGE}, not {self.ridge!r}")
        if not (isinstance(self.balance, Real) and 0 <= self.balance <= 1):
            raise ValueError(f"balance must be a number from 0 to 1, not {self.balance!r}")
        if self.trust is not None and not (isinstance(self.trust, Real) and 0 <= self.trust <= 1):
            raise ValueError(f"trust must be None or a number from 0 to 1, not {self.trust!r}")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = True
        return tags
