"""What the studies of clustering share: their parameters, samples, and a person who answers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from ssl_book.settings import KeepingSettings, Several
from ssl_book.studies import ManyCorpora, OwnTextsSettings
from ssl_lib._utils.validation import Ints

Shape = Literal[
    "even",
    "uneven",
    "30 words",
    "2 classes",
    "10 classes",
    "20 classes",
    "100 documents",
    "2500 documents",
]


class PairsComparisonSettings(OwnTextsSettings):
    n_documents: int = Field(ge=4)
    per_class: int = Field(ge=2)
    budgets: Several[PositiveInt]
    batch: PositiveInt
    npu: Several[str] | None
    cache: Path = Field(exclude=True)


class PairsAblationSettings(ManyCorpora):
    shapes: Several[Shape]
    n_links: PositiveInt
    n_asking_seeds: PositiveInt


class PairsRangeSettings(ManyCorpora, KeepingSettings):
    shapes: Several[Shape]
    link_counts: Several[NonNegativeInt]
    n_links: PositiveInt
    error_rate: float = Field(gt=0, lt=0.5)


def shaped(
    texts: list[str], truth: Ints, shape: Shape, rng: np.random.Generator
) -> tuple[list[str], Ints]:
    """500 documents of five random classes, equal in size, unless the shape says otherwise.

    A corpus gives what it has. In an uneven sample, each class is half the size of the one before.
    """
    number, _, what = shape.partition(" ")
    wanted = {"documents": 500, "classes": 5} | ({what: int(number)} if what else {})
    sizes = np.bincount(truth)
    eligible = np.flatnonzero(sizes >= min(60, int(np.sort(sizes)[-wanted["classes"] :][0])))
    classes = rng.permutation(eligible)[: wanted["classes"]]
    classes = classes[np.argsort(-sizes[classes], kind="stable")]
    shares = (0.5 if shape == "uneven" else 1) ** np.arange(len(classes))
    total = wanted["documents"] / shares.sum()
    counts = np.ceil(shares * (min(total, sizes[classes[0]]) if shape == "uneven" else total))
    rows = draw_rows(truth, classes, counts.astype(np.intp), rng)
    cut = [" ".join(texts[row].split()[: wanted.get("words")]) for row in rows]
    return cut, np.unique(truth[rows], return_inverse=True)[1]


def draw_rows(truth: Ints, classes: Ints, counts: Ints, rng: np.random.Generator) -> Ints:
    """Up to so many random rows of each class, shuffled together."""
    drawn = [rng.permutation(np.flatnonzero(truth == c)) for c in classes]
    return rng.permutation(np.concatenate([d[:n] for d, n in zip(drawn, counts, strict=True)]))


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
