"""Near neighbours among many dense rows: a query is compared only with the rows near its cell."""

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, unit_length
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.top_k import largest_of

CANDIDATES = 16_000


class Cells:
    """The cells are those of a rough k-means, with 2 √n centres."""

    effort = 1  # times CANDIDATES

    def __init__(self, X: Floats) -> None:
        count = round(2 * len(X) ** 0.5)
        sample = X[np.random.default_rng(0).permutation(len(X))[: 40 * count]]
        self.X, self.centres = X, sample[:count]
        for _ in range(4):
            rows = np.arange(len(sample))
            member = sparse.csr_array((np.ones(len(rows), X.dtype), (self._cell(sample), rows)))
            self.centres = unit_length(member @ sample)

    def search(self, n_neighbors: int, queries: Floats | None = None) -> sparse.csr_array:
        X, rows = self.X, self.X if queries is None else queries
        cell, count = self._cell(rows), min(self.effort * max(CANDIDATES, 4 * n_neighbors), len(X))

        def search_cells(cells: Ints) -> list[sparse.csr_array]:
            found = []
            for number, closeness in zip(cells, self.centres[cells] @ X.T, strict=True):
                near = np.sort(np.argpartition(-closeness, count - 1)[:count])
                asking, offered = np.flatnonzero(cell == number), X[near]
                for some in blocks(len(asking), count):
                    S = rows[asking[some]] @ offered.T
                    if queries is None:
                        place = np.searchsorted(near, asking[some]).clip(max=count - 1)
                        S[np.arange(len(S)), place] *= near[place] != asking[some]
                    found.append(largest_of(S, near, n_neighbors, len(X)))
            return found

        used = np.unique(cell)
        found = in_threads(search_cells, np.array_split(used, 1 + len(used) // 8), "Neighbours")
        by_cell = sparse.vstack([W for part in found for W in part], format="csr")
        return by_cell[np.argsort(np.argsort(cell, kind="stable"))]

    def _cell(self, rows: Floats) -> Ints:
        pieces = blocks(len(rows), len(self.centres))
        return np.concatenate([(rows[some] @ self.centres.T).argmax(axis=1) for some in pieces])
