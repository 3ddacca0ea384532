"""How many clusters there might be."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.linalg import ratio
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.belief_propagation import gather
from ssl_lib.clustering.k_means import k_means_starts
from ssl_lib.graph.document_graph import Graph

MAX_PROPOSED = 300


def propose_counts(
    graph: Graph, least: int, most: int, rng: np.random.Generator
) -> tuple[int, int, int]:
    """A coarser count, the proposed one and a finer one, all from `least` to `most`.

    The documents are cut into many pieces, which are joined two at a time. At each count, `inside`
    is the share of the graph's weight that lies within clusters, and `chance` the share that would
    if edges fell at random. The proposal has the greatest inside^2.5 * log(inside / chance). A
    higher power makes cutting an edge dearer and gives the coarser count; a lower, the finer.
    """
    n, none = len(graph.component), np.empty((0, 2), dtype=np.intp)
    n_pieces = min(MAX_PROPOSED, round(3 * np.sqrt(n)), n)
    counts = np.arange(min(max(least, 2), most), min(most, n_pieces) + 1)
    if len(counts) < 2 or not graph.neighbors.nnz:
        return (min(max(least, 2), most),) * 3
    n_runs = int(np.clip(1_000_000 // (n * n_pieces), 1, 8))
    Q = k_means_starts(graph.points.H, gather(np.arange(n), none, none, 0), n_pieces, n_runs, rng)
    paths = [joining_path(graph.neighbors, pieces, n_pieces) for pieces in Q.argmax(axis=1).T]
    inside, chance = np.mean(paths, axis=0)[counts - 1].T

    def best(power: float, allowed: NDArray[np.bool_]) -> int:
        scores = inside**power * np.log(inside.clip(1e-12) / chance)
        return int(counts[np.where(allowed, scores, -np.inf).argmax()])

    k = best(2.5, counts > 0)
    coarser = best(5, counts <= max(k / 1.25, int(counts[0])))
    return coarser, k, best(1.5, counts >= min(1.25 * k, int(counts[-1])))


def joining_path(W: sparse.csr_array, pieces: Ints, n_pieces: int) -> Floats:
    """Row k - 1 holds `inside` and `chance` when k clusters are left.

    Each step joins the two clusters whose edges most exceed chance, as a ratio.
    """
    member = sparse.csr_array(
        (np.ones(len(pieces)), (pieces, np.arange(len(pieces)))), (n_pieces, len(pieces))
    )
    B = (member @ (W + W.T) @ member.T).toarray()
    B /= B.sum()
    path = []
    while len(B):
        degree = B.sum(axis=1)
        path.append((B.trace(), degree @ degree))
        # A piece with no edge goes first, so that it is never counted as a cluster.
        excess = np.where(degree > 0, ratio(B, np.outer(degree, degree)), np.inf)
        np.fill_diagonal(excess, -1)
        a, b = divmod(int(excess.argmax()), len(B))
        B[a] += B[b]
        B[:, a] += B[:, b]
        B = np.delete(np.delete(B, b, axis=0), b, axis=1)
    return np.array(path[::-1])
