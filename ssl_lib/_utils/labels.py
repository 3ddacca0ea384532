"""Labels as people give them, and as the methods want them."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.validation import Floats, dense


@dataclass(frozen=True, eq=False)
class Labels:
    """`Y` has a row for each `given` document, with 1 for each of its classes."""

    classes: NDArray[Any]
    given: NDArray[np.bool_]
    Y: Floats
    multilabel: bool

    @property
    def targets(self) -> Floats:
        """`Y`, and a last column for "none of them" if some labelled document has no class."""
        none = ~self.Y.any(axis=1)
        return np.column_stack([self.Y, none]) if none.any() else self.Y

    def with_classes(self, others: NDArray[Any]) -> "Labels":
        """The same labels, among these classes too."""
        if self.multilabel:
            if strange := set(others.tolist()) - set(self.classes.tolist()):
                raise ValueError(
                    f"y has a column for each class, so a class is a number from 0 to "
                    f"{len(self.classes) - 1}, not {strange.pop()!r}"
                )
            return self
        if len(self.classes) and isinstance(self.classes[0], str) != isinstance(others[0], str):
            raise ValueError(
                f"The classes mix texts and numbers: {self.classes[0]!r} and {others[0]!r}"
            )
        classes = np.union1d(self.classes, others) if len(self.classes) else others
        Y = np.zeros((len(self.Y), len(classes)))
        Y[:, np.searchsorted(classes, self.classes)] = self.Y
        return Labels(classes, self.given, Y, multilabel=False)


def read_labels(y: Any, n: int) -> Labels:
    """One label for each document, or a row of 0 and 1. None, NaN, pd.NA and -1 are unlabelled."""
    import pandas as pd
    from sklearn.exceptions import DataConversionWarning

    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None")
    # As objects, so that NumPy cannot turn a missing label into the string "nan" or "-1".
    values = (
        np.asarray(dense(y)).astype(object)
        if hasattr(y, "__array__")
        else np.array(dense(y), dtype=object)
    )
    if values.ndim not in (1, 2) or len(values) != n:
        raise ValueError(f"X has {n} rows, but y has shape {values.shape}")
    if values.shape[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=3)
        values = values[:, 0]
    values = np.where(pd.isna(values), -1, values)
    if values.ndim == 2:
        return _several(values)
    given = np.array([not (isinstance(value, Real) and value == -1) for value in values])
    _check_classes(values, given, stringified=isinstance(y, np.ndarray) and y.dtype.kind == "U")
    classes, codes = np.unique(np.array(values[given].tolist()), return_inverse=True)
    classes = classes.astype(
        {"u": np.int64, "U": object, "b": object}.get(classes.dtype.kind, classes.dtype)
    )
    return Labels(classes, given, np.eye(len(classes))[codes], multilabel=False)


def _check_classes(values: NDArray[Any], given: NDArray[np.bool_], stringified: bool) -> None:
    for row in np.flatnonzero(given):
        value, first = values[row], values[given.argmax()]
        if isinstance(value, str):
            if not value.strip() or (stringified and value in ("nan", "-1")):
                raise ValueError(f"y has the text {value!r} in row {row}. For no label, use None")
        elif not isinstance(value, Real | np.bool_) or not float(value).is_integer():
            raise ValueError(
                f"Unknown label type: y has {value!r} in row {row}. A class is a text or a whole "
                "number, not continuous; for several at once, give each a row of 0 and 1, or of -1"
            )
        if isinstance(value, str) != isinstance(first, str):
            raise ValueError(f"y mixes texts and numbers: {first!r}, and {value!r} in row {row}")


def _several(values: NDArray[Any]) -> Labels:
    given = (values != -1).any(axis=1)
    wrong = given & ((values != 0) & (values != 1)).any(axis=1)
    if wrong.any():
        row = wrong.argmax()
        raise ValueError(f"Row {row} of y must hold only 1 and 0, or only -1 if it is unlabelled")
    return Labels(np.arange(values.shape[1]), given, values[given].astype(float), multilabel=True)


def switched_on(scores: Floats) -> NDArray[np.bool_]:
    """Which of the `targets` each document has: its best, and any other above one half."""
    return (np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)) | (scores > 0.5)


def write_labels(labels: Labels, scores: Floats, known: NDArray[np.bool_]) -> NDArray[Any]:
    """The labels that the scores point to. Where not `known`: -1 among numbers, or else None."""
    if labels.multilabel:
        return np.where(known[:, None], switched_on(scores)[:, : len(labels.classes)], -1)
    answers = labels.classes[scores.argmax(axis=1)]
    answers[~known] = None if labels.classes.dtype == object else -1
    return answers
