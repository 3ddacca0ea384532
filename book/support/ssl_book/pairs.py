"""Random pairs of documents, and a simulated person who says whether each is of one class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import Ints


def random_pairs(n: int, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` distinct pairs of n rows, all equally likely, in random order."""
    total = n * (n - 1) // 2
    numbers = rng.choice(total, min(count, total), replace=False)
    later = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.intp)
    return np.column_stack([numbers - later * (later - 1) // 2, later])


@dataclass(frozen=True, eq=False)
class Person:
    """Answers by the true classes, but wrongly at `error_rate`. A pair always gets one answer."""

    truth: Ints
    error_rate: float = 0
    seed: int = 0

    def links(self, pairs: Ints) -> dict[str, Ints]:
        """The answers, as keywords for `ConstrainedClustering.fit`."""
        same = self.truth[pairs[:, 0]] == self.truth[pairs[:, 1]]
        if self.error_rate:
            luck = [np.random.default_rng([self.seed, *pair]).random() for pair in np.sort(pairs)]
            same ^= np.array(luck) < self.error_rate
        return {"must_link": pairs[same], "cannot_link": pairs[~same]}

    def interview(self, ask: Callable[..., Ints], budget: int, batch: int) -> Ints:
        """The pairs, in order, that `ask(n_queries, must_link=..., cannot_link=...)` chooses."""
        pairs = np.empty((0, 2), dtype=np.intp)
        for spent in range(0, budget, batch):
            pairs = np.vstack([pairs, ask(min(batch, budget - spent), **self.links(pairs))])
        return pairs
