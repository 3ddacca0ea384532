"""Cross-validation when most rows have no label."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssl_lib._utils.labels import read_labels
from ssl_lib._utils.validation import Ints, check_count


@dataclass(frozen=True)
class LabelledKFold:
    """Folds for scikit-learn's `cv=`, in which only labelled rows are ever tested.

    The unlabelled rows are in every training part. Each class is dealt over the folds as evenly as
    it can be. Rows with the same `groups` value, such as copies of a text, stay in one fold.

    Any `scoring` works if the classes are numbers. Among names, a text left unlabelled is None,
    which only the classifier's own `score`, the default, can count.
    """

    n_splits: int = 5
    random_state: int | None = 0

    def __post_init__(self) -> None:
        check_count(self.n_splits, "n_splits", least=2)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """The training rows and the test rows of each fold. `y` is as for `GraphClassifier`."""
        n = X.shape[0] if hasattr(X, "shape") else len(X)
        labels = read_labels(y, n)
        groups = np.arange(n) if groups is None else np.asarray(groups)
        if groups.shape != (n,):
            raise ValueError(f"X has {n} rows, but groups has shape {groups.shape}")
        rows = np.flatnonzero(labels.given)
        _, first, group = np.unique(groups[rows], return_index=True, return_inverse=True)
        if len(first) < self.n_splits:
            raise ValueError(
                f"{len(first)} labelled rows or groups cannot fill {self.n_splits} folds"
            )

        classes = np.unique(labels.Y[first], axis=0, return_inverse=True)[1]
        shuffled = np.random.default_rng(self.random_state).permutation(len(first))
        by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
        fold = np.empty(len(first), np.intp)
        fold[by_class] = np.arange(len(first)) % self.n_splits
        for number in range(self.n_splits):
            test = rows[fold[group] == number]
            yield np.setdiff1d(np.arange(n), test), test
