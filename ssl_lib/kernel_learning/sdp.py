"""The semidefinite program of Okabe and Yamada, as data that either solver can read."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_count, check_graph, dense
from ssl_lib.constraints import check_links
from ssl_lib.graph.laplacian import normalized_similarity, without_loops
from ssl_lib.graph.top_k import nearest

Direction = Literal["prose", "printed"]


@dataclass(frozen=True, eq=False)
class KernelProblem:
    """Minimise (I - similarity) • K over positive semidefinite K with a unit diagonal.

    `similarity` is D^(-1/2) S D^(-1/2). The other arrays hold index pairs: k_ij is `d_must` on
    `must_link`, `d_cannot` on `cannot_link`, and at least or at most similarity[i, j] on
    `at_least` and `at_most`.
    """

    similarity: Matrix
    must_link: Ints
    cannot_link: Ints
    at_least: Ints
    at_most: Ints
    d_must: float
    d_cannot: float

    def intervals(self) -> tuple[Ints, Floats, Floats]:
        """Every constraint off the diagonal, as lower <= k_ij <= upper."""
        kinds = [self.must_link, self.cannot_link, self.at_least, self.at_most]
        pairs, kind = np.vstack(kinds), np.arange(4).repeat(list(map(len, kinds)))
        limit = self.similarity[pairs[:, 0], pairs[:, 1]] if len(pairs) else np.empty(0)
        lower = np.choose(kind, [self.d_must, self.d_cannot, limit, -np.inf])
        upper = np.choose(kind, [self.d_must, self.d_cannot, np.inf, limit])
        return pairs, lower, upper

    def objective(self, factor: Floats) -> float:
        """The objective at K = factor @ factor.T."""
        return float(np.vdot(factor, factor - self.similarity @ factor))

    def violation(self, factor: Floats) -> float:
        """The most by which K = factor @ factor.T misses any constraint."""
        pairs, lower, upper = self.intervals()
        k = entries(factor, pairs)
        misses = [lower - k, k - upper, abs(np.vecdot(factor, factor) - 1)]
        return float(np.concatenate(misses).max())


def entries(factor: Floats, pairs: Ints) -> Floats:
    """k_ij for each pair, without forming K."""
    ends = factor.take(pairs.T, axis=0)  # several times as quick as indexing
    return np.vecdot(ends[0], ends[1])


def kernel_problem(
    S: Matrix,
    must_link: Any = (),
    cannot_link: Any = (),
    link_neighbors: int = 1,
    *,
    direction: Direction = "prose",
    d_must: float = 1.0,
    d_cannot: float = 0.0,
) -> KernelProblem:
    """The program of Okabe and Yamada, section 3. The arguments are those of `learn_kernel`."""
    check_count(link_neighbors, "link_neighbors", least=0)
    if direction not in ("prose", "printed"):
        raise ValueError(f'direction must be "prose" or "printed", not {direction!r}')
    if not -1 <= d_cannot < d_must <= 1:
        raise ValueError(f"-1 <= d_cannot < d_must <= 1 must hold; got {d_cannot} and {d_must}")
    S = without_loops(check_graph(S, "S"))
    must, cannot = check_links(must_link, cannot_link, S.shape[0])
    linked = np.vstack([must, cannot])
    drawn, parted = (_neighbor_pairs(S, links, link_neighbors, linked) for links in (must, cannot))
    at_least, at_most = (drawn, parted) if direction == "prose" else (parted, drawn)
    similarity = normalized_similarity(S)
    return KernelProblem(similarity, must, cannot, at_least, at_most, d_must, d_cannot)


def _neighbor_pairs(S: Matrix, links: Ints, n_neighbors: int, linked: Ints) -> Ints:
    """Each end of a link, paired with the other end's neighbours."""
    if not n_neighbors or not len(links):
        return links[:0]
    n, ends, others = S.shape[0], links.ravel(), links[:, ::-1].ravel()
    near = [nearest(dense(S[ends[some]]), n_neighbors, ends[some]) for some in blocks(len(ends), n)]
    counts = np.concatenate([np.diff(W.indptr) for W in near])
    pairs = np.sort(np.c_[others.repeat(counts), np.concatenate([W.indices for W in near])])
    codes = np.setdiff1d(pairs[pairs[:, 0] != pairs[:, 1]] @ [n, 1], linked @ [n, 1])
    return np.column_stack(np.divmod(codes, n))
