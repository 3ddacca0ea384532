"""An experiment's parameters, checked. Their defaults stand in its notebook."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, field_validator

from ssl_book.samples import single_label_part
from ssl_lib import read_texts
from ssl_lib._utils.parameters import Parameters
from ssl_lib._utils.validation import Ints
from ssl_lib.datasets.corpora import CorpusName, load_corpus
from ssl_lib.datasets.corpus import Corpus

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    """`papermill -p` passes a number or a string, so take 0.5, "0,0.5" and "[0, 0.5]"."""
    if isinstance(value, str):
        return [item.strip(" '\"") for item in value.strip("[] ").split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(values)) < len(values):
        raise ValueError("give at least one value, and each value once")
    return values


Several: TypeAlias = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_distinct)]


def top_package(method: str) -> str:
    """The first name in `package.module:Name`."""
    return method.partition(":")[0].partition(".")[0]


class Settings(Parameters):
    """What every experiment takes. `output`, `n_jobs` and `scheduler` cannot change a table."""

    seed: int
    output: Path = Field(exclude=True)
    n_jobs: int = Field(exclude=True)
    scheduler: str | None = Field(exclude=True)

    @field_validator("output")
    @classmethod
    def _csv(cls, output: Path) -> Path:
        if output.suffix.lower() != ".csv":
            raise ValueError("the name must end in .csv")
        return output

    def corpus_names(self) -> list[CorpusName]:
        """The named corpora that the experiment reads."""
        raise NotImplementedError

    def needs_model(self) -> bool:
        """Whether it runs the small sentence model, which is downloaded as a corpus is."""
        return False

    def own_files(self) -> list[Path]:
        """The reader's own files that it depends on."""
        return []

    def own_packages(self) -> list[str]:
        """The reader's own code that it runs, by the names at the top of its imports."""
        return []

    def is_own(self) -> bool:
        """Whether the reader has brought a file or a method."""
        return bool(self.own_files() or self.own_packages())


class KeepingSettings(Settings):
    """For an experiment that can keep some rows of the table `keep`, and compute only the rest."""

    keep: Path | None = Field(exclude=True)


class OneCorpus(Settings):
    corpus: Literal["reuters", "sample"]

    def corpus_names(self) -> list[CorpusName]:
        return [self.corpus]

    def load_corpus(self) -> Corpus:
        return load_corpus(self.corpus)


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
