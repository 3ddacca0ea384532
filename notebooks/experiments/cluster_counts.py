# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Proposing the number of clusters
#
# `ConstrainedClustering` is given each corpus whole, and a small sample of it, with no links and no
# count. The table has a row for each corpus, size, seed and choice of count.

# %% tags=["parameters"]
corpora = ["newsgroups", "ag_news", "banking77"]  # training and test parts together
seed = 0  # every trial's seed derives from this one
n_seeds = 5  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/cluster_counts.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from ssl_book.experiment import Experiment
from ssl_book.settings import ManyCorpora

KEY = ["corpus", "size", "seed", "choice"]
experiment = Experiment(
    ManyCorpora,
    key=KEY,
    tolerance={"n_clusters": 25, "nmi": 0.06},
    quick={"corpora": ["sample"], "n_seeds": 2},
)

# %%
from itertools import product

import numpy as np
import pandas as pd

import ssl_lib
from ssl_book.samples import shaped, single_label_part
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = ManyCorpora.from_notebook(globals())


# %%
def trial(corpus, texts, truth, size, number):
    rng = np.random.default_rng(trial_seed(settings.seed, corpus, size, number))
    if size == "sample":
        texts, truth = shaped(texts, truth, "even", rng)
    X, seed = ssl_lib.TextEncoder().fit_transform(texts), int(rng.integers(2**31))
    graph = ssl_lib.build_graph(X)
    model = ssl_lib.ConstrainedClustering(None, seed).fit(X, graph=graph)
    counts = {
        "coarser": model.coarser_n_clusters_,
        "proposed": model.n_clusters_,
        "finer": model.finer_n_clusters_,
        "true": truth.max() + 1,
    }
    rows = []
    for choice, k in counts.items():
        labels = ssl_lib.ConstrainedClustering(k, seed).fit_predict(X, graph=graph)
        rows.append(
            (corpus, size, number, choice, len(texts), k, round(ssl_lib.nmi(truth, labels), 4))
        )
    return rows


# %%
whole = {name: single_label_part(name, train=None) for name in settings.corpora}
cases = product(settings.corpora, ["whole", "sample"], range(settings.n_seeds))
arguments = [(name, *whole[name], size, number) for name, size, number in cases]
trials = run_trials(trial, arguments, settings, "cases")
table = pd.DataFrame(
    [row for rows in trials for row in rows], columns=[*KEY, "n_documents", "n_clusters", "nmi"]
)

# %% [markdown]
# Neighbouring counts score nearly alike, so another processor's rounding can choose the next one.

# %%
check = experiment.spot_check(corpora=settings.corpora[-1:], n_seeds=1)
write_table(table, settings, check)
table.pivot_table("n_clusters", ["size", "corpus"], "choice", sort=False)
