"""How good are the labels? A random sample says, with intervals that hold at any size."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from scipy.stats import hypergeom

from ssl_lib.your_texts.spelling import LabelSet

_TAIL = 0.025


@dataclass(frozen=True)
class Interval:
    """An estimate, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def scaled(self, by: float, plus: float = 0) -> "Interval":
        return Interval(*(plus + by * end for end in (self.value, self.low, self.high)))


@dataclass(frozen=True)
class Audit:
    """`accuracy` and `unseen` are shares of the rows with no given label; `sizes` count all."""

    n_checked: int
    n_unanswered: int
    accuracy: Interval
    unseen: Interval
    sizes: dict[str, Interval]


def lottery(keys: Sequence[str]) -> list[int]:
    """The documents in a random order, in which each keeps its turn when others come or go."""
    copies: Counter[str] = Counter()
    tickets = []
    for key in keys:
        copies[key] += 1
        tickets.append(hashlib.sha256(f"audit {key} {copies[key]}".encode()).digest())
    return sorted(range(len(keys)), key=tickets.__getitem__)


@lru_cache(4096)
def count_interval(hits: int, unknown: int, drawn: int, total: int) -> Interval:
    """How many of `total` have a property that `hits` of `drawn` had, and `unknown` may have.

    The interval holds every count under which such a draw, without replacement, is in neither tail.
    """
    counts = range(total + 1)
    low = bisect_left(counts, True, key=lambda c: hypergeom.sf(hits - 1, total, c, drawn) > _TAIL)
    above = bisect_left(
        counts, True, key=lambda c: hypergeom.cdf(hits + unknown, total, c, drawn) <= _TAIL
    )
    return Interval(total * hits / (drawn - unknown), low, above - 1)


def judge(
    order: Sequence[int],
    checked: Mapping[int, LabelSet],
    given: Mapping[int, LabelSet],
    inferred: Sequence[LabelSet],
) -> Audit | None:
    """The audit of the documents in `order`, a lottery, as far as the last one that was `checked`.

    A document before that with no answer may be right or wrong, and the intervals allow for both.
    """
    rest = [document for document in order if document not in given]
    last = max((i for i, document in enumerate(rest) if checked.get(document)), default=-1)
    if last < 0:
        return None
    truth = {document: checked[document] for document in rest[: last + 1] if checked.get(document)}
    unknown = last + 1 - len(truth)

    def count(hits: int) -> Interval:
        return count_interval(hits, unknown, last + 1, len(rest))

    known = Counter(label for document in order for label in given.get(document, ()))
    seen = {label for labels in given.values() for label in labels}
    found = Counter(label for labels in truth.values() for label in labels)
    return Audit(
        n_checked=len(truth),
        n_unanswered=unknown,
        accuracy=count(sum(inferred[d] == labels for d, labels in truth.items())).scaled(
            1 / len(rest)
        ),
        unseen=count(sum(not seen.issuperset(labels) for labels in truth.values())).scaled(
            1 / len(rest)
        ),
        sizes={label: count(found[label]).scaled(1, known[label]) for label in seen | found.keys()},
    )


def unseen_share(examples: Sequence[LabelSet], others: Sequence[LabelSet] = ()) -> float:
    """The Good–Turing estimate: the share of examples that are the only one of some class.

    `others` are examples that do not stand for the whole file. They only make a class a known one.
    """
    counts = Counter(label for labels in [*examples, *others] for label in labels)
    return sum(any(counts[label] == 1 for label in labels) for labels in examples) / len(examples)
