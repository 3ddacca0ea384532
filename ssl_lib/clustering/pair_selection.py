"""Which pairs to ask about."""

from collections.abc import Callable, Iterator
from itertools import chain, combinations

import numpy as np
from scipy.special import entr

from ssl_lib._utils.linalg import chances, unit_length
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.belief_propagation import Evidence
from ssl_lib.clustering.consensus import Consensus
from ssl_lib.graph.document_graph import Graph

_DISSENT = 0.4  # the weight of the separate runs, beside that of their consensus
_REACH = 0.35  # the power of the doubt around a document
_CANDIDATES = 2000


def choose_pairs(
    graph: Graph,
    evidence: Evidence,
    found: Consensus,
    group: Ints,
    parted: Ints,
    count: int,
) -> Ints:
    """Up to `count` pairs of nodes, the most useful first.

    Each cluster has an *anchor*. First we ask whether it differs from the nearest cluster's. Then
    we set documents in doubt against the anchors. No two nodes of one `group` are paired, no two
    groups that a row of `parted` names, and no two groups twice.
    """
    logits, size = found.logits[evidence.of_node], np.bincount(group)[group]
    belief, H = chances(logits), graph.points.H
    cluster, centres = logits.argmax(axis=1), unit_length(belief.T @ H)
    present = np.unique(cluster)
    typical = np.vecdot(graph.points.Z, centres[cluster]) + belief.max(axis=1)
    anchors = np.array([np.where(cluster == c, size + typical / 4, -1).argmax() for c in present])

    closeness = centres[present] @ centres[present].T - 3 * np.eye(len(present))
    order = np.argsort(-closeness.max(axis=1), kind="stable")
    between = zip(anchors[order], anchors[closeness.argmax(axis=1)[order]], strict=True)
    worth = _worth(graph, found, belief, anchors, size)

    settled = {(a, b) for a, b in np.sort(parted).tolist()}

    def is_open(i: int, j: int) -> bool:
        return group[i] != group[j] and (min(group[[i, j]]), max(group[[i, j]])) not in settled

    speakers = np.unique(group, return_index=True)[1].tolist()
    offers: Iterator[tuple[int, int]] = chain(
        between, _varied(worth, anchors, H, group, is_open, count), combinations(speakers, 2)
    )
    chosen: list[tuple[int, int]] = []
    for i, j in offers:
        if len(chosen) == count:
            break
        if is_open(i, j):
            chosen.append((i, j))
            settled.add((min(group[[i, j]]), max(group[[i, j]])))
    return np.array(chosen, dtype=np.intp).reshape(-1, 2)


def _worth(graph: Graph, found: Consensus, belief: Floats, anchors: Ints, size: Ints) -> Floats:
    """Nodes by anchors: the entropy of the answer, times a measure of the doubt that it reaches."""
    runs = (found.runs * np.sqrt(found.weights)).reshape(len(belief), -1)
    same = (1 - _DISSENT) * belief @ belief[anchors].T + _DISSENT * runs @ runs[anchors].T
    same = same.astype(np.float64).clip(1e-9, 1 - 1e-9)
    entropy = entr(same) + entr(1 - same)
    doubt = entropy.max(axis=1)
    around = graph.neighbors @ doubt + doubt @ graph.neighbors + 1e-3
    return entropy * ((around * size) ** _REACH)[:, None]


def _varied(
    worth: Floats,
    anchors: Ints,
    H: Floats,
    group: Ints,
    is_open: Callable[[int, int], bool],
    count: int,
) -> Iterator[tuple[int, int]]:
    """Pairs in order of worth. Each one asked lowers the worth of documents like its own."""
    nodes = np.argsort(-worth.max(axis=1), kind="stable")[: max(_CANDIDATES, 2 * count)]
    worth, H, left = worth[nodes], H[nodes], np.ones(len(nodes))
    best = worth.max(axis=1)
    while best.max() > 0:
        row = np.where(best > 0, best * left, -1).argmax()
        column = worth[row].argmax()
        worth[row, column] = 0
        best[row] = worth[row].max()
        if is_open(nodes[row], anchors[column]):
            yield nodes[row], anchors[column]
            left *= 1 - 0.9 * (H @ H[row]).clip(0, 1) ** 2
            left[group[nodes] == group[nodes[row]]] *= 0.01
            left /= left.max()
            left.clip(1e-12, out=left)
