"""Backtracking for a graph colouring, in DSatur's order. If it finishes, its answer is exact.

A vertex's *saturation* is the number of distinct colours among its neighbours. The most saturated
vertex has the fewest choices left, so it is coloured next.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.constraints import neighbors_of


def backtrack(A: sparse.csr_array, logits: Floats, max_tries: int) -> tuple[Ints | None, bool]:
    """A colouring of A, or None; and whether the search finished. Higher logits are tried first."""
    k = logits.shape[1]
    core, peeled = k_core(A, k)
    state = _PartialColouring(A, k)
    path: list[_Choice] = []
    for _ in range(max_tries + len(core)):
        if len(path) == len(core):
            for vertex in reversed(peeled):
                state.paint(vertex, state.options(vertex, logits[vertex])[-1])
            return state.colours, True

        vertex = state.most_saturated(core)
        path.append(_Choice(vertex, state.options(vertex, logits[vertex])))
        while not path[-1].untried:
            path.pop()
            if not path:
                return None, True
            state.erase(path[-1].vertex)
        state.paint(path[-1].vertex, path[-1].untried.pop())
    return None, False


def k_core(A: sparse.csr_array, k: int) -> tuple[Ints, list[int]]:
    """The vertices left, and those peeled off in order, when any with under k neighbours goes.

    Only the core needs a search. In reverse order, each peeled vertex finds one of k colours free.
    """
    left = np.ones(A.shape[0], dtype=bool)
    peeled: list[int] = []
    while True:
        easy = np.flatnonzero(left & (A @ left < k))
        if len(easy) == 0:
            return np.flatnonzero(left), peeled
        peeled += easy.tolist()
        left[easy] = False


@dataclass
class _Choice:
    """A vertex on the search's path, and the colours still to try for it."""

    vertex: int
    untried: list[int]


class _PartialColouring:
    """The colours so far, with -1 for none, and the counts that follow from them."""

    def __init__(self, A: sparse.csr_array, k: int) -> None:
        n = A.shape[0]
        self.A = A
        self.colours = np.full(n, -1)
        self.conflicts = np.zeros((n, k), int)  # [v, c]: v's neighbours with the colour c
        self.saturation = np.zeros(n, int)
        self.uses = np.zeros(k, int)  # the vertices of each colour
        self.tie_break = np.diff(A.indptr) / n  # the degree, scaled to below 1

    def most_saturated(self, vertices: Ints) -> int:
        """The one to colour next, of those `vertices` that have no colour."""
        blank = vertices[self.colours[vertices] < 0]
        return int(blank[(self.saturation[blank] + self.tie_break[blank]).argmax()])

    def options(self, vertex: int, logits: Floats) -> list[int]:
        """The colours worth trying, the best last."""
        free = [c for c in np.argsort(logits).tolist() if self.conflicts[vertex, c] == 0]
        # The colours that no vertex has yet are all alike, so one of them is enough.
        unused = [c for c in free if self.uses[c] == 0]
        return [c for c in free if self.uses[c] > 0 or c == unused[-1]]

    def paint(self, vertex: int, colour: int) -> None:
        neighbors = neighbors_of(self.A, vertex)
        self.saturation[neighbors] += self.conflicts[neighbors, colour] == 0
        self.conflicts[neighbors, colour] += 1
        self.uses[colour] += 1
        self.colours[vertex] = colour

    def erase(self, vertex: int) -> None:
        neighbors = neighbors_of(self.A, vertex)
        colour = self.colours[vertex]
        self.conflicts[neighbors, colour] -= 1
        self.saturation[neighbors] -= self.conflicts[neighbors, colour] == 0
        self.uses[colour] -= 1
        self.colours[vertex] = -1
