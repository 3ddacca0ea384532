# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The number of topics, by held-out perplexity
#
# Each run holds out a random part of the training stories, fits LDA to the rest with each number
# of topics, and scores the stories held out. The table has a row for each number of topics and run.

# %% tags=["parameters"]
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
topic_counts = [10, 25, 50, 100, 150, 200, 300]  # the numbers of topics to try
held_out = 0.1  # share of the training stories that each run holds out
lda_runs = 10  # runs for each number of topics
lda_iterations = 200  # Gibbs sweeps
topic_prior = 0.1  # Dirichlet prior on a document's topics
word_prior = 0.01  # Dirichlet prior on a topic's words
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/perplexity.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from pydantic import Field, PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.protocols.lda import LDASettings
from ssl_book.settings import Several


class PerplexitySettings(LDASettings):
    topic_counts: Several[PositiveInt]
    held_out: float = Field(gt=0, lt=1)


experiment = Experiment(
    PerplexitySettings,
    key=["n_topics", "run"],
    tolerance={"perplexity": 15},
    quick={"corpus": "sample", "lda_runs": 2, "lda_iterations": 20, "topic_counts": [2, 6]},
    run_by_record=False,
)

# %%
from itertools import compress, product

import numpy as np
import pandas as pd

import ssl_lib
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = PerplexitySettings.from_notebook(globals())


# %%
def trial(tokens, n_topics, run):
    # A run holds out the same documents for every number of topics, so that they are paired.
    rng = np.random.default_rng(trial_seed(settings.seed, "held out", run))
    held = rng.permutation(len(tokens)) < settings.held_out * len(tokens)
    model = ssl_lib.fit_topics(list(compress(tokens, ~held)), **settings.lda_options(n_topics, run))
    return model.perplexity(list(compress(tokens, held)))


# %%
stories = settings.load_corpus()
tokens = ssl_lib.tokenize(compress(stories.texts, stories.train))
keys = list(product(settings.topic_counts, range(settings.lda_runs)))
values = run_trials(trial, [(tokens, *key) for key in keys], settings, "perplexity")
table = pd.DataFrame(keys, columns=experiment.key).assign(perplexity=values)

# %% [markdown]
# Another platform's sampler may follow another chain from the same seed, which moves the
# perplexity by a few percent.

# %%
check = experiment.spot_check(
    topic_counts=settings.topic_counts[1:3] or settings.topic_counts, lda_runs=1
)
write_table(table, settings, check)
table.groupby("n_topics")["perplexity"].agg(["mean", "std"])
