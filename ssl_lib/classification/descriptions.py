"""Zero-shot classification: the names or descriptions of classes, used as examples of them."""

import warnings
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ssl_lib._utils.labels import Labels, read_labels
from ssl_lib._utils.linalg import ratio
from ssl_lib._utils.validation import Floats, Matrix, check_matrix
from ssl_lib.classification.kernel_ridge import KernelRidge
from ssl_lib.classification.kernels import Features

Described: TypeAlias = tuple[Matrix, Any]  # as users give them: vectors, and the class of each


@dataclass(frozen=True, eq=False)
class Descriptions:
    """The vectors of the descriptions that share a column with X, and their classes, as 1 and 0."""

    X: Matrix
    Y: Floats


def read_described(
    X: Matrix, y: Any, described: Described | None
) -> tuple[Labels, Descriptions | None]:
    """The labels `y` of X, with the classes that only a description names among their classes."""
    n, width = np.shape(X)
    if described is None:
        return read_labels(y, n), None
    if not isinstance(described, tuple | list) or len(described) != 2:
        raise ValueError("descriptions must be a pair: their vectors, and the class of each")
    D = check_matrix(described[0], "The descriptions", single=True)
    if D.shape[1] != width:
        raise ValueError(
            f"The descriptions have {D.shape[1]} columns, but X has {width}. "
            "Make them with `transform` of the encoder that made X"
        )
    if np.shape(described[1]) != (D.shape[0],):
        raise ValueError(f"There are {D.shape[0]} descriptions. Give a list with the class of each")
    named = read_labels(described[1], D.shape[0])
    if not named.given.all():
        raise ValueError(f"Description {named.given.argmin()} has no class")

    labels = read_labels([None] * n if y is None else y, n).with_classes(named.classes)
    Y = np.zeros((D.shape[0], labels.targets.shape[1]))
    Y[:, np.searchsorted(labels.classes, named.classes)] = named.Y
    in_use = abs(check_matrix(X, "X", single=True)).sum(axis=0) > 0
    usable = abs(D) @ in_use > 0
    has_example = (Y[usable].any(axis=0) | labels.targets.any(axis=0))[: len(labels.classes)]
    if lost := np.intersect1d(labels.classes[~has_example], named.classes).tolist():
        message = f"No text shares a word with the descriptions of {lost}, so none gets that class"
        warnings.warn(f"{message}. Describe it in the texts' words, or label one", stacklevel=3)
    return labels, Descriptions(D[usable], Y[usable]) if usable.any() else None


@dataclass(frozen=True, eq=False)
class ZeroShot:
    """gain * F + own_gain * (the score from the descriptions `alone`) + offset, by class."""

    alone: KernelRidge
    gain: Floats
    own_gain: Floats
    offset: Floats

    def adjust(self, F: Floats, documents: Features) -> Floats:
        return self.gain * F + self.own_gain * self.alone.scores(documents) + self.offset


def fit_zero_shot(F: Floats, alone: KernelRidge, documents: Features, m: float) -> ZeroShot:
    """The mean of three scores: (m F + S(F) + S(F0)) / (m + 2), for m labels to a class.

    F is the documents' score from the labels and the descriptions, and F0 from the descriptions
    alone. S gives every class the same mean and spread: how near a name happens to lie to the texts
    says little about how common its class is. A class with no description takes F for F0.
    """
    F0 = alone.scores(documents)
    spread, own_spread = F.std(axis=0).round(9), F0.std(axis=0).round(9)
    own_gain = ratio(spread.mean(), own_spread)
    gain = ratio(spread.mean(), spread) * np.where(own_spread > 0, 1, 2)
    offset = 2 * F.mean() - gain * F.mean(axis=0) - own_gain * F0.mean(axis=0)
    return ZeroShot(alone, (m + gain) / (m + 2), own_gain / (m + 2), offset / (m + 2))
