# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The few-shot benchmarks
#
# Labels are bought from a corpus's training part, and the test part is only scored. The table has a
# row for each corpus, kind of features, way of choosing, classifier, number of labels and seed.
# `names` says whether the classes' names were given, and `unlabelled` whether the unlabelled texts
# were read.

# %% tags=["parameters"]
corpora = ["banking77", "hwu64"]  # labels are bought for their training parts
names_only = ["ag_news"]  # their test parts are classified from the classes' names; or None
stories = "reuters"  # for paper A's task; or "sample", or None
categories = "earn,acq,money-fx,grain,crude,trade,interest,ship,wheat,corn"  # in paper A's task
n_examples = 20  # labelled stories in a set
n_sets = 11  # set 0, on which paper A tunes, is left out
features = ["words", "embeddings", "blend"]  # the last two download the small sentence model
per_class = 5  # rounds of one question a class, and random labels a class
n_pool = None  # the most training texts that are read; None for all
seed = 0  # every trial's seed derives from this one
n_seeds = 3  # each is a separate trial; only the last kind of features asks questions in all
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/few_shot.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Literal

from pydantic import PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.settings import ManyCorpora, Several
from ssl_lib.datasets.corpora import CorpusName


class FewShotSettings(ManyCorpora):
    names_only: Several[CorpusName] | None
    stories: Literal["reuters", "sample"] | None
    categories: Several[str]
    n_examples: PositiveInt
    n_sets: PositiveInt
    features: Several[Literal["words", "embeddings", "blend"]]
    per_class: PositiveInt
    n_pool: PositiveInt | None

    def corpus_names(self):
        return [*self.corpora, *(self.names_only or ()), *filter(None, [self.stories])]

    def needs_model(self):
        return self.features != ["words"]


KEY = ["corpus", "features", "selection", "classifier", "names", "unlabelled", "n_labels", "seed"]
experiment = Experiment(
    FewShotSettings,
    key=KEY,
    tolerance={"accuracy": 0.03, "prbep": 0.03, "classes_seen": 3},
    quick={
        "corpora": ["sample"],
        "names_only": None,
        "stories": "sample",
        "categories": ["earn", "grain", "ship"],
        "n_examples": 7,
        "n_sets": 3,
        "features": ["words"],
        "per_class": 2,
        "n_seeds": 2,
    },
)

# %%
import warnings
from dataclasses import replace
from itertools import chain, product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin

import ssl_lib
from ssl_book.protocols.few_shot import ask_in_rounds, encoder_of, only, random_shots, split_corpus
from ssl_book.protocols.paper_a.examples import quotas
from ssl_book.protocols.paper_a.settings import TaskSettings
from ssl_book.samples import single_label_part
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed
from ssl_lib.datasets.corpora import read_hwu64

settings = FewShotSettings.from_notebook(globals())
splits = {name: split_corpus(name, settings.seed, settings.n_pool) for name in settings.corpora}

# %% [markdown]
# ## The classifiers
#
# A class's description is its name as published, with spaces for underscores. The linear model is
# logistic regression, on the embeddings of the labelled texts.


# %%
class Task:
    """One corpus with one kind of features. Each method gives the answers for the test part."""

    def __init__(self, corpus, features, split):
        self.corpus, self.features, self.split = corpus, features, split
        encoder = encoder_of(features)
        self.X, self.X_test = encoder.fit_transform(split.pool), encoder.transform(split.test)
        self.graph = ssl_lib.build_graph(self.X)
        self.D = encoder.transform([name.replace("_", " ") for name in split.names])

    def options(self, names):
        descriptions = (self.D, np.arange(len(self.split.names))) if names else None
        return {"graph": self.graph, "descriptions": descriptions}

    def ours(self, y, names):
        return ssl_lib.GraphClassifier().fit(self.X, y, **self.options(names)).predict(self.X_test)

    def ours_on_the_labelled_texts(self, y):
        encoder = encoder_of(self.features)
        X = encoder.fit_transform([self.split.pool[row] for row in np.flatnonzero(y >= 0)])
        model = ssl_lib.GraphClassifier().fit(X, y[y >= 0])
        return model.predict(encoder.transform(self.split.test))

    def linear(self, y):
        model = LogisticRegression(C=100, max_iter=1000)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of few samples a class, which is the task
            return model.fit(self.X[y >= 0], y[y >= 0]).predict(self.X_test)

    def nearest_name(self):
        return pairwise_distances_argmin(self.X_test, self.D, metric="cosine")

    def row(self, answers, y, selection, classifier, names=False, unlabelled=True, number=0):
        key = self.corpus, self.features, selection, classifier, names, unlabelled
        row = dict(zip(KEY, [*key, np.sum(y >= 0), number], strict=True))
        accuracy = np.mean(answers == self.split.test_classes)
        n_classes, seen = len(self.split.names), len(np.unique(y[y >= 0]))
        return row | {"n_classes": n_classes, "classes_seen": seen, "accuracy": accuracy}


# %% [markdown]
# ## Ways of choosing
#
# - *none:* the names alone.
# - *suggest_labels:* rounds of one question a class. Without names, no class is known in advance.
# - *random:* so many of every class, as the published records have. *published* is HWU64's own draw
#   of five. These are also fitted with no unlabelled text, which is the published protocol whole.


# %%
def from_names(task):
    y = np.full(len(task.split.pool), -1)
    yield task.row(task.ours(y, names=True), y, "none", "GraphClassifier", names=True)
    yield task.row(task.nearest_name(), y, "none", "nearest name", names=True, unlabelled=False)


def from_questions(task, names, number, seed):
    rounds = len(task.split.names), settings.per_class
    for y in ask_in_rounds(task.X, task.split.pool_classes, *rounds, seed, **task.options(names)):
        answers = task.ours(y, names)
        yield task.row(answers, y, "suggest_labels", "GraphClassifier", names, number=number)
    if task.features == "embeddings" and not names:
        yield task.row(task.linear(y), y, "suggest_labels", "linear model", False, False, number)


def from_a_draw(task, rows, selection, number):
    y = only(task.split.pool_classes, rows)
    for names in (False, True):
        yield task.row(task.ours(y, names), y, selection, "GraphClassifier", names, number=number)
    alone = task.ours_on_the_labelled_texts(y)
    yield task.row(alone, y, selection, "GraphClassifier", False, False, number)
    if task.features == "embeddings":
        yield task.row(task.linear(y), y, selection, "linear model", False, False, number)


def published_draw(corpus, split):
    """The rows of the pool that are HWU64's `train_5`, if it has them all."""
    if corpus != "hwu64" or settings.n_pool:
        return None
    labels = [split.names[number] for number in split.pool_classes]
    row_of = {example: row for row, example in enumerate(zip(split.pool, labels, strict=True))}
    return np.array([row_of[example] for example in read_hwu64("train_5")])


def trial(corpus, features, split, published):
    task = Task(corpus, features, split)
    rows = list(from_names(task))
    if published is not None:
        rows += from_a_draw(task, published, "published", 0)
    for number in range(settings.n_seeds):
        seed = trial_seed(settings.seed, corpus, number)
        drawn = random_shots(split.pool_classes, settings.per_class, seed)
        rows += from_a_draw(task, drawn, "random", number)
        if number == 0 or features == settings.features[-1]:
            rows += from_questions(task, False, number, seed)
            rows += from_questions(task, True, number, seed)
    return rows


arguments = [
    (corpus, features, split, published_draw(corpus, split))
    for (corpus, split), features in product(splits.items(), settings.features)
]
rows = list(chain(*run_trials(trial, arguments, settings, "intents")))

# %% [markdown]
# ## Names alone, with no training part
#
# Here the texts that are scored are also the unlabelled texts that are read.


# %%
def names_trial(corpus, features, split):
    return list(from_names(Task(corpus, features, split)))


for corpus in settings.names_only or ():
    texts, truth = single_label_part(corpus, train=False)
    split = replace(split_corpus(corpus, settings.seed), pool=texts, pool_classes=truth)
    split = replace(split, test=texts, test_classes=truth)
    arguments = [(corpus, features, split) for features in settings.features]
    rows += chain(*run_trials(names_trial, arguments, settings, "names"))

# %% [markdown]
# ## Paper A's task
#
# The protocol and the sets are those of the experiment `examples`, with the training stories
# unlabelled, and with the last kind of `features`. The score is the macro PRBEP.


# %%
def stories_trial(task, stories, features):
    labels, train = stories.membership(task.categories), np.flatnonzero(stories.train)
    groups = np.column_stack([labels, ~labels.any(axis=1)]).astype(int)
    X = encoder_of(features).fit_transform(stories.texts)
    pool_graph, graph, rows = ssl_lib.build_graph(X[train]), ssl_lib.build_graph(X), []
    for number in range(1, task.n_sets):
        counts, seed = quotas(task, number), trial_seed(task.seed, "examples", number)
        best = ssl_lib.select_examples(X[train], groups[train], counts, seed, graph=pool_graph)
        y = np.full(groups.shape, -1)
        y[train[best]] = groups[train[best]]
        scores = ssl_lib.GraphClassifier().fit(X, y, graph=graph).label_distributions_
        values = map(ssl_lib.prbep, labels[~stories.train].T, scores[~stories.train, :-1].T)
        key = task.corpus, features, "select_examples", "GraphClassifier", False, True
        row = dict(zip(KEY, [*key, len(best), number], strict=True))
        rows.append(row | {"prbep": np.mean(list(values))})
    return rows


if settings.stories:
    shared = {
        name: getattr(settings, name) for name in TaskSettings.model_fields.keys() - {"corpus"}
    }
    task = TaskSettings(corpus=settings.stories, **shared)
    arguments = [(task, task.load_corpus(), settings.features[-1])]
    rows += chain(*run_trials(stories_trial, arguments, settings, "stories"))

# %%
table = pd.DataFrame(rows, columns=[*KEY, "n_classes", "classes_seen", "accuracy", "prbep"]).round(
    4
)
check = experiment.spot_check(
    corpora=settings.corpora[-1:],
    names_only=None,
    stories=None,
    features=settings.features[:1],
    n_seeds=1,
)
write_table(table, settings, check)
table.pivot_table("accuracy", ["corpus", *KEY[2:-1]], "features")
