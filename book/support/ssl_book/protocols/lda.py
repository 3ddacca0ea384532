"""The parameters of LDA, and fits that later runs reuse."""

import inspect
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import Memory
from pydantic import PositiveFloat, PositiveInt

from ssl_book.hashes import hash_json
from ssl_book.settings import OneCorpus
from ssl_book.trials import trial_seed
from ssl_lib._utils.validation import Floats
from ssl_lib.text import lda
from ssl_lib.text.tfidf import Tokens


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


def cached_topics(tokens: Tokens, options: dict[str, Any], cache: Path) -> Floats:
    """Each document's topics; fitted again only for other tokens, options or sampling code."""
    inputs = hash_json([tokens, inspect.getsource(lda), version("tomotopy")])
    return Memory(cache, verbose=0).cache(_fit, ignore=["tokens"])(tokens, options, inputs)


def _fit(tokens: Tokens, options: dict[str, Any], inputs: str) -> Floats:
    return lda.fit_topics(tokens, **options).topics
