"""Ids that follow the clusters from round to round. They count from 1, and 0 is no cluster."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ssl_lib._utils.validation import Ints

_LEAST_DICE = 0.25


def lasting_ids(labels: Ints, old_ids: Ints, highest_id: int) -> Ints:
    """An id for each label: that of the old cluster which it continues, or one above `highest_id`.

    `labels` holds each document's new cluster or -1, and `old_ids` its old id or 0. New clusters
    are assigned to old ones so that the most documents keep their id. A match needs a Dice
    coefficient, the shared documents over the mean of the two sizes, of at least a quarter.
    """
    in_both = (labels >= 0) & (old_ids > 0)
    candidates, column = np.unique(old_ids[in_both], return_inverse=True)
    shared = np.zeros((labels.max() + 1, len(candidates)))
    np.add.at(shared, (labels[in_both], column), 1)
    mean_size = (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0)) / 2
    shared[shared < _LEAST_DICE * mean_size] = 0

    ids = np.zeros(len(shared), dtype=np.intp)
    for label, match in zip(*linear_sum_assignment(shared, maximize=True), strict=True):
        if shared[label, match]:
            ids[label] = candidates[match]
    unmatched = np.flatnonzero(ids == 0)
    ids[unmatched] = highest_id + 1 + np.arange(len(unmatched))
    return ids
