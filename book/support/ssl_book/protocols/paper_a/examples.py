"""Choosing each set's training stories: quotas, then each category's best by TopicRank."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from ssl_book.protocols.lda import cached_topics
from ssl_book.protocols.paper_a.settings import PaperASettings, Reading, TaskSettings
from ssl_book.trials import run_trials, trial_seed
from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.graph.similarity import blend, cosine_similarity
from ssl_lib.text.tfidf import Tokens


def quotas(settings: TaskSettings, set_number: int) -> Ints:
    """How many examples each category gives, the others last: one each, and the rest at random."""
    n = len(settings.categories) + 1
    rng = np.random.default_rng(trial_seed(settings.seed, "quotas", set_number))
    return 1 + rng.multinomial(settings.n_examples - n, np.full(n, 1 / n))


def pick(orders: list[Ints], counts: Ints, names: list[str]) -> list[list[int]]:
    """Each category in turn takes its first stories that no earlier category took."""
    picks: list[list[int]] = []
    for order, count, name in zip(orders, counts, names, strict=True):
        free = order[~np.isin(order, [row for rows in picks for row in rows])]
        if len(free) < count:
            raise ValueError(f"{name} must give {count} training stories, but has {len(free)} left")
        picks.append(free[:count].tolist())
    return picks


def random_orders(settings: TaskSettings, pools: list[Ints], set_number: int) -> list[Ints]:
    """Each category's training stories, shuffled anew for each set."""
    rng = np.random.default_rng(trial_seed(settings.seed, "random examples", set_number))
    return [rng.permutation(pool) for pool in pools]


def topic_rank_orders(
    settings: PaperASettings,
    reading: Reading,
    tokens: Tokens,
    X: Matrix,
    train: NDArray[np.bool_],
    pools: list[Ints],
) -> dict[float, list[Ints]]:
    """For each alpha, each category's training stories by their mean TopicRank over LDA runs."""
    runs = range(settings.lda_runs if max(settings.alphas) > 0 else 0)
    corpora = [tuple(reading.lda_documents(train, pool).tolist()) for pool in pools]
    documents = {rows: [tokens[row] for row in rows] for rows in corpora}
    fits = list(product(documents, runs))
    arguments = [
        (documents[rows], settings.lda_options(settings.n_topics, run), settings.cache)
        for rows, run in fits
    ]
    fitted = dict(zip(fits, run_trials(cached_topics, arguments, settings, "LDA"), strict=True))
    categories = [
        (
            settings,
            reading,
            X[pool],
            [fitted[rows, run][np.searchsorted(rows, pool)] for run in runs],
        )
        for pool, rows in zip(pools, corpora, strict=True)
    ]
    ranked = run_trials(_rank_category, categories, settings, "TopicRank")
    return {
        alpha: [pool[orders[alpha]] for pool, orders in zip(pools, ranked, strict=True)]
        for alpha in settings.alphas
    }


def _rank_category(
    settings: PaperASettings, reading: Reading, X: Matrix, runs: list[Floats]
) -> dict[float, Ints]:
    cosine = cosine_similarity(X)
    scores: dict[float, list[Floats]] = {alpha: [] for alpha in settings.alphas}
    if 0 in scores:  # the words alone, which are the same in every run
        scores[0].append(reading.rank(cosine, settings.damping))
    for topics in runs:
        latent = reading.topic_similarity(topics)
        for alpha in settings.alphas:
            if alpha > 0:
                scores[alpha].append(reading.rank(blend(cosine, latent, alpha), settings.damping))
    # Rounded, so that copies of a story go in file order and not by their last bits.
    return {a: np.argsort(-np.mean(r, axis=0).round(12), kind="stable") for a, r in scores.items()}
