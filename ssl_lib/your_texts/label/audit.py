"""How good are the labels? An audit is a random sample that the person labels, to judge them."""

import hashlib
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from ssl_lib.classification.audit import Interval, hypergeometric_interval
from ssl_lib.your_texts.spelling import LabelSet


@dataclass(frozen=True)
class Audit:
    """`accuracy` and `unseen` are shares of the rows with no given label; `sizes` count all."""

    n_checked: int
    n_unanswered: int
    accuracy: Interval
    unseen: Interval
    sizes: dict[str, Interval]


def audit_order(keys: Sequence[str]) -> list[int]:
    """The documents in a random order, of which an audit takes the first.

    The order comes from hashes of the keys, so rows that come or go do not change that of the rest.
    """
    copies: Counter[str] = Counter()
    hashes = []
    for key in keys:
        copies[key] += 1
        hashes.append(hashlib.sha256(f"audit {key} {copies[key]}".encode()).digest())
    return sorted(range(len(keys)), key=hashes.__getitem__)


def drawn_answers(
    order: Sequence[int],
    keys: Sequence[str],
    checked: Mapping[int, LabelSet],
    given: Container[int],
) -> dict[int, LabelSet]:
    """The answers of the documents that the audit has reached in `order`.

    An answer holds for every copy of its text. But a copy further down the order was not drawn.
    """
    rest = [d for d in order if d not in given]
    first_place: dict[str, int] = {}
    for place, d in enumerate(rest):
        if d in checked:
            first_place.setdefault(keys[d], place)
    n_drawn = max(first_place.values(), default=-1) + 1
    return {d: checked[d] for d in rest[:n_drawn] if d in checked}


def judge(
    order: Sequence[int],
    checked: Mapping[int, LabelSet],
    given: Mapping[int, LabelSet],
    inferred: Sequence[LabelSet],
) -> Audit | None:
    """The audit of the documents in `order`, as far as the last one that was `checked`.

    A document before that with no answer may be right or wrong, and the intervals allow for both.
    """
    rest = [d for d in order if d not in given]
    n_drawn = max((place for place, d in enumerate(rest, 1) if checked.get(d)), default=0)
    if not n_drawn:
        return None
    truth = {d: checked[d] for d in rest[:n_drawn] if checked.get(d)}
    n_unanswered = n_drawn - len(truth)

    def among_the_rest(hits: int) -> Interval:
        return hypergeometric_interval(hits, n_drawn, len(rest), unknown=n_unanswered)

    seen = {label for labels in given.values() for label in labels}
    n_right = sum(inferred[d] == labels for d, labels in truth.items())
    n_unseen = sum(not seen.issuperset(labels) for labels in truth.values())
    in_examples = Counter(label for d in order for label in given.get(d, ()))
    in_audit = Counter(label for labels in truth.values() for label in labels)
    sizes = {
        label: among_the_rest(in_audit[label]).plus(in_examples[label])
        for label in seen | in_audit.keys()
    }
    accuracy = among_the_rest(n_right).times(1 / len(rest))
    unseen = among_the_rest(n_unseen).times(1 / len(rest))
    return Audit(len(truth), n_unanswered, accuracy, unseen, sizes)
