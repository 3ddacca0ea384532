"""What paper A's protocol leaves to choose: its parameters, and how its open points are read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from ssl_book.protocols.lda import LDASettings
from ssl_book.settings import OneCorpus, Several
from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.graph.neighbors import undirected
from ssl_lib.graph.similarity import topic_similarity
from ssl_lib.graph.top_k import among_largest, largest
from ssl_lib.metrics import prbep
from ssl_lib.propagation.label_propagation import propagate
from ssl_lib.propagation.topic_rank import topic_rank
from ssl_lib.text.tfidf import Tokens, tokenize


class TaskSettings(OneCorpus):
    """Paper A's task, whatever the method."""

    categories: Several[str]
    n_examples: PositiveInt
    n_sets: int = Field(ge=3)  # one to tune on, and two to show a spread

    @model_validator(mode="after")
    def _an_example_each(self) -> Self:
        if self.n_examples <= len(self.categories):
            raise ValueError(
                f"n_examples must be at least {len(self.categories) + 1}: "
                "one for each category, and one for the other stories"
            )
        return self


class PaperASettings(TaskSettings, LDASettings):
    alphas: Several[Annotated[float, Field(ge=0, le=1)]]
    damping: float = Field(ge=0, lt=1)
    ks: Several[PositiveInt | Literal["all"]]
    lams: Several[PositiveFloat]
    negative_targets: Several[Annotated[float, Field(lt=1)]]
    random_baseline: bool
    n_topics: PositiveInt
    cache: Path = Field(exclude=True)


class Reading:
    """Our reading of each point that the paper leaves open. Another reading overrides one."""

    changes: ClassVar[dict[str, Any]] = {}  # parameters that the reading replaces

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return tokenize(texts)

    def lda_documents(self, train: NDArray[np.bool_], members: Ints) -> Ints:
        """The rows that LDA is fitted on, for the category with these training `members`."""
        return np.flatnonzero(train)

    def topic_similarity(self, topics: Floats) -> Floats:
        return topic_similarity(topics)

    def rank(self, S: Floats, damping: float) -> Floats:
        return topic_rank(S, damping)

    def known_labels(self, labels: NDArray[np.bool_], picked_for: NDArray[np.bool_]) -> Matrix:
        """Examples by categories: a story brings all its labels, whichever category picked it."""
        return labels

    def graph(self, S: Floats, k: int) -> Matrix:
        """S has no loops. With many neighbours, a dense graph is the quicker to build and use."""
        if k < len(S) / 8:
            return undirected(largest(S, k))
        keep = among_largest(S, k)
        return S * (keep | keep.T)

    def propagate(self, W: Matrix, targets: Floats, lams: Floats) -> Floats:
        """Each column of `targets` has its own lam."""
        return propagate(W, targets, lams)

    def prbep(self, truth: NDArray[np.bool_], scores: Floats) -> float:
        return prbep(truth, scores)

    def tune(self, grid: pd.DataFrame) -> pd.DataFrame:
        """The tuning set's best row for each category. Ties go to the first in the grid."""
        scores = grid["prbep"].round(10).groupby([grid["negative_target"], grid["category"]])
        return grid.loc[scores.idxmax()]
