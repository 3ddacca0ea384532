# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Solving the program, and proving the answer
#
# The program of {doc}`kernel` has $n(n+1)/2$ unknowns, and cvxpy is already slow at 90 documents.
# Paper B's protocol needs over a thousand solves. Can we search among far fewer numbers, and still
# know that we have found the best kernel?
#
# By the end of this chapter you will be able to write a small solver for it, and to prove, from one
# eigenvalue, that a kernel is optimal or that there is none.

# %%
import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import ssl_lib
from ssl_book.plots import COLORS, GREY, show, subplots
from ssl_book.toys import HEADLINES

# %% [markdown]
# ## Few links need few dimensions
#
# Take the six headlines again. With one cannot-link, their arrows stayed in a plane. With three
# documents that all cannot-link, they need a third dimension, and no more.


# %%
def normalised_laplacian(S):
    S = S - np.diag(S.diagonal())
    degrees = S.sum(axis=1)
    return np.eye(len(S)) - S / np.sqrt(np.outer(degrees, degrees))


S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
L_bar = normalised_laplacian(S)

for cannot in ([(0, 5)], [(0, 5), (0, 3), (3, 5)]):
    V = ssl_lib.learn_kernel(S, [], cannot, link_neighbors=0).factor
    print(cannot, "eigenvalues of K:", abs(np.linalg.eigvalsh(V @ V.T)[::-1]).round(2))

# %% [markdown]
# So we go back to the arrows: $K = VV^\top$, where $V$ has $n$ rows and only $r$ columns. This is
# the *Burer–Monteiro factorisation*, and $V$ is the *factor*. Any such $K$ is positive
# semidefinite, and if we scale each row of $V$ to length 1, its diagonal is right too. Only the
# links are left.
#
# ## Charging for a broken link
#
# Write each link as $k_{ij} = b_{ij}$, and its miss as $\delta_{ij} = v_i \cdot v_j - b_{ij}$. We
# drop the constraint, and charge for the miss:
#
# $$
# J(V) = \bar L \bullet VV^\top - \sum_{\text{links}} \eta_{ij} \delta_{ij} + \frac{\rho}{2}
# \sum_{\text{links}} \delta_{ij}^2 .
# $$
#
# This is the *augmented Lagrangian*. The last term alone would leave a small miss, unless $\rho$
# were huge. The *multiplier* $\eta_{ij}$ is a steady force that can take over its work. At a
# minimum of $J$, the link pushes with the total force $\eta_{ij} - \rho \delta_{ij}$. We make that
# the new $\eta_{ij}$ and minimise again. When the multipliers stop changing, every miss is 0.
#
# To minimise, we need the gradient. Let $M$ be the symmetric matrix with half of each link's total
# force at $(i, j)$ and half at $(j, i)$. Then the gradient of $J$ is $2(\bar L - M)V$. A row must
# keep its length, so only the part of its gradient at a right angle to the row counts. In the code,
# SciPy's L-BFGS-B, a search downhill that needs only gradients, moves free rows `U`. We scale them
# to get `V`, which divides the gradient by their lengths.


# %%
def forces_on(pairs, values, n):
    M = np.zeros((n, n))
    M[tuple(pairs.T)] = values / 2
    return M + M.T


def augmented_lagrangian(flat, L_bar, pairs, b, eta, rho):
    U = flat.reshape(len(L_bar), -1)
    length = np.linalg.norm(U, axis=1, keepdims=True)
    V = U / length
    miss = (V @ V.T)[tuple(pairs.T)] - b
    value = np.sum(V * (L_bar @ V)) - eta @ miss + rho / 2 * miss @ miss
    G = 2 * (L_bar - forces_on(pairs, eta - rho * miss, len(L_bar))) @ V
    return value, ((G - V * np.sum(G * V, axis=1, keepdims=True)) / length).ravel()


def solve(L_bar, pairs, b, V, rounds=15, rho=20):
    eta = np.zeros(len(pairs))
    for _ in range(rounds):
        found = minimize(
            augmented_lagrangian,
            V.ravel(),
            (L_bar, pairs, b, eta, rho),
            "L-BFGS-B",
            jac=True,
            options={"ftol": 1e-15, "gtol": 1e-9},
        )
        V = found.x.reshape(V.shape)
        V = V / np.linalg.norm(V, axis=1, keepdims=True)
        eta = eta - rho * ((V @ V.T)[tuple(pairs.T)] - b)
    return V, eta


# %%
rng = np.random.default_rng(0)
pairs, b = np.array([(0, 5)]), np.zeros(1)
V, eta = solve(L_bar, pairs, b, rng.normal(1, 0.5, (6, 2)))

kernel = ssl_lib.learn_kernel(S, [], pairs, link_neighbors=0)
assert_allclose(V @ V.T, kernel.factor @ kernel.factor.T, atol=1e-3)

# %% [markdown]
# ## The dual bound
#
# In the factor the problem is no longer convex, and a search downhill can get stuck. How would we
# know? Write *all* the equalities, the diagonal's too, as $A_e \bullet K = b_e$. For a link, $A_e$
# has $\tfrac12$ at $(i, j)$ and at $(j, i)$; for the diagonal, a single 1 at $(i, i)$. Choose any
# number $\eta_e$ for each, and set $\Omega = \bar L - \sum_e \eta_e A_e$. For every feasible
# $K = VV^\top$, of any rank,
#
# $$
# \bar L \bullet K = \sum_e \eta_e b_e + \Omega \bullet K \;\ge\; \sum_e \eta_e b_e + n \,
# \mu_{\min}(\Omega).
# $$
#
# The inequality holds because $\Omega \bullet K$ is the sum of $z^\top \Omega z$ over the columns
# $z$ of $V$. Each term is at least $\lVert z \rVert^2$ times the least eigenvalue of $\Omega$, and
# the squared lengths add up to $n$. So any choice of $\eta$ gives a number that no kernel can go
# below, the *dual bound*. That is *weak duality*, and the distance from a kernel's objective to the
# dual bound is the *gap*. A feasible kernel with no gap is optimal.
#
# The solver has already found good numbers. For the links, take its multipliers. At its minimum,
# row $i$ of $(\bar L - M)V$ is a multiple of $v_i$, since nothing is left at a right angle. Take
# that multiple as the diagonal's $\eta_i$. Then $\Omega = \bar L - M - \operatorname{diag}(\eta_i)$
# has $\Omega V = 0$, so $\Omega \bullet K = 0$, and the gap is exactly $-n \mu_{\min}(\Omega)$.


# %%
def certificate(L_bar, pairs, b, V, eta):
    """The dual bound, and the eigenvalues and eigenvectors of Omega."""
    pulled = L_bar - forces_on(pairs, eta, len(L_bar))
    diagonal = np.sum(V * (pulled @ V), axis=1)
    values, vectors = np.linalg.eigh(pulled - np.diag(diagonal))
    return diagonal.sum() + eta @ b + len(L_bar) * values[0], values, vectors


bound = certificate(L_bar, pairs, b, V, eta)[0]
assert_allclose(bound, kernel.objective, atol=1e-4)
print(f"objective {np.sum(V * (L_bar @ V)):.5f}, dual bound {bound:.5f}")

# %% [markdown]
# The inequalities of {doc}`neighbours` need one change. If only $A_e \bullet K \ge b_e$ is known,
# then $\eta_e A_e \bullet K \ge \eta_e b_e$ holds only for $\eta_e \ge 0$. So a lower limit's
# multiplier must be at least 0, and an upper limit's at most 0.
#
# ## Getting unstuck
#
# Suppose that $\Omega$ has a negative eigenvalue, with eigenvector $u$. Adding $t u$ to
# $V$ as a new column adds $t^2 uu^\top$ to $K$. The links' forces charge for their part of that,
# and scaling row $i$ back to length 1 takes away $t^2 u_i^2$ times the diagonal's $\eta_i$. In all,
# for a small $t$, $J$ changes by $t^2 u^\top \Omega u < 0$. A failed proof thus points the way
# downhill. Here we give 60 of the sample's texts 15 cannot-links, start in a plane, and add columns
# until the proof succeeds.

# %%
texts = ssl_lib.load_sample().texts[:60]
S60 = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(texts))[0])
L60 = normalised_laplacian(S60)
links, zeros = np.arange(30).reshape(15, 2), np.zeros(15)

factor, history = rng.normal(size=(60, 2)), []
while True:
    factor, forces = solve(L60, links, zeros, factor)
    bound, values, vectors = certificate(L60, links, zeros, factor, forces)
    history.append((factor.shape[1], np.sum(factor * (L60 @ factor)), bound, values))
    if values[0] > -1e-5:
        break
    factor = np.column_stack([factor, 0.3 * vectors[:, 0]])

proved = ssl_lib.learn_kernel(S60, [], links, link_neighbors=0)
assert_allclose(history[-1][1], proved.objective, atol=1e-3)

# %% tags=["hide-input"]
ranks, objectives, bounds, spectra = zip(*history, strict=True)
figure, (left, right) = subplots(1, 2, height=2.9)
left.plot(ranks, objectives, "o-", label="objective")
left.plot(ranks, bounds, "s-", label="dual bound")
left.set(xlabel="columns of V", xticks=ranks, ylabel="value")
left.legend()
for rank, spectrum, color in zip(ranks, spectra, COLORS[2:], strict=False):
    right.plot(range(1, 9), spectrum[:8], ".-", color=color, label=f"{rank} columns")
right.axhline(0, color=GREY, linewidth=0.8)
right.set(xlabel="the least eigenvalues of Ω, in order", ylabel="eigenvalue")
right.legend()
show(
    figure,
    "The objective and its dual bound, as columns are added. They meet when Ω has no "
    "negative eigenvalue left. Ω always has a zero eigenvalue for each column that V uses.",
)

# %% [markdown]
# `learn_kernel` works in this way, with three refinements. It takes Newton steps, which use second
# derivatives too. It raises $\rho$ when the misses shrink too slowly. And it merges must-linked
# documents into one row beforehand: $k_{ij} = 1$ is the extreme of what unit vectors can do, so
# only an ever larger force could reach it. It returns the `gap`, and the largest miss as
# `violation`. {doc}`speed` races it against a general solver.
#
# ## When there is no answer
#
# Links can ask the impossible. Then the multipliers grow without end, and the dual bound rises
# with them. How high is too high? For any $z$, expanding the square gives
#
# $$
# z^\top (2I - \bar L)\, z \;\ge\; \tfrac12 \sum_{i,j} s_{ij}
#   \left(\frac{z_i}{\sqrt{D_{ii}}} + \frac{z_j}{\sqrt{D_{jj}}}\right)^2 \;\ge\; 0.
# $$
#
# Summing over the columns of $V$ shows that $\bar L \bullet K \le 2n$ for every kernel. So a dual
# bound above $2n$ proves that no kernel meets the constraints. Three vectors cannot all be
# opposite:

# %%
triangle, opposite = np.array([(0, 3), (0, 5), (3, 5)]), -np.ones(3)
stuck, forces = solve(L_bar, triangle, opposite, rng.normal(size=(6, 4)))
bound = certificate(L_bar, triangle, opposite, stuck, forces)[0]
assert bound > 2 * 6
print(f"dual bound {bound:.0f}, and no kernel can be above 12")

# %% [markdown]
# ## Where it breaks
#
# **A problem that is only just feasible.** Three vectors at 120° to each other, as `d_cannot=-0.5`
# asks of a triangle of cannot-links, have no room to move. The forces needed are again unbounded,
# and the gap may not close. `learn_kernel` then raises `RuntimeError`, and does not pass off what
# it has.
#
# **The proof is of the program alone.** An optimal kernel can be a useless one, as {doc}`collapse`
# shows.
#
# ## Exercises
#
# **1. By hand.** With no links, take every $\eta_i = 0$. What is the dual bound? Is it reached?
#
# :::{dropdown} Solution
# Then $\Omega = \bar L$, whose least eigenvalue is 0, so the bound is 0. The optimum is all ones,
# with objective $n - \sum_{i,j} \bar s_{ij}$. That is 0 if all degrees are equal, and otherwise a
# little more. The choice $\eta_i = 1 - \sum_j \bar s_{ij}$ closes the gap.
# :::
#
# **2. In code.** Any multipliers give a dual bound. For the six headlines and `pairs`, set `bounds`
# to the bounds from `V` with the link's multiplier multiplied by 0, 0.5, 1 and 2.

# %% tags=["solution"]
bounds = [certificate(L_bar, pairs, b, V, scale * eta)[0] for scale in (0, 0.5, 1, 2)]
print(np.round(bounds, 3))

# %% tags=["check"]
assert len(bounds) == 4, "Give one bound for each scale."
assert np.isclose(bounds[2], kernel.objective, atol=1e-4), (
    "The solver's own multiplier should close the gap."
)
assert np.isclose(bounds[0], certificate(L_bar, pairs, b, V, 0 * eta)[0]), (
    "Scale only the multiplier, and keep V."
)
assert max(bounds) <= kernel.objective + 1e-4, "No bound can be above the optimum."

# %% [markdown]
# **3. To explore.** For random sets of 5 to 100 cannot-links on the sample, draw the rank of the
# optimal kernel against the number of links. Does it follow the links' number, or their pattern?
#
# :::{dropdown} What to look for
# Count the eigenvalues above a small threshold. Compare separate pairs with links that share
# documents: a set of documents that all cannot-link needs a dimension for each.
# :::
