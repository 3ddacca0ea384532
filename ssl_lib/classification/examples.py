"""From rows, and their labels, to the labelled nodes of a graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ssl_lib._utils.labels import Labels
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.descriptions import Descriptions
from ssl_lib.graph.document_graph import Graph


@dataclass(frozen=True, eq=False)
class Examples:
    """For each labelled node: one of its labelled rows, and their mean targets and mean weight."""

    nodes: Ints
    rows: Ints
    Y: Floats
    weights: Floats


def labelled_nodes(graph: Graph, labels: Labels, weights: Floats | None = None) -> Examples:
    """`weights` has one for each row. An empty row, or one of weight 0, is no example."""
    if weights is None:
        weights = np.ones(len(graph.node))
    rows = np.flatnonzero(labels.given)
    usable = (graph.node[rows] >= 0) & (weights[rows] > 0)
    rows, targets = rows[usable], labels.targets[usable]
    nodes, first, slot, copies = np.unique(
        graph.node[rows], return_index=True, return_inverse=True, return_counts=True
    )
    Y = np.zeros((len(nodes), targets.shape[1]))
    np.add.at(Y, slot, targets * weights[rows, None])
    totals = np.bincount(slot, weights[rows])
    return Examples(nodes, rows[first], Y / totals[:, None], totals / copies)


def tells_apart(Y: Floats, descriptions: Descriptions | None = None) -> bool:
    """Whether the labels `Y` and the descriptions give at least two different answers."""
    answers = np.vstack([Y, descriptions.Y]) if descriptions else Y
    return bool((answers != answers[:1]).any())


def check_weights(sample_weight: ArrayLike | None, n: int) -> Floats:
    """A finite weight of 0 or more for each of n rows; by default, 1."""
    weights = np.ones(n) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (n,):
        raise ValueError(f"X has {n} rows, but sample_weight has shape {weights.shape}")
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        row = wrong.argmax()
        raise ValueError(f"sample_weight must be 0 or more, not {weights[row]} as in row {row}")
    if not weights.any():
        raise ValueError("Every sample_weight is zero")
    return weights
