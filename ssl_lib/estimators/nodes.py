"""From labels on rows to labels on the nodes of a graph."""

import numpy as np

from ssl_lib.basics.checks import Floats, Ints
from ssl_lib.basics.labels import Labels
from ssl_lib.graph.documents import Graph


def labelled_nodes(graph: Graph, labels: Labels) -> tuple[Ints, Floats, Ints]:
    """The labelled nodes, the mean of each one's given labels, and a labelled row of each."""
    rows = np.flatnonzero(labels.given)
    placed = graph.node[rows] >= 0
    nodes, first, slot, copies = np.unique(
        graph.node[rows[placed]], return_index=True, return_inverse=True, return_counts=True
    )
    Y = np.zeros((len(nodes), len(labels.classes)))
    np.add.at(Y, slot, labels.Y[placed])
    return nodes, Y / copies[:, None], rows[placed][first]
