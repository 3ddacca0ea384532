"""Self-training: a second score, learned from the pseudo-labels that the first score gives."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ssl_lib._utils.linalg import ratio
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.classification.multilabel import LEAST_THRESHOLD

ROUNDS = 6
PSEUDO_LABEL_RIDGE = 10


@dataclass(frozen=True, eq=False)
class SelfTraining:
    """logits = (1 - trust) * first + H @ coefficients + bias."""

    trust: float
    coefficients: Floats
    bias: Floats

    def logits(self, first: Floats, H: Floats) -> Floats:
        return (1 - self.trust) * first + H @ self.coefficients.astype(H.dtype) + self.bias


def default_trust(n_unlabelled: int, n_labelled: int, n_classes: int) -> float:
    """The second score's weight: high only if pseudo-labels far outnumber labels and classes."""
    return 0.8 * n_unlabelled / (n_unlabelled + 10 * n_labelled + 40 * n_classes)


def self_train(
    first: Floats, Z: Floats, H: Floats, labelled: Ints, Y: Floats, trust: float, overlap: float
) -> SelfTraining:
    """Regress the pseudo-labels on the vectors Z, and apply the result to the smoothed vectors H.

    `first` holds the logits from the labels alone, and `Y` the classes of the rows `labelled`.
    """
    n_classes = first.shape[1]
    result = SelfTraining(0, np.zeros((H.shape[1], n_classes)), np.zeros(n_classes))
    if not trust:
        return result

    def pseudo_labels(logits: Floats) -> Floats:
        Q = softmax(logits, axis=1)
        if overlap:
            Q += overlap * (expit(logits - LEAST_THRESHOLD) - Q)
        Q[labelled] = Y
        return Q

    inverse = np.linalg.inv(Z.T @ Z + PSEUDO_LABEL_RIDGE * np.eye(Z.shape[1]))
    Q = pseudo_labels(first)
    for _ in progress(range(ROUNDS), "Self-training"):
        coefficients = inverse @ (Z.T @ (Q - Q.mean(axis=0)).astype(Z.dtype))
        second = (H @ coefficients.astype(H.dtype)).astype(np.float64)
        # Each class keeps the mean and spread of its first score, so none can swallow another.
        gain = trust * ratio(first.std(axis=0), second.std(axis=0).round(9))
        mixed = (1 - trust) * first + gain * second
        bias = (first - mixed).mean(axis=0)
        result = SelfTraining(trust, gain * coefficients, bias)
        Q = (Q + pseudo_labels(mixed + bias)) / 2
    return result
