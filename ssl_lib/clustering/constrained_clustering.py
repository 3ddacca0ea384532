"""Clusters, from a few answers to "same or different?"."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Ints, Matrix, check_count, checked_vectors
from ssl_lib.clustering.assignment import assign_rows
from ssl_lib.clustering.checks import check_n_clusters, checked_links, checked_start
from ssl_lib.clustering.cluster_count import choose_counts
from ssl_lib.clustering.consensus import find_consensus
from ssl_lib.clustering.factor_graph import build_factor_graph
from ssl_lib.clustering.graph_colouring import colour
from ssl_lib.clustering.hyperparameters import DEFAULTS, Hyperparameters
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

    The other keywords are there to measure what each part of the method is worth:

    - `n_init`: the number of runs that are merged. A large problem gets fewer.
    - `agglomerative_starts`: whether half the runs start from average linkage, which suits
      clusters of uneven size. The others start from k-means.
    - `global_weight`: the weight of every document's similarity, beside that of the neighbours'.
    - `balance`: from 0 to 1. A cluster's pull is divided by its size to this power.
    - `link_spread`: how far a link that surprises moves the documents like its two ends.
    - `likelihood_power`: from 0 to 1. A run's weight is the links' likelihood to this power.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        random_state: int | None = 0,
        *,
        error_rate: float = 0.0,
        n_init: int = DEFAULTS.n_init,
        agglomerative_starts: bool = DEFAULTS.agglomerative_starts,
        global_weight: float = DEFAULTS.global_weight,
        balance: float = DEFAULTS.balance,
        link_spread: float = DEFAULTS.link_spread,
        likelihood_power: float = DEFAULTS.likelihood_power,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.error_rate = error_rate
        self.n_init = n_init
        self.agglomerative_starts = agglomerative_starts
        self.global_weight = global_weight
        self.balance = balance
        self.link_spread = link_spread
        self.likelihood_power = likelihood_power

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
        n_rows = X.shape[0]
        _refuse_pairs(y, n_rows)
        check_n_clusters(self.n_clusters, n_rows)
        settings = self._hyperparameters()
        must, cannot = checked_links(must_link, cannot_link, n_rows, self.error_rate)

        graph = graph_for(X, graph)
        links = build_factor_graph(graph.node, must, cannot, self.error_rate)
        # The proposal has a generator of its own, so that to ask for its count changes nothing.
        counts = choose_counts(
            graph, links, self.n_clusters, np.random.default_rng(self.random_state)
        )
        earlier = checked_start(start, graph, counts.chosen)
        rng = np.random.default_rng(self.random_state)
        logits = find_consensus(graph, links, counts.chosen, settings, rng, earlier).logits

        self.labels_, self.confidence_ = assign_rows(logits, links, rng)
        self.overruled_ = _broken_links(self.labels_, must, cannot)
        self.n_clusters_ = counts.chosen
        self.coarser_n_clusters_ = counts.coarser
        self.finer_n_clusters_ = counts.finer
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
        links = build_factor_graph(np.arange(n_rows), must, cannot, error_rate=0)
        no_preference = np.zeros((links.n_variables, self.n_clusters), np.float32)
        rng = np.random.default_rng(self.random_state)
        colour(no_preference, links.hard_cannot_links, links.variable_of_row, rng)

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

    def _hyperparameters(self) -> Hyperparameters:
        settings = Hyperparameters(
            n_init=self.n_init,
            agglomerative_starts=self.agglomerative_starts,
            global_weight=self.global_weight,
            balance=self.balance,
            link_spread=self.link_spread,
            likelihood_power=self.likelihood_power,
        )
        settings.check()
        return settings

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


def _broken_links(labels: Ints, must: Ints, cannot: Ints) -> Ints:
    """The pairs, in order, whose link the labels do not follow."""
    parted = must[labels[must[:, 0]] != labels[must[:, 1]]]
    joined = cannot[labels[cannot[:, 0]] == labels[cannot[:, 1]]]
    return np.unique(np.vstack([parted, joined]), axis=0)


def most_typical(graph: Graph, rows: Ints) -> Ints:
    """The rows, without copies, in order of their cosine with the mean of them all."""
    nodes, first = np.unique(graph.node[rows], return_index=True)
    rows, nodes = rows[first[nodes >= 0]], nodes[nodes >= 0]
    centre = unit_length(graph.points.H[nodes].sum(axis=0, keepdims=True))[0]
    return rows[np.argsort(-graph.points.Z[nodes] @ centre, kind="stable")]
