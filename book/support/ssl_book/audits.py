"""The library's audit statistics, for the chapter's plain case: one class each, and no skips."""

from collections.abc import Sequence

from ssl_lib.classification.audit import good_turing, hypergeometric_interval


def audit_interval(right: int, audited: int, total: int) -> tuple[int, int]:
    """The ends of the 95% hypergeometric interval for how many of `total` are right."""
    interval = hypergeometric_interval(right, audited, total)
    return int(interval.low), int(interval.high)


def unseen_share(classes: Sequence[str]) -> float:
    """The Good–Turing estimate, from the class of each example."""
    return good_turing([[name] for name in classes])
