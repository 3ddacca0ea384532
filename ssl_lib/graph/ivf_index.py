"""Near neighbours among many dense rows, by an inverted file (IVF) index.

As in Faiss's IndexIVF, k-means cuts the space into cells, and a query belongs to the cell of its
nearest centre. Here it is then compared with a fixed number of candidates: the rows nearest to
that centre. A cell's queries share their candidates, so one dense product serves them all.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, unit_length
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.top_k import largest_of

CANDIDATES = 16_000  # for a query, at an effort of 1


@dataclass(frozen=True, eq=False)
class IVFIndex:
    X: Floats
    centres: Floats
    effort: int = 1

    @classmethod
    def build(cls, X: Floats) -> Self:
        """Four rounds of spherical k-means on a sample, with 2 √n centres."""
        n_cells = round(2 * len(X) ** 0.5)
        sample = X[np.random.default_rng(0).permutation(len(X))[: 40 * n_cells]]
        centres = sample[:n_cells]
        for _ in range(4):
            places = _nearest_centre(sample, centres), np.arange(len(sample))
            membership = sparse.csr_array((np.ones(len(sample), X.dtype), places))
            centres = unit_length(membership @ sample)
        return cls(X, centres)

    def search(self, n_neighbors: int, queries: Floats | None = None) -> sparse.csr_array:
        X = self.X
        rows = X if queries is None else queries
        cell_of = _nearest_centre(rows, self.centres)
        count = min(self.effort * max(CANDIDATES, 4 * n_neighbors), len(X))

        def search_cells(cells: Ints) -> sparse.csr_array:
            found = []
            for cell, closeness in zip(cells, self.centres[cells] @ X.T, strict=True):
                candidates = np.sort(np.argpartition(-closeness, count - 1)[:count])
                vectors = X[candidates]
                members = np.flatnonzero(cell_of == cell)
                for some in blocks(len(members), count):
                    S = rows[members[some]] @ vectors.T
                    if queries is None:
                        _clear_own_cosines(S, members[some], candidates)
                    found.append(largest_of(S, candidates, n_neighbors, len(X)))
            return sparse.vstack(found, format="csr")

        used = np.unique(cell_of)
        pieces = np.array_split(used, 1 + len(used) // 8)
        by_cell = sparse.vstack(in_threads(search_cells, pieces, "Neighbours"), format="csr")
        rows_by_cell = np.argsort(cell_of, kind="stable")
        return by_cell[np.argsort(rows_by_cell)]


def _nearest_centre(rows: Floats, centres: Floats) -> Ints:
    pieces = blocks(len(rows), len(centres))
    return np.concatenate([(rows[some] @ centres.T).argmax(axis=1) for some in pieces])


def _clear_own_cosines(S: Floats, members: Ints, candidates: Ints) -> None:
    """S is members by candidates, which are sorted. A row is not its own neighbour."""
    place = np.searchsorted(candidates, members).clip(max=len(candidates) - 1)
    is_candidate = candidates[place] == members
    S[is_candidate, place[is_candidate]] = 0
