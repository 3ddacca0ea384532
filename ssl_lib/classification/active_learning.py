"""Active learning: which documents to label next."""

from typing import Any

import numpy as np

from ssl_lib._utils.validation import Floats, Ints, Matrix, check_count
from ssl_lib.classification.descriptions import Described, Descriptions, read_described
from ssl_lib.classification.examples import Examples, labelled_nodes, tells_apart
from ssl_lib.classification.facility_location import facility_location
from ssl_lib.classification.model import fit_model
from ssl_lib.graph.document_graph import Graph, graph_for


def suggest_labels(
    X: Matrix,
    n_queries: int,
    y: Any = None,
    random_state: int | None = 0,
    *,
    descriptions: Described | None = None,
    skip: Any = (),
    graph: Graph | None = None,
) -> Ints:
    """The rows of X most worth labelling next, the most useful first.

    They are typical documents of the regions that no label covers yet. `y` holds the labels so far
    and `descriptions` those of the classes, as for `GraphClassifier`. With either, regions in doubt
    count for more, which is also where unseen classes lie. No empty document is suggested, and no
    copy of one that is labelled, suggested or among the rows `skip`, so there are fewer than
    `n_queries` if the distinct documents run out.
    """
    check_count(n_queries, "n_queries", least=0)
    graph = graph_for(X, graph)
    for row in (skip := list(skip)):
        check_count(row, "A row in skip", least=0)
        if row >= len(graph.node):
            raise ValueError(f"skip has {row}, but rows run from 0 to {len(graph.node) - 1}")
    labels, described = read_described(
        X, [None] * len(graph.node) if y is None else y, descriptions
    )
    labelled = labelled_nodes(graph, labels)
    # Copies count, but not in full: one label settles them all, and teaches nothing more.
    need = np.sqrt(np.bincount(graph.node[graph.node >= 0]))
    if tells_apart(labelled.Y, described):
        need *= _uncertainty(graph, labelled, described)
    rng = np.random.default_rng(random_state)
    nodes = facility_location(
        graph.embedding, n_queries, labelled.nodes, need, rng, graph.node[skip]
    )
    return graph.first_rows[nodes]


def _uncertainty(graph: Graph, labelled: Examples, descriptions: Descriptions | None) -> Floats:
    """For each node, about the probability that its label is wrong."""
    model, P = fit_model(graph, labelled, descriptions)
    least_sure_class = np.maximum(P, 1 - P).min(axis=1)
    reached = model.has_example[graph.component].any(axis=1)
    return 1 - np.minimum(P.max(axis=1), least_sure_class) * reached + 1e-3
