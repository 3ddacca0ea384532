# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When labels are very few
#
# Paper A tuned $k$ and $\lambda$ on the test labels, and ranked each category apart. Suppose that
# we have no test labels, one or two examples of each class, and must give every document a class.
# What goes wrong with eq. 6 then, and what mends it?
#
# By the end of this chapter you will be able to derive three relatives of eq. 6, the harmonic
# function, label spreading and Poisson learning, and say which fault each one cures.

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from numpy.testing import assert_allclose
from sklearn.semi_supervised import LabelSpreading

import ssl_lib
from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_graph, say, show, show_table, subplots
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## Two against one
#
# Label headlines 0 and 1 as grain, and headline 5 as oil. The matrix $Y$ has a column for each
# class, with 1 for its examples, and each headline takes the class with the higher score.

# %%
X, _ = ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))
W = ssl_lib.knn_graph(X, 2).toarray()
Y = np.zeros((6, 2))
Y[[0, 1], 0] = Y[5, 1] = 1

# %% tags=["hide-input"]
figure, axes = subplots(2, 1, height=3.8)
for ax, lam in zip(axes, (0.1, 100), strict=True):
    F = ssl_lib.propagate(W, Y, lam)
    names = [f"{grain:.2g} : {oil:.2g}" for grain, oil in F]
    draw_graph(ax, W, POSITIONS, names, color=[COLORS[c] for c in F.argmax(axis=1)])
    ax.set_title(f"λ = {lam}", loc="left")
show(
    figure,
    "Scores for grain : oil under eq. 6, with the winner in colour. A small λ leaves the middle "
    "with almost nothing. A large λ gives everything to grain, even the headline labelled oil.",
)

# %% [markdown]
# ## The two faults
#
# $L$ is symmetric, so it has perpendicular unit eigenvectors $u_1, \dots, u_n$, with eigenvalues
# $0 = \mu_1 < \mu_2 \le \dots$ on a connected graph. The first eigenvector is constant. The next
# few change slowly along edges, and so they are the ones that mark out clusters. In this basis eq.
# 6 divides each part of $y$ by its own number:
#
# $$
# f = \sum_m \frac{u_m \cdot y}{1 + \lambda \mu_m}\, u_m
#   = \bar y \, \mathbf 1 + \sum_{m \ge 2} \frac{u_m \cdot y}{1 + \lambda \mu_m}\, u_m,
# $$
#
# where $\bar y$ is the mean of $y$: the class's number of examples, over $n$.
#
# - **A small $\lambda$ does not smooth.** Nothing is damped, $f$ is close to $y$, and a document
#   goes to whichever example is fewest steps away. One chance edge can decide it.
# - **A large $\lambda$ leaves a constant.** The clusters' part shrinks as $1/\lambda$, but
#   $\bar y$ does not. Every document goes to the class with the most examples.
#
# A constant does not disturb a *ranking* within one category, which is why paper A never met the
# second fault.
#
# ## Three repairs
#
# **The harmonic function** {cite:p}`zhu` is eq. 4 as $\lambda \to 0$. Labelled
# scores stay fixed, and each other score is the weighted mean of its neighbours'. With $l$ for the
# labelled rows and $o$ for the others, the rows $o$ of $Lf = 0$ give
#
# $$
# f_o = -L_{oo}^{-1} L_{ol}\, y_l.
# $$
#
# The chance that a random walk from $i$ meets an example of the class before any other example
# obeys the same rule of means, so it is $f_i$. Nothing fades, and there is nothing to tune. But in
# a large graph the walk wanders so long that it forgets where it began. Its chances are then nearly
# the same from everywhere, and we are back to a constant.
#
# **Label spreading** {cite:p}`zhou` scales each edge by the degrees at its ends,
# $\bar W = D^{-1/2} W D^{-1/2}$, and repeats $f \leftarrow a \bar W f + (1 - a) y$. At the fixed
# point,
#
# $$
# f = (1 - a)(I - a \bar W)^{-1} y = \left(I + \tfrac{a}{1 - a} (I - \bar W)\right)^{-1} y.
# $$
#
# That is eq. 6 with the *normalised Laplacian*, $\bar L = I - \bar W$, in place of $L$. A label now
# travels equally far in dense and in sparse regions, so one $a$ suits many graphs. The constant
# still returns as $a \to 1$.
#
# **Poisson learning** {cite:p}`calder` removes the constant at its source. From each example's row
# of $Y$, subtract the mean of those rows. Each column then sums to 0, so $\bar y = 0$, and we may
# smooth as much as we like. Multiply the sum above by $\lambda$. As $\lambda$ grows,
# $\lambda / (1 + \lambda \mu_m)$ tends to $1 / \mu_m$, so
#
# $$
# \lambda f \;\to\; g = \sum_{m \ge 2} \frac{u_m \cdot y}{\mu_m}\, u_m,
# \qquad \text{which solves} \quad L g = y.
# $$
#
# The slowest eigenvectors, the clusters, now have the most weight. (Any constant may be added to
# $g$. This one has mean 0; the authors weigh that mean by degree.)
#
# ## In NumPy


# %%
def harmonic(W, Y):
    L, o = np.diag(W.sum(axis=1)) - W, ~Y.any(axis=1)
    F = Y.copy()
    F[o] = np.linalg.solve(L[o][:, o], -L[o][:, ~o] @ Y[~o])
    return F


def spreading(W, Y, a=0.9):
    scale = W.sum(axis=1) ** -0.5
    return (1 - a) * np.linalg.solve(np.eye(len(W)) - a * scale[:, None] * W * scale, Y)


def centred(Y):
    labelled = Y.any(axis=1)
    return (Y - Y[labelled].mean(axis=0)) * labelled[:, None]


def poisson(W, Y):
    return np.linalg.pinv(np.diag(W.sum(axis=1)) - W, hermitian=True) @ centred(Y)


# %% [markdown]
# Two of them are limits of equations that `ssl_lib` already solves, and scikit-learn has the third.

# %%
assert_allclose(harmonic(W, Y), ssl_lib.propagate_labelled(W, Y, 1e-8), atol=1e-6)
assert_allclose(poisson(W, Y), 1e7 * ssl_lib.propagate(W, centred(Y), 1e7), atol=1e-4)

theirs = LabelSpreading(lambda *_: W.copy(), alpha=0.9, max_iter=999, tol=1e-12)
theirs.fit(W, [0, 0, -1, -1, -1, 1])
F = spreading(W, Y)
assert_allclose(F / F.sum(axis=1, keepdims=True), theirs.label_distributions_)

# %% [markdown]
# ## On the sample
#
# We label one random text of each category, and two more of one category, as chance might.

# %%
sample = ssl_lib.load_sample()
rows = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
names, truth = np.unique([sample.labels[i][0] for i in rows], return_inverse=True)
X, _ = ssl_lib.tfidf(ssl_lib.tokenize(sample.texts[i] for i in rows))
W = ssl_lib.knn_graph(X, 10).toarray()
methods = {
    "eq. 6, λ = 0.01": lambda W, Y: ssl_lib.propagate(W, Y, 0.01),
    "eq. 6, λ = 100": lambda W, Y: ssl_lib.propagate(W, Y, 100),
    "harmonic": harmonic,
    "spreading": spreading,
    "Poisson": poisson,
}


def draw(seed):
    order = np.random.default_rng(seed).permutation(len(truth))
    picks = np.concatenate(
        [order[truth[order] == c][: 1 if c else 3] for c in range(6)]
    )
    return np.eye(6)[truth] * np.isin(range(len(truth)), picks)[:, None]


# %% tags=["hide-input"]
trials = pd.DataFrame(
    {
        name: [
            np.mean((f(W, Y).argmax(1) == truth)[~Y.any(1)])
            for Y in map(draw, range(30))
        ]
        for name, f in methods.items()
    }
)
figure, ax = subplots(height=2.6)
sns.boxplot(trials, orient="h", color=COLORS[0], fill=False, ax=ax)
ax.set(xlabel="accuracy on the unlabelled texts", xlim=(0, 1))
show(
    figure,
    f"Accuracy over 30 draws of eight labels, three of them for {names[0]}. With a large λ, that "
    "category takes everything. Poisson learning smooths just as much, without the constant.",
)

shown = np.unique(truth, return_index=True)[1]
answers = {
    name: names[f(W, draw(0)).argmax(axis=1)[shown]] for name, f in methods.items()
}
headlines = [sample.texts[rows[i]].partition(". ")[0] for i in shown]
show_table(pd.DataFrame({"true": names, **answers}, headlines))

# %% [markdown]
# ## On real corpora
#
# These results use random labels on one 15-neighbour graph, for three [corpora](#corpora).

# %% tags=["remove-input"]
table, _ = results("comparison")

# %% tags=["hide-input"]
wanted = [
    "eq. 6, λ = 1",
    "eq. 6, λ = 1000",
    "harmonic",
    "LabelSpreading",
    "Poisson learning",
]
found = table.query(
    "selection == 'random' and vectors == 'TextEncoder' and classifier in @wanted"
)
if found.empty:
    say("This run has no results on words.")
else:
    corpora = found["corpus"].unique()
    figure, axes = subplots(
        2, len(corpora), height=4.8, sharex="col", sharey="row", squeeze=False
    )
    for column, corpus in zip(axes.T, corpora, strict=True):
        part = found[found["corpus"] == corpus]
        for ax, score in zip(column, ["accuracy", "largest_class"], strict=True):
            sns.lineplot(
                part,
                x="n_labels",
                y=score,
                hue="classifier",
                hue_order=wanted,
                errorbar="sd",
                marker="o",
                ax=ax,
            )
            keys = ax.get_legend_handles_labels()
            ax.get_legend().remove()
            ax.set(xlabel="labels", ylabel=score.replace("_", " "), ylim=(0, 1.05))
        column[0].set_title(corpus, parse_math=False)
    figure.legend(*keys, loc="outside lower center", ncols=3)
    show(
        figure,
        "Above: accuracy, with one standard deviation over the seeds. Below: the share of all "
        "documents that go to a single class. A method has collapsed where that share is near 1.",
    )

# %% [markdown]
# ## Where it breaks
#
# Centring gives each class's score the same mean over the corpus, so Poisson learning leans toward
# classes of equal size, whatever their real sizes are. It also needs a connected graph. And no
# repair can name a class of which it has no example: with so few labels, *which* documents get them
# matters as much as the method. That is the next chapter.
#
# ## Exercises
#
# **1. By hand.** In the first figure, what do the scores approach as $\lambda \to \infty$?
#
# :::{dropdown} Solution
# Each approaches the mean of its column of $Y$: $2/6$ for grain and $1/6$ for oil, at every
# headline.
# :::
#
# **2. In code.** Mend the harmonic function without changing it. Set `mended` to its scores for
# `draw(0)`, with each column scaled so that it sums to 1.

# %% tags=["solution"]
plain = harmonic(W, draw(0))
mended = plain / plain.sum(axis=0)
for scores in (plain, mended):
    print(f"accuracy {np.mean(scores.argmax(axis=1) == truth):.2f}")

# %% tags=["check"]
assert np.allclose(mended.sum(axis=0), 1), "Scale the columns, not the rows."
ratios = harmonic(W, draw(0)).max(axis=0) / mended.max(axis=0)
assert np.allclose(mended * ratios, harmonic(W, draw(0))), (
    "Use one factor for each column."
)

# %% [markdown]
# **3. To explore.** Keep only three texts of one category, and compare the methods again. Which
# gives that small category the most texts that are not its own?
#
# :::{dropdown} What to look for
# Any method that evens out the columns, as Poisson learning and exercise 2 do, assumes classes of
# like size. Count each method's answers by class, and compare them with the true sizes.
# :::
