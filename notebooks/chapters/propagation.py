# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Graphs and the closed form
#
# We have labels for a handful of stories, and thousands of stories without. Most of those share few
# words with any labelled story, but each resembles *some* other story. Can a label travel from
# neighbour to neighbour?
#
# By the end of this chapter you will be able to build a neighbour graph, derive eq. 4 to 6 of paper
# A {cite:p}`eriguchi`, and score the result as the paper does.

# %%
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.sparse.linalg import cg

import ssl_lib
from ssl_book.plots import COLORS, draw_graph, layout, play, show, show_table, subplots
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## Two labels, six headlines
#
# Is a headline about grain? We tell the method about the two ends of our chain: $y = +1$ for "The
# wheat harvest" and $y = -1$ for "The price of petrol". The other four get $y = 0$. "Corn exports"
# shares no word with either labelled headline, so no comparison with the examples can place it. The
# graph can.

# %%
X, _ = ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))
W = ssl_lib.knn_graph(X, n_neighbors=2)
y = np.array([1, 0, 0, 0, 0, -1])
f = ssl_lib.propagate(W, y, lam=1)

# %% tags=["hide-input"]
figure, ax = subplots(height=2.4)
names = [f"{i}: {text}\nf = {f[i]:+.2f}" for i, text in enumerate(HEADLINES)]
draw_graph(ax, W, POSITIONS, names, c=f, cmap="RdBu", vmin=-0.7, vmax=0.7)
ax.margins(0.13, 0.8)
show(
    figure,
    "Scores after labelling only headlines 0 and 5. Each score has the right sign, and fades with "
    "the distance from its label.",
)

# %% [markdown]
# ## The neighbour graph
#
# Most pairs of stories have a small cosine that means nothing, and there are so many such pairs
# that together they can outweigh the few that matter. So each document $i$ keeps only the set
# $\mathcal N(i)$ of its $k$ most similar documents:
#
# $$
# w_{ij} = \begin{cases}
#   \mathrm{sim}_{\cos}(i, j) & \text{if } j \in \mathcal N(i) \text{ or } i \in \mathcal N(j), \\
#   0 & \text{otherwise.}
# \end{cases}
# $$
#
# The paper uses the cosine alone here. Its blend acts only on the choice of examples.
#
# :::{admonition} Our reading
# The paper's formula has only the condition $j \in \mathcal N(i)$, which would give a directed
# graph, yet it calls the graph undirected. We keep an edge if either end has it. {doc}`paper_a`
# also tries the directed graph, and edges that both ends must have.
# :::
#
# ## The objective
#
# We want a score $f_i$ for each of the $n$ documents. The scores of the $l$ labelled documents
# should be near their labels, and the scores at the two ends of a heavy edge should be near each
# other. A number $\lambda > 0$ sets the balance:
#
# $$
# J(f) = \sum_{i=1}^{l} (y_i - f_i)^2 + \lambda \sum_{i<j} w_{ij} (f_i - f_j)^2. \tag{4}
# $$
#
# To minimise this we write it with matrices. Let $D$ be diagonal, with the *degrees*
# $D_{ii} = \sum_j w_{ij}$. Summing over all $i$ and $j$ counts each pair twice, so
#
# $$
# \begin{aligned}
# \sum_{i<j} w_{ij} (f_i - f_j)^2
#   &= \tfrac12 \sum_{i,j} w_{ij} \left(f_i^2 - 2 f_i f_j + f_j^2\right) \\
#   &= \sum_i D_{ii} f_i^2 - \sum_{i,j} w_{ij} f_i f_j \\
#   &= f^\top (D - W) f.
# \end{aligned}
# $$
#
# The second line uses the symmetry of $W$, by which the terms in $f_i^2$ and in $f_j^2$ have equal
# sums. The matrix $L = D - W$ is the graph's *Laplacian*. The paper now rewrites eq. 4 with a $y_i$
# for every document, which we take as 0 where there is no label:
#
# $$
# J(f) = \lVert y - f \rVert^2 + \lambda f^\top L f. \tag{5}
# $$
#
# Since $L$ is symmetric, the gradient of $f^\top L f$ is $2Lf$. So that of $J$ is
# $2(f - y) + 2\lambda L f$, which is zero when $(I + \lambda L) f = y$. As a sum of squares,
# $f^\top L f$ is never negative, so every eigenvalue of $I + \lambda L$ is at least 1. The matrix
# is therefore invertible, and $J$ has a single minimum:
#
# $$
# f = (I + \lambda L)^{-1} y. \tag{6}
# $$
#
# Row $i$ of the system says what the solution means:
#
# $$
# f_i = \frac{y_i + \lambda \sum_j w_{ij} f_j}{1 + \lambda \sum_j w_{ij}}.
# $$
#
# Each score is a weighted mean of the document's own target and its neighbours' scores. Check it on
# headline 1 of the figure: $(0 + 0.82 \times 0.66 + 0.41 \times 0.04) / (1 + 0.82 + 0.41)$ is
# about $0.25$.
#
# ### Eq. 5 is not eq. 4
#
# The norm in eq. 5 runs over *all* documents. It adds a term $(0 - f_i)^2$ for each unlabelled one,
# which pulls its score toward 0. To minimise eq. 4 as it stands, let $I_l$ be diagonal, with 1 for
# a labelled document and 0 otherwise. The first term is $(y - f)^\top I_l (y - f)$, and the same
# steps give
#
# $$
# (I_l + \lambda L) f = I_l y.
# $$
#
# Now an unlabelled score is exactly the weighted mean of its neighbours' scores. But is this matrix
# invertible? $f^\top (I_l + \lambda L) f$ is 0 only if $f$ is 0 on the labelled documents and equal
# at the two ends of every edge. That forces $f = 0$ exactly when every document has a path to a
# label. On a *connected component* with no label, a piece of the graph that no edge leaves, any
# constant would do, and the library returns 0 there.
#
# :::{admonition} Our reading
# Eq. 6 is what the paper solves, so it is "the paper's method" in this book. The paper does not
# give the values in $y$; we take $+1$ for an example of the category and $-1$ for any other
# example. {doc}`paper_a` also reports 1 and 0, and eq. 4.
# :::
#
# ## In NumPy


# %%
def neighbour_graph(S, k):
    S = S - np.diag(S.diagonal())
    keep = np.zeros(S.shape, dtype=bool)
    for i, row in enumerate(S):
        keep[i, np.argsort(-row, kind="stable")[:k]] = True
    return S * (keep | keep.T)


w = neighbour_graph((X @ X.T).toarray(), k=2)
L = np.diag(w.sum(axis=1)) - w
I_l = np.diag(y != 0)
lam = 1

assert_allclose(W.toarray(), w)
assert_allclose(ssl_lib.propagate(W, y, lam), np.linalg.inv(np.eye(6) + lam * L) @ y)
assert_allclose(
    ssl_lib.propagate_labelled(W, y, lam), np.linalg.inv(I_l + lam * L) @ I_l @ y
)

# %% tags=["hide-input"]
figure, axes = subplots(1, 2, height=2.8, sharey=True)
for ax, method in zip(
    axes, [ssl_lib.propagate, ssl_lib.propagate_labelled], strict=True
):
    for lam in (0.1, 1, 10):
        ax.plot(method(W, y, lam), marker="o", label=f"λ = {lam}")
    ax.axhline(0, color="0.85", zorder=0)
    ax.set(xlabel="headline", title="Eq. 6" if method is ssl_lib.propagate else "Eq. 4")
axes[0].set_ylabel("score")
axes[0].legend()
show(
    figure,
    "Scores along the chain under the two objectives. With a small λ, eq. 6 lets a label fade "
    "within a step or two, while eq. 4 carries it the whole way.",
)

# %% [markdown]
# ## Labelling the sample
#
# We follow the paper in small. Each of the six categories gives its best training text by
# TopicRank. With several categories, $y$ has a column for each, and one call solves for them all.

# %%
sample = ssl_lib.load_sample()
X, _ = ssl_lib.tfidf(ssl_lib.tokenize(sample.texts))
categories = ["acq", "crude", "earn", "grain", "money-fx", "ship"]
truth = sample.membership(categories)

pools = [np.flatnonzero(column & sample.train) for column in truth.T]
examples = [
    pool[ssl_lib.topic_rank(ssl_lib.cosine_similarity(X[pool])).argmax()]
    for pool in pools
]
Y = np.zeros(truth.shape)
Y[examples] = np.where(truth[examples], 1, -1)

W = ssl_lib.knn_graph(X, n_neighbors=5)
F = ssl_lib.propagate(W, Y, lam=1)

# %% tags=["hide-input"]
figure, axes = subplots(1, 2, height=3.8)
places = layout(X)
first = [categories.index(labels[0]) for labels in sample.labels]
for ax, shown, title in [
    (axes[0], first, "True category"),
    (axes[1], F.argmax(1), "Highest score"),
]:
    draw_graph(ax, W, places, color=[COLORS[c] for c in shown])
    ax.set_title(title)
axes[1].scatter(
    *places[examples].T, marker="*", s=260, color=COLORS[:6], edgecolors="black"
)
keys = [axes[0].scatter([], [], color=color) for color in COLORS[:6]]
figure.legend(keys, categories, loc="outside lower center", ncols=6)
show(
    figure,
    "The sample's neighbour graph. Left: each text's first category. Right: the category with the "
    "highest score, from the six labelled texts marked by stars.",
)

# %% [markdown]
# Move the sliders to see the labels spread. Here the targets are 1 and 0.


# %% tags=["hide-input"]
def spread(k, lam):
    W = ssl_lib.knn_graph(X, k)
    F = ssl_lib.propagate(W, Y.clip(0), lam)
    best, reached = F.argmax(axis=1), F.any(axis=1)
    strength = F.max(axis=1) / F.max()
    figure, ax = subplots(height=3.4)
    colors = np.where(reached[:, None], np.array(COLORS)[best], 1)
    draw_graph(ax, W * 0.5, places, color=colors, s=12 + 150 * np.sqrt(strength))
    right = (truth[np.arange(len(F)), best] & reached).mean()
    return (
        figure,
        f"{right:.0%} of the texts get a category of theirs; {(~reached).sum()} hear nothing.",
    )


play(
    spread,
    {"neighbours, k": [1, 3, 8, 20], "λ": [0.01, 1, 10, 100]},
    "Six labels spreading over the sample. A dot's colour is its best category, and its size that "
    "category's score; a white dot has no path to a label.",
    start=(3, 1),
)

# %% [markdown]
# ### Scoring a ranking
#
# A story may have several categories, so the paper judges each column of scores as a ranking. Take
# the stories from the top down. *Precision* is the share of those taken that belong to the
# category, and *recall* the share of the category that has been taken. Both have the same
# numerator, so they are equal when we have taken as many stories as the category has. Their value
# there is the *precision–recall break-even point*, or PRBEP.

# %%
test = ~sample.train
relevant, scores = truth[test, 3], F[test, 3]  # grain
taken = np.argsort(-scores)[: relevant.sum()]
assert_allclose(ssl_lib.prbep(relevant, scores), relevant[taken].mean())

# %% tags=["hide-input"]
top = np.flatnonzero(test)[taken]
show_table(
    pd.DataFrame(
        {
            "score for grain": F[top, 3],
            "categories": [", ".join(sample.labels[i]) for i in top],
            "headline": [sample.texts[i].partition(". ")[0] for i in top],
        }
    ),
    index=False,
    digits=3,
)
each = list(map(ssl_lib.prbep, truth[test].T, F[test].T))
show_table(pd.DataFrame([each], ["PRBEP"], categories))

# %% [markdown]
# If several stories tie at the cut, `prbep` gives the value to be expected from a random order
# among them, so that the order of a file cannot matter. The *macro* PRBEP is the mean over the
# categories.
#
# ## Where it breaks
#
# **Scores vanish.** The paper tries $\lambda$ as small as $10^{-8}$. Each edge then multiplies a
# score by about $\lambda$, so the ranking goes by the number of steps from a label. Such scores are
# tiny but still in order, and an ordinary iterative solver, such as *conjugate gradients*, stops
# long before it has found them.

# %%
y, lam = np.array([1.0, 0, 0, 0, 0, 0]), 1e-8
solvers = {
    "direct": np.linalg.solve(np.eye(6) + lam * L, y),
    "ssl_lib": ssl_lib.propagate(w, y, lam),
    "conjugate gradients to 1e-12": cg(np.eye(6) + lam * L, y, rtol=1e-12)[0],
}
assert_allclose(solvers["ssl_lib"], solvers["direct"], rtol=1e-9)
show_table(pd.DataFrame(solvers).T.map("{:.1e}".format))

# %% [markdown]
# `propagate` goes on until every equation holds relative to the size of its own terms.
#
# **A component without a label hears nothing.** A document with no path to a label scores exactly
# 0. With targets of $\pm 1$, most scores are negative, so it ranks *above* most of the corpus in
# every category.
#
# **The majority drowns the rest.** One example says $+1$ and five say $-1$. Far from all of them, a
# score mostly measures how near the document is to labels of any kind, and the farther it is, the
# higher it ranks. Targets of 1 and 0 do not have this fault.
#
# ## Exercises
#
# **1. By hand.** Show that under eq. 6 the scores add up to the sum of the targets, for any
# $\lambda$. What is each score on a connected graph as $\lambda \to \infty$?
#
# :::{dropdown} Solution
# Each column of $L$ sums to 0, so adding the rows of $(I + \lambda L) f = y$ leaves
# $\sum_i f_i = \sum_i y_i$. As $\lambda$ grows, any difference along an edge costs too much, so all
# scores become equal. Each is then the mean of $y$.
# :::
#
# **2. In code.** Find `repeated`, the scores for the sample (`W`, `Y`, $\lambda = 1$) without
# inverting a matrix: start from zeros, and replace every score by its weighted mean, again and
# again.

# %% tags=["solution"]
repeated = np.zeros_like(Y)
for _ in range(200):
    repeated = (Y + W @ repeated) / (1 + W.sum(axis=1)[:, None])

# %% tags=["check"]
assert repeated.shape == F.shape, "Keep a column for each category."
assert np.allclose(repeated, F, atol=1e-8), (
    "Not there yet: check the denominator, or repeat more."
)

# %% [markdown]
# **3. To explore.** Draw the sample's macro PRBEP against $k$, for targets of $\pm 1$ and for
# targets of 1 and 0. Which is the more sensitive to $k$?
#
# :::{dropdown} What to look for
# At $k = 1$ the graph falls into many components, and both do badly. With a large $k$ and a small
# $\lambda$, a score is just a signed sum of cosines with the examples, and the graph plays no part.
# Note that you are now choosing $k$ by the test labels, as the paper does.
# :::
