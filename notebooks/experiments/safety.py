# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is it ever worse than a plain classifier?
#
# Some random texts of a pool are labelled, from 20 to all of them. `GraphClassifier` reads the
# whole pool, and a linear SVM only the labelled texts. Both are scored on a test part. The table
# has a row for each corpus, kind of features, classifier, budget and seed.
#
# Four cases are made from the corpora: see `ssl_book.protocols.hard_cases`. Of Reuters, only the
# stories with exactly one category are read.

# %% tags=["parameters"]
corpora = ["reuters", "newsgroups", "ag_news", "banking77", "hwu64", "sentiment"]  # as they are
cases = ["function words", "141 intents", "one topic at 95%", "the rest at 95%"]  # or None
features = ["words", "blend"]  # "blend" downloads the small sentence model
budgets = [20, 100, 200, 600, "all"]  # numbers of random labels
n_pool = 2000  # the most training texts that are read
n_test = 1000  # the most test texts that are scored
seed = 0  # every trial's seed derives from this one
n_seeds = 5  # each is a separate trial, but "all" has only one
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
keep = None  # a table of these parameters, from which to keep the SVM's rows
output = "output/safety.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Literal

from pydantic import PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.protocols.hard_cases import CASES, CaseName
from ssl_book.settings import KeepingSettings, ManyCorpora, Several


class SafetySettings(ManyCorpora, KeepingSettings):
    cases: Several[CaseName] | None
    features: Several[Literal["words", "blend"]]
    budgets: Several[PositiveInt | Literal["all"]]
    n_pool: PositiveInt
    n_test: PositiveInt

    def corpus_names(self):
        made_from = [name for case in self.cases or () for name in CASES[case][1]]
        return list(dict.fromkeys([*self.corpora, *made_from]))

    def needs_model(self):
        return "blend" in self.features


KEY = ["corpus", "features", "classifier", "n_labels", "seed"]
experiment = Experiment(
    SafetySettings,
    key=KEY,
    tolerance={"accuracy": 0.03, "rare_recall": 0.06, "kernel_weights": None, "svm": None},
    quick={
        "corpora": ["sample"],
        "cases": None,
        "features": ["words"],
        "budgets": [20, "all"],
        "n_seeds": 2,
    },
)

# %%
import json
import warnings
from itertools import chain, product

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import recall_score
from sklearn.svm import LinearSVC

import ssl_lib
from ssl_book.protocols.few_shot import encoder_of, only, split_corpus
from ssl_book.record import Record
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = SafetySettings.from_notebook(globals())
sizes = settings.seed, settings.n_pool, settings.n_test
splits = {corpus: split_corpus(corpus, *sizes) for corpus in settings.corpora}
splits |= {case: CASES[case][0](*sizes) for case in settings.cases or ()}


# %% [markdown]
# ## Labels and scores
#
# `rare_recall` is the mean recall of every class but the largest. Labels that hold only one class
# leave nothing to fit, and every classifier is then credited with answering that class.


# %%
def budgets_of(split):
    size = len(split.pool)
    return sorted({size if budget == "all" else min(budget, size) for budget in settings.budgets})


def draws(corpus, split, n_labels):
    """Each seed's number, and the rows that it labels."""
    for number in range(settings.n_seeds if n_labels < len(split.pool) else 1):
        rng = np.random.default_rng(trial_seed(settings.seed, corpus, number))
        yield number, rng.permutation(len(split.pool))[:n_labels]


def scores(split, answers):
    truth = split.test_classes
    rare = np.setdiff1d(truth, np.bincount(truth).argmax())
    return {
        "n_pool": len(split.pool),
        "largest_class": np.bincount(truth).max() / len(truth),
        "accuracy": np.mean(answers == truth),
        "rare_recall": recall_score(truth, answers, labels=rare, average="macro"),
    }


def encode(split, features):
    """The vectors of the pool and of the test part."""
    if features == "word pairs":
        encoder = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+")
    else:
        encoder = encoder_of(features)
    return encoder.fit_transform(split.pool), encoder.transform(split.test)


# %% [markdown]
# ## Ours
#
# *Graph kernel* is `GraphClassifier(kernel="graph")`, which trusts the graph whatever the labels
# say. `kernel_weights` holds the classifier's `kernel_weights_`, as JSON.

# %%
KERNELS = {"GraphClassifier": "auto", "graph kernel": "graph"}


def our_trial(corpus, split, features):
    X, X_test = encode(split, features)
    graph, rows = ssl_lib.build_graph(X), []
    for n_labels, (classifier, kernel) in product(budgets_of(split), KERNELS.items()):
        for number, labelled in draws(corpus, split, n_labels):
            y = only(split.pool_classes, labelled)
            answers, weights = np.full(len(split.test), y.max()), None
            if len(set(y[labelled])) > 1:
                model = ssl_lib.GraphClassifier(kernel=kernel).fit(X, y, graph=graph)
                answers = model.predict(X_test)
                weights = {name: round(float(w), 3) for name, w in model.kernel_weights_.items()}
            key = dict(zip(KEY, [corpus, features, classifier, n_labels, number], strict=True))
            stored = json.dumps(weights) if weights else None
            rows.append(key | scores(split, answers) | {"kernel_weights": stored})
    return rows


# %% [markdown]
# ## The linear SVM
#
# It gets the tf-idf of words and word pairs, with no stop list, or the same model's embeddings. For
# each corpus and budget we keep the best of five settings, and name it in the column `svm`. It is
# picked by the scored labels, which favours the SVM.

# %%
SVM_SETTINGS = [
    {"C": 1},
    {"C": 10},
    {"C": 0.1, "class_weight": "balanced"},
    {"C": 1, "class_weight": "balanced"},
    {"C": 1, "class_weight": "balanced", "fit_intercept": False},
]


def svm_rows(corpus, split, features, X, X_test, n_labels, setting):
    for number, labelled in draws(corpus, split, n_labels):
        y = split.pool_classes[labelled]
        answers = np.full(len(split.test), y[0])
        if len(set(y)) > 1:
            model = LinearSVC(**setting, dual=True, tol=0.01, random_state=0)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of few samples a class, which is the task
                answers = model.fit(X[labelled], y).predict(X_test)
        key = dict(zip(KEY, [corpus, features, "linear SVM", n_labels, number], strict=True))
        yield key | scores(split, answers) | {"svm": json.dumps(setting)}


def svm_trial(corpus, split, features):
    data, rows = (corpus, split, features, *encode(split, features)), []
    for n_labels in budgets_of(split):
        tried = [list(svm_rows(*data, n_labels, setting)) for setting in SVM_SETTINGS]
        rows += max(tried, key=lambda seeds: sum(row["accuracy"] for row in seeds))
    return rows


# %%
def run(trial, kinds, title):
    arguments = [(corpus, split, kind) for corpus, split in splits.items() for kind in kinds]
    return pd.DataFrame(chain(*run_trials(trial, arguments, settings, title)))


def run_svm():
    kinds = {"words": "word pairs", "blend": "embeddings"}
    return run(svm_trial, [kinds[kind] for kind in settings.features], "the SVM")


record = Record(settings)
ours = run(our_trial, settings.features, "ours")
peers = record.keep_or_compute("the SVM", "classifier == 'linear SVM'", run_svm)
table = pd.concat([ours, peers], ignore_index=True).round(4)

# %%
check = experiment.spot_check(
    corpora=settings.corpora[-1:], cases=None, budgets=settings.budgets[1:2] or settings.budgets
)
write_table(table, settings, check, record.kept)
table.pivot_table("accuracy", ["corpus", "n_labels"], ["features", "classifier"])
