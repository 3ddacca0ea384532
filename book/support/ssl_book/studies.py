"""The parameters of the studies of few labels, and the parts of corpora that studies read."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from ssl_book.paper_a.settings import TaskSettings
from ssl_book.settings import KeepingSettings, Settings, Several, top_package
from ssl_lib._utils.validation import Ints
from ssl_lib.datasets.corpora import CorpusName, load_corpus
from ssl_lib.io.reading import read_texts

Features = Literal["words", "sentences"]


class ManyCorpora(Settings):
    corpora: Several[CorpusName]
    n_seeds: PositiveInt

    def corpus_names(self) -> list[CorpusName]:
        return self.corpora


class OwnTextsSettings(ManyCorpora, KeepingSettings):
    """A comparison to which a researcher can bring a file and an estimator."""

    file: Path | None
    text_column: str
    label_column: str
    encoding: str
    method: Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")] | None
    peers: bool

    def corpus_names(self) -> list[CorpusName]:
        return [] if self.file else self.corpora

    def own_files(self) -> list[Path]:
        return [self.file] if self.file else []

    def own_packages(self) -> list[str]:
        return [top_package(self.method)] if self.method else []

    def tasks(self) -> dict[str, tuple[list[str], Ints]]:
        """The texts and classes of the file, or else of each corpus's test part."""
        if not self.file:
            return {name: single_label_part(name, train=False) for name in self.corpora}
        read = read_texts(self.file, self.text_column, self.label_column, encoding=self.encoding)
        if None in read.labels:
            place = read.table.places[read.labels.index(None)]
            raise ValueError(
                f"{self.file}, {place}: no label. The comparison needs one for every text"
            )
        classes = np.unique(
            [" ".join(str(label).split()) for label in read.labels], return_inverse=True
        )[1]
        return {self.file.stem: (read.texts, classes)}


class ComparisonSettings(OwnTextsSettings):
    features: Several[Features]
    model: str
    budgets: Several[PositiveFloat]


class AblationSettings(ManyCorpora):
    shapes: Several[Literal["as it is", "very uneven", "20 words", "five classes"]]
    n_documents: PositiveInt


class AuditSettings(ManyCorpora):
    n_documents: PositiveInt
    rounds: PositiveInt
    per_round: int = Field(ge=2)
    audit_sizes: Several[PositiveInt]
    n_audits: PositiveInt


class ExamplesSettings(TaskSettings):
    features: Several[Features]
    model: str


class QuestionsSettings(ManyCorpora):
    latents: Several[Literal["Gibbs LDA", "variational LDA", "sentences"]]
    model: str
    n_documents: PositiveInt
    per_class: int = Field(ge=2)
    alphas: Several[Annotated[float, Field(gt=0, le=1)]]
    n_topics: PositiveInt
    k: PositiveInt
    lam: PositiveFloat
    ks: Several[PositiveInt]
    lams: Several[PositiveFloat]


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
