# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # More documents, more classes, other corpora
#
# Paper B's future work, on samples of the corpora's test parts. The default clustering gets more
# and more random links, true or partly wrong, and more or fewer neighbours. The paper's program, on
# a sparse graph of words and their prefixes, gets more or fewer neighbour bounds. The table has a
# row for each corpus, shape, seed, method, number of links and number of neighbours.

# %% tags=["parameters"]
corpora = ["newsgroups", "ag_news", "banking77", "reuters"]  # only their test parts are read
shapes = [  # of a sample: see ssl_book.samples.shaped
    "even",
    "uneven",
    "30 words",
    "100 documents",
    "2500 documents",
    "2 classes",
    "10 classes",
    "20 classes",
]
link_counts = [0, 3, 10, 30, 100, 300, 1000]  # each set holds the smaller ones
n_links = 100  # where the neighbours vary, and where the questions are chosen
error_rate = 0.1  # the share of wrong answers, where some are wrong
seed = 0  # every trial's seed derives from this one
n_seeds = 10  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
keep = None  # a table of these parameters, from which to keep the rows of the paper's program
output = "output/pairs_range.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from pydantic import Field, NonNegativeInt, PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.samples import Shape
from ssl_book.settings import KeepingSettings, ManyCorpora, Several


class PairsRangeSettings(ManyCorpora, KeepingSettings):
    shapes: Several[Shape]
    link_counts: Several[NonNegativeInt]
    n_links: PositiveInt
    error_rate: float = Field(gt=0, lt=0.5)


KEY = ["corpus", "shape", "seed", "method", "n_links", "n_neighbors"]
experiment = Experiment(
    PairsRangeSettings,
    key=KEY,
    tolerance={"nmi": 0.06, "purity": 0.01},
    quick={
        "corpora": ["sample"],
        "n_seeds": 2,
        "shapes": ["even", "2 classes"],
        "link_counts": [0, 10],
        "n_links": 10,
    },
)

# %%
import warnings
from dataclasses import replace
from functools import partial
from itertools import chain, product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

import ssl_lib
from ssl_book.pairs import Person, random_pairs
from ssl_book.record import Record
from ssl_book.samples import shaped, single_label_part
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed
from ssl_book.vectorizers import prefix_tfidf
from ssl_lib.graph.neighbors import index

settings = PairsRangeSettings.from_notebook(globals())
PAPERS_PROGRAM = "the paper's program"
PAPERS_LINKS = 30  # with many more, most sets of neighbour bounds are infeasible


# %%
def by_the_paper(W, k, links, link_neighbors, seed):
    """k-means on the paper's kernel, or None if there is no kernel."""
    try:
        V = ssl_lib.learn_kernel(W, **links, link_neighbors=link_neighbors).factor
    except (ssl_lib.InfeasibleError, RuntimeError):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a collapsed kernel has fewer points than clusters
        return KMeans(k, n_init=3, random_state=seed).fit_predict(V)


def papers_methods(X, truth, pairs, seed):
    k, W = truth.max() + 1, ssl_lib.knn_graph(X, 10)
    links = Person(truth).links(pairs[:PAPERS_LINKS])
    for count in (0, 1, 3):
        yield PAPERS_PROGRAM, PAPERS_LINKS, count, by_the_paper(W, k, links, count, seed)


def our_methods(X, truth, shape, pairs, seed):
    """Each method's name, links, neighbours (0 for its default) and clusters."""
    k, graph = truth.max() + 1, ssl_lib.build_graph(X)
    right, careless = Person(truth), Person(truth, settings.error_rate, seed)

    def default(person, pairs, graph=graph):
        model = ssl_lib.ConstrainedClustering(k, seed, error_rate=person.error_rate)
        return model.fit_predict(X, **person.links(pairs), graph=graph)

    for count in dict.fromkeys([0, *settings.link_counts]):
        yield "true answers", count, 0, default(right, pairs[:count])
        yield "some wrong answers", count, 0, default(careless, pairs[:count])
    if shape in ("even", "uneven"):
        for name, person in {"chosen, true": right, "chosen, some wrong": careless}.items():
            options = {"random_state": seed, "error_rate": person.error_rate, "graph": graph}
            ask = partial(ssl_lib.suggest_pairs, X, k, **options)
            yield (
                name,
                settings.n_links,
                0,
                default(person, person.interview(ask, settings.n_links, 5)),
            )
    if shape == "even":
        for count in (3, 10, 30, 100):
            other = replace(graph, neighbors=index(graph.points.X).search(count))
            yield (
                "other neighbours",
                settings.n_links,
                count,
                default(right, pairs[: settings.n_links], other),
            )


def trial(ours, corpus, texts, truth, shape, number):
    rng = np.random.default_rng(trial_seed(settings.seed, corpus, shape, number))
    texts, truth = shaped(texts, truth, shape, rng)
    seed, most = int(rng.integers(2**31)), max(*settings.link_counts, settings.n_links)
    pairs = random_pairs(len(truth), max(most, PAPERS_LINKS), rng)
    if ours:
        X = ssl_lib.TextEncoder().fit_transform(texts)
        results = our_methods(X, truth, shape, pairs, seed)
    elif len(truth) <= 600:
        X = prefix_tfidf(texts)
        results = papers_methods(X, truth, pairs, seed)
    else:
        return []
    documents, closest = index(X).search(1).nonzero()
    facts = len(truth), truth.max() + 1, round((truth[documents] == truth[closest]).mean(), 3)
    rows = []
    for *case, found in results:
        score = np.nan if found is None else round(ssl_lib.nmi(truth, found), 4)
        rows.append((corpus, shape, number, *case, *facts, score))
    return rows


# %%
parts = {name: single_label_part(name, train=False) for name in settings.corpora}


def run(ours):
    cases = product(settings.corpora, settings.shapes, range(settings.n_seeds))
    arguments = [(ours, name, *parts[name], shape, number) for name, shape, number in cases]
    trials = run_trials(trial, arguments, settings, "ours" if ours else PAPERS_PROGRAM)
    return pd.DataFrame(chain(*trials), columns=[*KEY, "n_documents", "n_classes", "purity", "nmi"])


record, query = Record(settings), f"method == {PAPERS_PROGRAM!r}"
papers_rows = record.keep_or_compute(PAPERS_PROGRAM, query, partial(run, ours=False))
table = pd.concat([run(ours=True), papers_rows], ignore_index=True)

# %% [markdown]
# `purity` is the share of documents whose nearest neighbour, by the row's vectors, has their class.
# Another processor's rounding can change a question, or move a few documents between clusters.

# %%
check = experiment.spot_check(
    corpora=settings.corpora[-2:-1] or settings.corpora, shapes=settings.shapes[:1], n_seeds=1
)
write_table(table, settings, check, record.kept)
table.query("method == 'true answers'").pivot_table("nmi", ["corpus", "shape"], "n_links")
