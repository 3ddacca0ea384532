# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed and scale
#
# Each piece of work runs in a new process, one at a time, with all the cores. The table has a row
# for each work, input, size, seed and contender. It gives the first call's time, the median of the
# repeats, the memory, and a score of the answer. Leave the computer alone while this runs.

# %% tags=["parameters"]
works = "races,kernel,protocols,growth,notebooks,neighbours,names"  # the sections below
posts = "newsgroups"  # long texts with one class each, for the races
stories = "reuters"  # its test part's three largest classes, for the kernel
paragraphs = "newsgroups,reuters,ag_news,banking77"  # cut up, to make one large corpus
race_sizes = [500, 10000, 18846]  # posts
kernel_sizes = [90, 300, 750]  # stories
sizes = [200, 2000, 20000, 200000]  # paragraphs; a corpus gives what it has
exact_size = 40000  # at most so many paragraphs also get the exact search, whose time is n²
n_seeds = 5  # problems of each size for the kernel, and draws of labels and links
repeats = 5  # after the first call; fewer once they have taken five seconds
peers = True  # they need the peers extra
notebooks = "notebooks"  # the book's folder of that name
seed = 0  # every trial's seed derives from this one
n_jobs = -1  # worker processes of the papers' protocols; -1 is one for each core
scheduler = None  # must stay so, as the times are this computer's
keep = None  # a table of these parameters, from which to keep the sections not named in `rerun`
rerun = "races,growth,notebooks,neighbours,names"  # these time our methods, and not the papers'
output = "output/benchmark.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from ssl_book.experiment import Experiment
from ssl_book.settings import KeepingSettings, Several
from ssl_lib.datasets.corpora import CorpusName

Work = Literal["races", "kernel", "protocols", "growth", "notebooks", "neighbours", "names"]


class BenchmarkSettings(KeepingSettings):
    works: Several[Work]
    rerun: Several[Work] = Field(exclude=True)
    posts: CorpusName
    stories: CorpusName
    paragraphs: Several[CorpusName]
    race_sizes: Several[PositiveInt]
    kernel_sizes: Several[PositiveInt]
    sizes: Several[PositiveInt]
    exact_size: PositiveInt
    n_seeds: PositiveInt
    repeats: PositiveInt
    peers: bool
    notebooks: Path

    @field_validator("scheduler")
    @classmethod
    def _here(cls, scheduler: str | None) -> None:
        if scheduler:
            raise ValueError("the benchmark times this computer, so it cannot go to a cluster")

    def corpus_names(self) -> list[CorpusName]:
        papers: list[CorpusName] = ["reuters"] if "protocols" in self.works else []
        return list(dict.fromkeys([self.posts, self.stories, *self.paragraphs, *papers]))


KEY = ["work", "input", "size", "seed", "contender"]
MEASURED = ["first", "seconds", "before_mib", "peak_mib"]
experiment = Experiment(
    BenchmarkSettings,
    key=KEY,
    tolerance=dict.fromkeys(MEASURED) | {"score": 0.05},
    quick={
        "posts": "sample",
        "stories": "sample",
        "paragraphs": "sample",
        "works": ["kernel"],
        "kernel_sizes": [30],
        "sizes": [100],
        "n_seeds": 1,
        "peers": False,
    },
    run_by_record=False,  # it needs an idle computer
    notebooks=[
        "experiments/paper_a",
        "experiments/paper_b",
        "your_texts/label",
        "your_texts/cluster",
    ],
)

# %%
import re
import subprocess
import sys
import time
from functools import partial
from itertools import product
from operator import attrgetter, call
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse

import ssl_lib
from ssl_book.pairs import Person, random_pairs
from ssl_book.protocols.paper_a.protocol import run_paper_a
from ssl_book.protocols.paper_a.settings import PaperASettings, Reading
from ssl_book.record import Record
from ssl_book.samples import base_budget, single_label_part
from ssl_book.tables import read_table, write_table
from ssl_book.timing import Part, measure
from ssl_book.trials import run_trials, trial_seed
from ssl_book.vectorizers import prefix_tfidf
from ssl_lib._utils.linalg import LARGE, unit_length
from ssl_lib._utils.validation import dense
from ssl_lib.graph.neighbors import recall
from ssl_lib.kernel_learning.presolve import merge
from ssl_lib.kernel_learning.sdp import kernel_problem

settings = BenchmarkSettings.from_notebook(globals())
OURS = "ssl_lib"
sources = {}  # the notebooks that are timed
if {"protocols", "notebooks"} & set(settings.works):
    for name in experiment.notebooks:
        sources[Path(name).name] = (settings.notebooks / f"{name}.ipynb").read_bytes()

# %% [markdown]
# ## The inputs
#
# A paragraph's class is its corpus and, in a corpus of up to 20 classes, its document's class.
# Copies and paragraphs of under three words are left out.


# %%
def cut_up(names):
    found = {}
    for name in names:
        corpus = ssl_lib.load_corpus(name)
        few = len({label for labels in corpus.labels for label in labels}) <= 20
        for text, labels in zip(corpus.texts, corpus.labels, strict=True):
            for paragraph in re.split(r"\n\s*\n|\n {4}", text):
                if len(paragraph.split()) >= 3:
                    found.setdefault(paragraph, f"{name} {labels if few else ''}")
    return list(found), np.unique(list(found.values()), return_inverse=True)[1]


inputs = {
    "posts": single_label_part(settings.posts, train=None),
    "stories": single_label_part(settings.stories, train=False),
    "paragraphs": cut_up(settings.paragraphs),
}


def capped(name, sizes):
    return list(dict.fromkeys(min(size, len(inputs[name][0])) for size in sizes))


def draw(name, size, number=0):
    """Random texts, their classes, twice as many random labels as classes, and 100 random links."""
    texts, truth = inputs[name]
    rows = np.random.default_rng(trial_seed(settings.seed, name)).permutation(len(texts))[:size]
    truth = np.unique(truth[rows], return_inverse=True)[1]
    rng = np.random.default_rng(trial_seed(settings.seed, name, size, number))
    given = rng.permutation(size)[: base_budget(truth)]
    links = Person(truth).links(random_pairs(size, 100, rng))
    return [texts[row] for row in rows], truth, only(truth, given), links


def only(truth, given):
    return np.where(np.isin(np.arange(len(truth)), given), truth, -1)


def accuracy(truth, y, answers):
    return (answers == truth)[y < 0].mean()


def race(key, contenders, args, measure_name="", score=None, repeats=None):
    """A row for each contender. A name that ends in "compiling" starts with no compiled code."""
    rows = []
    for name, work in contenders.items():
        if settings.peers or name.startswith(OURS):
            with TemporaryDirectory() as empty:
                cold = {"NUMBA_CACHE_DIR": empty} if name.endswith("compiling") else {}
                again = 0 if cold else settings.repeats if repeats is None else repeats
                timing = measure(work, args, again, cold)
            rows.append(
                row(key, name, timing, measure_name, score(timing.answer) if score else None)
            )
    return rows


def row(key, contender, timing, measure_name, score):
    figures = {"measure": measure_name, "score": score}
    if timing:
        figures |= {"first": round(timing.first, 5), "seconds": round(timing.seconds, 5)}
        figures |= {"before_mib": round(timing.before), "peak_mib": round(timing.peak)}
    return dict(zip(KEY, [*key, contender], strict=True)) | figures


# %% [markdown]
# ## From raw text: ours, and the peers in their fastest fair form
#
# The peers get single precision, all the cores, no word that is seen only once, and as few passes
# of LSA as we take. Spectral clustering gets its quickest eigensolver and rounding. Each imports
# its package in its first call, as we do. PCKMeans takes minutes on 10,000 posts, so it runs only
# on up to 2,000.


# %%
def our_labels(texts, y):
    return ssl_lib.GraphClassifier().fit(encoded(texts), y).transduction_


def our_choice(texts, budget):
    return ssl_lib.suggest_labels(encoded(texts), budget)


def our_clusters(texts, k, links):
    return ssl_lib.ConstrainedClustering(k).fit_predict(encoded(texts), **links)


def encoded(texts):
    return ssl_lib.TextEncoder().fit_transform(texts)


def usual(texts, dimensions=None):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    options = {"sublinear_tf": True, "stop_words": "english", "min_df": 2, "dtype": np.float32}
    X = TfidfVectorizer(**options).fit_transform(texts)
    if not dimensions:
        return X
    lsa = TruncatedSVD(min(dimensions, *X.shape), n_iter=2, random_state=0)
    return unit_length(lsa.fit_transform(X))


def usual_graph(X, k):
    """Between unit rows, the quicker Euclidean search finds the neighbours by cosine."""
    from sklearn.neighbors import kneighbors_graph

    W = kneighbors_graph(X, k, mode="distance", n_jobs=-1).astype(np.float64)
    W.data = (1 - W.data**2 / 2).clip(1e-3)
    return W.maximum(W.T)


def spreading(texts, y):
    from sklearn.semi_supervised import LabelSpreading

    model = LabelSpreading("knn", n_neighbors=15, alpha=0.9, n_jobs=-1)
    return model.fit(usual(texts), y).transduction_


def poisson(texts, y):
    import graphlearning

    given = np.flatnonzero(y >= 0)
    classes, codes = np.unique(y[given], return_inverse=True)
    chain = sparse.eye(len(y), k=1) * 1e-3  # it needs a connected graph
    W = sparse.csr_matrix(usual_graph(usual(texts, 200), 15) + chain + chain.T)
    return classes[graphlearning.ssl.poisson(W).fit_predict(given, codes)]


def typiclust(texts, budget):
    from skactiveml.pool import TypiClust

    nothing = np.full(len(texts), np.nan)
    return TypiClust(random_state=0).query(usual(texts, 200), nothing, batch_size=budget)


def pck_means(texts, k, links):
    from active_semi_clustering import PCKMeans, exceptions

    np.seterr(all="ignore")  # importing the package makes each an error
    Z, (ml, cl) = usual(texts, 20), (list(map(tuple, pairs)) for pairs in links.values())
    for attempt in range(20):
        np.random.seed(attempt)  # noqa: NPY002
        try:
            return PCKMeans(k).fit(Z, ml=ml, cl=cl).labels_
        except exceptions.EmptyClustersException:
            continue
    raise RuntimeError("PCKMeans left a cluster empty in every attempt")


def spectral(dimensions, texts, k, links):
    from sklearn.cluster import spectral_clustering

    W = usual_graph(usual(texts, dimensions), 10)
    for weight, pairs in zip([1, 0], links.values(), strict=True):
        W[pairs.ravel(), pairs[:, ::-1].ravel()] = weight
    options = {"eigen_solver": "lobpcg", "assign_labels": "cluster_qr", "random_state": 0}
    return spectral_clustering(W, n_clusters=k, **options)


def races(name, size, with_peers):
    texts, truth, y, links = draw(name, size)
    k, budget = truth.max() + 1, base_budget(truth)
    X = encoded(texts) if with_peers else None

    def taught(picks):
        y = only(truth, picks)
        return accuracy(truth, y, ssl_lib.GraphClassifier().fit(X, y).transduction_)

    def field(ours, peers):
        return {OURS: ours} | peers if with_peers else {OURS: ours}

    choice = (
        ("accuracy", taught)
        if with_peers
        else ("share of classes found", lambda p: len(set(truth[p])) / k)
    )
    clusterers = {
        "spectral, tf-idf graph": partial(spectral, None),
        "spectral, LSA graph": partial(spectral, 20),
    }
    if size <= 2000:
        clusterers["PCKMeans"] = pck_means
    labellers = {
        f"{OURS}, compiling": our_labels,
        "LabelSpreading": spreading,
        "GraphLearning": poisson,
    }
    works = {
        "classify": (our_labels, labellers, (y,), ("accuracy", partial(accuracy, truth, y))),
        "suggest": (our_choice, {"TypiClust": typiclust}, (budget,), choice),
        "cluster": (our_clusters, clusterers, (k, links), ("NMI", partial(ssl_lib.nmi, truth))),
    }
    return [
        found
        for work, (ours, peers, args, scoring) in works.items()
        for found in race((work, name, size, 0), field(ours, peers), (texts, *args), *scoring)
    ]


# %% [markdown]
# ## The kernel
#
# SDPA gets the program in its own standard form, and our tolerance. Only its solver's own time
# counts, while ours includes the checks, the set-up and the certificate. A must-link leaves the
# program no interior, on which SDPA may stall. So it also gets the program after our merging of
# must-linked documents. A set of links whose bounds contradict each other is drawn again.


# %%
def our_kernel(S, links):
    return ssl_lib.learn_kernel(S, **links).objective


def sdpa(merged, S, links):
    import sdpap
    from joblib import cpu_count
    from sdpap.sdpacall import solve_sdpa

    problem = kernel_problem(S, **links)
    cost, (pairs, lower, upper) = -problem.similarity, problem.intervals()
    if merged:
        cost, pairs, lower, upper = attrgetter("cost", "pairs", "lower", "upper")(merge(problem))
    kinds = [
        lower == upper,
        (-np.inf < lower) & (lower < upper),
        (lower < upper) & (upper < np.inf),
    ]
    limits = np.r_[lower[kinds[0]], lower[kinds[1]], upper[kinds[2]]]
    pairs, signs = (
        np.vstack([pairs[k] for k in kinds]),
        np.repeat([-1, 1], np.sum(kinds[1:], axis=1)),
    )
    n, slacks = len(cost), len(signs)  # the variables are the slacks, and then the entries of K
    constraint = n + np.arange(len(pairs))
    rows = np.r_[:n, constraint, constraint, constraint[kinds[0].sum() :]]
    entries = np.r_[np.arange(n) * (n + 1), pairs @ [n, 1], pairs @ [1, n]]
    values = np.r_[np.ones(n), np.full(2 * len(pairs), 0.5), signs]
    A = sparse.csc_matrix((values, (rows, np.r_[slacks + entries, :slacks])))
    b, c = (
        np.r_[np.ones(n), limits],
        np.r_[np.zeros(slacks), (cost + np.eye(n) * len(S) / n).ravel()],
    )
    options = {"print": "no", "numThreads": cpu_count(), "epsilonStar": 1e-5, "epsilonDash": 1e-5}
    b, c, cone = *(sparse.csc_matrix(v[:, None]) for v in (b, c)), sdpap.SymCone(l=slacks, s=(n,))
    x, _, _, info = solve_sdpa(A, b, c, cone, sdpap.param(options))
    return Part((c.T @ x).toarray().item(), info["sdpaTime"])


def feasible_links(S, truth, n_links, rng):
    while True:
        links = Person(truth).links(random_pairs(len(truth), n_links, rng))
        try:
            ssl_lib.learn_kernel(S, **links)
            return links
        except ssl_lib.InfeasibleError:
            continue


def dense_kernel(size, number):
    (texts, truth), key = inputs["stories"], ("kernel", "stories", size, number)
    rng, largest = np.random.default_rng(trial_seed(settings.seed, *key)), np.bincount(truth)
    rows = np.flatnonzero(np.isin(truth, np.argsort(-largest, kind="stable")[:3]))
    rows = rng.permutation(rows)[:size]
    S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(texts[r] for r in rows))[0])
    links = feasible_links(S, truth[rows], {90: 10, 300: 30}.get(size, round(size / 7.5)), rng)
    peers = {"SDPA": partial(sdpa, False), "SDPA, merged": partial(sdpa, True)}
    return race(key, {OURS: our_kernel} | peers, (S, links), "objective", float)


def sparse_kernel(size):
    texts, truth, _, _ = draw("paragraphs", size)
    X = prefix_tfidf(texts)  # not our encoder's, so that these rows outlast a change to it
    W, key = ssl_lib.knn_graph(X, 10), ("kernel", "paragraphs", size, 0)
    rng = np.random.default_rng(trial_seed(settings.seed, *key))
    links = feasible_links(W, truth, size // 20, rng)
    return race(key, {OURS: our_kernel}, (W, links), "objective", float)


# %% [markdown]
# ## The notebooks, through papermill
#
# A protocol starts with no saved LDA fit. Paper A's is then run twice more, with a stopwatch on its
# propagation alone: ours, and a dense Cholesky factorisation for each set, k and λ. Those times are
# summed over the workers, each on one thread. A reader's notebook gets a CSV file and writes a
# workbook; for `label`, the file has some random labels.


# %%
def papermill(source, folder, parameters):
    Path(folder, "in.ipynb").write_bytes(source)
    flags = [word for item in parameters.items() for word in ("-p", *map(str, item))]
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", *flags]
    subprocess.run(command, cwd=folder, check=True)


def cholesky(W, targets, lams):
    from scipy.linalg import cho_factor, cho_solve

    W, F = dense(W), np.empty_like(targets)
    degrees = W.sum(axis=1)
    for lam in set(lams):
        system = -lam * W
        np.fill_diagonal(system, 1 + lam * degrees)
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
        F[:, lams == lam] = cho_solve(factor, targets[:, lams == lam], check_finite=False)
    return F


class Stopwatch(Reading):
    def __init__(self, solve, log):
        self.solve, self.log = solve, log

    def propagate(self, W, targets, lams):
        start = time.perf_counter()
        F = self.solve(W, targets, lams)
        with self.log.open("a") as file:
            file.write(f"{time.perf_counter() - start}\n")
        return F


def propagation(solve, protocol):
    with TemporaryDirectory() as folder:
        log, protocol = Path(folder, "log"), protocol | {"output": Path(folder, "table.csv")}
        table = run_paper_a(PaperASettings(**protocol), Stopwatch(solve, log))
        return Part(table["prbep"].to_numpy(), np.loadtxt(log).sum())


def protocols(sources, n_jobs):
    rows, jobs = [], {"n_jobs": n_jobs}
    with TemporaryDirectory() as folder:
        for name in ("paper_b", "paper_a"):
            timing = measure(papermill, (sources[name], folder, jobs), 0)
            table, run = read_table(f"{folder}/output/{name}.csv")
            rows.append(row((name, "reuters", len(table), 0), OURS, timing, "", None))
        protocol = run["parameters"] | jobs | {"cache": f"{folder}/_build/cache", "scheduler": None}
        solvers = {OURS: ssl_lib.propagate, "dense Cholesky": cholesky}
        systems = len(table.drop_duplicates(["selection", "alpha", "set", "k", "lam"]))
        return rows + race(
            ("propagation", "reuters", systems, 0),
            {name: partial(propagation, solve) for name, solve in solvers.items()},
            (protocol,),
            "share of PRBEPs that equal the protocol's",
            lambda found: np.isclose(found, table["prbep"], rtol=0, atol=1e-9).mean(),
            repeats=0,
        )


def readers_notebook(sources, name, size):
    texts, _, y, _ = draw("paragraphs", size)
    with TemporaryDirectory() as folder:
        labels = [f"class {label}" if label >= 0 else "" for label in y]
        pd.DataFrame({"text": texts, "label": labels}).to_csv(f"{folder}/texts.csv", index=False)
        args = sources[name], folder, {"texts": "texts.csv", "model": "words"}
        return race((f"{name} notebook", "paragraphs", size, 0), {OURS: papermill}, args, repeats=0)


# %% [markdown]
# ## What approximate neighbours cost
#
# Recall is the share of a document's true neighbours that the search finds, over all documents; a
# tie counts as found. Both graphs then get the same labels and links. The dense vectors are the
# paragraphs' LSA.


# %%
def built(exact, X):
    return ssl_lib.build_graph(X, exact=exact)


def neighbours(name, size, form):
    X = encoded(draw(name, size)[0])
    if form == "dense":
        graph = ssl_lib.build_graph(X)
        X = graph.points.Z[graph.node] * (graph.node >= 0)[:, None]
    name_form, ways = f"{name}, {form}", {f"{OURS}, exact": True, OURS: False}
    timings = {way: measure(built, (exact, X), 0) for way, exact in ways.items()}
    rows, true = [], timings[f"{OURS}, exact"].answer.neighbors
    for way, timing in timings.items():
        graph = timing.answer
        found = recall(graph.neighbors, true)
        rows.append(row(("graph", name_form, size, 0), way, timing, "recall", found))
        for number in range(settings.n_seeds):
            _, truth, y, links = draw(name, size, number)
            labels = ssl_lib.GraphClassifier().fit(X, y, graph=graph).transduction_
            model = ssl_lib.ConstrainedClustering(truth.max() + 1, number)
            clusters = model.fit_predict(X, **links, graph=graph)
            scores = {"accuracy": accuracy(truth, y, labels), "NMI": ssl_lib.nmi(truth, clusters)}
            for what, score in scores.items():
                rows.append(row((f"graph {what}", name_form, size, number), way, None, what, score))
    return rows


# %% [markdown]
# ## Every public name
#
# Each runs at two sizes, of which one is ten times the other. The names that take or return a dense
# n by n matrix get a quarter as many documents. Where another package does the same job, it
# runs too. scikit-learn's neighbours are exact, so `knn_graph` runs both ways.


# %%
def their_cosines(X):
    from sklearn.metrics.pairwise import cosine_similarity

    return cosine_similarity(X)


def their_nmi(truth, clusters):
    from sklearn.metrics import normalized_mutual_info_score

    return normalized_mutual_info_score(truth, clusters, average_method="geometric")


def new_labels(model, X):
    return model.predict(X)


def their_svm(X, truth):
    from sklearn.svm import LinearSVC

    return LinearSVC().fit(X, truth)


def from_descriptions(X, truth):
    """A text of each class stands for its description."""
    classes, rows = np.unique(truth, return_index=True)
    return ssl_lib.GraphClassifier().fit(X, None, descriptions=(X[rows], classes))


def by_name(name, *args):
    return getattr(ssl_lib, name)(*args)


def dropped(work, *args):
    work(*args)  # an answer may be large, and a fitted sampler cannot be sent back


def public_names(size):
    texts, truth, y, links = draw("paragraphs", size)
    X, tokens, k, few = encoded(texts), ssl_lib.tokenize(texts), truth.max() + 1, size // 4
    W, Y, S = (
        ssl_lib.knn_graph(X, 10),
        y[:, None] == np.arange(k),
        ssl_lib.cosine_similarity(X[:few]),
    )
    topics = ssl_lib.fit_topics(tokens[:few], 50, iterations=20).topics
    rng = np.random.default_rng(trial_seed(settings.seed, "names", size))
    with TemporaryDirectory() as folder:
        pd.DataFrame({"text": texts}).to_csv(file := f"{folder}/texts.csv", index=False)
        arguments = {
            "read_texts": (file,),
            "tokenize": (texts,),
            "tfidf": (tokens,),
            "fit_topics": (tokens, 50),
            "cosine_similarity": (X[:few],),
            "blend_similarity": (X[:few], topics, 0.5),
            "k_medoids": (np.sqrt(2 - 2 * S), k),
            "knn_graph": (X, 10),
            "topic_rank": (W,),
            "propagate": (W, Y, 1),
            "propagate_labelled": (W, Y, 1),
            "learn_kernel": (W, *feasible_links(W, truth, size // 20, rng).values()),
            "prbep": (truth == 0, rng.random(size)),
            "nmi": (truth, rng.permutation(truth)),
            "build_graph": (X,),
            "suggest_labels": (X, 20),
            "select_examples": (X, truth, 2),
            "suggest_pairs": (X, k, 20, *links.values()),
        }
        calls = {name: (partial(by_name, name), args) for name, args in arguments.items()}
        calls |= {
            "TextEncoder": (encoded, (texts,)),
            "GraphClassifier": (lambda: ssl_lib.GraphClassifier().fit(X, y), ()),
            "GraphClassifier, every label": (ssl_lib.GraphClassifier().fit, (X, truth)),
            "GraphClassifier, descriptions": (from_descriptions, (X, truth)),
            "LabelledKFold": (lambda: list(ssl_lib.LabelledKFold().split(X, y)), ()),
            "GraphClassifier.predict": (
                new_labels,
                (ssl_lib.GraphClassifier().fit(X, y), X.sqrt()),  # rows that it has not seen
            ),
            "ConstrainedClustering": (lambda: ssl_lib.ConstrainedClustering(k).fit(X, **links), ()),
        }
        peers = {
            "read_texts": {"pandas": partial(pd.read_csv, dtype=str, keep_default_na=False)},
            "TextEncoder": {"scikit-learn": usual},
            "cosine_similarity": {"scikit-learn": their_cosines},
            "knn_graph": {
                f"{OURS}, exact": partial(ssl_lib.knn_graph, exact=True),
                "scikit-learn": usual_graph,
            },
            "nmi": {"scikit-learn": their_nmi},
            "GraphClassifier, every label": {"linear SVM": their_svm},
        }
        rows = []
        for name, (ours, args) in calls.items():
            n = few if name in ("cosine_similarity", "blend_similarity", "k_medoids") else size
            field = {OURS: ours} | peers.get(name, {})
            field = {who: partial(dropped, work) for who, work in field.items()}
            rows += race((name, "names", n, 0), field, args)
    return rows


def loaders():
    calls = [("load_sample", ()), ("load_corpus", (settings.posts,))]
    if "reuters" in settings.corpus_names():
        calls.append(("load_reuters", ()))
    return [
        found
        for name, args in calls
        for found in race(
            (name, "names", len(by_name(name, *args)), 0), {OURS: dropped}, (by_name, name, *args)
        )
    ]


# %% [markdown]
# ## The run

# %%
n_paragraphs, n_posts = capped("paragraphs", settings.sizes), capped("posts", settings.race_sizes)
middling = [size for size in n_paragraphs if size <= 20_000][-2:]
n_exact = min(settings.exact_size, max(n_paragraphs))
sections = {
    "races": [(races, "posts", size, True) for size in n_posts],
    "kernel": [
        *product([dense_kernel], settings.kernel_sizes, range(settings.n_seeds)),
        *product([sparse_kernel], middling),
    ],
    "protocols": [(protocols, sources, settings.n_jobs)],
    "growth": [(races, "paragraphs", size, False) for size in n_paragraphs],
    "notebooks": list(product([readers_notebook], [sources], ["label", "cluster"], n_paragraphs)),
    "neighbours": [
        (neighbours, "posts", max(n_posts), "sparse"),
        *product([neighbours], ["paragraphs"], [n_exact], ["sparse", "dense"]),
    ],
    "names": [*product([public_names], middling), (loaders,)],
}
if max(n_paragraphs + n_posts) > LARGE:  # so that only the rows that say so include compiling
    chain = sparse.eye_array(LARGE + 1) + sparse.eye_array(LARGE + 1, k=1)
    ssl_lib.build_graph(chain)
    ssl_lib.propagate(ssl_lib.knn_graph(chain, 2), np.ones((LARGE + 1, 5)), 1)

# %% [markdown]
# A section is run or kept whole, so that a peer is always timed beside us.

# %%
ROWS = {
    "races": "input == 'posts'",
    "kernel": "work == 'kernel'",
    "protocols": "input == 'reuters'",
    "growth": "input == 'paragraphs' and work in ['classify', 'suggest', 'cluster']",
    "notebooks": "work in ['label notebook', 'cluster notebook']",
    "neighbours": "work in ['graph', 'graph accuracy', 'graph NMI']",
    "names": "input == 'names'",
}


def run_section(work):
    in_turn = settings.model_copy(update={"n_jobs": 1})
    trials = run_trials(call, sections[work], in_turn, work)
    rows = [found for trial in trials for found in trial]
    return pd.DataFrame(rows, columns=[*KEY, *MEASURED, "measure", "score"])


record, parts = Record(settings), []
for work in settings.works:
    if work in settings.rerun:
        parts.append(run_section(work))
    else:
        unused = [] if work == "neighbours" else ["exact_size"]
        parts.append(record.keep_or_compute(work, ROWS[work], partial(run_section, work), unused))
table = pd.concat(parts, ignore_index=True)

# %% [markdown]
# A check recomputes answers, and never compares a time.

# %%
check = experiment.spot_check(
    works=["growth", "kernel"],
    kernel_sizes=settings.kernel_sizes[:1],
    sizes=settings.sizes[1:2],
    race_sizes=settings.race_sizes[:1],
    n_seeds=1,
    repeats=1,
)
write_table(table, settings, check, record.kept)
table.pivot_table("seconds", ["work", "input", "size", "contender"], sort=False)
