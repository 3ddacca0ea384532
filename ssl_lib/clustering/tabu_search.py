"""Tabu search for a graph colouring. It is quick, but cannot show that there is none."""

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.constraints import neighbors_of


def tabu_search(
    A: sparse.csr_array, logits: Floats, max_moves: int, rng: np.random.Generator
) -> Ints | None:
    """A colour for each vertex of A that no neighbour shares, or None if the moves run out.

    Each vertex begins with its best colour by `logits`. A move recolours the vertex that ends most
    conflicts. Its old colour is then *tabu* to it for a while, so that the search does not circle.
    """
    n, k = logits.shape
    colours = logits.argmax(axis=1)
    conflicts = A @ np.eye(k)[colours]  # [v, c] is the number of v's neighbours with colour c
    tabu_until = np.zeros((n, k))
    # This is below 1, so it only breaks ties between moves that end as many conflicts.
    reluctance = 0.4 * (1 - np.exp((logits - logits.max(axis=1, keepdims=True)) / 10))

    for move in range(max_moves):
        present = conflicts[np.arange(n), colours]
        candidates = np.flatnonzero(present)
        if len(candidates) == 0:
            return colours

        cost = conflicts[candidates] - present[candidates, None]
        cost[tabu_until[candidates] > move] += n
        if move < n:
            cost += reluctance[candidates]
        else:  # the logits would keep a long search from wandering
            cost += rng.random(cost.shape) / 2
        cost[np.arange(len(candidates)), colours[candidates]] = np.inf  # to stay is no move

        place, new = divmod(int(cost.argmin()), k)
        vertex = candidates[place]
        old = colours[vertex]
        colours[vertex] = new
        conflicts[neighbors_of(A, vertex), old] -= 1
        conflicts[neighbors_of(A, vertex), new] += 1
        tabu_until[vertex, old] = move + 2 + 0.6 * len(candidates) + 10 * rng.random()
    return None
