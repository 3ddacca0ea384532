# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The default, with each part taken away
#
# The cases are cut from the **training** parts of the corpora, in several shapes, and each seed
# draws new documents. The defaults were chosen on cases like these, so this shows what each part
# does; `comparison` is the test. The table has a row for each case, seed and variant.

# %% tags=["parameters"]
corpora = ["newsgroups", "banking77", "reuters"]  # documents with exactly one class
shapes = ["as it is", "very uneven", "20 words", "five classes"]  # how a case is cut
n_documents = 3000  # at most, in a case
seed = 0  # every trial's seed derives from this one
n_seeds = 5  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/ablation.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Literal

from pydantic import PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.settings import ManyCorpora, Several


class AblationSettings(ManyCorpora):
    shapes: Several[Literal["as it is", "very uneven", "20 words", "five classes"]]
    n_documents: PositiveInt


KEY = ["corpus", "shape", "seed", "variant"]
SCORES = ["accuracy", "share_seen", "confidence_seen", "confidence_unseen", "separation"]
experiment = Experiment(
    AblationSettings,
    key=KEY,
    tolerance=dict.fromkeys(SCORES, 0.03),
    quick={"corpora": ["sample"], "n_seeds": 2, "shapes": ["as it is"]},
)

# %%
from itertools import product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score

import ssl_lib
from ssl_book.samples import base_budget, single_label_part
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = AblationSettings.from_notebook(globals())


# %%
def cut(texts, truth, shape, rng):
    rows, classes = rng.permutation(len(truth)), rng.permutation(truth.max() + 1)
    if shape == "very uneven":  # the last class keeps a thirtieth of its documents
        kept = np.geomspace(1, 1 / 30, len(classes))[classes]
        rows = rows[rng.random(len(rows)) < kept[truth[rows]]]
    if shape == "five classes":
        common = np.bincount(truth) >= np.sort(np.bincount(truth))[-5] / 2
        rows = rows[np.isin(truth[rows], classes[common[classes]][:5])]
    rows = rows[: settings.n_documents]
    length = 20 if shape == "20 words" else None
    return [" ".join(texts[row].split()[:length]) for row in rows], truth[rows]


def infer(X, graph, truth, picks, options):
    """For each unlabelled document: is it right, how confident is it, and is its class seen?"""
    y = np.full(len(truth), -1)
    y[picks] = truth[picks]
    model = ssl_lib.GraphClassifier(**options).fit(X, y, graph=graph)
    confidence = (model.transduction_ >= 0) * model.label_distributions_.max(axis=1)
    rest = y < 0
    return (model.transduction_ == truth)[rest], confidence[rest], np.isin(truth, y)[rest]


OPTIONS = {
    "the default": {},
    "no balance": {"balance": 0},
    "no self-training": {"trust": 0},
    "full trust in pseudo-labels": {"trust": 1},
    "the graph kernel alone": {"kernel": "graph"},
    "that, without its words": {"kernel": {"smoothed": 0.5, "smoothed_cubed": 1}},
    "that, without its cube": {"kernel": {"smoothed": 1, "words": 0.5}},
}


def variants(texts, truth, rng):
    """Each variant's vectors, its graph, its chosen documents, and its options."""
    encoder, budget, seed = ssl_lib.TextEncoder(), base_budget(truth), int(rng.integers(2**31))
    X = encoder.fit_transform(texts)
    graph = ssl_lib.build_graph(X)

    def suggest(graph, X=X, count=budget, y=None):
        return ssl_lib.suggest_labels(X, count, y, seed, graph=graph)

    picks = suggest(graph)
    for variant, options in OPTIONS.items():
        yield variant, X, graph, picks, options
    rough = ssl_lib.build_graph(X, smoothing=0)
    yield "no smoothing", X, rough, suggest(rough), {}
    Z = rough.embedding[rough.node] * (rough.node >= 0)[:, None]
    words = X[:, [not term.endswith("*") for term in encoder.get_feature_names_out()]]
    for variant, vectors in {"LSA vectors alone": Z, "no stems": words}.items():
        own = ssl_lib.build_graph(vectors)
        yield variant, vectors, own, suggest(own, vectors), {}

    choices = {"random documents": rng.permutation(len(truth))[:budget]}
    H = graph.embedding
    centres = KMeans(min(budget, len(H)), random_state=seed).fit(H).cluster_centers_
    choices["k-means centres"] = graph.first_rows[(centres @ H.T).argmax(axis=1)]
    choices["chosen without smoothing"] = suggest(rough)
    y = np.full(len(truth), -1)
    for count in map(len, np.array_split(range(budget), 4)):
        asked = suggest(graph, count=count, y=y)
        y[asked] = truth[asked]
    choices["four rounds"] = np.flatnonzero(y >= 0)

    # Withhold every label of a fifth of the classes found; then ask for a quarter as many again.
    found = rng.permutation(np.unique(truth[picks]))
    withheld = found[: max(1, len(found) // 5)] if len(found) > 2 else []
    kept = picks[~np.isin(truth[picks], withheld)]
    y = np.where(np.isin(np.arange(len(truth)), kept), truth, -1)
    more = budget // 4
    choices["classes withheld"] = kept
    choices["withheld, then suggested"] = np.r_[kept, suggest(graph, count=more, y=y)]
    choices["withheld, then random"] = np.r_[kept, rng.permutation(np.flatnonzero(y < 0))[:more]]
    for variant, chosen in choices.items():
        yield variant, X, graph, chosen, {}


def trial(corpus, texts, truth, shape, number):
    rng = np.random.default_rng(trial_seed(settings.seed, corpus, shape, number))
    texts, truth = cut(texts, truth, shape, rng)
    rows = []
    for variant, X, graph, picks, options in variants(texts, truth, rng):
        right, confidence, seen = infer(X, graph, truth, picks, options)
        unseen = confidence[~seen].mean() if not seen.all() else np.nan
        separation = roc_auc_score(seen, confidence) if not seen.all() else np.nan
        scores = right.mean(), seen.mean(), confidence[seen].mean(), unseen, separation
        rows.append((corpus, shape, number, variant, len(set(truth)), *np.round(scores, 4)))
    return rows


# %%
parts = {name: single_label_part(name, train=True) for name in settings.corpora}
cases = product(settings.corpora, settings.shapes, range(settings.n_seeds))
arguments = [(name, *parts[name], shape, number) for name, shape, number in cases]
trials = run_trials(trial, arguments, settings, "cases")
table = pd.DataFrame([row for rows in trials for row in rows], columns=[*KEY, "n_classes", *SCORES])

# %% [markdown]
# Another processor's rounding can change a few of the documents chosen.

# %%
check = experiment.spot_check(shapes=settings.shapes[-1:], n_seeds=1)
write_table(table, settings, check)
table.pivot_table("accuracy", "variant", "corpus", sort=False)
