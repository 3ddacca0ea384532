# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # TopicRank
#
# You have hundreds of stories about grain, and may show a learner only two. Which two? Paper A
# {cite:p}`eriguchi` answers: the most central ones, those that many other central stories resemble.
#
# The paper credits the method, TopicRank, to {cite:t}`kitajima`, who used it to pick the
# sentences of a summary.
#
# By the end of this chapter you will be able to compute that centrality in two ways, as a random
# walk and as a linear system, and say what it costs in labels.

# %%
import numpy as np
import pandas as pd
from matplotlib import colormaps
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.plots import COLORS, draw_graph, play, show, show_table, subplots
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## A reader who wanders
#
# Imagine a reader who finishes one of our six headlines and moves on to a similar one, choosing in
# proportion to similarity. Headline 1 has cosine 0.82 with headline 0 and 0.41 with headline 2, so
# from there she goes to 0 two times in three, and to 2 otherwise.
#
# Now and then she tires of this. With probability $1 - d$ she jumps to any of the $n$ headlines,
# chosen evenly. The paper sets the *damping* $d$ to 0.85. A headline's TopicRank is the share of
# her time that she spends on it. We can simply watch her.

# %%
S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
np.fill_diagonal(S, 0)
P = S / S.sum(axis=0)  # P[u, v] is the chance of a step from v to u
n, d = len(S), 0.85

rng = np.random.default_rng(0)
visits, v = np.zeros(n), 0
for _ in range(20_000):
    v = rng.choice(n, p=P[:, v]) if rng.random() < d else rng.integers(n)
    visits[v] += 1
visits /= visits.sum()

# %% tags=["hide-input"]
figure, ax = subplots(height=2.4)
names = [f"{i}: {text}\n{visits[i]:.1%}" for i, text in enumerate(HEADLINES)]
draw_graph(ax, S, POSITIONS, names, s=12_000 * visits**2, color=COLORS[0])
ax.margins(0.13, 0.8)
show(
    figure,
    "The share of 20,000 steps that the reader spent on each headline. Headlines 1 and 4 have the "
    "most weight on their edges, and are visited most.",
)

# %% [markdown]
# ## From the walk to an equation
#
# Let $r(v)$ be the chance that the reader is at $v$. There are two ways to be at $u$ one step
# later. She follows an edge, with probability $d$, from whichever $v$ she was at; or she jumps, and
# lands on $u$ one time in $n$. In the long run the chances no longer change from step to step, so
#
# $$
# r(u) = d \sum_{v} \frac{\mathrm{sim}(u, v)}{\sum_z \mathrm{sim}(z, v)} \, r(v)
#   + \frac{1 - d}{n}. \tag{3}
# $$
#
# This is PageRank {cite:p}`brin`, with the blend of eq. 1 in place of links between web pages. The
# fraction is our $P_{uv}$, so with $\mathbf 1$ for a vector of ones the equation reads
# $r = dPr + \frac{1-d}{n}\mathbf 1$. Gathering $r$ on the left gives a linear system:
#
# $$
# (I - dP)\, r = \frac{1 - d}{n} \, \mathbf 1.
# $$
#
# **It has exactly one solution, and repeating the step finds it.** Take any two guesses, and let
# $e$ be their difference. After one step their difference is $dPe$. Each column of $P$ is a set of
# probabilities, with sum 1, so
#
# $$
# \sum_u \lvert d\,(Pe)_u \rvert
#   \le d \sum_v \lvert e_v \rvert \sum_u P_{uv}
#   = d \sum_v \lvert e_v \rvert.
# $$
#
# Every step shrinks the difference by at least the factor $d < 1$. So $e = dPe$ only for $e = 0$,
# which makes $I - dP$ invertible; and any guess closes in on the solution.
#
# **The scores sum to 1.** Add up eq. 3 over $u$, and call the total $s$. The columns of $P$ sum to
# 1, so $s = ds + (1 - d)$, and $s = 1$.
#
# :::{admonition} Our reading
# The paper prints $r(u)$ on the right of eq. 3, where we have $r(v)$. As printed, no score would
# pass between documents, so we take it for a misprint. We also leave out each document's
# similarity to itself, and let the reader jump from a document that is similar to no other.
# {doc}`paper_a` tries the equation as printed, and with self-similarity.
# :::
#
# ## In NumPy

# %%
solved = np.linalg.solve(np.eye(n) - d * P, np.full(n, (1 - d) / n))

stepped = np.full(n, 1 / n)
for _ in range(200):
    stepped = d * P @ stepped + (1 - d) / n

r = ssl_lib.topic_rank(S, damping=d)
assert_allclose(r, solved)
assert_allclose(r, stepped)
assert_allclose(r, visits, atol=0.02)  # the walk agrees, up to chance

# %% [markdown]
# The library repeats the step. For $n$ documents a step costs $n^2$ operations and solving the
# system $n^3$, and on a graph where everything is joined to everything, few steps are needed.
#
# ## The most typical stories of a category
#
# The paper builds one graph for each category, on that category's training stories alone. Here are
# the first and the last of the sample's grain stories, by words alone.

# %%
sample = ssl_lib.load_sample()
tokens = ssl_lib.tokenize(sample.texts)
X, _ = ssl_lib.tfidf(tokens)
grain = np.flatnonzero(sample.membership(["grain"])[:, 0] & sample.train)

cosines = ssl_lib.cosine_similarity(X[grain])
ranked = pd.DataFrame(
    {"score": ssl_lib.topic_rank(cosines), "text": [sample.texts[i] for i in grain]}
).sort_values("score", ascending=False)
show_table(ranked.iloc[[0, 1, -1]], index=False, digits=3)

# %% [markdown]
# With topics in the blend the score depends on LDA's seed, so the paper takes the mean score of
# five fits.

# %%
fits = [
    ssl_lib.fit_topics(tokens, 6, random_state=seed).topics[grain] for seed in range(5)
]
alphas = np.linspace(0, 1, 11)
scores = np.array(
    [
        [ssl_lib.topic_rank(ssl_lib.blend_similarity(X[grain], P, a)) for a in alphas]
        for P in fits
    ]
)

# %% tags=["hide-input"]
figure, ax = subplots(height=3.6)
mean, spread = scores.mean(axis=0), scores.std(axis=0)
ax.plot(alphas, mean, color="0.85")
for color, i in zip(
    COLORS, dict.fromkeys([*ranked.index[:2], mean[-1].argmax()]), strict=False
):
    ax.plot(
        alphas, mean[:, i], color=color, label=sample.texts[grain[i]].partition(". ")[0]
    )
    ax.fill_between(
        alphas, *(mean[:, i] + [[-1], [1]] * spread[:, i]), color=color, alpha=0.15
    )
ax.set(xlabel="α, the weight of the topics", ylabel="TopicRank")
figure.legend(loc="outside lower center")
show(
    figure,
    "The score of each grain story as topics enter the blend. The leaders at either end are in "
    "colour, with one standard deviation over five LDA fits. As α grows, the leaders' scores draw "
    "together, until less separates them than separates one fit from the next.",
)

# %% [markdown]
# Move the slider to see the order change. Each story keeps its colour, which is darker the higher
# that words alone rank it.


# %% tags=["hide-input"]
def ranking(alpha):
    score = mean[round(10 * alpha)]
    top, by_words = np.argsort(-score)[:8], np.argsort(np.argsort(-mean[0]))
    titles = [sample.texts[i].partition(". ")[0] for i in grain[top]]
    figure, ax = subplots(height=2.8)
    ax.set_position(
        (0.5, 0.2, 0.47, 0.77)
    )  # or the bars would move as the titles change
    ax.barh(titles, score[top], color=colormaps["Blues"](1 - by_words[top] / 20))
    ax.set(xlabel="TopicRank, the mean of five fits", xlim=(0, 1.05 * mean.max()))
    ax.invert_yaxis()
    return (
        figure,
        f"First is “{titles[0]}”, which words alone put in place {by_words[top[0]] + 1}.",
    )


play(
    ranking,
    {"α": alphas.round(1)},
    "The first eight grain stories, for each weight of the topics.",
)

# %% [markdown]
# ## Where it breaks
#
# **It rewards repetition.** News wires repeat themselves, and copies of a story vote for each
# other. Add five copies of the *least* typical grain story, and see where they rank.

# %%
rows = np.concatenate([grain, np.repeat(grain[ranked.index[-1]], 5)])
places = pd.Series(ssl_lib.topic_rank(ssl_lib.cosine_similarity(X[rows]))).rank(
    ascending=False
)
print(
    f"From last of {len(grain)} to about place {places.iloc[-5:].mean():.0f} of {len(rows)}"
)

# %% [markdown]
# Nothing in eq. 3 asks the chosen stories to differ, either. If the best story has a twin, the twin
# comes second, and teaches nothing new.
#
# **It saves no labelling.** To build the graph of the grain stories, we had to know which stories
# are about grain. On Reuters, the paper's method reads the labels of all 9,603 training stories in
# order to choose 20. It tells us which examples are good; it cannot tell a person with unlabelled
# texts which ones to label.
#
# ## Exercises
#
# **1. By hand.** Let $D_v = \sum_z \mathrm{sim}(z, v)$, the *degree* of $v$. Show that with
# $d = 1$, scores in proportion to the degrees satisfy eq. 3.
#
# :::{dropdown} Solution
# Put $r(v) = cD_v$. The degree cancels the denominator, and the right side becomes
# $c \sum_v \mathrm{sim}(u, v)$. Similarity is symmetric, so that is $cD_u = r(u)$. This is why
# TopicRank usually ranks documents much as their total similarity does.
# :::
#
# **2. In code.** Set `needed` to the number of steps, from equal scores, after which the scores of
# the grain stories (`cosines`, without the diagonal) are within $10^{-6}$ of the answer in total.
# How many steps $t$ does the bound $2d^{\,t}$ ask for?

# %% tags=["solution"]
walk = cosines - np.diag(cosines.diagonal())
walk /= walk.sum(axis=0)
guess, needed = np.full(len(walk), 1 / len(walk)), 0
while abs(guess - ssl_lib.topic_rank(cosines)).sum() > 1e-6:
    guess, needed = d * walk @ guess + (1 - d) / len(walk), needed + 1
print(f"{needed} steps; the bound asks for {np.ceil(np.log(1e-6 / 2) / np.log(d)):.0f}")

# %% tags=["check"]
edges = cosines * (1 - np.eye(len(grain)))
step = d * edges / edges.sum(axis=0) + (1 - d) / len(grain)
before, after = (
    abs(
        np.linalg.matrix_power(step, t).mean(axis=1) - ssl_lib.topic_rank(cosines)
    ).sum()
    for t in (needed - 1, needed)
)
assert after <= 1e-6, f"After {needed} steps the error is still {after:.1e}."
assert before > 1e-6, "Fewer steps are enough."

# %% [markdown]
# **3. To explore.** Change the selection so that the second story is central *and* unlike the
# first. Does your rule resist the five copies?
#
# :::{dropdown} What to look for
# One simple rule multiplies each score by one minus the story's similarity to the nearest story
# already chosen. A copy then scores 0 as a second choice, but can still be the first. To stop that
# too, merge the copies before ranking.
# :::
