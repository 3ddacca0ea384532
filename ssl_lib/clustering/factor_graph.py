"""The links between rows, as a factor graph.

Three things are numbered:

- A *row* of X is a document. Links name rows.
- A *node* of the neighbour graph is a distinct vector. Copies share one; an empty row has none.
- A *variable* is a set of rows that get one cluster.

Mostly the three are the same. Copies share a variable, except that each copy with a link of its own
has its own, so that links can part them. If no answer can be wrong, must-links merge variables.
Every other link is a *factor* between two variables. With a must-link (1, 3) and a cannot-link
(3, 4), both certain:

    row        0      1    2      3       4        5
    text       wheat  oil  wheat  petrol  (empty)  (empty)
    node       0      1    0      2       -1       -1
    variable   0      1    0      1       2        -1         and one factor: 1 and 2 differ
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.constraints import groups

_CERTAIN = 1e-12  # the error rate of a link that must hold: above 0, so that its log is finite
_COPIES_DIFFER = 1e-4  # the probability that two copies belong to different clusters


@dataclass(frozen=True, eq=False)
class Factors:
    """Factor f says whether the variables `pairs[f]` are the `same`, and errs at its rate."""

    pairs: Ints
    same: NDArray[np.bool_]
    error_rates: Floats


@dataclass(frozen=True, eq=False)
class FactorGraph:
    """The variables, the factors, and how they map to rows and nodes."""

    variable_of_row: Ints  # -1 for an empty row with no link
    row_of_node: Ints  # the copy that stands for the node: its first linked one, or else its first
    members: sparse.csr_array  # variables by nodes: how often the node counts in the variable
    factors: Factors
    must_nodes: Ints  # the links as pairs of nodes, less those of empty rows or between copies
    cannot_nodes: Ints
    error_rate: float

    @property
    def n_variables(self) -> int:
        return self.members.shape[0]

    @property
    def variable_of_node(self) -> Ints:
        return self.variable_of_row[self.row_of_node]

    @property
    def sizes(self) -> Floats:
        """The number of nodes in each variable."""
        return self.members.sum(axis=1)

    @property
    def hard_cannot_links(self) -> Ints:
        """The pairs of variables that may on no account share a cluster."""
        if self.error_rate > 0:
            return self.factors.pairs[:0]
        return self.factors.pairs[~self.factors.same]


def build_factor_graph(node: Ints, must: Ints, cannot: Ints, error_rate: float) -> FactorGraph:
    """The factor graph of links between rows. Row i has the node `node[i]`, or -1 if empty."""
    rows = np.arange(len(node))
    has_node = node >= 0
    is_linked = np.isin(rows, np.union1d(must, cannot))
    row_of_node = _representatives(node, is_linked)

    # Pairs of a row and the row that stands for its node.
    copies = np.column_stack([rows[has_node], row_of_node[node[has_node]]])
    linked_copies = copies[is_linked[has_node]]
    merged = copies[~is_linked[has_node]]
    if error_rate == 0:
        merged = np.vstack([merged, must])
    variable = _number_variables(merged, has_node | is_linked)

    # A node counts once, however many copies it has, and again for each further linked copy.
    counted = np.union1d(row_of_node, rows[has_node & is_linked])
    members = sparse.csr_array(
        (np.ones(len(counted), np.float32), (variable[counted], node[counted])),
        shape=(variable.max() + 1, len(row_of_node)),
    )
    return FactorGraph(
        variable_of_row=variable,
        row_of_node=row_of_node,
        members=members,
        factors=_factors(variable[must], variable[cannot], variable[linked_copies], error_rate),
        must_nodes=_proper_pairs(node[must]),
        cannot_nodes=_proper_pairs(node[cannot]),
        error_rate=error_rate,
    )


def _representatives(node: Ints, is_linked: NDArray[np.bool_]) -> Ints:
    """For each node, its first linked row, or its first row if none is linked."""
    linked_first = np.argsort(~is_linked, kind="stable")
    nodes, first = np.unique(node[linked_first], return_index=True)
    return linked_first[first[nodes >= 0]]


def _number_variables(merged: Ints, has_variable: NDArray[np.bool_]) -> Ints:
    """Each row's variable, or -1. Rows share one if a chain of `merged` pairs joins them."""
    group = groups(merged, len(has_variable))
    variable = np.full(len(has_variable), -1)
    variable[has_variable] = np.unique(group[has_variable], return_inverse=True)[1]
    return variable


def _factors(must: Ints, cannot: Ints, copies: Ints, error_rate: float) -> Factors:
    """One factor for each distinct pair of variables, of each of the three kinds."""
    kinds = [np.unique(np.sort(_proper_pairs(pairs)), axis=0) for pairs in (must, cannot, copies)]
    counts = [len(pairs) for pairs in kinds]
    link_error = max(error_rate, _CERTAIN)
    return Factors(
        pairs=np.vstack(kinds),
        same=np.repeat([True, False, True], counts),
        error_rates=np.repeat([link_error, link_error, _COPIES_DIFFER], counts),
    )


def _proper_pairs(pairs: Ints) -> Ints:
    """The pairs whose two ends exist and differ."""
    return pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]
