"""Which few examples of a labelled pool to keep."""

from typing import Any

import numpy as np

from ssl_lib._utils.labels import read_labels
from ssl_lib._utils.validation import Ints, Matrix, check_count
from ssl_lib.classification.examples import labelled_nodes, tells_apart
from ssl_lib.classification.exchange import exchange
from ssl_lib.classification.kernels import Features, candidate_kernels
from ssl_lib.classification.multilabel import class_overlap
from ssl_lib.graph.document_graph import Graph, graph_for

MAX_SELECTED = 1000


def select_examples(
    X: Matrix,
    y: Any,
    per_class: Any,
    random_state: int | None = 0,
    *,
    graph: Graph | None = None,
    n_sweeps: int = 3,
) -> Ints:
    """The rows of a labelled pool from which `GraphClassifier` learns most, class by class.

    This is Eriguchi and Kobayashi's task. `per_class` is one count, or one for each class in sorted
    order (for each column, if `y` has several), or a dict by class.
    A class with too few distinct documents gives all it has.
    It reads every label in `y`, so it saves no labelling; `suggest_labels` does.
    `n_sweeps` is how often each example, once chosen greedily, may be exchanged for another.
    """
    check_count(n_sweeps, "n_sweeps", least=0)
    labels = read_labels(y, np.shape(X)[0])
    if not tells_apart(labels.Y):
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
    pool = labelled_nodes(graph, labels)
    Y = labels.Y[np.searchsorted(np.flatnonzero(labels.given), pool.rows)]
    if not Y.any():
        raise ValueError("Every document that has a class is empty: its row of X is zero")
    counts = np.minimum(counts, Y.sum(axis=0)).astype(np.intp)
    if counts.sum() > MAX_SELECTED:
        raise ValueError(
            f"per_class asks for {counts.sum():,} examples; the limit is {MAX_SELECTED}"
        )
    overlap = class_overlap(Y)
    features = Features.of(graph.points, overlap)[pool.nodes]
    kernel = candidate_kernels(features, overlap)["graph"]
    rng = np.random.default_rng(random_state)
    return pool.rows[exchange(kernel, features, Y, counts, n_sweeps, rng)]
