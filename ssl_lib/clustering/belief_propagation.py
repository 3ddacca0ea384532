"""What the links say of each document's cluster, by belief propagation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.linalg import chances, times
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.constraints import groups

_NEVER = 1e-12  # the chance that a link which must hold is broken, so that its log is finite
_COPIES_PART = 1e-4
_STRONGEST = 20  # logits: even a large group yields to a cannot-link


@dataclass(frozen=True, eq=False)
class Evidence:
    """Links between *units*: the things that are each given one cluster.

    A unit is a node of the graph, or a group that must-links tie together. `of_row` is -1 for an
    empty document with no link, and `member` is units by nodes. Each of `pairs` is wrong with the
    chance `doubt`. `must` and `cannot` are the links between nodes, before any were tied.
    """

    of_row: Ints
    of_node: Ints
    member: sparse.csr_array
    pairs: Ints
    same: NDArray[np.bool_]
    doubt: Floats
    must: Ints
    cannot: Ints
    error_rate: float

    @property
    def n_units(self) -> int:
        return self.member.shape[0]

    @property
    def apart(self) -> Ints:
        """The pairs of units that may on no account share a cluster."""
        return self.pairs[~self.same & (self.error_rate == 0)]


def gather(node: Ints, must: Ints, cannot: Ints, error_rate: float) -> Evidence:
    """The evidence of links between rows, where row i is the graph's `node[i]`, or empty if -1."""
    n_nodes, rows = node.max() + 1, np.union1d(must, cannot)
    # The first linked copy speaks for its node. Any other linked row is a thing of its own.
    nodes, first = np.unique(node[rows], return_index=True)
    others = np.setdiff1d(rows, rows[first[nodes >= 0]])
    thing = node.copy()
    thing[others] = n_nodes + np.arange(len(others))
    source = np.concatenate([np.arange(n_nodes), node[others]])
    unit = groups(thing[must[:0] if error_rate else must], len(source))

    copies = others[node[others] >= 0]
    kinds = [thing[must], thing[cannot], np.column_stack([thing[copies], node[copies]])]
    kinds = [np.unique(np.sort(unit[pairs]), axis=0) for pairs in kinds]
    kinds = [pairs[pairs[:, 0] != pairs[:, 1]] for pairs in kinds]
    counts, doubt = list(map(len, kinds)), max(error_rate, _NEVER)
    has = source >= 0
    member = sparse.csr_array(
        (np.ones(has.sum(), np.float32), (unit[has], source[has])), (unit.max() + 1, n_nodes)
    )
    return Evidence(
        of_row=np.where(thing >= 0, unit[thing], -1),
        of_node=unit[:n_nodes],
        member=member,
        pairs=np.vstack(kinds),
        same=np.repeat([True, False, True], counts),
        doubt=np.repeat([doubt, doubt, _COPIES_PART], counts),
        must=_between_nodes(node[must]),
        cannot=_between_nodes(node[cannot]),
        error_rate=error_rate,
    )


def _between_nodes(pairs: Ints) -> Ints:
    return pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]


class Messages:
    """Belief propagation over the links, for several runs at once. It resumes where it stopped.

    A unit with belief b tells the other end of a link how likely the answer is for each cluster c:
    doubt + (1 - 2 doubt) * (b_c for a must-link, or 1 - b_c for a cannot-link).
    """

    def __init__(self, evidence: Evidence, n_clusters: int, n_runs: int) -> None:
        self.evidence = evidence
        self.ends, place = np.unique(evidence.pairs.T.ravel(), return_inverse=True)
        count = len(place)
        self.sender, receiver = place, np.roll(place, count // 2)
        self.inbox = sparse.csr_array(
            (np.ones(count, np.float32), (receiver, np.arange(count))), (len(self.ends), count)
        )
        self.same = np.tile(evidence.same, 2)[:, None, None]
        self.doubt = np.tile(evidence.doubt, 2)[:, None, None].astype(np.float32)
        self.sent = np.zeros((count, n_clusters, n_runs), np.float32)
        self.tied = np.flatnonzero(evidence.member.sum(axis=1) > 1)

    def __call__(self, field: Floats, sweeps: int = 2) -> Floats:
        """Logits for the units, from logits for the nodes: nodes by clusters by runs."""
        logits = times(self.evidence.member, field)
        reach = np.ptp(logits[self.tied], axis=1, keepdims=True)
        logits[self.tied] *= _STRONGEST / reach.clip(_STRONGEST)
        own = logits[self.ends]
        for _ in range(sweeps):
            # What a unit tells another leaves out what it has heard from that other.
            echo = np.roll(self.sent, len(self.sent) // 2, axis=0)
            belief = chances((own + times(self.inbox, self.sent))[self.sender] - echo)
            agreeing = np.where(self.same, belief, 1 - belief)
            self.sent += 0.7 * (np.log(self.doubt + (1 - 2 * self.doubt) * agreeing) - self.sent)
        logits[self.ends] += times(self.inbox, self.sent)
        return logits
