"""From logits to probabilities, which are flat for a document that is like no example."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.multilabel import runner_up

LEAST_SURENESS = 0.05


def only_allowed(logits: Floats, allowed: NDArray[np.bool_], threshold: float) -> Floats:
    """A class that is not allowed goes below both the best allowed one and the threshold."""
    best_allowed = np.where(allowed, logits, logits.min()).max(axis=1, keepdims=True)
    ceiling = np.minimum(best_allowed, threshold) - 1
    return np.where(allowed, logits, np.minimum(logits, ceiling))


def nearness(H: Floats, answers: Ints, examples: Floats, Y: Floats) -> Floats:
    """Each row's greatest cosine with an example of its answer. `Y` holds the examples' classes."""
    nearest = np.zeros(len(H))
    for answer in np.unique(answers):
        own = examples[Y[:, answer] > 0]
        rows = np.flatnonzero(answers == answer)
        for some in blocks(len(rows), len(own)):
            nearest[rows[some]] = (H[rows[some]] @ own.T).max(axis=1, initial=0)
    return nearest


def probabilities(logits: Floats, sureness: Floats, threshold: float, overlap: float) -> Floats:
    """A softmax, flattened where `sureness` is low. Its winner stays the same.

    Where classes overlap they compete less: that share of each probability comes from the class's
    own logistic function, which is one half at the `threshold`.
    """
    competing = softmax(logits * sureness.clip(LEAST_SURENESS)[:, None], axis=1)
    if np.isinf(threshold):
        return competing
    independent = expit(logits - threshold)
    mixed = (1 - overlap) * competing + overlap * independent
    # To be one of several, a class must pass the threshold, and so must the runner-up.
    one_of_several = np.minimum(independent, runner_up(independent)[:, None])
    return np.maximum(mixed, one_of_several)
