# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What each part of the default clustering is worth
#
# On samples of the corpora's training parts, one keyword of `ConstrainedClustering` is changed at
# a time, and once two together. Then the clustering stays, and the way of choosing questions
# changes. The table has a row for each corpus, shape, seed, variant and kind of links.
#
# Samples of the shape "all classes" are large. They get fewer seeds and no chosen questions, and
# try only the global similarity and the agglomerative starts.

# %% tags=["parameters"]
corpora = ["newsgroups", "reuters", "banking77"]  # only their training parts are read
shapes = ["even", "uneven", "30 words", "all classes"]  # see ssl_book.samples.shaped
n_links = 100  # random, and chosen
seed = 0  # every trial's seed derives from this one
n_seeds = 10  # each is a separate trial
n_asking_seeds = 4  # so many of them also try the other ways of asking, which are slow
n_large_seeds = 4  # so many of them also draw the shape "all classes"
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/pairs_ablation.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from pydantic import PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.samples import Shape
from ssl_book.settings import ManyCorpora, Several


class PairsAblationSettings(ManyCorpora):
    shapes: Several[Shape]
    n_links: PositiveInt
    n_asking_seeds: PositiveInt
    n_large_seeds: PositiveInt


KEY = ["corpus", "shape", "seed", "variant", "links"]
experiment = Experiment(
    PairsAblationSettings,
    key=KEY,
    tolerance={"nmi": 0.06},
    quick={
        "corpora": ["sample"],
        "n_seeds": 2,
        "shapes": ["even", "all classes"],
        "n_links": 10,
        "n_asking_seeds": 1,
    },
)

# %%
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

import ssl_lib
from ssl_book.pairs import Person, random_pairs
from ssl_book.samples import shaped, single_label_part
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = PairsAblationSettings.from_notebook(globals())

# Keywords of ConstrainedClustering.
LARGE_VARIANTS = {
    "the default": {},
    "no global similarity": {"global_weight": 0},
    "no agglomerative starts": {"agglomerative_starts": False},
    "neither of the two": {"global_weight": 0, "agglomerative_starts": False},
}
VARIANTS = LARGE_VARIANTS | {
    "one run": {"n_init": 1},
    "runs weighed equally": {"likelihood_power": 0},
    "no balance": {"balance": 0},
    "full balance": {"balance": 1},
    "no link spreading": {"link_spread": 0},
}
# Keywords of suggest_pairs. They are tried in larger batches, where they matter more.
CRITERIA = {
    "the default": {},
    "no committee": {"committee_weight": 0},
    "no density": {"density_power": 0},
    "no diversity": {"diversity": 0},
    "none of the three": {"committee_weight": 0, "density_power": 0, "diversity": 0},
}

# %% [markdown]
# ## Simpler ways to choose questions
#
# Each looks at the present clustering, and asks nothing twice.


# %%
def plain_questions(how, X, graph, k, rng, n_queries, **links):
    model = ssl_lib.ConstrainedClustering(k, int(rng.integers(2**31))).fit(X, **links, graph=graph)
    labels, asked = model.labels_, {frozenset(p) for p in np.vstack(list(links.values())).tolist()}
    doubtful = [i for i in np.argsort(model.confidence_, kind="stable") if labels[i] >= 0]
    surest = {labels[i]: i for i in doubtful}
    if how == "two doubtful documents":
        pairs = zip(doubtful[::2], doubtful[1::2], strict=False)
    else:
        rows = doubtful if how == "a doubtful and a sure document" else rng.permutation(doubtful)
        pairs = ((i, surest[labels[i]]) for i in rows)
    fresh = [pair for pair in pairs if pair[0] != pair[1] and frozenset(pair) not in asked]
    return np.array(fresh[:n_queries], dtype=np.intp).reshape(-1, 2)


def other_ways(suggest, X, graph, k, rng):
    """Each other way of asking: its name, the function that asks, and the size of its batches."""
    for batch in (1, 20, settings.n_links):
        yield "all at once" if batch == settings.n_links else f"batches of {batch}", suggest, batch
    for how in (
        "two doubtful documents",
        "a random and a sure document",
        "a doubtful and a sure document",
    ):
        yield how, partial(plain_questions, how, X, graph, k, rng), 5


def trial(corpus, texts, truth, shape, number):
    rng = np.random.default_rng(trial_seed(settings.seed, corpus, shape, number))
    texts, truth = shaped(texts, truth, shape, rng)
    X = ssl_lib.TextEncoder().fit_transform(texts)
    graph = ssl_lib.build_graph(X)
    k, seed = truth.max() + 1, rng.integers(2**31)
    person, budget = Person(truth), settings.n_links

    def score(pairs, graph=graph, **keywords):
        model = ssl_lib.ConstrainedClustering(k, seed, **keywords)
        labels = model.fit_predict(X, **person.links(pairs), graph=graph)
        return round(ssl_lib.nmi(truth, labels), 4)

    random = random_pairs(len(truth), budget, rng)
    kinds = {"none": random[:0], "random": random}
    if shape == "all classes":
        return [
            (corpus, shape, number, name, kind, score(pairs, **keywords))
            for kind, pairs in kinds.items()
            for name, keywords in LARGE_VARIANTS.items()
        ]

    suggest = partial(ssl_lib.suggest_pairs, X, k, random_state=seed, graph=graph)
    kinds["chosen"] = person.interview(suggest, budget, 5)
    unsmoothed = ssl_lib.build_graph(X, smoothing=0)
    rows = []
    for kind, pairs in kinds.items():
        rows += [(name, kind, score(pairs, **keywords)) for name, keywords in VARIANTS.items()]
        rows.append(("no smoothing", kind, score(pairs, unsmoothed)))
    plain = KMeans(k, n_init=10, random_state=seed).fit_predict(graph.points.H)[graph.node]
    rows.append(("k-means on the smoothed vectors", "none", round(ssl_lib.nmi(truth, plain), 4)))

    if number < settings.n_asking_seeds:
        for name, keywords in CRITERIA.items():
            pairs = person.interview(partial(suggest, **keywords), budget, 20)
            rows.append((name, "chosen, 20 at a time", score(pairs)))
        for name, ask, batch in other_ways(suggest, X, graph, k, rng):
            rows.append((name, "other questions", score(person.interview(ask, budget, batch))))
    return [(corpus, shape, number, *row) for row in dict.fromkeys(rows)]


# %%
parts = {name: single_label_part(name, train=True) for name in settings.corpora}
cases = product(settings.corpora, settings.shapes, range(settings.n_seeds))
arguments = [
    (name, *parts[name], shape, number)
    for name, shape, number in cases
    if shape != "all classes" or number < settings.n_large_seeds
]
trials = run_trials(trial, arguments, settings, "cases")
table = pd.DataFrame([row for rows in trials for row in rows], columns=[*KEY, "nmi"])

# %% [markdown]
# Another processor's rounding can change a question, and so all the later ones.

# %%
check = experiment.spot_check(corpora=settings.corpora[-1:], shapes=settings.shapes[:1], n_seeds=1)
write_table(table, settings, check)
table.pivot_table("nmi", "variant", "links", sort=False)
