"""Paper A's experiment: tune (k, lam) on the first set, and score the others."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ssl_book.protocols.paper_a.examples import pick, quotas, random_orders, topic_rank_orders
from ssl_book.protocols.paper_a.settings import PaperASettings, Reading
from ssl_book.trials import run_trials
from ssl_lib._utils.validation import Floats, Matrix, dense
from ssl_lib.graph.similarity import cosine_similarity
from ssl_lib.text.tfidf import tfidf

KEY = ["selection", "alpha", "set", "negative_target", "category", "k", "lam"]


@dataclass(frozen=True, eq=False)
class _Stories:
    """What all sets share. `labels` has a column for each category."""

    ids: list[str]
    X: Matrix
    labels: NDArray[np.bool_]
    test: NDArray[np.bool_]
    test_cosines: Floats


def run_paper_a(settings: PaperASettings, reading: Reading | None = None) -> pd.DataFrame:
    """A row for each PRBEP: the whole grid on set 0, and the tuned (k, lam) on each later set.

    As in the paper, tuning reads the test labels, and selection reads all the training labels.
    """
    reading = reading or Reading()
    settings = settings.model_copy(update=reading.changes)
    stories, picks = _choose_examples(settings, reading)
    selections = list(dict.fromkeys(selection for selection, _ in picks))

    everyone = int(stories.test.sum()) + settings.n_examples - 1
    ks = dict.fromkeys(everyone if k == "all" else min(k, everyone) for k in settings.ks)
    cells = product(ks, settings.lams, settings.negative_targets, settings.categories)
    grid = pd.DataFrame(cells, columns=["k", "lam", "negative_target", "category"])

    def score(
        plans: dict[tuple[float | None, int], pd.DataFrame], title: str
    ) -> list[pd.DataFrame]:
        arguments = [(settings, reading, stories, picks[key], plan) for key, plan in plans.items()]
        tables = run_trials(_score_set, arguments, settings, title)
        return [
            table.assign(
                selection="random" if alpha is None else "TopicRank",
                alpha=np.nan if alpha is None else alpha,
                set=number,
            )
            for (alpha, number), table in zip(plans, tables, strict=True)
        ]

    tuning = score({(selection, 0): grid for selection in selections}, "tuning")
    best = dict(zip(selections, map(reading.tune, tuning), strict=True))
    scored = score({key: best[key[0]] for key in picks if key[1] > 0}, "scoring")
    return pd.concat(tuning + scored, ignore_index=True)[[*KEY, "prbep", "documents"]]


def _choose_examples(
    settings: PaperASettings, reading: Reading
) -> tuple[_Stories, dict[tuple[float | None, int], list[list[int]]]]:
    """The rows that each category gives, by (alpha, set). None stands for random selection."""
    corpus = settings.load_corpus()
    labels = corpus.membership(settings.categories)
    names = [*settings.categories, "the other stories"]
    groups = np.column_stack([labels, ~labels.any(axis=1)])
    pools = [np.flatnonzero(group & corpus.train) for group in groups.T]
    for name, group in zip(names, groups.T, strict=True):
        if len(set(corpus.train[group])) < 2:
            raise ValueError(f"Both the training and the test part need some of: {name}")

    tokens = reading.tokenize(corpus.texts)
    X = tfidf(tokens)[0]
    ranked = topic_rank_orders(settings, reading, tokens, X, corpus.train, pools)
    selections = [*settings.alphas, None] if settings.random_baseline else settings.alphas
    picks = {}
    for alpha, number in product(selections, range(settings.n_sets)):
        orders = random_orders(settings, pools, number) if alpha is None else ranked[alpha]
        picks[alpha, number] = pick(orders, quotas(settings, number), names)
    test = ~corpus.train
    return _Stories(corpus.ids, X, labels, test, cosine_similarity(X[test])), picks


def _score_set(
    settings: PaperASettings,
    reading: Reading,
    stories: _Stories,
    picks: list[list[int]],
    plan: pd.DataFrame,
) -> pd.DataFrame:
    """`plan` with a PRBEP in each row. The graph holds the test stories, then the examples."""
    rows = [row for picked in picks for row in picked]
    examples = stories.X[rows]
    across = dense(stories.X[stories.test] @ examples.T)
    S = np.block([[stories.test_cosines, across], [across.T, cosine_similarity(examples)]])
    np.fill_diagonal(S, 0)
    picked_for = np.eye(len(picks), dtype=bool).repeat(list(map(len, picks)), axis=0)[:, :-1]
    known = reading.known_labels(stories.labels[rows], picked_for)
    truth = stories.labels[stories.test]

    plan = plan.assign(prbep=np.nan)
    for k, cells in plan.groupby("k"):
        columns = [settings.categories.index(name) for name in cells["category"]]
        targets = np.zeros((len(S), len(cells)))
        targets[len(truth) :] = np.where(known[:, columns], 1, cells["negative_target"])
        F = reading.propagate(reading.graph(S, int(k)), targets, cells["lam"].to_numpy(float))
        plan.loc[cells.index, "prbep"] = list(
            map(reading.prbep, truth.T[columns], F[: len(truth)].T)
        )
    ids = [" ".join(stories.ids[row] for row in picked) for picked in picks]
    documents = dict(zip(settings.categories, ids[:-1], strict=True))
    return plan.assign(documents=plan["category"].map(documents))
