"""The kernels of the default classifier: its ways to say how alike two documents are."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, dense_product, unit_length, with_entries
from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.graph.document_graph import Points

PRESENT = 0.001  # a term of this weight is fully there; a word of boilerplate is fainter


@dataclass(frozen=True, eq=False)
class Features:
    """Four vectors of about length 1 for each document.

    `smoothed` comes from the graph. `presence` says which terms a document has, and not how much:
    "not" and "will" count in it as fully as "wheat". Those that a corpus lacks have no columns.
    """

    smoothed: Floats
    words: Matrix
    presence: Matrix
    embeddings: Floats

    @classmethod
    def of(cls, points: Points, overlap: float = 0) -> Self:
        """Classes that overlap differ in detail, so they get less smoothing."""
        smoothed = unit_length(points.H + overlap * points.Z) if overlap else points.H
        words = points.words
        if sparse.issparse(words):
            presence = with_entries(words, words.data.clip(-PRESENT, PRESENT))
        else:
            presence = words.clip(-PRESENT, PRESENT)
        return cls(smoothed, words, unit_length(presence), points.embeddings)

    def __len__(self) -> int:
        return len(self.smoothed)

    def __getitem__(self, rows: Ints | slice) -> "Features":
        return Features(**{name: vectors[rows] for name, vectors in vars(self).items()})

    def followed_by(self, other: "Features") -> "Features":
        def stack(top: Matrix, bottom: Matrix) -> Matrix:
            if sparse.issparse(top):
                return sparse.vstack([top, bottom], format="csr")
            return np.vstack([top, bottom])

        return Features(*map(stack, vars(self).values(), vars(other).values()))


class Cosines(dict[str, Floats]):
    """The cosines between two sets of documents, by feature. Each is computed when first read."""

    def __init__(self, rows: Features, columns: Features) -> None:
        self.rows, self.columns = rows, columns

    def __missing__(self, name: str) -> Floats:
        self[name] = dense_product(getattr(self.rows, name), getattr(self.columns, name).T)
        return self[name]


@dataclass(frozen=True)
class Kernel:
    """The weight of each term in a sum of cosines, and of cubes of cosines.

    A cosine carries a label far. Its cube is large only for close documents, and so tells
    neighbouring classes apart.
    """

    smoothed: float = 0
    smoothed_cubed: float = 0
    words: float = 0
    presence: float = 0
    embeddings: float = 0
    embeddings_cubed: float = 0
    constant: float = 0.2  # lets a class be common in itself

    @property
    def linear(self) -> dict[str, float]:
        """The weight of each feature's cosine, without the zeros."""
        names = ("smoothed", "words", "presence", "embeddings")
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    @property
    def cubic(self) -> dict[str, float]:
        """The same for the cubes."""
        weights = {"smoothed": self.smoothed_cubed, "embeddings": self.embeddings_cubed}
        return {name: weight for name, weight in weights.items() if weight}

    def only_cubes(self) -> "Kernel":
        return replace(self, **dict.fromkeys([*self.linear, "constant"], 0))

    def matrix(self, cosines: Cosines) -> Floats:
        K = np.full((len(cosines.rows), len(cosines.columns)), self.constant, np.float32)
        for name, weight in self.linear.items():
            K += weight * cosines[name]
        for name, weight in self.cubic.items():
            K += weight * cosines[name] * cosines[name] * cosines[name]
        return K

    def between(self, rows: Features, columns: Features) -> Floats:
        """The matrix, for two sets of documents whose cosines no other kernel needs."""
        parts = blocks(len(rows), len(columns), 20_000_000)
        return np.vstack([self.matrix(Cosines(rows[some], columns)) for some in parts])


def candidate_kernels(
    features: Features, overlap: float = 0, choice: str | Mapping[str, float] = "auto"
) -> dict[str, Kernel]:
    """The kernels among which the labels choose: all that suit the features, or the user's one."""
    if isinstance(choice, Mapping):
        terms = list(asdict(Kernel()))
        if not choice or not all(name in terms and 0 <= choice[name] < np.inf for name in choice):
            raise ValueError(f"kernel must give weights of 0 or more to some of {terms}")
        kernel = Kernel(**choice)
        for name in kernel.linear | kernel.cubic:
            if not getattr(features, name).shape[1]:
                raise ValueError(f"kernel gives a weight to {name}, which this X lacks")
        return {"custom": kernel}
    kernels = _named_kernels(features, overlap)
    if choice == "auto":
        return kernels
    if choice not in kernels:
        raise ValueError(f"For this X, kernel must be one of {['auto', *kernels]}, not {choice!r}")
    return {choice: kernels[choice]}


def _named_kernels(features: Features, overlap: float) -> dict[str, Kernel]:
    """From most trust in the graph to none."""
    has_words, has_embeddings = features.words.shape[1] > 0, features.embeddings.shape[1] > 0
    share_of_words = has_words / (has_words + has_embeddings)
    graph = Kernel(
        smoothed=(1 + overlap) / 2,
        smoothed_cubed=1 - overlap,
        words=(0.5 + overlap) * share_of_words,
        embeddings=(0.5 + overlap) * (1 - share_of_words),
    )
    words, embeddings = Kernel(presence=2), Kernel(embeddings=1)
    if not has_embeddings:
        mixed = Kernel(smoothed=1 / 6, smoothed_cubed=1 / 3, words=1, presence=0.5)
        return {"graph": graph, "mixed": mixed, "words": words}
    if not has_words:
        mixed = Kernel(smoothed=0.2, smoothed_cubed=0.4, embeddings=0.7, embeddings_cubed=0.7)
        return {"graph": graph, "mixed": mixed, "embeddings": embeddings}
    mixed = Kernel(
        smoothed=0.2,
        smoothed_cubed=0.4,
        words=0.3,
        presence=0.3,
        embeddings=0.4,
        embeddings_cubed=0.4,
    )
    return {"graph": graph, "mixed": mixed, "words": words, "embeddings": embeddings}


def average(kernels: dict[str, Kernel], weights: dict[str, float]) -> Kernel:
    """The weighted sum of kernels, which is a kernel too."""
    terms = np.array([list(asdict(kernels[name]).values()) for name in weights])
    return Kernel(*(np.array(list(weights.values())) @ terms).tolist())
