# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # NMI against answers given
#
# Each pipeline gets a sample of a corpus and some answers to "same or different?", about random
# pairs or about pairs of its own choosing. All get the same texts, seeds and random pairs. The
# table has a row for each corpus, kind of vector, way of asking, clustering, budget and seed.
#
# To compare on your own texts, set `file`. To add your own estimator, set `method`.

# %% tags=["parameters"]
corpora = ["newsgroups", "ag_news", "banking77", "reuters"]  # only their test parts are read
file = None  # a file with a label for every text, in place of the corpora
text_column = "text"  # in that file
label_column = "label"  # in that file too
encoding = "utf-8"  # of the file, such as "cp1252"
method = None  # "package:Name": a scikit-learn style clustering that takes n_clusters
peers = True  # False leaves out the peers that need the peers extra
npu = ["newsgroups", "ag_news"]  # where NPU chooses questions too: two minutes for each seed
n_documents = 500  # the largest classes are taken, until a sample would be larger than this
per_class = 100  # the most documents of one class
budgets = [25, 50, 100, 200]  # answers; every pipeline is also run with none
batch = 5  # suggest_pairs hears the answers after so many questions; the peers after each one
seed = 0  # every trial's seed derives from this one
n_seeds = 10  # each draws its own sample
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
cache = "_build/cache"  # keeps the peers' questions, which are slow to choose
keep = None  # a table of these parameters, from which to keep the peers' rows
output = "output/pairs_comparison.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from pathlib import Path

from pydantic import Field, PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.settings import OwnTextsSettings, Several


class PairsComparisonSettings(OwnTextsSettings):
    n_documents: int = Field(ge=4)
    per_class: int = Field(ge=2)
    budgets: Several[PositiveInt]
    batch: PositiveInt
    npu: Several[str] | None
    cache: Path = Field(exclude=True)


KEY = ["corpus", "vectors", "questions", "clustering", "budget", "seed"]
experiment = Experiment(
    PairsComparisonSettings,
    key=KEY,
    tolerance={"nmi": 0.06},
    quick={
        "corpora": ["sample"],
        "n_seeds": 2,
        "method": "sklearn.cluster:KMeans",
        "peers": False,
        "budgets": [5, 10],
    },
)

# %%
import inspect
import warnings
from functools import partial
from importlib.metadata import version
from itertools import chain, product

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.cluster import KMeans, spectral_clustering
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pairs import Person, random_pairs
from ssl_book.record import Record
from ssl_book.samples import draw_rows
from ssl_book.tables import write_table
from ssl_book.trials import import_method, run_trials, trial_seed
from ssl_book.vectorizers import prefix_tfidf, usual_tfidf
from ssl_lib.constraints import groups

settings = PairsComparisonSettings.from_notebook(globals())
Yours = import_method(settings.method) if settings.method else None
if settings.peers:
    from active_semi_clustering import COPKMeans, PCKMeans, exceptions
    from active_semi_clustering.active.pairwise_constraints import NPU, ExampleOracle, MinMax


def sample(name, texts, truth, rng):
    sizes = np.bincount(truth)
    classes = np.argsort(-sizes, kind="stable")
    counts = sizes[classes].clip(max=settings.per_class)
    fitting = counts.cumsum() <= settings.n_documents
    if fitting.sum() < 2:
        raise ValueError(f"A sample of {name} would have fewer than two classes")
    rows = draw_rows(truth, classes[fitting], counts[fitting], rng)
    return [texts[row] for row in rows], np.unique(truth[rows], return_inverse=True)[1]


# %% [markdown]
# ## The peers
#
# They get scikit-learn's usual tf-idf, and a stronger one of words and their prefixes, each with 20
# dimensions of LSA. Neither depends on our methods, so those rows can be kept from an earlier run.
# The quick peers, k-means and spectral clustering, get `TextEncoder`'s vectors too.
#
# With your own file or method nothing is kept, and the texts need not be English. So
# `TextEncoder`'s vectors then serve as the stronger ones, for every peer.

# %%
STRONG = "TextEncoder" if settings.is_own() else "words and prefixes"
VECTORIZERS = {
    "TextEncoder": lambda texts: ssl_lib.TextEncoder().fit_transform(texts),
    "words and prefixes": prefix_tfidf,
    "TfidfVectorizer": usual_tfidf,
}

# %% [markdown]
# The slow peers' package draws from NumPy's global generator, so that is seeded here.


# %%
def peers_questions(chooser, Z, truth, budget, seed, versions):
    """The pairs that a peer asks, in order. A smaller budget would give the first of them."""
    asked = []

    class Oracle(ExampleOracle):
        def query(self, i, j):
            if i is None:  # Min-Max has run out of distinct documents
                self.max_queries_cnt = 0
            answer = super().query(i, j)
            asked.append((i, j))
            if len(set(np.ravel(asked))) == len(Z):
                self.max_queries_cnt = 0
            return answer

    np.random.seed(seed)  # noqa: NPY002
    k = truth.max() + 1
    active = MinMax(k) if chooser == "Min-Max" else NPU(PCKMeans(k))
    try:
        active.fit(Z, Oracle(truth, budget))
    except (ValueError, TypeError, KeyError):
        if len(set(np.ravel(asked))) < len(Z):  # the package fails once no document is left
            raise
    return np.array([pair for pair in asked if pair[0] != pair[1]], dtype=np.intp)


def k_means_with_links(Peer, Z, k, links, seed):
    """The tightest of three runs, or None if each of ten ends in an empty cluster or a dead end."""
    np.random.seed(seed)  # noqa: NPY002
    ml, cl, runs = *(list(map(tuple, pairs)) for pairs in links.values()), []
    for _ in range(10):
        try:
            model = Peer(k).fit(Z, ml=ml, cl=cl)
        except exceptions.EmptyClustersException:
            continue
        except exceptions.ClusteringNotFoundException:  # it has already tried 1,000 times
            break
        runs.append((np.square(Z - model.cluster_centers_[model.labels_]).sum(), model.labels_))
        if len(runs) == 3:
            break
    return min(runs, key=lambda run: run[0])[1] if runs else None


def spectral(W, k, links, seed):
    """Every pair that the links settle gets an edge of weight 1 or 0."""
    W, group = W.toarray(), groups(links["must_link"], W.shape[0])
    parted = np.zeros((group.max() + 1,) * 2, dtype=bool)
    parted[tuple(group[links["cannot_link"]].T)] = True
    W[group[:, None] == group], W[(parted | parted.T)[np.ix_(group, group)]] = 1, 0
    return spectral_clustering(W, n_clusters=k, random_state=seed)


def yours(Z, k, links, seed):
    """The links go to `fit` as must_link and cannot_link, or as ml and cl, if it takes either."""
    model = Yours(n_clusters=k)
    if "random_state" in getattr(model, "get_params", dict)():
        model.set_params(random_state=seed)
    takes = inspect.signature(model.fit).parameters
    names = [*links] if "must_link" in takes else ["ml", "cl"] if "ml" in takes else []
    np.random.seed(seed)  # noqa: NPY002
    model.fit(Z, **{n: list(map(tuple, p)) for n, p in zip(names, links.values(), strict=False)})
    return model.labels_


# %% [markdown]
# ## The pipelines


# %%
def pipelines(name, kind, X, truth, random, seed):
    """The lists of questions by name, and the ways of clustering by name."""
    k, most = truth.max() + 1, max(settings.budgets)
    Z = normalize(TruncatedSVD(min(20, *X.shape), random_state=0).fit_transform(X))
    questions = {"random": random}
    clusterings = {
        "k-means": lambda k, links, seed: KMeans(k, n_init=10, random_state=seed).fit_predict(Z)
    }
    for count in (10, 30):
        clusterings[f"spectral, {count} neighbours"] = partial(
            spectral, ssl_lib.knn_graph(X, count)
        )
    if settings.peers and kind in (STRONG, "TfidfVectorizer"):
        ask = Memory(settings.cache, verbose=0).cache(peers_questions)
        versions = [version(p) for p in ("active-semi-supervised-clustering", "scikit-learn")]
        questions["Min-Max"] = ask("Min-Max", Z, truth, most, seed, versions)
        if kind == STRONG and name in (settings.npu or ()):
            questions["NPU"] = ask("NPU", Z, truth, most, seed, versions)
        clusterings["PCKMeans"] = partial(k_means_with_links, PCKMeans, Z)
        clusterings["COP-KMeans"] = partial(k_means_with_links, COPKMeans, Z)
    if kind == "TextEncoder":
        graph = ssl_lib.build_graph(X)
        suggest = partial(ssl_lib.suggest_pairs, X, k, random_state=seed, graph=graph)
        questions["suggest_pairs"] = Person(truth).interview(suggest, most, settings.batch)
        clusterings["ConstrainedClustering"] = lambda k, links, seed: ssl_lib.ConstrainedClustering(
            k, seed
        ).fit_predict(X, **links, graph=graph)
        if Yours:
            clusterings[settings.method] = partial(yours, Z)
    return questions, clusterings


def trial(kind, name, texts, truth, number):
    np.seterr(all="warn", under="ignore")  # importing the peers' package makes each an error
    rng = np.random.default_rng(trial_seed(settings.seed, name, number))
    texts, truth = sample(name, texts, truth, rng)
    k, seed, rows = truth.max() + 1, int(rng.integers(2**31)), []
    random = random_pairs(len(truth), max(1000, *settings.budgets), rng)
    questions, clusterings = pipelines(name, kind, VECTORIZERS[kind](texts), truth, random, seed)
    cases = [("random", 0), *product(questions, settings.budgets)]
    for (asking, budget), (clustering, cluster) in product(cases, clusterings.items()):
        if clustering == "k-means" and budget:
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a graph in several pieces
            found = cluster(k, Person(truth).links(questions[asking][:budget]), seed)
        score = np.nan if found is None else round(ssl_lib.nmi(truth, found), 4)
        rows.append((name, kind, asking, clustering, budget, number, len(truth), k, score))
    return rows


# %%
tasks = settings.tasks()


def run(kind):
    cases = product(tasks, range(settings.n_seeds))
    arguments = [(kind, name, *tasks[name], number) for name, number in cases]
    trials = run_trials(trial, arguments, settings, kind)
    return pd.DataFrame(chain(*trials), columns=[*KEY, "n_documents", "n_classes", "nmi"])


record, parts = Record(settings), [run("TextEncoder")]
for kind in (STRONG, "TfidfVectorizer"):
    if kind != "TextEncoder":
        query = f"vectors == '{kind}'"
        parts.append(record.keep_or_compute(f"the peers on {kind}", query, partial(run, kind)))
table = pd.concat(parts, ignore_index=True)

# %% [markdown]
# Another processor's rounding can change a question, and so all the later ones.

# %%
check = experiment.spot_check(
    corpora=settings.corpora[-1:], budgets=settings.budgets[:1], n_seeds=1
)
write_table(table, settings, check, record.kept)

# %% [markdown]
# ## Paired differences
#
# Each pipeline's mean NMI, and its difference from ours on the same seeds, with a 95% interval.
# Ours is `ConstrainedClustering` with random pairs or with `suggest_pairs`, whichever corresponds.

# %%
table["chosen"] = table["questions"] != "random"
ours = table.query(
    "clustering == 'ConstrainedClustering' and questions in ['random', 'suggest_pairs']"
)
pair = ["corpus", "chosen", "budget", "seed"]
both = table.merge(ours[[*pair, "nmi"]], on=pair, suffixes=("", "_ours"))
both["difference"] = both["nmi"] - both["nmi_ours"]
differences = both.groupby(["corpus", "budget", "questions", "vectors", "clustering"]).agg(
    nmi=("nmi", "mean"), difference=("difference", lambda values: format(estimate(values), "+.3f"))
)
print(differences.round(3).to_string())
