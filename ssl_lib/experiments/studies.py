"""The parameters of the studies of few labels. Their trials are in their notebooks."""

import importlib.util
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from ssl_lib.basics.checks import Ints
from ssl_lib.experiments.paper_a.settings import TaskSettings
from ssl_lib.experiments.settings import Settings, Several
from ssl_lib.text.benchmarks import CorpusName, load_corpus

Features = Literal["words", "sentences"]


class ManyCorpora(Settings):
    corpora: Several[CorpusName]
    n_seeds: PositiveInt

    def corpus_names(self) -> list[CorpusName]:
        return self.corpora


class ComparisonSettings(ManyCorpora):
    file: Path | None
    text_column: str
    label_column: str
    encoding: str
    method: Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")] | None
    features: Several[Features]
    model: str
    budgets: Several[PositiveFloat]
    peers: bool

    @field_validator("text_column", "label_column", mode="before")
    @classmethod
    def _as_typed(cls, name: Any) -> Any:
        return str(name) if isinstance(name, int) else name

    def corpus_names(self) -> list[CorpusName]:
        return [] if self.file else self.corpora

    def own_files(self) -> list[Path]:
        files = [self.file] if self.file else []
        if self.method:
            package = self.method.partition(":")[0]
            found = importlib.util.find_spec(
                package.partition(".")[0]
            ) and importlib.util.find_spec(package)
            if not found:
                raise ValueError(f"method names the package {package}, which is not installed")
            files += [Path(found.origin)] if found.origin else []
        return files


class AblationSettings(ManyCorpora):
    shapes: Several[Literal["as it is", "very uneven", "20 words", "five classes"]]
    n_documents: PositiveInt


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


def single_label_part(name: CorpusName, *, train: bool) -> tuple[list[str], Ints]:
    """The texts in one part of a corpus that have exactly one class, and the classes' numbers."""
    corpus = load_corpus(name)
    rows = [i for i in np.flatnonzero(corpus.train == train) if len(corpus.labels[i]) == 1]
    if not rows:
        raise ValueError(f"{name} has no {'training' if train else 'test'} part here")
    classes = np.unique([corpus.labels[i][0] for i in rows], return_inverse=True)[1]
    return [corpus.texts[i] for i in rows], classes


def base_budget(classes: Ints) -> int:
    """Two labels for each class, and at least 20."""
    return max(20, 2 * len(np.unique(classes)))
