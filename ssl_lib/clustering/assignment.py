"""From the variables' logits to one cluster for each row."""

import numpy as np
from scipy.special import softmax

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.factor_graph import FactorGraph
from ssl_lib.clustering.graph_colouring import colour


def assign_rows(
    logits: Floats, links: FactorGraph, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Each row's cluster, numbered from the largest, and the belief in it.

    Every hard link is honoured, and no cluster is empty. A row with no variable gets -1 and 0.
    """
    clusters = colour(logits, links.hard_cannot_links, links.variable_of_row, rng)
    clusters = _fill_empty(clusters, logits)
    beliefs = softmax(logits.astype(np.float64), axis=1)

    has_variable = links.variable_of_row >= 0
    variables = links.variable_of_row[has_variable]
    labels = np.full(len(has_variable), -1)
    labels[has_variable] = _numbered_by_size(clusters[variables])
    confidence = np.zeros(len(has_variable))
    confidence[has_variable] = beliefs[variables, clusters[variables]]
    return labels, confidence


def _fill_empty(clusters: Ints, logits: Floats) -> Ints:
    """Give each empty cluster the variable that loses least. That breaks no cannot-link."""
    clusters = clusters.copy()
    for empty in np.setdiff1d(np.arange(logits.shape[1]), clusters):
        loss = logits[np.arange(len(clusters)), clusters] - logits[:, empty]
        is_alone = np.bincount(clusters)[clusters] == 1
        loss[is_alone] = np.inf
        clusters[loss.argmin()] = empty
    return clusters


def _numbered_by_size(clusters: Ints) -> Ints:
    """The largest cluster becomes 0. Of two with one size, the first to appear comes first."""
    _, first, sizes = np.unique(clusters, return_index=True, return_counts=True)
    order = np.lexsort([first, -sizes])
    return np.argsort(order)[clusters]
