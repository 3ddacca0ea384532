"""Choosing documents to label so that every document has a labelled one near it."""

from typing import Any

import numpy as np

from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints

_CANDIDATES = 4000
_WITNESSES = 8000


def cover(
    H: Floats, count: int, labelled: Ints, need: Floats, rng: np.random.Generator, barred: Any = ()
) -> Ints:
    """Up to `count` rows j, each chosen to raise most sum_i need_i * max_j max(h_i · h_j, 0)².

    In a large corpus, the rows i and the rows on offer are random samples. No row that is
    `barred` is on offer.
    """
    free = np.setdiff1d(np.arange(len(H)), [*labelled, *barred])
    candidates = rng.permutation(free)[: max(_CANDIDATES, 2 * count)]
    witnesses = rng.permutation(len(H))[:_WITNESSES]
    weighted = H[witnesses] * np.sqrt(need[witnesses, None]).astype(H.dtype)
    offers = np.empty((len(candidates), len(witnesses)), H.dtype)

    def fill(some: slice) -> Floats:
        part = np.matmul(H[candidates[some]], weighted.T, out=offers[some])
        return np.square(np.maximum(part, 0, out=part), out=part).sum(axis=1)

    # A document that shares no word has no direction, but a label still settles it and its copies.
    alone = (need * ~H.any(axis=1))[candidates] * len(witnesses) / max(len(H), 1)
    gains = np.concatenate(in_threads(fill, blocks(*offers.shape), "Offers")) + alone + 1
    covered = (H[labelled] @ weighted.T).max(axis=0, initial=0) ** 2
    chosen: list[int] = []
    while len(chosen) < min(count, len(free)):
        # A gain can only fall, so an old value is a ceiling, and only the best needs an update.
        # Rounding lets the seed settle a tie, and not the last bits of the input.
        best = gains.argmax()
        gain = (np.maximum(offers[best], covered) - covered).sum() + alone[best]
        gains[best] = gain.round(3)
        if gains.argmax() == best:
            chosen.append(candidates[best])
            covered, gains[best] = np.maximum(covered, offers[best]), -1
    return np.array(chosen, dtype=np.intp)
