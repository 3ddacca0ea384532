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

# %%
from ssl_book.lda import PerplexitySettings, sweep_perplexity
from ssl_book.tables import SpotCheck, write_table

settings = PerplexitySettings.from_notebook(globals())
table = sweep_perplexity(settings)

# %% [markdown]
# Another platform's sampler may follow another chain from the same seed, which moves the
# perplexity by a few percent.

# %%
check = SpotCheck(
    parameters={"topic_counts": settings.topic_counts[1:3] or settings.topic_counts, "lda_runs": 1},
    key=["n_topics", "run"],
    tolerance={"perplexity": 15},
)
write_table(table, settings, check)
table.groupby("n_topics")["perplexity"].agg(["mean", "std"])
