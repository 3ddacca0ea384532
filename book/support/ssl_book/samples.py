"""The parts of corpora that the studies read, and samples of them in several shapes."""

from typing import Literal

import numpy as np

from ssl_lib._utils.validation import Ints
from ssl_lib.datasets.corpora import CorpusName, load_corpus

Shape = Literal[
    "even",
    "uneven",
    "30 words",
    "2 classes",
    "10 classes",
    "20 classes",
    "100 documents",
    "2500 documents",
    "all classes",
]


def single_label_part(name: CorpusName, *, train: bool | None) -> tuple[list[str], Ints]:
    """The texts that have exactly one class, and the classes' numbers. None takes both parts."""
    corpus = load_corpus(name)
    rows = [i for i, labels in enumerate(corpus.labels) if len(labels) == 1]
    rows = [i for i in rows if train in (None, corpus.train[i])]
    if not rows:
        raise ValueError(f"{name} has no {'training' if train else 'test'} part here")
    classes = np.unique([corpus.labels[i][0] for i in rows], return_inverse=True)[1]
    return [corpus.texts[i] for i in rows], classes


def base_budget(classes: Ints) -> int:
    """Two labels for each class, and at least 20."""
    return max(20, 2 * len(np.unique(classes)))


def shaped(
    texts: list[str], truth: Ints, shape: Shape, rng: np.random.Generator
) -> tuple[list[str], Ints]:
    """500 documents of five random classes, equal in size, unless the shape says otherwise.

    A corpus gives what it has. In an uneven sample, each class is half the size of the one before.
    "all classes" is 2,000 random documents, so that the classes have their natural sizes, and the
    rarest may be missing.
    """
    if shape == "all classes":
        rows = rng.permutation(len(texts))[:2000]
        return [texts[row] for row in rows], np.unique(truth[rows], return_inverse=True)[1]
    number, _, what = shape.partition(" ")
    wanted = {"documents": 500, "classes": 5} | ({what: int(number)} if what else {})
    sizes = np.bincount(truth)
    eligible = np.flatnonzero(sizes >= min(60, int(np.sort(sizes)[-wanted["classes"] :][0])))
    classes = rng.permutation(eligible)[: wanted["classes"]]
    classes = classes[np.argsort(-sizes[classes], kind="stable")]
    shares = (0.5 if shape == "uneven" else 1) ** np.arange(len(classes))
    total = wanted["documents"] / shares.sum()
    counts = np.ceil(shares * (min(total, sizes[classes[0]]) if shape == "uneven" else total))
    rows = draw_rows(truth, classes, counts.astype(np.intp), rng)
    cut = [" ".join(texts[row].split()[: wanted.get("words")]) for row in rows]
    return cut, np.unique(truth[rows], return_inverse=True)[1]


def draw_rows(truth: Ints, classes: Ints, counts: Ints, rng: np.random.Generator) -> Ints:
    """Up to so many random rows of each class, shuffled together."""
    drawn = [rng.permutation(np.flatnonzero(truth == c)) for c in classes]
    return rng.permutation(np.concatenate([d[:n] for d, n in zip(drawn, counts, strict=True)]))
