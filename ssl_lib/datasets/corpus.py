"""Documents with their ids and labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, repr=False, eq=False)
class Corpus:
    """Texts in file order. A document has any number of labels; `train` marks the training part."""

    ids: list[str]
    texts: list[str]
    labels: list[tuple[str, ...]]
    train: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} documents, {self.train.sum():,} for training)"

    def membership(self, categories: Sequence[str]) -> NDArray[np.bool_]:
        """A row for each document and a column for each category: True where it has that label."""
        known = {label for labels in self.labels for label in labels}
        if unknown := [category for category in categories if category not in known]:
            raise ValueError(f"No document of this corpus has the category {', '.join(unknown)}")
        return np.array([[category in labels for category in categories] for labels in self.labels])
