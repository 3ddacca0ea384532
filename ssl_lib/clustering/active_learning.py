"""From links between rows to clusters of rows: the steps that need no scikit-learn class."""

from numbers import Real
from typing import Any

import numpy as np

from ssl_lib._utils.linalg import chances
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_count, check_not_texts
from ssl_lib.clustering.belief_propagation import Evidence, gather
from ssl_lib.clustering.cluster_count import propose_counts
from ssl_lib.clustering.consensus import consensus, fill_empty
from ssl_lib.clustering.graph_colouring import colour, fewest_clusters
from ssl_lib.clustering.mean_field import Recipe
from ssl_lib.clustering.pair_selection import choose_pairs
from ssl_lib.constraints import (
    InfeasibleError,
    groups,
    read_links,
    read_pairs,
    refuse_contradiction,
)
from ssl_lib.graph.document_graph import Graph, graph_for

MAX_CLUSTERS = 1000


@np.errstate(under="ignore")  # tiny beliefs round to 0, even where a package has made that an error
def suggest_pairs(
    X: Matrix,
    n_clusters: int | None,
    n_queries: int,
    must_link: Any = (),
    cannot_link: Any = (),
    random_state: int | None = 0,
    *,
    error_rate: float = 0.0,
    skip: Any = (),
    start: Any = None,
    graph: Graph | None = None,
) -> Ints:
    """The pairs of rows most worth a "same or different?" question next, the most useful first.

    The result is `n_queries` by 2. Most pairs set a document in doubt against a typical member of
    a cluster. `skip` holds pairs never to ask. The other arguments are those of
    `ConstrainedClustering`.

    No pair lies within a group that must-links join, or between two groups that a cannot-link
    parts, and no two pairs ask the same of two groups. Copies count as one document, and an empty
    one is never offered. So there are fewer than `n_queries` if the open questions run out.
    """
    check_count(n_queries, "n_queries", least=0)
    check_not_texts(X)
    must, cannot = checked(np.shape(X)[0], n_clusters, must_link, cannot_link, error_rate)
    closed = np.vstack([cannot, read_pairs(skip, "skip", np.shape(X)[0])])
    graph, rng = graph_for(X, graph), np.random.default_rng(random_state)
    evidence = gather(graph.node, must, cannot, error_rate)
    k = cluster_counts(graph, evidence, n_clusters, rng)[1]
    found = consensus(graph, evidence, k, rng, Recipe(), start_of(graph, start, k))
    colour(found.logits, evidence.apart, evidence.of_row, rng)  # or refuse the links
    if k == 1:
        return np.empty((0, 2), dtype=np.intp)

    # A node is asked about by the row that stands for it, so that answers meet on one copy.
    rows, linked = graph.first_rows, np.union1d(must, cannot)[::-1]
    linked = linked[graph.node[linked] >= 0]
    rows[graph.node[linked]] = linked
    placed = np.flatnonzero(graph.node >= 0)
    copies = np.column_stack([placed, rows[graph.node[placed]]])
    group = groups(np.vstack([must, copies]), len(graph.node))
    return rows[choose_pairs(graph, evidence, found, group[rows], group[closed], n_queries)]


def checked(
    n: int, n_clusters: int | None, must_link: Any, cannot_link: Any, error_rate: float
) -> tuple[Ints, Ints]:
    """The links, after every check that can be made before the graph is built."""
    if n_clusters is not None:
        check_count(n_clusters, "n_clusters")
        if n_clusters > n:
            raise ValueError(f"{n} documents cannot form {n_clusters} clusters (n_samples={n})")
        if n_clusters > MAX_CLUSTERS:
            raise ValueError(f"n_clusters is {n_clusters:,}; the limit is {MAX_CLUSTERS:,}")
    if not isinstance(error_rate, Real) or not 0 <= error_rate < 0.5:
        raise ValueError(f"error_rate must be at least 0 and below 0.5, not {error_rate!r}")
    must, cannot = read_links(must_link, cannot_link, n)
    if error_rate:
        return must, cannot
    try:
        refuse_contradiction(must, cannot, n)
    except InfeasibleError as error:
        raise InfeasibleError(
            f"{error}. If some answers may be wrong, set error_rate=0.1", error.documents
        ) from None
    return must, cannot


def cluster_counts(
    graph: Graph, evidence: Evidence, n_clusters: int | None, rng: np.random.Generator
) -> tuple[int, int, int]:
    """A coarser count, the one to use and a finer one. A given count is all three."""
    if n_clusters is None:
        least = fewest_clusters(evidence.apart, evidence.n_units, rng)
        return propose_counts(graph, least, evidence.n_units, rng)
    if n_clusters > (units := evidence.n_units):
        raise (InfeasibleError if len(evidence.must) else ValueError)(
            f"There {'is' if units == 1 else 'are'} only {units} group{'s' * (units > 1)} for "
            f"{n_clusters} clusters. Documents that must-links join are one group, as are copies, "
            "and an empty document is none"
        )
    return n_clusters, n_clusters, n_clusters


def start_of(graph: Graph, start: Any, n_clusters: int) -> Ints | None:
    """An earlier clustering of the rows, as clusters of the nodes numbered from 0."""
    if start is None:
        return None
    start = np.asarray(start)
    if start.shape != graph.node.shape or start.dtype.kind not in "iu":
        raise ValueError("start must hold a cluster's number, or -1, for each row of X")
    if len(numbers := np.unique(start[start >= 0])) != n_clusters:
        raise ValueError(f"start has {len(numbers)} clusters, and {n_clusters} are wanted")
    return np.where(start >= 0, np.searchsorted(numbers, start), -1)[graph.first_rows]


def cluster_rows(
    graph: Graph,
    evidence: Evidence,
    n_clusters: int,
    rng: np.random.Generator,
    recipe: Recipe,
    start: Ints | None = None,
) -> tuple[Ints, Floats]:
    """Each row's cluster, numbered from the largest, and the belief in it."""
    logits = consensus(graph, evidence, n_clusters, rng, recipe, start).logits
    cluster = fill_empty(colour(logits, evidence.apart, evidence.of_row, rng), logits)
    belief = chances(logits.astype(np.float64))[np.arange(len(cluster)), cluster]
    placed, unit = evidence.of_row >= 0, evidence.of_row
    _, first, sizes = np.unique(cluster[unit[placed]], return_index=True, return_counts=True)
    number = np.argsort(np.lexsort([first, -sizes]))
    return np.where(placed, number[cluster[unit]], -1), np.where(placed, belief[unit], 0)
