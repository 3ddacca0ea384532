"""From rows, and their labels, to the nodes of a graph."""

from typing import Any

import numpy as np

from ssl_lib.basics.checks import Floats, Ints, Matrix, check_matrix, check_not_texts
from ssl_lib.basics.labels import Labels
from ssl_lib.graph.documents import Graph


def checked_vectors(estimator: Any, X: Matrix, *, reset: bool) -> Matrix:
    """X as a matrix, of the width that the estimator saw in `fit` unless this is to `reset` it."""
    from sklearn.utils.validation import validate_data

    check_not_texts(X)
    X = validate_data(estimator, X, accept_sparse="csr", ensure_all_finite=False, reset=reset)
    return check_matrix(X, "X", single=True)


def labelled_nodes(graph: Graph, labels: Labels) -> tuple[Ints, Floats, Ints]:
    """The labelled nodes, the mean of each one's targets, and a labelled row of each."""
    rows = np.flatnonzero(labels.given)
    placed = graph.node[rows] >= 0
    nodes, first, slot, copies = np.unique(
        graph.node[rows[placed]], return_index=True, return_inverse=True, return_counts=True
    )
    targets = labels.targets
    Y = np.zeros((len(nodes), targets.shape[1]))
    np.add.at(Y, slot, targets[placed])
    return nodes, Y / copies[:, None], rows[placed][first]
