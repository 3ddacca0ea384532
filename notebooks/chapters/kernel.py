# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Learning a kernel from links
#
# Sometimes nobody can name the categories, yet anybody can look at two stories and say whether they
# belong together. A *must-link* says that they do, and a *cannot-link* that they do not. How can a
# few such answers change the similarity of *every* pair?
#
# By the end of this chapter you will be able to derive the semidefinite program of paper B
# {cite:p}`okabe`, solve it, and cluster the result.

# %%
import cvxpy as cp
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.plots import draw_arrows, draw_matrix, play, show, show_table, subplots
from ssl_book.toys import HEADLINES

# %% [markdown]
# ## Six arrows and some springs
#
# Give each of our six headlines an arrow of length 1. Join the tips of similar headlines by
# springs, stiffer for a higher cosine. Left alone, the springs pull all the arrows together.
#
# Now add the cannot-link (0, 5), which holds those two arrows at a right angle. The springs drag
# the others along, and they fan out between the two. Add the must-link (0, 2), which glues two
# arrows together, and the whole grain group closes up.

# %%
S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
cases = {
    "No links": ([], []),
    "Cannot-link (0, 5)": ([], [(0, 5)]),
    "And must-link (0, 2)": ([(0, 2)], [(0, 5)]),
}
kernels = {
    name: ssl_lib.learn_kernel(S, *links, link_neighbors=0)
    for name, links in cases.items()
}

# %% tags=["hide-input"]
figure, axes = subplots(1, 3, height=2.5)
for ax, (name, kernel) in zip(axes, kernels.items(), strict=True):
    draw_arrows(ax, kernel.factor, name)
show(
    figure,
    "Where the six arrows come to rest. No link mentions headlines 1, 3 or 4: they move because "
    "their neighbours do.",
)

# %% [markdown]
# ## The program
#
# Write $v_i$ for the arrow of document $i$, and $k_{ij} = v_i \cdot v_j$ for the new similarity.
# With the arrows as the rows of $V$, the matrix of these is $K = VV^\top$, a *kernel* like that of
# {doc}`classifier`. There we chose it; here we learn it. $V$ is called a *factor* of $K$.
#
# **The springs.** Let $S$ hold the cosines, with zeros on its diagonal, and $D$ their row sums, as
# in {doc}`propagation`. So that a document similar to everything does not dominate, scale each
# similarity by the degrees at its two ends:
#
# $$
# \bar s_{ij} = \frac{s_{ij}}{\sqrt{D_{ii} D_{jj}}}, \qquad
# \bar L = I - D^{-1/2} S D^{-1/2}.
# $$
#
# $\bar L$ is the normalised Laplacian of {doc}`few_labels`; off its diagonal,
# $-\bar l_{ij} = \bar s_{ij}$. Arrows of length 1 have $\lVert v_i - v_j \rVert^2 = 2 - 2k_{ij}$,
# so the energy in the springs is
#
# $$
# \begin{aligned}
# \tfrac12 \sum_{i,j} \bar s_{ij} \lVert v_i - v_j \rVert^2
#   &= \sum_{i,j} \bar s_{ij} - \sum_{i,j} \bar s_{ij} k_{ij} \\
#   &= \Big(\sum_{i,j} \bar s_{ij} - n\Big) + \sum_{i,j} \bar l_{ij} k_{ij}.
# \end{aligned}
# $$
#
# The second line adds and subtracts $\sum_i k_{ii} = n$. The bracket does not depend on the arrows,
# so we need only minimise the last sum, which is written $\bar L \bullet K$.
#
# **Forgetting the arrows.** Which matrices $K$ come from arrows? If $K = VV^\top$, then
# $z^\top K z = \lVert V^\top z \rVert^2 \ge 0$ for every $z$: such a matrix is *positive
# semidefinite*, written $K \succeq 0$. Conversely, a symmetric $K \succeq 0$ has no negative
# eigenvalue, so from $K = U \Lambda U^\top$ we get the arrows $V = U \Lambda^{1/2}$. We may
# therefore search over $K$ alone. With $\mathcal M$ for the must-links and $\mathcal C$ for the
# cannot-links:
#
# $$
# \begin{aligned}
# \min_K \quad & \bar L \bullet K \\
# \text{subject to} \quad
#   & k_{ii} = 1 && \text{for every } i, \\
#   & k_{ij} = d_{\text{must}} && \text{for } (i, j) \in \mathcal M, \\
#   & k_{ij} = d_{\text{cannot}} && \text{for } (i, j) \in \mathcal C, \\
#   & K \succeq 0.
# \end{aligned}
# $$
#
# Everything but the last line is linear in $K$, which makes this a *semidefinite program*, or SDP.
# The mean of two feasible kernels is feasible, so the problem is convex, and has no false minimum
# to get stuck in. The paper credits this program to {cite:t}`li`, and calls it KK-MEANS
# when it is followed by clustering.
#
# :::{admonition} Our reading
# The paper calls $S$ and $K$ distances, but its $k_{ii} = 1$, and its $d_{\text{must}} = 1$ for the
# cosine, make sense only for a similarity. We take $d_{\text{cannot}} = 0$, a zero diagonal for
# $S$, and $D^{-1/2} = 0$ for a document that is similar to no other. {doc}`paper_b` tries other
# choices.
# :::
#
# ## In cvxpy
#
# cvxpy is a package that takes a convex program as it is written, and passes it to a solver.

# %%
S0 = S - np.diag(S.diagonal())
scale = S0.sum(axis=1) ** -0.5
L_bar = np.eye(6) - scale[:, None] * S0 * scale

K = cp.Variable((6, 6), symmetric=True)
unit, apart = cp.diag(K) == 1, K[0, 5] == 0
program = cp.Problem(cp.Minimize(cp.sum(cp.multiply(L_bar, K))), [unit, apart, K >> 0])
program.solve(solver=cp.CLARABEL)

kernel = kernels["Cannot-link (0, 5)"]
assert_allclose(kernel.objective, program.value, atol=1e-5)
assert_allclose(kernel.factor @ kernel.factor.T, K.value, atol=1e-3)

# %% [markdown]
# `learn_kernel` agrees with cvxpy, but gets there by a faster road, which {doc}`low_rank` follows.
#
# ## Clustering the sample
#
# As in the paper, we take three categories and draw ten pairs at random. The true categories play
# the part of the person who answers.

# %%
sample = ssl_lib.load_sample()
wanted = [("acq",), ("earn",), ("money-fx",)]
rows = [i for i, labels in enumerate(sample.labels) if labels in wanted]
truth = np.array([sample.labels[i][0] for i in rows])
S = ssl_lib.cosine_similarity(
    ssl_lib.tfidf(ssl_lib.tokenize(sample.texts[i] for i in rows))[0]
)

rng = np.random.default_rng(0)
pairs = [rng.choice(len(rows), 2, replace=False) for _ in range(10)]
must = [(i, j) for i, j in pairs if truth[i] == truth[j]]
cannot = [(i, j) for i, j in pairs if truth[i] != truth[j]]
kernel = ssl_lib.learn_kernel(S, must, cannot, link_neighbors=0)

# %% tags=["hide-input"]
headline = [sample.texts[i].partition(". ")[0] for i in rows]
shown = [("must", *pair) for pair in must[:2]] + [
    ("cannot", *pair) for pair in cannot[:2]
]
shown = [(kind, headline[i], headline[j]) for kind, i, j in shown]
show_table(pd.DataFrame(shown, columns=["link", "one text", "the other"]), index=False)

figure, (left, right) = subplots(1, 2, height=3.3)
draw_matrix(left, S, truth, "Cosines", vmin=0, vmax=0.4)
draw_matrix(
    right, kernel.factor @ kernel.factor.T, truth, "Learned kernel", vmin=0, vmax=1
)
show(
    figure,
    "Similarities before and after ten links; note the two colour scales. Most of the kernel is "
    "close to 1. Its pale lines are the texts that cannot-links have pulled away.",
)

# %% [markdown]
# Move the slider to add links, one at a time at first. The first ten are those above.

# %% tags=["hide-input"]
more = np.array(pairs + [rng.choice(len(rows), 2, replace=False) for _ in range(110)])
agree = truth[more[:, 0]] == truth[more[:, 1]]


def learned(count):
    given, same = more[:count], agree[:count]
    V = ssl_lib.learn_kernel(S, given[same], given[~same], link_neighbors=0).factor
    figure, ax = subplots(height=3.3)
    draw_matrix(ax, V @ V.T, truth, "Learned kernel", vmin=0, vmax=1)
    return (
        figure,
        f"Must-links: {same.sum()}. Cannot-links: {(~same).sum()}. Mean entry: "
        f"{(V @ V.T).mean():.2f}.",
    )


play(
    learned,
    {"links": [0, 1, 2, 3, 5, 10, 20, 40, 60, 80, 120]},
    "The kernel as links are added. Each early cannot-link draws a pale line or two. "
    "The blocks grow clear only when most texts have a link of their own.",
    start=(10,),
)

# %% [markdown]
# To get clusters, the paper runs *k-medoids* on the kernel. That is the k-means of {doc}`choosing`,
# except that a centre must be a document: the *medoid*, or member with the least total distance to
# the others.
#
# :::{admonition} Our reading
# The paper does not say how a similarity becomes a distance. We take the distance between the
# arrows' tips, $\sqrt{2 - 2k_{ij}}$. The choice matters, and {doc}`paper_b` also tries
# $1 - k_{ij}$.
# :::
#
# Clusters have no names, so we compare them with the true categories by how much the one tells
# about the other. With $\mathcal H$ for the entropy of the group sizes, as in {doc}`topics`, the
# *normalised mutual information* of a partition $A$ and a partition $B$ is
#
# $$
# \mathrm{NMI} = \frac{\mathcal H(A) + \mathcal H(B) - \mathcal H(A, B)}{\sqrt{\mathcal H(A)\,
# \mathcal H(B)}},
# $$
#
# where $\mathcal H(A, B)$ is the entropy of the groups formed by crossing the two. It is 1 when
# they agree and 0 when they are unrelated.


# %%
def entropy(*partitions):
    shares = pd.DataFrame(zip(*partitions, strict=True)).value_counts(normalize=True)
    return -(shares * np.log2(shares)).sum()


clusters = ssl_lib.k_medoids(kernel.distances(), n_clusters=3)
information = entropy(truth) + entropy(clusters) - entropy(truth, clusters)
score = information / np.sqrt(entropy(truth) * entropy(clusters))
assert_allclose(ssl_lib.nmi(truth, clusters), score)

print(f"NMI {score:.2f}")
show_table(pd.crosstab(truth, clusters, colnames=["cluster"]).rename_axis(None))

# %% [markdown]
# ## Where it breaks
#
# **The springs only pull.** Nothing keeps two documents apart but a cannot-link, so the kernel
# stays as near to all ones as the links allow. {doc}`collapse` shows how near that is.
#
# **With must-links alone, nothing is left at all.** The kernel is exactly all ones, and every
# distance is 0. A general solver returns that with small errors, and k-medoids will cluster the
# errors. `learn_kernel` returns exact ones, and `k_medoids` then gives a single cluster, with NMI
# 0.

# %%
collapsed = ssl_lib.learn_kernel(S, must, [], link_neighbors=0)
print("Largest distance:", collapsed.distances().max())

# %% [markdown]
# ## Exercises
#
# **1. By hand.** Three documents form a chain, 0–1–2, with equal similarities, and (0, 2) is a
# cannot-link. Find $k_{01}$.
#
# :::{dropdown} Solution
# The objective is a constant minus a positive multiple of $v_1 \cdot (v_0 + v_2)$, so $v_1$ points
# along $v_0 + v_2$. Those two are at a right angle, so $v_1$ is 45° from each, and
# $k_{01} = 1/\sqrt 2$.
# :::
#
# **2. In code.** Choose cannot-links among the six headlines that force the kernel to have rank 4
# or more. Put them in `forcing`.

# %% tags=["solution"]
forcing = [
    (i, j) for i in range(4) for j in range(i)
]  # four arrows at right angles to each other

# %% tags=["check"]
factor = ssl_lib.learn_kernel(S0, [], forcing, link_neighbors=0).factor
rank = np.linalg.matrix_rank(factor, tol=1e-2)
assert rank >= 4, (
    f"The rank is {rank}. How many arrows can be at mutual right angles in a plane?"
)

# %% [markdown]
# **3. To explore.** Repeat the clustering of the sample with `d_cannot=-0.4`, over many random link
# sets. What happens to the linked documents, and to the NMI?
#
# :::{dropdown} What to look for
# A cannot-link now opens more than a right angle, so its two documents drag their neighbours
# further. Why can three documents that all cannot-link never have `d_cannot=-1`?
# :::
