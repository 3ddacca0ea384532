# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper A's open questions
#
# Paper A ends with three things left to do {cite:p}`eriguchi`. Does the blend help on other
# corpora? Can $(k, \lambda)$ be chosen in a better way than by the test labels? And do topics help
# in the propagation graph too?
#
# This chapter answers each by experiment. Every measured number and verdict below is computed from
# the run named here.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.claims import estimate, judge
from ssl_book.pages import results
from ssl_book.plots import COLORS, GREY, say, show, show_table, subplots
from ssl_book.toys import HEADLINES

table, run = results("questions")

# %% [markdown]
# ## The protocol
# Beside Reuters, there are three other [corpora](#corpora): posts to newsgroups, short news items,
# and questions to a bank. Each seed splits a corpus's test part anew into a labelled pool and
# documents to score, and fits its own topics. So these intervals cover more than those of
# {doc}`paper_a`. TopicRank picks each class's examples from the pool, eq. 6 spreads them with
# targets of 1 and 0, and we score the macro PRBEP. We try three things as the latent half of the
# blend:
#
# - **Gibbs LDA**, as in the paper.
# - **Variational LDA**, from gensim. It fits the same model, by optimising an approximation in
#   place of sampling. A run on Python 3.14, which has no gensim, leaves it out.
# - **Sentence embeddings** are vectors from a neural network that was trained, on a vast body of
#   text, to give similar texts similar vectors. We compare them by their cosine. They bring
#   knowledge from outside the corpus.

# %% tags=["hide-input"]
table["prbep"] *= 100
corpora = run["corpora"]
scores = table.pivot(
    index=["corpus", "seed"], columns=["question", "setting", "alpha"], values="prbep"
)
scores = scores.sort_index(axis=1)
plain = scores["baseline", "words alone", 0]
say(
    f"This run has {run['n_seeds']} seeds, up to {run['n_documents']:,} documents, "
    f"{run['per_class']} examples a class and {run['n_topics']} topics. Unless they are the "
    f"question, k = {run['k']} and λ = {run['lam']:g}. With no blend, the macro PRBEP is:"
)
baselines = scores["baseline"].droplevel("alpha", axis=1).groupby("corpus").mean()
show_table(
    baselines.loc[corpora].rename_axis(None).rename_axis(columns=None).T, digits=1
)


def gains(question, latent):
    """A row for each corpus and seed, and a column for each α."""
    return scores[question, latent].sub(plain, axis=0)


def draw_gains(question, caption):
    figure, axes = subplots(1, len(corpora), height=3, sharey=True, squeeze=False)
    for ax, corpus in zip(axes[0], corpora, strict=True):
        for color, latent in zip(COLORS, run["latents"], strict=False):
            gain = gains(question, latent).loc[corpus]
            ax.errorbar(
                gain.columns,
                gain.mean(),
                gain.std(),
                fmt=".-",
                color=color,
                capsize=2,
                label=latent,
            )
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set(title=corpus, xlabel="α", xlim=(0, 1.08))
    axes[0, 0].set_ylabel("gain in macro PRBEP")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    show(figure, caption)


# %% [markdown]
# ## Does the blend choose better examples elsewhere?

# %% tags=["hide-input"]
draw_gains(
    "selection",
    "The gain over words alone when the blend picks the examples, with one standard deviation over "
    "the seeds. The paper's claim would put every point above the line.",
)

# %% [markdown]
# ## Do topics help in the graph?
#
# Now the examples stay those of words alone, and the neighbour graph is built on the blend.

# %% tags=["hide-input"]
draw_gains(
    "graph",
    "The gain over words alone when the blend builds the graph, with one standard deviation over "
    "the seeds. At α = 1 the graph has no words in it.",
)

# %% [markdown]
# ## Can (k, λ) be chosen without the test labels?
#
# There are two honest sources of labels. Each pair $(k, \lambda)$ is a *cell* of a grid. The
# paper's setting has a **labelled pool**, so we can spread the examples over the pool and tune
# there. Without a pool there are only the **examples**, and we can score each from the others.
#
# That second way needs no refitting. Eq. 6 is linear: with $G = (I + \lambda L)^{-1}$, the score is
# $f_i = \sum_j G_{ij} y_j$. Taking away example $i$'s own label removes a single term, and leaves
# $f_i - G_{ii} y_i$.

# %%
W = ssl_lib.knn_graph(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0], 2)
y = np.array([1.0, 1, 0, 0, 0, 0])
G = ssl_lib.propagate(W, np.eye(6), lam=1)

without_first = ssl_lib.propagate(W, y * [0, 1, 1, 1, 1, 1], lam=1)
assert_allclose((G @ y)[0] - G[0, 0] * y[0], without_first[0])

# %% tags=["hide-input"]
ways = table.loc[table["question"] == "tuning", "setting"].unique()
tuned = scores["tuning"].droplevel("alpha", axis=1)[ways]
shown = tuned.groupby("corpus").mean().loc[corpora].T
show_table(
    shown.assign(mean=shown.mean(axis=1)).rename_axis(None).rename_axis(columns=None),
    digits=1,
)
flattery = tuned["test labels, for each class"] - tuned["pool labels, for each class"]
say(
    "The first row is the paper's way, and is scored on the labels that it was tuned on. It lies "
    f"{estimate(flattery.groupby('seed').mean()):.1f} "
    "points above the same tuning on the pool. No honest method should be expected to reach it."
)

# %% [markdown]
# ## Where this comparison breaks
#
# The number of topics, and the fixed $(k, \lambda)$, are the same for every corpus. The topic
# models see a few thousand documents, and on one-line texts they have little to work with. A larger
# corpus, or more care for each, could favour them more.
#
# ## Exercises
#
# **1. By hand.** Why does leaving one out need at least two examples of each class?
#
# :::{dropdown} Solution
# Without its only example, a class's targets are all 0, and so is the score of that example, for
# every $k$ and $\lambda$.
# :::
#
# **2. In code.** Set `left_out` to every headline's score without its own label, with no loop.

# %% tags=["solution"]
left_out = G @ y - G.diagonal() * y

# %% tags=["check"]
refitted = ssl_lib.propagate(W, y[:, None] * (1 - np.eye(6)), lam=1).diagonal()
assert np.allclose(left_out, refitted), "Subtract each headline's own term of the sum."

# %% [markdown]
# **3. To explore.** Rerun `questions` with `per_class: 5` ({doc}`../rerunning`). Does leaving one
# out come closer to tuning on the pool?
#
# :::{dropdown} What to look for
# More examples make its estimate less noisy. But TopicRank's examples are central and close to each
# other, so they remain easier than the documents that they stand for.
# :::
#
# ## The answers
#
# Each difference is averaged over the corpora, and taken seed by seed with its 95% interval, as in
# {doc}`paper_a`. For the blends we average over every $\alpha$ between 0 and 1, so that no $\alpha$
# is picked by its score.

# %% tags=["hide-input"]
listed = {}
mixed = [alpha for alpha in run["alphas"] if alpha < 1]
for question, does in [
    ("selection", "picks better examples"),
    ("graph", "makes a better graph"),
]:
    for latent in run["latents"]:
        gain = gains(question, latent)[mixed].mean(axis=1).groupby("seed").mean()
        listed[f"Blending in {latent} {does}"] = {
            "blend less words": gain if mixed else None
        }
for way in (
    "pool labels, for each class",
    "pool labels, one for all",
    "examples, leaving one out",
):
    for other, name in [
        ("a cell at random", "a random cell"),
        ("fixed", "the fixed cell"),
    ]:
        gain = (tuned[way] - tuned[other]).groupby("seed").mean()
        listed[f"Tuning on {way} beats {name}"] = {f"tuned less {name}": gain}
show_table(pd.DataFrame(judge(*claim, "+.1f") for claim in listed.items()), index=False)
