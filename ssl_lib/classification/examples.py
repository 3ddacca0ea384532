"""From rows, and their labels, to the labelled nodes of a graph."""

import warnings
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
    """`weights` has one for each row. An empty row, or one of weight 0, is no example.

    The weights that come back are relative to the mean of the examples' rows.
    """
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
    totals = np.bincount(slot, weights[rows]).astype(float)
    relative = totals / copies / weights[rows].mean() if len(rows) else totals
    return Examples(nodes, rows[first], Y / totals[:, None], relative)


def tells_apart(Y: Floats, descriptions: Descriptions | None = None) -> bool:
    """Whether the labels `Y` and the descriptions give at least two different answers."""
    answers = np.vstack([Y, descriptions.Y]) if descriptions else Y
    return bool((answers != answers[:1]).any())


def check_usable(labels: Labels, labelled: Examples, descriptions: Descriptions | None) -> None:
    """Say if a class has lost all its examples, to empty rows or to weights of 0."""
    Y = np.vstack([labelled.Y, descriptions.Y]) if descriptions else labelled.Y
    taught = Y[:, : len(labels.classes)].any(axis=0)
    if not taught.any():
        raise ValueError("Every document that has a class is empty, or has the weight 0")
    if lost := labels.classes[labels.Y.any(axis=0) & ~taught].tolist():
        cause = f"Every document of the classes {lost} is empty, or has the weight 0"
        if Y.any(axis=0).sum() < 2:
            raise ValueError(f"{cause}, which leaves only one class")
        warnings.warn(f"{cause}. No other document will get those classes", stacklevel=3)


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
