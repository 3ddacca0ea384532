# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper A's three open questions
#
# Each seed splits a corpus's test part anew into a labelled pool and documents to score, and fits
# its own topics. As in the paper, TopicRank picks each class's examples, eq. 6 spreads them, and
# the score is the macro PRBEP. The table has a row for each corpus, seed, question and setting.

# %% tags=["parameters"]
corpora = ["reuters", "newsgroups", "ag_news", "banking77"]  # their test parts
latents = ["Gibbs LDA", "variational LDA", "sentences"]  # the last needs the embeddings extra
model = "sentence-transformers/all-MiniLM-L6-v2"  # the sentence encoder
n_documents = 3000  # at most; half are the pool, and half are scored
per_class = 2  # examples from each class
alphas = [0.1, 0.3, 0.6, 1]  # weights of the latent half; 0 is always run
n_topics = 50  # for both kinds of LDA
k = 10  # the graph and smoothing wherever they are not the question
lam = 1  # the fixed λ of eq. 6
ks = [2, 10, 50, 100, 500]  # the grid where they are
lams = [1, 0.1, 0.01, 1e-4]  # the grid for tuning λ
seed = 0  # every trial's seed derives from this one
n_seeds = 5  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/questions.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.settings import ManyCorpora, Several


class QuestionsSettings(ManyCorpora):
    latents: Several[Literal["Gibbs LDA", "variational LDA", "sentences"]]
    model: str
    n_documents: PositiveInt
    per_class: int = Field(ge=2)
    alphas: Several[Annotated[float, Field(gt=0, le=1)]]
    n_topics: PositiveInt
    k: PositiveInt
    lam: PositiveFloat
    ks: Several[PositiveInt]
    lams: Several[PositiveFloat]


KEY = ["corpus", "seed", "question", "setting", "alpha"]
experiment = Experiment(
    QuestionsSettings,
    key=KEY,
    tolerance={"prbep": 0.01},
    quick={
        "corpora": ["sample"],
        "n_seeds": 2,
        "latents": ["Gibbs LDA", "variational LDA"],
        "n_topics": 5,
        "ks": [3, 9],
    },
    run_by_record=False,
    record_needs=["gensim"],
)

# %%
import sys
from importlib.util import find_spec
from itertools import compress, product

import numpy as np
import pandas as pd

import ssl_lib
from ssl_book.protocols.paper_a.examples import pick
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed
from ssl_lib.graph.neighbors import undirected
from ssl_lib.graph.similarity import blend, topic_similarity
from ssl_lib.graph.top_k import nearest

settings = QuestionsSettings.from_notebook(globals())

if "variational LDA" in settings.latents and not find_spec("gensim"):
    cause = "it needs gensim, which is not installed. gensim 4.4 needs Python 3.13 or older"
    others = [latent for latent in settings.latents if latent != "variational LDA"]
    if not others:
        raise ImportError(f"Variational LDA cannot run: {cause}")
    print(f"Variational LDA is left out: {cause}.", file=sys.stderr)
    settings = settings.model_copy(update={"latents": others})


# %%
def load(name):
    """The test part: tokens, classes (of Reuters, the ten largest) and embeddings."""
    corpus = ssl_lib.load_corpus(name)
    sizes = pd.Series(list(compress(corpus.labels, ~corpus.train))).explode().value_counts()
    classes = sorted(sizes.index[:10] if name == "reuters" else sizes.index)
    texts = list(compress(corpus.texts, ~corpus.train))
    wanted = "sentences" in settings.latents
    encoder = ssl_lib.TextEncoder(settings.model, keep_boilerplate=True)  # as the words do
    embeddings = encoder.fit_transform(texts) if wanted else None
    return ssl_lib.tokenize(texts), corpus.membership(classes)[~corpus.train], embeddings


def variational_topics(tokens, seed):
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    stems = Dictionary(tokens)
    stems.filter_extremes(no_below=2, no_above=1.0, keep_n=None)
    counts = list(map(stems.doc2bow, tokens))
    options = {"alpha": 0.1, "eta": 0.01}  # the Gibbs sampler's priors
    options |= {"chunksize": 256, "offset": 10}  # by default, so few documents give too few updates
    model = LdaModel(
        counts, settings.n_topics, stems, passes=10, eval_every=None, random_state=seed, **options
    )
    weights = model.inference(counts)[0].astype(float)
    return weights / weights.sum(axis=1, keepdims=True)


def latent_similarity(latent, tokens, embeddings, rows, seed):
    if latent == "sentences":
        return ssl_lib.cosine_similarity(embeddings[rows])
    if latent == "Gibbs LDA":
        return topic_similarity(
            ssl_lib.fit_topics(tokens, settings.n_topics, random_state=seed).topics
        )
    return topic_similarity(variational_topics(tokens, seed))


def examples_by(orders):
    counts = [settings.per_class] * len(orders)
    return np.concatenate(pick(orders, counts, [f"class {c}" for c in range(len(orders))]))


def by_topic_rank(S, pools):
    ranks = [ssl_lib.topic_rank(S[np.ix_(pool, pool)]).round(12) for pool in pools]
    return examples_by(
        [p[np.argsort(-r, kind="stable")] for p, r in zip(pools, ranks, strict=True)]
    )


def influence(S, examples, others, k, lam):
    """Eq. 6 for one label at a time: a column for each example; the examples' rows come first."""
    rows = np.r_[examples, others]
    W = undirected(nearest(S[np.ix_(rows, rows)], k))
    return ssl_lib.propagate(W, np.eye(len(rows), len(examples)), lam)


def each_prbep(truth, scores):
    return np.array(list(map(ssl_lib.prbep, truth.T, scores.T)))


def score(S, truth, examples, others, k=settings.k, lam=settings.lam):
    """With targets of 1 and 0: among 77 classes, those of -1 would drown the rest."""
    spread = influence(S, examples, others, k, lam)[len(examples) :]
    return each_prbep(truth[others], spread @ truth[examples])


# %% [markdown]
# ## Choosing (k, λ)


# %%
def ways_to_choose(S, truth, examples, pool, scored):
    grid = list(product(settings.ks, settings.lams))
    on_test, left_out = [], []
    for cell in grid:
        own, spread = np.split(influence(S, examples, scored, *cell), [len(examples)])
        on_test.append(each_prbep(truth[scored], spread @ truth[examples]))
        np.fill_diagonal(own, 0)  # eq. 6 is linear, so this is each example without its own label
        left_out.append(each_prbep(truth[examples], own @ truth[examples]).mean())
    on_pool = np.array([score(S, truth, examples, np.setdiff1d(pool, examples), *c) for c in grid])
    on_test, classes = np.array(on_test), np.arange(truth.shape[1])
    return {
        "test labels, for each class": on_test.max(axis=0),
        "test labels, one for all": on_test[on_test.mean(axis=1).argmax()],
        "pool labels, for each class": on_test[on_pool.round(10).argmax(axis=0), classes],
        "pool labels, one for all": on_test[on_pool.mean(axis=1).round(10).argmax()],
        "examples, leaving one out": on_test[np.round(left_out, 10).argmax()],
        "fixed": score(S, truth, examples, scored),
        "a cell at random": on_test.mean(axis=0),
    }


def trial(name, tokens, truth, embeddings, number):
    seed = trial_seed(settings.seed, name, number)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(truth))[: settings.n_documents]
    tokens, truth = [tokens[row] for row in rows], truth[rows]
    pool, scored = np.array_split(np.arange(len(rows)), 2)
    truth = truth[:, (truth[pool].sum(axis=0) > 2 * settings.per_class) & truth[scored].any(axis=0)]
    pools = [pool[column[pool]] for column in truth.T]
    cosine = ssl_lib.cosine_similarity(ssl_lib.tfidf(tokens)[0])
    plain, random = by_topic_rank(cosine, pools), examples_by(list(map(rng.permutation, pools)))

    found = {
        ("baseline", "words alone", 0): score(cosine, truth, plain, scored),
        ("baseline", "random examples", 0): score(cosine, truth, random, scored),
    }
    for way, values in ways_to_choose(cosine, truth, plain, pool, scored).items():
        found["tuning", way, 0] = values
    for latent in settings.latents:
        other = latent_similarity(latent, tokens, embeddings, rows, seed)
        for alpha in settings.alphas:
            S = blend(cosine, other, alpha)
            found["selection", latent, alpha] = score(
                cosine, truth, by_topic_rank(S, pools), scored
            )
            found["graph", latent, alpha] = score(S, truth, plain, scored)
    return [(name, number, *key, values.mean()) for key, values in found.items()]


# %%
data = {name: load(name) for name in settings.corpora}
arguments = [(name, *data[name], number) for name in data for number in range(settings.n_seeds)]
trials = run_trials(trial, arguments, settings, "trials")
table = pd.DataFrame([row for rows in trials for row in rows], columns=[*KEY, "prbep"])

# %% [markdown]
# Rounding can swap two documents at a class's break-even point.

# %%
check = experiment.spot_check(corpora=settings.corpora[:1], latents=settings.latents[:1], n_seeds=1)
write_table(table, settings, check)
table.pivot_table("prbep", ["question", "setting", "alpha"], "corpus")
