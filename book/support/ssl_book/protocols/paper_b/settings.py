"""What paper B's protocol leaves to choose: its parameters, and how its open points are read."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from ssl_book.settings import OneCorpus, Several
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.datasets.corpus import Corpus
from ssl_lib.graph.similarity import cosine_similarity
from ssl_lib.kernel_learning.k_medoids import k_medoids
from ssl_lib.kernel_learning.learn_kernel import Kernel
from ssl_lib.kernel_learning.sdp import KernelProblem
from ssl_lib.metrics import nmi
from ssl_lib.text.tfidf import tfidf, tokenize


class StoriesSettings(OneCorpus):
    categories: Several[str] = Field(min_length=2)
    per_category: PositiveInt
    link_counts: Several[PositiveInt]
    n_link_sets: int = Field(ge=2)


class PaperBSettings(StoriesSettings):
    n_runs: PositiveInt
    link_neighbors: PositiveInt
    d_must: float = Field(gt=-1, le=1)
    d_cannot: float = Field(ge=-1, lt=1)
    baselines: bool

    @model_validator(mode="after")
    def _must_links_are_closer(self) -> Self:
        if self.d_cannot >= self.d_must:
            raise ValueError("d_cannot must be below d_must")
        return self


class Reading:
    """Our reading of each point that the paper leaves open. Another reading overrides one."""

    changes: ClassVar[dict[str, Any]] = {}  # parameters that the reading replaces

    def belongs(self, labels: Sequence[str], category: str, categories: Sequence[str]) -> bool:
        """Whether a story may stand for `category`: it has that one topic."""
        return list(labels) == [category]

    def similarity(self, corpus: Corpus, rows: list[int]) -> Floats:
        """Cosines of tf-idf vectors, with document frequencies from the chosen stories alone."""
        return cosine_similarity(tfidf(tokenize(corpus.texts[row] for row in rows))[0])

    def draw_pairs(self, truth: Ints, n_links: int, rng: np.random.Generator) -> Ints:
        """Distinct pairs, all equally likely. The truth then makes each a must or a cannot."""
        return rng.choice(np.transpose(np.triu_indices(len(truth), 1)), n_links, replace=False)

    def problem(self, stated: KernelProblem, S: Floats) -> KernelProblem:
        return stated

    def distances(self, kernel: Kernel, problem: KernelProblem, S: Floats) -> Floats:
        return kernel.distances()

    def cluster(self, distances: Floats, n_clusters: int, seed: int) -> Ints:
        return k_medoids(distances, n_clusters, random_state=seed)

    def score(self, truth: Ints, runs: list[Ints], distances: Floats) -> float:
        return float(np.mean([nmi(truth, clusters) for clusters in runs]))
