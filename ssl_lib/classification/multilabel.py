"""How far the classes overlap, and when a document gets more than one."""

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.validation import Floats

LEAST_THRESHOLD = 2  # a logit; below it, a faint resemblance would give a second class


def class_overlap(Y: Floats) -> float:
    """How far the classes overlap, from 0 to 1, by how many of the examples have several.

    It is 0 for one such example, and rises in even steps, so that no answer changes the model much.
    It reaches 1 at a twentieth of the examples and four more.
    """
    return float(np.clip((_has_several(Y).sum() - 1) / (3 + len(Y) / 20), 0, 1))


def second_class_threshold(logits: Floats, Y: Floats) -> float:
    """The logit above which documents get a second class as often as the examples have one."""
    if not _has_several(Y).any():
        return np.inf
    share = _has_several(Y).mean()
    return max(float(np.quantile(runner_up(logits), 1 - share)), LEAST_THRESHOLD)


def runner_up(scores: Floats) -> Floats:
    """The second largest of each row."""
    return np.partition(scores, -2, axis=1)[:, -2]


def _has_several(Y: Floats) -> NDArray[np.bool_]:
    """Whether each example has several classes. Copies that disagree, half and half, do not."""
    return Y.sum(axis=1) >= 1.5
