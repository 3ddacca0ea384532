# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Mending the collapsed kernel
#
# Paper B's stories and random links, with one change after another to its program. The table has a
# row for each method, number of links and link set.

# %% tags=["parameters"]
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
categories = ["acq", "earn", "money-fx"]  # one cluster is sought for each
per_category = 30  # the first stories that have only this topic
link_counts = [3, 10, 30]  # links in a set; every method is also run with none
n_link_sets = 100  # random sets for each number of links
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/mending.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from ssl_book.experiment import Experiment
from ssl_book.protocols.paper_b.settings import StoriesSettings

KEY = ["method", "rounding", "n_links", "link_set"]
experiment = Experiment(
    StoriesSettings,
    key=KEY,
    tolerance={"nmi": 0.06, "mean_entry": 0.01, "first_share": 0.01},
    quick={"corpus": "sample", "per_category": 10, "link_counts": [4, 10], "n_link_sets": 3},
)

# %%
import warnings
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans, spectral_clustering

import ssl_lib
from ssl_book.pairs import Person, random_pairs
from ssl_book.protocols.paper_b.protocol import stories
from ssl_book.protocols.paper_b.settings import Reading
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed
from ssl_lib.graph.laplacian import normalized_similarity
from ssl_lib.graph.top_k import nearest
from ssl_lib.kernel_learning.burer_monteiro import solve_low_rank
from ssl_lib.kernel_learning.learn_kernel import solve_kernel
from ssl_lib.kernel_learning.sdp import kernel_problem

settings = StoriesSettings.from_notebook(globals())
loaded = settings.load_corpus()
rows, truth = stories(settings, loaded, Reading())
n, k = len(rows), len(settings.categories)

papers_cosines = Reading().similarity(loaded, rows)
X = ssl_lib.TextEncoder().fit_transform([loaded.texts[row] for row in rows])
S, W = ssl_lib.cosine_similarity(X), ssl_lib.knn_graph(X, 10).toarray()
graph = ssl_lib.build_graph(X)

# %% [markdown]
# ## The changes to the program


# %%
def centred(problem):
    """Give every row and column of the similarities the mean 0. All ones then gains nothing."""
    C = np.eye(n) - 1 / n
    return solve_low_rank(replace(problem, similarity=C @ problem.similarity @ C))[0]


def mutual_only(problem, links):
    """Keep a bound only if it comes from two documents that are each other's nearest neighbour."""
    closest = nearest(S, 1).toarray() > 0
    linked = np.zeros((n, n), dtype=bool)
    linked[tuple(np.vstack(list(links.values())).T)] = True
    allowed = (closest & closest.T) @ (linked | linked.T)
    allowed |= allowed.T
    least, most = (pairs[allowed[tuple(pairs.T)]] for pairs in (problem.at_least, problem.at_most))
    return replace(problem, at_least=least, at_most=most)


def softened(problem):
    """Each bound becomes a spring as stiff as a typical edge, that pulls or that pushes."""
    springs = np.zeros((n, n))
    springs[tuple(problem.at_least.T)], springs[tuple(problem.at_most.T)] = 1, -1
    similarity = problem.similarity + problem.similarity[W > 0].mean() * (springs + springs.T)
    none = problem.at_least[:0]
    return replace(problem, similarity=similarity, at_least=none, at_most=none)


def programs(links):
    """Each program's name, and a function that solves it and gives the factor."""

    def stated(similarity, neighbors=0):
        return kernel_problem(similarity, **links, link_neighbors=neighbors)

    return {
        "the paper's program": lambda: solve_kernel(stated(papers_cosines)).factor,
        "TextEncoder's words": lambda: solve_kernel(stated(S)).factor,
        "sparse graph": lambda: solve_kernel(stated(W)).factor,
        "sparse graph, neighbour bounds": lambda: solve_kernel(stated(W, 1)).factor,
        "centred": lambda: centred(stated(S)),
        "centred sparse graph": lambda: centred(stated(W)),
        "centred sparse graph, neighbour bounds": lambda: centred(stated(W, 1)),
        "centred sparse graph, mutual bounds": lambda: centred(mutual_only(stated(W, 1), links)),
        "centred sparse graph, soft bounds": lambda: centred(softened(stated(W, 3))),
    }


# %% [markdown]
# ## Methods without an SDP


# %%
def propagated(links, damping=0.6):
    """Constraint propagation: smooth the links' matrix along both sides, and rescale the edges."""
    Y = np.zeros((n, n))
    Y[tuple(links["must_link"].T)], Y[tuple(links["cannot_link"].T)] = 1, -1
    G = np.linalg.inv(np.eye(n) - damping * normalized_similarity(W))
    F = G @ (Y + Y.T) @ G
    F /= max(abs(F).max(), 1e-12)
    return np.where(F > 0, 1 - (1 - F) * (1 - W), (1 + F) * W)


def trial(n_links, link_set):
    rng = np.random.default_rng(trial_seed(settings.seed, "links", n_links, link_set))
    links, seed = Person(truth).links(random_pairs(n, n_links, rng)), int(rng.integers(2**31))
    found = []

    def add(method, rounding, runs, shares=(np.nan, np.nan)):
        score = np.mean([ssl_lib.nmi(truth, clusters) for clusters in runs] or np.nan)
        found.append((method, rounding, n_links, link_set, *np.round([score, *shares], 4)))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a graph in pieces, or a kernel of one point
        for method, solve in programs(links).items():
            try:
                V = solve()
            except (ssl_lib.InfeasibleError, RuntimeError):
                add(method, "k-means", [])
                add(method, "k-medoids", [])
                continue
            K = V @ V.T
            shares = K.mean(), np.linalg.eigvalsh(K)[-1] / n
            add(method, "k-means", [KMeans(k, n_init=10, random_state=seed).fit_predict(V)], shares)
            distances = np.linalg.norm(V[:, None] - V, axis=2)
            runs = [ssl_lib.k_medoids(distances, k, random_state=seed + r) for r in range(10)]
            add(method, "k-medoids", runs, shares)
        clusters = spectral_clustering(propagated(links), n_clusters=k, random_state=seed)
    add("constraint propagation", "spectral", [clusters])
    model = ssl_lib.ConstrainedClustering(k, seed)
    add("ConstrainedClustering", "its own", [model.fit_predict(X, **links, graph=graph)])
    return found


# %%
arguments = list(product([0, *settings.link_counts], range(settings.n_link_sets)))
trials = run_trials(trial, arguments, settings, "link sets")
table = pd.DataFrame(
    [row for found in trials for row in found], columns=[*KEY, "nmi", "mean_entry", "first_share"]
)

# %% [markdown]
# Another processor's rounding can move a document or two between clusters.

# %%
check = experiment.spot_check(link_counts=settings.link_counts[-1:], n_link_sets=2)
write_table(table, settings, check)
table.pivot_table("nmi", ["method", "rounding"], "n_links", sort=False)
