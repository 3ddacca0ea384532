"""Which pairs to ask about: uncertainty sampling against an anchor of each cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import entr, softmax

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.document_graph import Graph

_CANDIDATES = 2000  # the nodes of most worth, among which a batch is chosen
_SAME_GROUP = 0.01  # what a question is still worth once its group has been asked about

Pair = tuple[int, int]


@dataclass(frozen=True)
class Criteria:
    """The terms of a question's worth. `suggest_pairs` says what each means."""

    committee_weight: float
    density_power: float
    diversity: float


class OpenQuestions:
    """Which pairs of nodes may still be asked about.

    Must-links join nodes into groups, and one answer speaks for two whole groups. `group` holds
    each node's, and `closed` the pairs of groups that are not to be asked about.
    """

    def __init__(self, group: Ints, closed: Ints) -> None:
        self.group = group
        self.group_size = np.bincount(group)[group]
        self.closed = {frozenset(pair) for pair in closed.tolist()}

    def is_open(self, i: int, j: int) -> bool:
        return self.group[i] != self.group[j] and self._groups(i, j) not in self.closed

    def take(self, offers: Iterable[Pair], count: int) -> Ints:
        """The first `count` offers that are open. To take one closes it."""
        chosen: list[Pair] = []
        for i, j in offers:
            if len(chosen) == count:
                break
            if self.is_open(i, j):
                self.closed.add(self._groups(i, j))
                chosen.append((i, j))
        return np.array(chosen, dtype=np.intp).reshape(-1, 2)

    def _groups(self, i: int, j: int) -> frozenset[int]:
        return frozenset((int(self.group[i]), int(self.group[j])))


def ranked_pairs(
    graph: Graph,
    logits: Floats,
    embedding: Floats,
    questions: OpenQuestions,
    count: int,
    criteria: Criteria,
) -> Iterator[Pair]:
    """Pairs of nodes in the order in which to ask them, for a batch of `count`.

    `logits` and `embedding` are those of the consensus, with a row for each node.
    """
    points = graph.points
    beliefs = softmax(logits, axis=1)
    cluster = logits.argmax(axis=1)
    centres = unit_length(beliefs.T @ points.H)
    typicality = np.vecdot(points.Z, centres[cluster]) + beliefs.max(axis=1)
    anchors = _anchors(cluster, typicality, questions.group_size)

    yield from _nearest_anchors(anchors, centres[cluster[anchors]])

    entropy = _entropy(beliefs, embedding, anchors, criteria.committee_weight)
    density = _density(graph, entropy) * questions.group_size
    worth = entropy * density[:, None] ** criteria.density_power
    yield from _diverse_pairs(worth, anchors, points.H, questions, count, criteria.diversity)

    # Only when the questions about anchors run out: every pair of groups.
    _, one_node_each = np.unique(questions.group, return_index=True)
    yield from combinations(one_node_each.tolist(), 2)


def _anchors(cluster: Ints, typicality: Floats, group_size: Ints) -> Ints:
    """For each cluster that has nodes, the most typical of those in its largest groups."""
    best_first = np.lexsort([-typicality, -group_size])
    _, first = np.unique(cluster[best_first], return_index=True)
    return best_first[first]


def _nearest_anchors(anchors: Ints, centres: Floats) -> Iterator[Pair]:
    """Each anchor with that of the nearest cluster, the closest first: they may be one class."""
    cosines = centres @ centres.T
    np.fill_diagonal(cosines, -np.inf)
    for cluster in np.argsort(-cosines.max(axis=1), kind="stable"):
        yield anchors[cluster], anchors[cosines[cluster].argmax()]


def _entropy(beliefs: Floats, embedding: Floats, anchors: Ints, committee_weight: float) -> Floats:
    """Nodes by anchors: the entropy of the answer to "same or different?".

    The runs are a committee, as in query by committee. They add the doubt about whole regions,
    which go with one cluster in some runs and with another in others.
    """
    by_consensus = beliefs @ beliefs[anchors].T
    by_committee = embedding @ embedding[anchors].T
    same = (1 - committee_weight) * by_consensus + committee_weight * by_committee
    same = same.astype(np.float64).clip(1e-9, 1 - 1e-9)
    return entr(same) + entr(1 - same)


def _density(graph: Graph, entropy: Floats) -> Floats:
    """The uncertainty among each node's neighbours, which an answer about it would reach."""
    uncertainty = entropy.max(axis=1)
    return graph.neighbors @ uncertainty + uncertainty @ graph.neighbors + 1e-3


def _diverse_pairs(
    worth: Floats,
    anchors: Ints,
    H: Floats,
    questions: OpenQuestions,
    count: int,
    diversity: float,
) -> Iterator[Pair]:
    """Pairs of a node and an anchor, in order of `worth`, which is nodes by anchors.

    The questions of a batch cannot learn from each other. So after one about node i, the worth of
    each node j is multiplied by 1 - diversity * max(h_i . h_j, 0)^2.
    """
    nodes = np.argsort(-worth.max(axis=1), kind="stable")[: max(_CANDIDATES, 2 * count)]
    H, group = H[nodes], questions.group[nodes]
    log_worth = np.log(worth[nodes])  # in logs, since many discounts would underflow
    log_best = log_worth.max(axis=1)
    log_discount = np.zeros(len(nodes))
    for _ in range(log_worth.size):
        place = (log_best + log_discount).argmax()
        anchor = log_worth[place].argmax()
        log_worth[place, anchor] = -np.inf
        log_best[place] = log_worth[place].max()
        if questions.is_open(nodes[place], anchors[anchor]):
            yield nodes[place], anchors[anchor]
            cosines = (H @ H[place]).clip(0, 1)
            log_discount += np.log(np.maximum(1 - diversity * cosines**2, 1e-9))
            log_discount[group == group[place]] += np.log(_SAME_GROUP)
