"""Paper B's experiment: random links, a kernel for each method, and k-medoids on it."""

import warnings
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ssl_book.protocols.paper_b.settings import PaperBSettings, Reading, StoriesSettings
from ssl_book.trials import run_trials, trial_seed
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.constraints import InfeasibleError
from ssl_lib.datasets.corpus import Corpus
from ssl_lib.graph.neighbors import undirected
from ssl_lib.graph.top_k import nearest
from ssl_lib.kernel_learning.learn_kernel import Kernel, solve_kernel
from ssl_lib.kernel_learning.sdp import Direction, kernel_problem
from ssl_lib.metrics import nmi

KEY = ["method", "n_links", "link_set"]
# Each method: whether it bounds the neighbours, and in which direction.
METHODS: dict[str, tuple[bool, Direction]] = {
    "KK-MEANS": (False, "prose"),
    "NKK-MEANS (prose)": (True, "prose"),
    "NKK-MEANS (printed)": (True, "printed"),
}
SPECTRAL_NEIGHBORS = 10


def run_paper_b(settings: PaperBSettings, reading: Reading | None = None) -> pd.DataFrame:
    """A row for each method, number of links and link set, with its NMI over the k-medoids runs.

    `status` is "solved", "all ones" or "infeasible"; an infeasible set keeps its row, without an
    NMI. The baselines have 0 links, and are repeated once for each link set.
    """
    reading = reading or Reading()
    settings = settings.model_copy(update=reading.changes)
    corpus = settings.load_corpus()
    rows, truth = stories(settings, corpus, reading)
    task = _Task(reading, reading.similarity(corpus, rows), truth)

    sets = range(settings.n_link_sets)
    arguments = [(settings, task, *key) for key in product(settings.link_counts, sets)]
    trials = run_trials(_with_links, arguments, settings, "links")
    if settings.baselines:
        baselines = [(settings, task, link_set) for link_set in sets]
        trials += run_trials(_without_links, baselines, settings, "baselines")
    return pd.DataFrame([row for trial in trials for row in trial])


def stories(settings: StoriesSettings, corpus: Corpus, reading: Reading) -> tuple[list[int], Ints]:
    """The rows of the corpus that the paper clusters, and the category of each."""
    rows = []
    for category in settings.categories:
        fitting = [
            reading.belongs(labels, category, settings.categories) for labels in corpus.labels
        ]
        if sum(fitting) < settings.per_category:
            raise ValueError(
                f"per_category is {settings.per_category}, but {category} has {sum(fitting)}"
            )
        rows += np.flatnonzero(fitting)[: settings.per_category].tolist()
    if max(settings.link_counts) > (n_pairs := len(rows) * (len(rows) - 1) // 2):
        raise ValueError(f"link_counts may be at most {n_pairs}, the number of pairs of stories")
    truth = np.arange(len(settings.categories)).repeat(settings.per_category)
    return rows, truth


@dataclass(frozen=True, eq=False)
class _Task:
    """What all link sets share: the similarities of the stories, and their categories."""

    reading: Reading
    S: Floats
    truth: Ints


def _with_links(
    settings: PaperBSettings, task: _Task, n_links: int, link_set: int
) -> list[dict[str, Any]]:
    rng = np.random.default_rng(trial_seed(settings.seed, "links", n_links, link_set))
    pairs = task.reading.draw_pairs(task.truth, n_links, rng)
    same = task.truth[pairs[:, 0]] == task.truth[pairs[:, 1]]
    rows = []
    for method, (bounded, direction) in METHODS.items():
        row = {"method": method, "n_links": n_links, "link_set": link_set, "n_must": same.sum()}
        problem = kernel_problem(
            task.S,
            pairs[same],
            pairs[~same],
            settings.link_neighbors if bounded else 0,
            direction=direction,
            d_must=settings.d_must,
            d_cannot=settings.d_cannot,
        )
        problem = task.reading.problem(problem, task.S)
        try:
            kernel = solve_kernel(problem)
        except InfeasibleError:
            rows.append(row | {"status": "infeasible", "nmi": np.nan})
        else:
            distances = task.reading.distances(kernel, problem, task.S)
            score = _medoids_nmi(settings, task, distances, link_set)
            rows.append(row | _evidence(kernel) | {"nmi": score})
    return rows


def _without_links(settings: PaperBSettings, task: _Task, link_set: int) -> list[dict[str, Any]]:
    from sklearn.cluster import spectral_clustering

    distances = np.sqrt(2 - 2 * task.S) * (1 - np.eye(len(task.S)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        spectral = spectral_clustering(
            undirected(nearest(task.S, SPECTRAL_NEIGHBORS)).toarray(),
            n_clusters=len(settings.categories),
            random_state=trial_seed(settings.seed, "spectral", link_set),
        )
    scores = {
        "k-medoids": _medoids_nmi(settings, task, distances, link_set),
        "spectral": nmi(task.truth, spectral),
    }
    row = {"n_links": 0, "link_set": link_set, "n_must": 0, "status": "solved"}
    return [row | {"method": method, "nmi": score} for method, score in scores.items()]


def _medoids_nmi(settings: PaperBSettings, task: _Task, distances: Floats, link_set: int) -> float:
    """Every method gets the same starts on a link set, so that they are compared in pairs."""
    seeds = (trial_seed(settings.seed, "start", link_set, run) for run in range(settings.n_runs))
    runs = [task.reading.cluster(distances, len(settings.categories), seed) for seed in seeds]
    return task.reading.score(task.truth, runs, distances)


def _evidence(kernel: Kernel) -> dict[str, Any]:
    """The solver's proof, and the share of K's trace in each of its first four eigenvalues."""
    shares = np.pad(np.linalg.svdvals(kernel.factor) ** 2 / len(kernel.factor), (0, 4))
    return {
        "status": "all ones" if (kernel.factor == 1).all() else "solved",
        "objective": kernel.objective,
        "gap": kernel.gap,
        "violation": kernel.violation,
    } | {f"share_{i + 1}": round(shares[i], 6) for i in range(4)}
