"""Which documents to label, and which of a labelled pool to keep."""

from typing import Any

import numpy as np

from ssl_lib._utils.labels import read_labels
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_count
from ssl_lib.classification.exchange import exchange
from ssl_lib.classification.facility_location import cover
from ssl_lib.classification.kernel import class_overlap, view
from ssl_lib.classification.labelled_nodes import labelled_nodes
from ssl_lib.classification.self_training import learn
from ssl_lib.graph.document_graph import Graph, graph_for

MAX_SELECTED = 1000


def suggest_labels(
    X: Matrix,
    n_queries: int,
    y: Any = None,
    random_state: int | None = 0,
    *,
    skip: Any = (),
    graph: Graph | None = None,
) -> Ints:
    """The rows of X most worth labelling next, the most useful first.

    They are typical documents of the regions that no label covers yet. `y` holds the labels so
    far, as for `GraphClassifier`; with them, regions in doubt count for more, which is also where
    unseen classes lie. No empty document is suggested, and no copy of one that is labelled,
    suggested or among the rows `skip`, so there are fewer than `n_queries` if the distinct
    documents run out.
    """
    check_count(n_queries, "n_queries", least=0)
    labels = None if y is None else read_labels(y, np.shape(X)[0])
    graph = graph_for(X, graph)
    for row in (skip := list(skip)):
        check_count(row, "A row in skip", least=0)
        if row >= len(graph.node):
            raise ValueError(f"skip has {row}, but rows run from 0 to {len(graph.node) - 1}")
    # Copies count, but not in full: one label settles them all, and teaches nothing more.
    need = np.sqrt(np.bincount(graph.node[graph.node >= 0]))
    nodes = np.empty(0, dtype=np.intp)
    if labels is not None:
        nodes, Y, _ = labelled_nodes(graph, labels)
        if len(np.unique(Y, axis=0)) > 1:
            need *= _doubt(graph, nodes, Y)
    rng = np.random.default_rng(random_state)
    return graph.first_rows[cover(graph.points.H, n_queries, nodes, need, rng, graph.node[skip])]


def _doubt(graph: Graph, nodes: Ints, Y: Floats) -> Floats:
    """For each node, about the chance that its label is wrong."""
    model, chances = learn(graph, nodes, Y)
    sure = np.minimum(chances.max(axis=1), np.maximum(chances, 1 - chances).min(axis=1))
    return 1 - sure * model.reached + 1e-3


def select_examples(
    X: Matrix,
    y: Any,
    per_class: Any,
    random_state: int | None = 0,
    *,
    graph: Graph | None = None,
) -> Ints:
    """The rows of a labelled pool from which `GraphClassifier` learns most, class by class.

    This is paper A's task. `per_class` is one count, or one for each class in sorted order (for
    each column, if `y` has several), or a dict by class.
    A class with too few distinct documents gives all it has.
    It reads every label in `y`, so it saves no labelling; `suggest_labels` does.
    """
    labels = read_labels(y, np.shape(X)[0])
    if len(np.unique(labels.Y, axis=0)) < 2:
        raise ValueError("y must label documents of at least two classes")
    if hasattr(per_class, "keys"):  # a dict or a pandas Series, in any order
        named = dict(per_class)
        if set(named) != set(labels.classes):
            raise ValueError(f"per_class must name exactly the classes {labels.classes.tolist()}")
        per_class = [named[name] for name in labels.classes]
    counts = np.asarray(per_class)
    if counts.shape not in ((), labels.classes.shape):
        raise ValueError(f"per_class must be one count or {len(labels.classes)}, not {counts.size}")
    for count in counts.ravel().tolist():
        check_count(count, "per_class", least=0)
    graph = graph_for(X, graph)
    nodes, _, rows = labelled_nodes(graph, labels)
    Y = labels.Y[np.searchsorted(np.flatnonzero(labels.given), rows)]
    if not Y.any():
        raise ValueError("Every document that has a class is empty: its row of X is zero")
    counts = np.minimum(counts, Y.sum(axis=0)).astype(np.intp)
    if counts.sum() > MAX_SELECTED:
        raise ValueError(
            f"per_class asks for {counts.sum():,} examples; the limit is {MAX_SELECTED}"
        )
    pool = view(graph.points, class_overlap(Y))[nodes]
    return rows[exchange(pool, Y, counts, np.random.default_rng(random_state))]
