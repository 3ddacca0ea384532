"""From rows, and their labels, to the nodes of a graph."""

import numpy as np

from ssl_lib._utils.labels import Labels
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.document_graph import Graph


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
