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
# On samples of the corpora's training parts, one part of the method is changed at a time. Then the
# method stays, and the way of choosing questions changes. The table has a row for each corpus,
# shape, seed, variant and kind of links.

# %% tags=["parameters"]
corpora = ["newsgroups", "reuters", "banking77"]  # only their training parts are read
shapes = ["even", "uneven", "30 words"]  # of a sample: see ssl_book.samples.shaped
n_links = 100  # random, and chosen
seed = 0  # every trial's seed derives from this one
n_seeds = 10  # each is a separate trial
n_asking_seeds = 4  # so many of them also try the other ways of asking, which are slow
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


KEY = ["corpus", "shape", "seed", "variant", "links"]
experiment = Experiment(
    PairsAblationSettings,
    key=KEY,
    tolerance={"nmi": 0.06},
    quick={"corpora": ["sample"], "n_seeds": 2, "shapes": ["even"], "n_links": 10},
)

# %%
from dataclasses import replace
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
from ssl_lib.clustering.active_learning import cluster_rows
from ssl_lib.clustering.belief_propagation import gather
from ssl_lib.clustering.mean_field import Recipe

settings = PairsAblationSettings.from_notebook(globals())

RECIPES = {
    "the default": Recipe(),
    "one run": Recipe(runs=1),
    "runs weighed equally": Recipe(selection=0),
    "no joined starts": Recipe(joined_starts=False),
    "no far votes": Recipe(far=0),
    "no balance": Recipe(balance=0),
    "full balance": Recipe(balance=1),
    "no spreading of surprises": Recipe(spread=0),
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
    X, k, seed = ssl_lib.TextEncoder().fit_transform(texts), truth.max() + 1, rng.integers(2**31)
    graph, person, budget = ssl_lib.build_graph(X), Person(truth), settings.n_links

    def score(pairs, recipe=RECIPES["the default"], graph=graph):
        evidence = gather(graph.node, *person.links(pairs).values(), 0)
        labels = cluster_rows(graph, evidence, k, np.random.default_rng(seed), recipe)[0]
        return round(ssl_lib.nmi(truth, labels), 4)

    suggest = partial(ssl_lib.suggest_pairs, X, k, random_state=seed, graph=graph)
    random = random_pairs(len(truth), budget, rng)
    kinds = {"none": random[:0], "random": random, "chosen": person.interview(suggest, budget, 5)}
    rough, rows = replace(graph, points=replace(graph.points, H=graph.points.Z)), []
    for kind, pairs in kinds.items():
        rows += [(name, kind, score(pairs, recipe)) for name, recipe in RECIPES.items()]
        rows.append(("no smoothing", kind, score(pairs, graph=rough)))
    plain = KMeans(k, n_init=10, random_state=seed).fit_predict(graph.points.H)[graph.node]
    rows.append(("k-means on the smoothed vectors", "none", round(ssl_lib.nmi(truth, plain), 4)))

    if number < settings.n_asking_seeds:
        for name, ask, batch in other_ways(suggest, X, graph, k, rng):
            rows.append((name, "other questions", score(person.interview(ask, budget, batch))))
    return [(corpus, shape, number, *row) for row in dict.fromkeys(rows)]


# %%
parts = {name: single_label_part(name, train=True) for name in settings.corpora}
cases = product(settings.corpora, settings.shapes, range(settings.n_seeds))
arguments = [(name, *parts[name], shape, number) for name, shape, number in cases]
trials = run_trials(trial, arguments, settings, "cases")
table = pd.DataFrame([row for rows in trials for row in rows], columns=[*KEY, "nmi"])

# %% [markdown]
# Another processor's rounding can change a question, and so all the later ones.

# %%
check = experiment.spot_check(corpora=settings.corpora[-1:], shapes=settings.shapes[:1], n_seeds=1)
write_table(table, settings, check)
table.pivot_table("nmi", "variant", "links", sort=False)
