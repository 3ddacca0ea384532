"""The statistics of an audit: an exact interval for a count, and the share of unseen classes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from scipy.stats import hypergeom

_TAIL = 0.025


@dataclass(frozen=True)
class Interval:
    """An estimate, and the ends of its 95% confidence interval."""

    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Interval":
        return Interval(factor * self.value, factor * self.low, factor * self.high)

    def plus(self, amount: float) -> "Interval":
        return Interval(amount + self.value, amount + self.low, amount + self.high)


@lru_cache(4096)
def hypergeometric_interval(hits: int, drawn: int, total: int, *, unknown: int = 0) -> Interval:
    """How many of `total` things have a property, if `hits` of a random `drawn` have it.

    If R have it, a draw without replacement finds r with the hypergeometric probability
    C(R, r) C(total - R, drawn - r) / C(total, drawn). The interval holds each R under which both
    "`hits` or more" and "`hits` or fewer" have a probability above 2.5%. As `total` grows, it
    becomes the Clopper–Pearson interval.

    `unknown` of those drawn were not examined. They count as misses for the lower end, and as
    hits for the upper one.
    """

    def is_large_enough(count: int) -> bool:
        return hypergeom.sf(hits - 1, total, count, drawn) > _TAIL

    def is_too_large(count: int) -> bool:
        return hypergeom.cdf(hits + unknown, total, count, drawn) <= _TAIL

    counts = range(total + 1)
    low = bisect_left(counts, True, key=is_large_enough)
    high = bisect_left(counts, True, key=is_too_large) - 1
    return Interval(total * hits / (drawn - unknown), low, high)


def good_turing(
    examples: Sequence[Collection[Hashable]], others: Sequence[Collection[Hashable]] = ()
) -> float:
    """The Good–Turing estimate of the share of documents in classes with no example: N1 / N.

    Each of the N `examples` is a document's classes, and N1 of them are the only one of some class.
    `others` are examples that were not sampled from the whole. They only make a class a known one.
    """
    counts = Counter(label for labels in [*examples, *others] for label in labels)
    singletons = [labels for labels in examples if any(counts[label] == 1 for label in labels)]
    return len(singletons) / len(examples)
