"""Facility location: choosing documents so that every document has a chosen one near it.

The objective is submodular, so choosing greedily reaches at least 1 - 1/e of the best gain. This is
the lazy greedy algorithm: Minoux, Accelerated greedy algorithms for maximizing submodular set
functions (1978).
"""

from collections.abc import Iterable

import numpy as np

from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints

_CANDIDATES = 4000
_CLIENTS = 8000


def facility_location(
    H: Floats,
    count: int,
    labelled: Ints,
    need: Floats,
    rng: np.random.Generator,
    barred: Iterable[int] = (),
) -> Ints:
    """Up to `count` rows j, each chosen to raise most sum_i need_i * max_j max(h_i · h_j, 0)².

    The rows `labelled` are chosen already, and those `barred` cannot be. In a large corpus, the
    clients i and the candidates j are random samples.
    """
    free = np.setdiff1d(np.arange(len(H)), [*labelled, *barred])
    candidates = rng.permutation(free)[: max(_CANDIDATES, 2 * count)]
    clients = rng.permutation(len(H))[:_CLIENTS]
    weighted = H[clients] * np.sqrt(need[clients, None]).astype(H.dtype)
    benefit = np.empty((len(candidates), len(clients)), H.dtype)

    def fill(some: slice) -> Floats:
        part = np.matmul(H[candidates[some]], weighted.T, out=benefit[some])
        np.maximum(part, 0, out=part)
        np.square(part, out=part)
        return part.sum(axis=1)

    totals = np.concatenate(in_threads(fill, blocks(*benefit.shape), "Candidates"))
    # A document that shares no word has no direction, but a label still settles it and its copies.
    alone = (need * ~H.any(axis=1))[candidates] * len(clients) / max(len(H), 1)
    covered = (H[labelled] @ weighted.T).max(axis=0, initial=0) ** 2
    # A gain can only fall, so an old value is a ceiling, and only the highest needs an update.
    ceilings = totals + alone + 1
    chosen: list[int] = []
    while len(chosen) < min(count, len(free)):
        best = ceilings.argmax()
        gain = (np.maximum(benefit[best], covered) - covered).sum() + alone[best]
        # Rounding lets the seed settle a tie, and not the last bits of the input.
        ceilings[best] = gain.round(3)
        if ceilings.argmax() == best:
            chosen.append(candidates[best])
            covered = np.maximum(covered, benefit[best])
            ceilings[best] = -1
    return np.array(chosen, dtype=np.intp)
