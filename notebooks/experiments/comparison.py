# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Accuracy against labels spent
#
# Each pipeline starts from a corpus with no labels, chooses some documents, is told their classes,
# and labels the rest. All get the same texts and seeds. The table has a row for each corpus, kind
# of vector, way of choosing, classifier, budget and seed.
#
# To compare on your own texts, set `file`. To add your own estimator, set `method`.

# %% tags=["parameters"]
corpora = ["newsgroups", "ag_news", "banking77"]  # only their test parts are read
file = None  # a file with a label for every text, in place of the corpora
text_column = "text"  # in that file
label_column = "label"  # in that file too
encoding = "utf-8"  # of the file, such as "cp1252"
method = None  # "package:Name": a scikit-learn style classifier that takes no arguments
features = ["words", "sentences"]  # "sentences" needs the embeddings extra
model = "sentence-transformers/all-MiniLM-L6-v2"  # the sentence encoder
peers = True  # False leaves out the peers that need the peers extra
budgets = [0.5, 1, 2, 4]  # multiples of two labels a class, or of 20 labels if that is more
seed = 0  # every trial's seed derives from this one
n_seeds = 5  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
keep = None  # a table of these parameters, from which to keep the peers' rows
output = "output/comparison.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Literal

from pydantic import PositiveFloat

from ssl_book.experiment import Experiment
from ssl_book.settings import OwnTextsSettings, Several


class ComparisonSettings(OwnTextsSettings):
    features: Several[Literal["words", "sentences"]]
    model: str
    budgets: Several[PositiveFloat]


KEY = ["corpus", "vectors", "selection", "classifier", "budget", "seed"]
SCORES = ["accuracy", "confident_half", "other_half", "largest_class"]
experiment = Experiment(
    ComparisonSettings,
    key=KEY,
    tolerance=dict.fromkeys(SCORES, 0.03),
    quick={
        "corpora": ["sample"],
        "n_seeds": 2,
        "method": "sklearn.svm:LinearSVC",
        "peers": False,
        "budgets": [0.5, 1],
        "features": ["words"],
    },
)

# %%
import warnings
from functools import partial
from itertools import chain, product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

import ssl_lib
from ssl_book.claims import paired_differences
from ssl_book.record import Record
from ssl_book.samples import base_budget
from ssl_book.tables import write_table
from ssl_book.trials import import_method, run_trials, trial_seed
from ssl_book.vectorizers import usual_tfidf

settings = ComparisonSettings.from_notebook(globals())
Yours = import_method(settings.method) if settings.method else None
if settings.peers:
    import graphlearning
    from skactiveml.pool import TypiClust

tasks = settings.tasks()
for name, (_, truth) in tasks.items():
    fewest, most = (round(f(settings.budgets) * base_budget(truth)) for f in (min, max))
    if len(set(truth)) < 2 or fewest < 2 or most > len(truth) - 2:
        raise ValueError(
            f"{name} has {len(truth)} texts in {len(set(truth))} classes, and `budgets` asks for "
            f"{fewest} to {most} labels. It takes two classes, two labels and two texts left over"
        )

# %% [markdown]
# ## What the peers are given
#
# They get scikit-learn's usual tf-idf, and also `TextEncoder`'s, so that no gain of ours is owed to
# the words alone. Each comes with its LSA, and with a 15-neighbour graph on either.


# %%
def connected_graph(X):
    """Poisson learning needs a connected graph, so faint edges join every piece to the largest."""
    W = ssl_lib.knn_graph(X, 15)
    piece = connected_components(W)[1]
    firsts = np.unique(piece, return_index=True)[1]
    hub = firsts[np.bincount(piece).argmax()]
    firsts = firsts[firsts != hub]
    faint = sparse.coo_array(
        (np.full(len(firsts), 1e-3), (firsts, np.full_like(firsts, hub))), W.shape
    )
    return sparse.csr_matrix(W + faint + faint.T, dtype=np.float64)


def vectors_of(texts, kind):
    if kind == "TfidfVectorizer":
        return usual_tfidf(texts)
    return ssl_lib.TextEncoder(settings.model if kind == "sentences" else None).fit_transform(texts)


def prepare(X, ours):
    """The dense vectors, the peers' graphs by name, and our graph."""
    Z, graphs = X, {"": connected_graph(X)}
    if sparse.issparse(X):
        Z = normalize(TruncatedSVD(min(200, *X.shape), random_state=0).fit_transform(X))
        graphs[", LSA graph"] = connected_graph(Z)
    return X, Z, graphs, ssl_lib.build_graph(X) if ours else None


# %% [markdown]
# ## The pipelines
#
# A pipeline is *ours* if any step of it is: `TextEncoder`'s words, `suggest_labels` or
# `GraphClassifier`. The rows of the others can be kept from an earlier run.


# %%
def is_ours(kind, selection, classifier):
    return kind == "TextEncoder" or selection == "suggest_labels" or classifier == "GraphClassifier"


def selections(X, Z, graph, budget, seed):
    yield "random", np.random.default_rng(seed).permutation(len(Z))[:budget]
    centres = KMeans(budget, random_state=seed).fit(Z).cluster_centers_
    yield "k-means", np.unique(pairwise_distances_argmin(centres, Z))
    if settings.peers:
        nothing = np.full(len(Z), np.nan)
        yield "TypiClust", TypiClust(random_state=seed).query(Z, nothing, batch_size=budget)
    if graph:
        yield "suggest_labels", ssl_lib.suggest_labels(X, budget, random_state=seed, graph=graph)


def yours(Z, y, seed):
    """An estimator that takes -1 for a class is supervised, and is fitted again on the labels."""
    model = Yours()
    if "random_state" in getattr(model, "get_params", dict)():
        model.set_params(random_state=seed)
    model.fit(Z, y)
    if -1 in list(getattr(model, "classes_", ())):
        model.fit(Z[y >= 0], y[y >= 0])
    return model.transduction_ if hasattr(model, "transduction_") else model.predict(Z)


def classifiers(kind, X, Z, graphs, graph, y, seed):
    """By name, functions that give a classifier's answers, and its confidence if it has one."""
    given = np.flatnonzero(y >= 0)
    classes, codes = np.unique(y[given], return_inverse=True)

    def logistic():
        model = LogisticRegression(C=100, max_iter=1000).fit(Z[given], y[given])
        return model.predict(Z), model.predict_proba(Z).max(axis=1)

    def spreading(W):
        return transduced(LabelSpreading(lambda *_: W.copy(), alpha=0.9, max_iter=100).fit(Z, y))

    def poisson(W):
        return classes[graphlearning.ssl.poisson(W).fit_predict(given, codes)], None

    methods = {"logistic regression": logistic}
    for suffix, W in graphs.items():
        methods["LabelSpreading" + suffix] = partial(spreading, W)
        if settings.peers:
            methods["Poisson learning" + suffix] = partial(poisson, W)
    if graph:
        methods["GraphClassifier"] = lambda: transduced(
            ssl_lib.GraphClassifier().fit(X, y, graph=graph)
        )
    if Yours and kind != "TfidfVectorizer":
        methods[settings.method] = lambda: (yours(Z, y, seed), None)
    if len(classes) == 1:  # there is nothing to fit, and every method is credited with that class
        return dict.fromkeys(methods, lambda: (np.full_like(y, classes[0]), None))
    return methods


def transduced(model):
    return model.transduction_, model.label_distributions_.max(axis=1)


def textbook(W, y):
    """Eq. 6 and the harmonic function, for the chapter on why they fail."""
    classes = np.unique(y[y >= 0])
    Y = y[:, None] == classes
    yield "eq. 6, λ = 1", classes[ssl_lib.propagate(W, Y, 1).argmax(axis=1)], None
    yield "eq. 6, λ = 1000", classes[ssl_lib.propagate(W, Y, 1000).argmax(axis=1)], None
    yield "harmonic", classes[ssl_lib.propagate_labelled(W, Y, 1e-6).argmax(axis=1)], None


def scores(answers, confidence, truth, y):
    right, halves = (np.asarray(answers) == truth)[y < 0], [np.nan, np.nan]
    if confidence is not None:
        ranked = right[np.argsort(-confidence[y < 0], kind="stable")]
        halves = [half.mean() for half in np.array_split(ranked, 2)]
    largest = np.unique(answers, return_counts=True)[1].max() / len(y)
    return np.round([right.mean(), *halves, largest], 4)


def trial(ours, corpus, kind, data, truth, multiple, number):
    (X, Z, graphs, graph), rows = data, []
    seed, budget = trial_seed(settings.seed, number) // 2, round(multiple * base_budget(truth))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # peers warn of few samples a class, which is the task
        for selection, picks in selections(X, Z, graph, budget, seed):
            y = np.full(len(truth), -1)
            y[picks] = truth[picks]
            results = [
                (name, *method())
                for name, method in classifiers(kind, X, Z, graphs, graph, y, seed).items()
                if is_ours(kind, selection, name) == ours
            ]
            if selection == "random" and kind == "TextEncoder":
                results += textbook(graphs[""], y)
            for classifier, answers, confidence in results:
                key = corpus, kind, selection, classifier, multiple, number
                rows.append((*key, budget, *scores(answers, confidence, truth, y)))
    return rows


# %%
PEERS_ROWS = (
    "vectors != 'TextEncoder' and selection != 'suggest_labels' and classifier != 'GraphClassifier'"
)


def run(ours):
    """The rows of our pipelines, or of all the others."""
    words = "TextEncoder" if ours else "TfidfVectorizer"
    kinds = [words if kind == "words" else kind for kind in settings.features]
    cases = list(product(tasks, kinds))
    arguments = [(vectors_of(tasks[name][0], kind), ours) for name, kind in cases]
    prepared = run_trials(prepare, arguments, settings, "graphs")
    arguments = [
        (ours, name, kind, data, tasks[name][1], multiple, number)
        for (name, kind), data in zip(cases, prepared, strict=True)
        for multiple, number in product(settings.budgets, range(settings.n_seeds))
    ]
    trials = run_trials(trial, arguments, settings, "ours" if ours else "the peers")
    return pd.DataFrame(chain(*trials), columns=[*KEY, "n_labels", *SCORES])


record = Record(settings)
peers_rows = record.keep_or_compute("the peers", PEERS_ROWS, partial(run, ours=False))
table = pd.concat([run(ours=True), peers_rows], ignore_index=True)

# %% [markdown]
# These pipelines choose among near ties, so another processor's rounding can change a few of the
# documents chosen.

# %%
check = experiment.spot_check(
    corpora=settings.corpora[-1:], budgets=settings.budgets[:1], n_seeds=1
)
write_table(table, settings, check, record.kept)

# %% [markdown]
# ## Paired differences
#
# Each pipeline's accuracy in points, and its difference from `suggest_labels` with
# `GraphClassifier` on the same seeds, with a 95% interval.

# %%
differences = paired_differences(table)
print(differences.to_string())
