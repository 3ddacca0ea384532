# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why the kernel collapses
#
# In {doc}`paper_b`, ten links and a semidefinite program did far worse than spectral clustering
# with no links at all. The solver is not to blame: each of its kernels was proved optimal. So what
# is wrong with the program?
#
# By the end of this chapter you will be able to predict, from one eigenvalue of the similarities,
# how near to all ones the kernel must stay. You will also see which changes mend it.

# %%
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import (
    COLORS,
    GREY,
    draw_intervals,
    draw_matrix,
    say,
    show,
    show_table,
    subplots,
)

# %% [markdown]
# ## Two ways to obey a link
#
# Take two classes of $m$ documents each. Every document has springs of total stiffness 1, and a
# share $\ell$ of that *leaks* to the other class. Now give one cannot-link between the classes.
# There are two plain ways to open its right angle.
#
# - **Turn a whole class.** Every leaking spring is stretched, at both its ends. That costs
#   $2m\ell$.
# - **Turn one document.** Only its own springs are stretched. That costs 2.
#
# The optimum mixes such moves, but it leans to the cheaper. So the link can part the classes only
# if $m\ell$ is below about 1. Most pairs of texts share some word, so $\ell$ is large. If it is a
# third, $m$ would have to be below 3.


# %%
def two_classes(m, leak):
    S = np.kron(
        [[(1 - leak) / (m - 1), leak / m], [leak / m, (1 - leak) / (m - 1)]],
        np.ones((m, m)),
    )
    V = ssl_lib.learn_kernel(S, [], [(0, m)], link_neighbors=0).factor
    return V @ V.T


kernels = {
    (m, leak): two_classes(m, leak) for m, leak in [(4, 0.02), (4, 0.33), (30, 0.33)]
}

# %% tags=["hide-input"]
figure, axes = subplots(1, 3, height=2.5)
for ax, ((m, leak), K) in zip(axes, kernels.items(), strict=True):
    draw_matrix(
        ax,
        K,
        np.repeat(["A", "B"], m),
        f"m = {m}, leak {leak}",
        vmin=0,
        vmax=1,
        cbar=ax is axes[-1],
    )
show(
    figure,
    "The optimal kernel for one cannot-link between two classes. With almost no "
    "leak, the classes part. With a leak of a third, the two linked documents "
    "leave alone, and the more documents there are, the less the rest move.",
)

# %% [markdown]
# ## The price of each direction
#
# The same holds in general, and the spectrum says how strongly. Write
# $\bar d_i = \sum_j \bar s_{ij}$ for a document's total stiffness, which is near 1. From
# {doc}`kernel`, the program minimises the energy
#
# $$
# E(K) = \sum_{i,j} \bar s_{ij} (1 - k_{ij}) = L \bullet K, \qquad L = \operatorname{diag}(\bar d) -
# \bar S,
# $$
#
# where the second form uses $k_{ii} = 1$. This $L$ is the Laplacian of the graph $\bar S$, as in
# {doc}`propagation`. Let $L$ have the eigenvalues $\mu_1 \le \mu_2 \le \dots \le \mu_n$, with unit
# eigenvectors $u_a$, and let $t_a = u_a^\top K u_a$. Then
#
# $$
# E(K) = \sum_a \mu_a t_a, \qquad t_a \ge 0, \qquad \sum_a t_a = \operatorname{trace} K = n .
# $$
#
# So the kernel has a budget of $n$ to spend, and $\mu_a$ is the price of direction $a$. The rows of
# $L$ add up to 0, so the first direction is the constant vector, and **it is free**. What is spent
# on it is $t_1 = n \bar k$, where $\bar k$ is the mean entry of $K$. The directions that tell the
# classes apart come next, and each costs at least $\mu_2$:
#
# $$
# E(K) \ge \mu_2 \, n (1 - \bar k).
# $$
#
# Now for a cheap way to obey the links. Choose one end of each cannot-link. Give each chosen
# document, together with any that are must-linked to it, an axis of its own, and leave all other
# arrows on one common axis. Only the springs of the moved documents are stretched, each by at most
# 1 and counted from both ends. The optimum can be no dearer, so
#
# $$
# 1 - \bar k \;\le\; \frac{2 \sum_{i \text{ moved}} \bar d_i}{n \, \mu_2} \;\approx\; \frac{2 \times
# \text{moved documents}}{n \, \mu_2}.
# $$
#
# That is the collapse. Three equal clusters at right angles have $1 - \bar k = 2/3$, so they are
# out of reach until about $n \mu_2 / 3$ documents are moved. Each link, of either kind, moves at
# most one more. So the answers needed grow in step with the corpus.

# %%
sample = ssl_lib.load_sample()
rows = [
    i
    for i, labels in enumerate(sample.labels)
    if labels in [("acq",), ("earn",), ("money-fx",)]
]
truth = np.array([sample.labels[i][0] for i in rows])
X = ssl_lib.tfidf(ssl_lib.tokenize(sample.texts[i] for i in rows))[0]
first = {name: np.flatnonzero(truth == name) for name in np.unique(truth)}
cannot = [
    (first["acq"][0], first["earn"][0]),
    (first["earn"][1], first["money-fx"][0]),
    (first["money-fx"][1], first["acq"][1]),
]


def budget(S):
    S = S - np.diag(S.diagonal())
    S_bar = S / np.sqrt(np.outer(S.sum(axis=1), S.sum(axis=1)))
    stiffness = S_bar.sum(axis=1)
    prices, U = np.linalg.eigh(np.diag(stiffness) - S_bar)
    V = ssl_lib.learn_kernel(S, [], cannot, link_neighbors=0).factor
    spent = np.square(U.T @ V).sum(axis=1)
    assert_allclose(prices @ spent, np.sum(S_bar * (1 - V @ V.T)))
    ceiling = 2 * sum(stiffness[i] for i, _ in cannot) / (len(S) * prices[1])
    assert 1 - (V @ V.T).mean() <= ceiling
    return prices, spent / len(S), ceiling


graphs = {
    "all cosines": ssl_lib.cosine_similarity(X),
    "5 neighbours": ssl_lib.knn_graph(X, 5).toarray(),
}
budgets = {name: budget(S) for name, S in graphs.items()}

# %% tags=["hide-input"]
figure, (left, right) = subplots(1, 2, height=2.9)
for shift, (name, (prices, spent, _)) in zip([-0.2, 0.2], budgets.items(), strict=True):
    left.plot(range(1, 11), prices[:10], "o-", label=name)
    right.bar(np.arange(1, 11) + shift, spent[:10], 0.4)
right.axhline(1 / 3, color=GREY, linestyle="--", label="three equal clusters")
left.set(xlabel="direction", ylabel="price", xticks=range(1, 11))
right.set(xlabel="direction", ylabel="share of the budget", xticks=range(1, 11))
left.legend()
right.legend()
show(
    figure,
    "The price of each direction, and what the kernel spends on it, for three "
    "categories of the sample and three cannot-links. Directions 2 and 3 hold the "
    "categories. With all the cosines they are dear, and the free first direction "
    "takes nearly everything.",
)
prices, spent, ceiling = budgets["all cosines"]
say(
    f"With all the cosines, the bound allows at most {ceiling:.0%} of the budget "
    f"outside the first direction. The kernel puts {1 - spent[0]:.0%} there."
)

# %% [markdown]
# Spectral clustering uses nearly the same directions. It differs in one respect: it *must* take the
# first $C$ of them, for $C$ clusters, in equal measure, whatever they cost.
#
# ## Three mends
#
# **Lower the price.** A sparse graph leaks less, so $\mu_2$ falls, as the figure shows. But the
# first direction is still free.
#
# **Stop giving the first direction away.** Minimising the energy is maximising $\bar S \bullet K$.
# Take from each similarity the mean of its row and of its column, and add back the mean of them
# all: $\Pi \bar S \Pi$, with $\Pi = I - \mathbf 1 \mathbf 1^\top / n$. As $\Pi \mathbf 1 = 0$, all
# ones now earns nothing, while a pair that is less alike than the mean is pushed apart. We call
# this *centring*. The program then finds groups with no link at all.
#
# **Round better.** The paper averages single runs of k-medoids. The best of ten k-means runs on the
# arrows gets stuck less often. That can help only once the kernel has clusters to find.
#
# We try these on paper B's stories. We also try its neighbour bounds in three forms: as they are;
# only between documents that are each other's nearest neighbour; and as *soft* springs on three
# neighbours, which the other springs can overrule. *Constraint propagation* has no SDP: it smooths
# the matrix of links over the graph, strengthens or weakens each edge by the result, and clusters
# spectrally.

# %% tags=["remove-input"]
table, run = results("mending")

# %% tags=["hide-input"]
counts = sorted(run["link_counts"])
shown = 10 if 10 in counts else counts[-1]
at = table[table["n_links"] == shown]
scores = at.pivot(index="link_set", columns=["method", "rounding"], values="nmi")
methods = at["method"].unique()

figure, ax = subplots(height=4)
medoids = {m: estimate(scores.get((m, "k-medoids"), [np.nan])) for m in methods}
others = at[at["rounding"] != "k-medoids"].groupby("method", sort=False)["nmi"]
draw_intervals(ax, medoids, zero=False, shift=0.12, color=COLORS[1], label="k-medoids")
draw_intervals(
    ax,
    {m: estimate(v) for m, v in others},
    zero=False,
    shift=-0.12,
    color=COLORS[0],
    label="k-means, or its own rounding",
)
ax.set(xlabel=f"mean NMI with {shown} random links")
figure.legend(loc="outside lower center", ncols=2)
show(
    figure,
    "NMI after each change, with 95% intervals over the link sets. Every row but the "
    "first uses TextEncoder's words. The last row is the method of the next chapter.",
)

kept = table[table["rounding"] != "k-medoids"]
summary = kept.pivot_table("nmi", "method", "n_links", sort=False).add_suffix(" links")
summary[f"mean entry of K at {shown}"] = at.groupby("method")["mean_entry"].mean()
summary["sets with no kernel"] = kept["nmi"].isna().groupby(kept["method"]).sum()
show_table(summary.rename_axis(None).rename_axis(columns=None), digits=3)

# %% [markdown]
# The table gives the mean NMI with k-means. A set with no kernel is left out of its mean.
# In the recorded run, centring is the mend that matters. The sparse graph helps alone, but adds
# nothing to it on so few stories; its merit is that its cost grows as $n$, and not as $n^2$.
#
# ## Where it breaks
#
# Centring makes the kernel informative, but the program still knows nothing of how many clusters
# are wanted. It spends its budget on the cheapest directions, whether they are too few for the
# clusters or too many, and the rounding must then cut the arrows into groups without looking at the
# links. The next chapter keeps the centring, and puts the number of clusters into the
# search itself.
#
# ## Exercises
#
# **1. By hand.** A corpus has 10,000 documents, and $\mu_2 = 0.5$. With no must-links, how many
# cannot-links must there be before the kernel can hold two equal clusters at a right angle?
#
# :::{dropdown} Solution
# That kernel has $1 - \bar k = 1/2$. By the bound, it takes at least about $n \mu_2 / 4 = 1{,}250$
# moved documents, and each cannot-link moves one.
# :::
#
# **2. In code.** Set `sizes` to `[5, 10, 20, 40]`, and `outside` to $1 - \bar k$ for
# `two_classes(m, 0.33)` at each size.

# %% tags=["solution"]
sizes = [5, 10, 20, 40]
outside = [1 - two_classes(m, 0.33).mean() for m in sizes]
print(pd.Series(outside, sizes).round(3).to_string())

# %% tags=["check"]
assert len(outside) == len(sizes) == 4, "Give one value for each size."
assert np.isclose(outside[0] + two_classes(5, 0.33).mean(), 1), (
    "Take 1 minus the mean of the whole kernel."
)
assert np.allclose(np.divide(outside[:-1], outside[1:]), 2, atol=0.3), (
    "Twice the documents should about halve it."
)

# %% [markdown]
# **3. To explore.** Lower the sample's graph from 20 neighbours to 1. Follow $\mu_2$, $1 - \bar k$
# and the NMI. Why is the sparsest graph not the best?
#
# :::{dropdown} What to look for
# When the graph falls into pieces, $\mu_2$ is 0, and so are further prices. Many directions are
# then free, and nothing says which of them follow the categories.
# :::
