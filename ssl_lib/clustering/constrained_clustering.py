"""Clusters, from a few answers to "same or different?"."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Ints, Matrix, check_count, checked_vectors
from ssl_lib.clustering.active_learning import checked, cluster_counts, cluster_rows, start_of
from ssl_lib.clustering.belief_propagation import gather
from ssl_lib.clustering.graph_colouring import colour
from ssl_lib.clustering.mean_field import Recipe
from ssl_lib.constraints import check_links
from ssl_lib.graph.document_graph import Graph, graph_for
from ssl_lib.text.keywords import distinguishing_words
from ssl_lib.text.words import check_texts

if TYPE_CHECKING:
    import pandas as pd


class ConstrainedClustering(ClusterMixin, BaseEstimator):
    """A clustering of texts that learns from must-links and cannot-links, with nothing to tune.

    After `fit`, `labels_` holds a cluster for each row, numbered from the largest, and
    `confidence_` a number from 0 to 1 that ranks them. An empty document with no link gets -1.
    Copies stay together unless the links part them. Rows are compared by their cosine.

    With `n_clusters=None` a count is proposed. `n_clusters_` is the count used, and
    `coarser_n_clusters_` and `finer_n_clusters_` are two others worth a look.

    Every link is honoured, or `fit` raises InfeasibleError. If some answers may be wrong, set
    `error_rate` to their likely share, such as 0.1. The links are then evidence that the texts can
    outweigh, and `overruled_` lists the pairs whose link was not followed.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        random_state: int | None = 0,
        *,
        error_rate: float = 0.0,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.error_rate = error_rate

    @np.errstate(under="ignore")
    def fit(
        self,
        X: Matrix,
        y: Any = None,
        *,
        must_link: Any = (),
        cannot_link: Any = (),
        start: Any = None,
        graph: Graph | None = None,
    ) -> Self:
        """Cluster the rows of X. Links are pairs of row numbers; `y` is never used.

        `start` is an earlier result, with -1 for a new row. Its clusters are kept, as far as the
        links allow, so that a person who has come to know them is not given wholly new ones.
        """
        X = checked_vectors(self, X, reset=True)
        _refuse_pairs(y, X.shape[0])
        must, cannot = checked(X.shape[0], self.n_clusters, must_link, cannot_link, self.error_rate)
        graph, rng = graph_for(X, graph), np.random.default_rng(self.random_state)
        evidence = gather(graph.node, must, cannot, self.error_rate)
        # The proposal draws apart, so that asking for its count gives the same clusters.
        counts = cluster_counts(
            graph, evidence, self.n_clusters, np.random.default_rng(self.random_state)
        )
        start = start_of(graph, start, counts[1])
        labels, self.confidence_ = cluster_rows(graph, evidence, counts[1], rng, Recipe(), start)
        self.coarser_n_clusters_, self.n_clusters_, self.finer_n_clusters_ = counts
        self.labels_ = labels
        parted = must[labels[must[:, 0]] != labels[must[:, 1]]]
        joined = cannot[labels[cannot[:, 0]] == labels[cannot[:, 1]]]
        self.overruled_ = np.unique(np.vstack([parted, joined]), axis=0)
        self._graph = graph
        return self

    def fit_predict(self, X: Matrix, y: Any = None, **links: Any) -> Ints:
        """`fit`, and then `labels_`."""
        return self.fit(X, y, **links).labels_  # the inherited one would drop pairs given as y

    def check_links(self, n_rows: int, *, must_link: Any = (), cannot_link: Any = ()) -> None:
        """Raise InfeasibleError if the links contradict each other, or need more clusters.

        It needs no texts, so it is quick enough to call after each answer. With an `error_rate`,
        no link has to hold, and nothing is raised.
        """
        if self.error_rate:
            return
        must, cannot = check_links(must_link, cannot_link, n_rows)
        if self.n_clusters is None:
            return
        evidence = gather(np.arange(n_rows), must, cannot, 0)
        no_preference = np.zeros((evidence.n_units, self.n_clusters), np.float32)
        rng = np.random.default_rng(self.random_state)
        colour(no_preference, evidence.apart, evidence.of_row, rng)

    def describe(
        self, texts: Iterable[str], n_words: int = 8, n_documents: int = 3, *, labels: Any = None
    ) -> "pd.DataFrame":
        """A row for each cluster: its `size`, its distinguishing `words`, and `typical` rows.

        `texts` are the documents behind the rows of X, in the same order. To describe other
        clusters than `labels_`, such as merged ones, give their `labels`, numbered from 0 and with
        -1 for none. Those and the texts may then stop before the last rows, to leave them out.
        """
        import pandas as pd

        check_is_fitted(self)
        check_count(n_words, "n_words")
        check_count(n_documents, "n_documents")
        texts, n_rows = check_texts(texts), len(self.labels_)
        if len(texts) > n_rows or (labels is None and len(texts) < n_rows):
            raise ValueError(f"There are {len(texts)} texts, but X had {n_rows} rows")
        labels = self.labels_ if labels is None else np.asarray(labels)
        if labels.shape != (len(texts),) or labels.dtype.kind != "i":
            raise ValueError("labels must hold a cluster's number, or -1, for each text")
        members = [np.flatnonzero(labels == cluster) for cluster in range(labels.max() + 1)]
        columns = {
            "size": [len(rows) for rows in members],
            "words": distinguishing_words(texts, labels, n_words),
            "typical": [most_typical(self._graph, rows)[:n_documents].tolist() for rows in members],
        }
        return pd.DataFrame(columns).rename_axis("cluster")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _refuse_pairs(y: Any, n: int) -> None:
    """A label for each row may pass, as it does from a cross-validation. Links would be lost."""
    if y is None:
        return
    y = np.asarray(y, dtype=object)
    if y.shape[:1] != (n,) or y.shape[1:] == (2,) or isinstance(y.flat[0], tuple | list):
        raise ValueError("y is not used. Give pairs by keyword: must_link=..., cannot_link=...")


def most_typical(graph: Graph, rows: Ints) -> Ints:
    """The rows, without copies, in order of their cosine with the mean of them all."""
    nodes, first = np.unique(graph.node[rows], return_index=True)
    rows, nodes = rows[first[nodes >= 0]], nodes[nodes >= 0]
    centre = unit_length(graph.points.H[nodes].sum(axis=0, keepdims=True))[0]
    return rows[np.argsort(-graph.points.Z[nodes] @ centre, kind="stable")]
