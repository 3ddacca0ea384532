"""The experiments' LDA fits: the perplexity sweep, and fits that later runs reuse."""

import inspect
from importlib.metadata import version
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory
from pydantic import Field, PositiveFloat, PositiveInt

from ssl_book.settings import OneCorpus, Several
from ssl_book.trials import digest, run_trials, trial_seed
from ssl_lib._utils.validation import Floats
from ssl_lib.text import lda
from ssl_lib.text.tfidf import Tokens, tokenize


class LDASettings(OneCorpus):
    lda_runs: PositiveInt
    lda_iterations: PositiveInt
    topic_prior: PositiveFloat
    word_prior: PositiveFloat

    def lda_options(self, n_topics: int, run: int) -> dict[str, Any]:
        """The arguments of `fit_topics` for one run."""
        return {
            "n_topics": n_topics,
            "iterations": self.lda_iterations,
            "topic_prior": self.topic_prior,
            "word_prior": self.word_prior,
            "random_state": trial_seed(self.seed, "lda", n_topics, run),
        }


class PerplexitySettings(LDASettings):
    topic_counts: Several[PositiveInt]
    held_out: float = Field(gt=0, lt=1)


def sweep_perplexity(settings: PerplexitySettings) -> pd.DataFrame:
    """A row for each number of topics and run. Only the training part is read."""
    corpus = settings.load_corpus()
    tokens = tokenize(compress(corpus.texts, corpus.train))
    keys = list(product(settings.topic_counts, range(settings.lda_runs)))
    arguments = [(tokens, settings, *key) for key in keys]
    values = run_trials(_perplexity, arguments, settings, "perplexity")
    return pd.DataFrame(keys, columns=["n_topics", "run"]).assign(perplexity=values)


def _perplexity(tokens: Tokens, settings: PerplexitySettings, n_topics: int, run: int) -> float:
    # A run holds out the same documents for every number of topics, so that they are paired.
    rng = np.random.default_rng(trial_seed(settings.seed, "held out", run))
    held = rng.permutation(len(tokens)) < settings.held_out * len(tokens)
    model = lda.fit_topics(list(compress(tokens, ~held)), **settings.lda_options(n_topics, run))
    return model.perplexity(list(compress(tokens, held)))


def cached_topics(tokens: Tokens, options: dict[str, Any], cache: Path) -> Floats:
    """Each document's topics; fitted again only for other tokens, options or sampling code."""
    inputs = digest([tokens, inspect.getsource(lda), version("tomotopy")])
    return Memory(cache, verbose=0).cache(_fit, ignore=["tokens"])(tokens, options, inputs)


def _fit(tokens: Tokens, options: dict[str, Any], inputs: str) -> Floats:
    return lda.fit_topics(tokens, **options).topics
