# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper A's task, without the test labels
#
# The quotas are those of paper A's scored sets. Each way of choosing sees the training stories and
# their labels, and nothing reads a test label until the scoring. The table has a row for each kind
# of vector, set, way of choosing, classifier and category.

# %% tags=["parameters"]
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
categories = "earn,acq,money-fx,grain,crude,trade,interest,ship,wheat,corn"  # each against the rest
n_examples = 20  # labelled stories in a set
n_sets = 11  # set 0, on which paper A tunes, is left out
features = ["words", "sentences"]  # "sentences" needs the embeddings extra
model = "sentence-transformers/all-MiniLM-L6-v2"  # the sentence encoder
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/examples.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Literal

from ssl_book.experiment import Experiment
from ssl_book.protocols.paper_a.settings import TaskSettings
from ssl_book.settings import Several


class ExamplesSettings(TaskSettings):
    features: Several[Literal["words", "sentences"]]
    model: str


KEY = ["features", "set", "selection", "classifier", "category"]
experiment = Experiment(
    ExamplesSettings,
    key=KEY,
    tolerance={"prbep": 0.04},
    quick={
        "corpus": "sample",
        "categories": ["earn", "grain", "ship"],
        "n_examples": 7,
        "n_sets": 3,
        "features": ["words"],
    },
)

# %%
import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC

import ssl_lib
from ssl_book.protocols.paper_a.examples import pick, quotas, random_orders
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = ExamplesSettings.from_notebook(globals())
stories = settings.load_corpus()
labels = stories.membership(settings.categories)
groups = np.column_stack([labels, ~labels.any(axis=1)]).astype(int)
train, test = np.flatnonzero(stories.train), np.flatnonzero(~stories.train)
pools = [train[group[train] > 0] for group in groups.T]


# %%
def prepare(X):
    """The graphs of the training stories and of all stories, and each pool's TopicRank order."""
    ranks = [ssl_lib.topic_rank(ssl_lib.cosine_similarity(X[pool])).round(12) for pool in pools]
    orders = [pool[np.argsort(-r, kind="stable")] for pool, r in zip(pools, ranks, strict=True)]
    return ssl_lib.build_graph(X[train]), ssl_lib.build_graph(X), orders


def svm(X, examples):
    models = [LinearSVC(random_state=0).fit(X[examples], y[examples]) for y in labels.T]
    return np.column_stack([model.decision_function(X[test]) for model in models])


def rows_for(key, scores):
    values = map(ssl_lib.prbep, labels[test].T, scores.T)
    return [(*key, name, value) for name, value in zip(settings.categories, values, strict=True)]


def trial(kind, X, pool_graph, whole_graph, orders, number):
    counts, names = quotas(settings, number), [*settings.categories, "the other stories"]
    seed = trial_seed(settings.seed, "examples", number)
    best = ssl_lib.select_examples(X[train], groups[train], counts, seed, graph=pool_graph)
    selections = {
        "random": np.concatenate(pick(random_orders(settings, pools, number), counts, names)),
        "TopicRank": np.concatenate(pick(orders, counts, names)),
        "select_examples": train[best],
    }
    rows = []
    for selection, examples in selections.items():
        y = np.full(groups.shape, -1)
        y[examples] = groups[examples]
        papers = np.r_[test, examples]  # the paper's graph
        alone = ssl_lib.GraphClassifier().fit(X[papers], y[papers])
        whole = ssl_lib.GraphClassifier().fit(X, y, graph=whole_graph)
        scores = {
            "linear SVM": svm(X, examples),
            "GraphClassifier": alone.label_distributions_[: len(test), :-1],
            "GraphClassifier, training stories unlabelled": whole.label_distributions_[test, :-1],
        }
        for classifier, values in scores.items():
            rows += rows_for((kind, number, selection, classifier), values)
    return rows


# %%
rows = []
for kind in settings.features:
    encoder = ssl_lib.TextEncoder(settings.model if kind == "sentences" else None)
    X = encoder.fit_transform(stories.texts)
    [prepared] = run_trials(prepare, [(X,)], settings, "graphs")
    arguments = [(kind, X, *prepared, number) for number in range(1, settings.n_sets)]
    rows += [row for part in run_trials(trial, arguments, settings, "sets") for row in part]
    rows += rows_for((kind, 0, "every training story", "linear SVM"), svm(X, train))
table = pd.DataFrame(rows, columns=[*KEY, "prbep"])

# %% [markdown]
# Rounding can swap two stories at the break-even point. In the smallest category, one story is
# worth 0.018.

# %%
check = experiment.spot_check(features=settings.features[:1], n_sets=3)
write_table(table, settings, check)
table.pivot_table("prbep", ["selection", "classifier"], "features")
