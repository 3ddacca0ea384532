# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Neighbour constraints
#
# Someone tells us that a takeover story and a currency story do not belong together. Surely that
# also says something about the story most like the takeover story? In {doc}`kernel`, a linked
# document often moved away alone. Paper B's own contribution {cite:p}`okabe` is to make its
# neighbours follow.
#
# By the end of this chapter you will be able to add those constraints to the program, explain why
# the paper can be read in two opposite ways, and recognise when the constraints cannot be met.

# %%
import cvxpy as cp
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.plots import COLORS, GREY, draw_arrows, show, show_table, subplots
from ssl_book.toys import HEADLINES

# %% [markdown]
# ## The idea

# %% tags=["hide-input"]
figure, axes = subplots(2, 2, height=4.2, sharex=True, sharey=True)
links = {"Must-link": (2.3, 0.45, "-"), "Cannot-link": (1.0, 2.7, "--")}
for row, (kind, (start, end, line)) in zip(axes, links.items(), strict=True):
    for ax, follow in zip(row, [False, True], strict=True):
        ax.plot([-end, end], [0, 0], line, color=GREY, zorder=0)
        for side, name, color in [(-1, "i", COLORS[0]), (1, "j", COLORS[1])]:
            for height, offset, marker in [
                (0, 0, "o"),
                (0.8, 0.3, "s"),
                (-0.8, 0.15, "s"),
            ]:
                moves = follow or marker == "o"
                before, after = (
                    side * (start + offset),
                    side * ((end if moves else start) + offset),
                )
                if moves:
                    ax.scatter(
                        before,
                        height,
                        90,
                        "white",
                        marker=marker,
                        edgecolors=color,
                        zorder=2,
                    )
                    arrow = {
                        "arrowstyle": "-|>",
                        "color": color,
                        "shrinkA": 7,
                        "shrinkB": 9,
                    }
                    ax.annotate("", (after, height), (before, height), arrowprops=arrow)
                size = 230 if marker == "o" else 90
                ax.scatter(after, height, size, [color], marker=marker, zorder=3)
            ax.text(
                side * end,
                0,
                f"${name}$",
                ha="center",
                va="center",
                color="white",
                zorder=4,
            )
        ax.set(xlim=(-3.5, 3.5), ylim=(-1.3, 1.3), xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="0.85")
    row[0].set_ylabel(kind)
axes[0, 0].set_title("The link alone (KK-MEANS)")
axes[0, 1].set_title("With neighbour constraints (NKK-MEANS)")
show(
    figure,
    "A sketch of the idea in the paper's Figure 1. Circles are the linked documents and squares "
    "their nearest neighbours; hollow marks show where they began. On the left, the linked pair "
    "moves and leaves its neighbours behind. On the right, they are made to follow.",
)

# %% [markdown]
# ## On the six headlines
#
# Take the cannot-link (0, 5) again. The nearest neighbour of headline 0 is headline 1, so 1 too
# should come no closer to 5 than it was. They share no word, so we ask for $k_{15} \le 0$. In the
# same way, 4 is the nearest neighbour of 5, and we ask for $k_{04} \le 0$.

# %%
S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
options = {
    "KK-MEANS": {"link_neighbors": 0},
    "NKK-MEANS (prose)": {"link_neighbors": 1},
    "NKK-MEANS (printed)": {"link_neighbors": 1, "direction": "printed"},
}
kernels = {
    name: ssl_lib.learn_kernel(S, [], [(0, 5)], **options[name]) for name in options
}

# %% tags=["hide-input"]
figure, axes = subplots(1, 2, height=2.8)
for ax, name in zip(axes, options, strict=False):
    draw_arrows(ax, kernels[name].factor, name)
show(
    figure,
    "The six arrows on their two principal axes, without and with one neighbour. On the right, "
    "headlines 1 and 4 have followed their linked neighbours, and the gap between grain and oil "
    "has widened.",
)

# %% [markdown]
# ## The constraints
#
# Let $(i, j)$ be a link, and $r$ one of the nearest neighbours of $i$. We want to say that $r$ ends
# up no farther from $j$, for a must-link, or no nearer, for a cannot-link, than it was. After
# learning, their similarity is $k_{jr}$. For their similarity before, the paper takes the
# normalised one, $\bar s_{jr} = -\bar l_{jr}$. So
#
# $$
# \begin{aligned}
# k_{jr} &\ge -\bar l_{jr} && \text{if } (i, j) \in \mathcal M, \\
# k_{jr} &\le -\bar l_{jr} && \text{if } (i, j) \in \mathcal C,
# \end{aligned}
# $$
#
# and the same with $i$ and $j$ exchanged. These are linear in $K$, so the problem is still an SDP.
# With them, the paper calls the method NKK-MEANS. Its experiment uses one neighbour.
#
# :::{admonition} Our reading
# The inequalities above say what the paper's **prose** says. The paper **prints** them the other
# way round, with $\le$ for a must-link. That would be right for a distance, but for a similarity it
# pushes a must-link's neighbours *away*. We follow the prose by default, and report both.
#
# We set no bound where $r$ is $j$ itself, or where $j$ and $r$ have a link of their own, since that
# entry is already fixed. A document that shares no word with $i$ is never its neighbour.
# :::
#
# ## In cvxpy


# %%
def nkk_objective(S, must, cannot, n_neighbours):
    S = S - np.diag(S.diagonal())
    scale = S.sum(axis=1) ** -0.5
    L_bar = np.eye(len(S)) - scale[:, None] * S * scale
    linked = {frozenset(link) for link in must + cannot}

    K = cp.Variable(S.shape, symmetric=True)
    constraints = [K >> 0, cp.diag(K) == 1]
    for link in must + cannot:
        constraints.append(K[link] == (1 if link in must else 0))
        for i, j in (link, link[::-1]):
            for r in np.argsort(-S[i], kind="stable")[:n_neighbours]:
                if S[i, r] > 0 and r != j and {j, r} not in linked:
                    constraints.append(
                        K[j, r] >= -L_bar[j, r]
                        if link in must
                        else K[j, r] <= -L_bar[j, r]
                    )
    return cp.Problem(cp.Minimize(cp.sum(cp.multiply(L_bar, K))), constraints).solve(
        cp.CLARABEL
    )


for must, cannot, count in [
    ([], [(0, 5)], 1),
    ([], [(1, 4)], 2),
    ([(0, 2)], [(0, 5)], 1),
]:
    kernel = ssl_lib.learn_kernel(S, must, cannot, link_neighbors=count)
    assert_allclose(kernel.objective, nkk_objective(S, must, cannot, count), atol=1e-4)

# %% [markdown]
# ## Who follows a link?
#
# On the sample's three categories, we give one cannot-link, between a takeover story and a currency
# story. Then we ask how similar each text has become to the currency story.

# %%
sample = ssl_lib.load_sample()
wanted = [("acq",), ("earn",), ("money-fx",)]
rows = [i for i, labels in enumerate(sample.labels) if labels in wanted]
truth = np.array([sample.labels[i][0] for i in rows])
S = ssl_lib.cosine_similarity(
    ssl_lib.tfidf(ssl_lib.tokenize(sample.texts[i] for i in rows))[0]
)

i, j = np.argmax(truth == "acq"), np.argmax(truth == "money-fx")
factors = {
    name: ssl_lib.learn_kernel(S, [], [(i, j)], **options[name]).factor
    for name in options
}
to_j = pd.DataFrame({name: V @ V[j] for name, V in factors.items()})

# %% tags=["hide-input"]
headlines = [sample.texts[row].partition(". ")[0] for row in rows]
r, s = np.argsort(-S[i])[1], np.argsort(-S[j])[1]
roles = {i: "i", r: "neighbour of i", j: "j", s: "neighbour of j"}
table = to_j.set_axis(headlines).iloc[list(roles)]
table.insert(0, "role", list(roles.values()))
show_table(table.map(lambda v: v if isinstance(v, str) else round(v, 2) + 0))

figure, axes = subplots(1, 2, height=2.6, sharex=True, sharey=True)
jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
categories, level = np.unique(truth, return_inverse=True)
for ax, name in zip(axes, options, strict=False):
    ax.scatter(to_j[name], level + jitter, 16, [COLORS[c] for c in level])
    for row, mark in [(i, "i"), (j, "j"), (r, "neighbour of i")]:
        place = to_j[name][row], level[row] + jitter[row]
        ax.annotate(
            mark, place, (4, 7 if row == r else -10), textcoords="offset points"
        )
    ax.set(
        title=name,
        xlabel="learned similarity to j",
        yticks=range(3),
        yticklabels=categories,
    )
show(
    figure,
    "Every text's learned similarity to the currency story j, after one cannot-link. The bound "
    "takes the neighbour of i all the way to i's side. The other texts remain in a crowd, though "
    "their categories stand in order within it.",
)

# %% [markdown]
# ## Where it breaks
#
# **The bounds are on another scale.** A normalised similarity is about $1/n$, while the learned
# ones are near 1. So "no farther than before" asks almost nothing of a must-link's neighbour, and
# "no nearer than before" is almost a new cannot-link.

# %%
S0 = S - np.diag(S.diagonal())
before = S0 / np.sqrt(np.outer(S0.sum(axis=1), S0.sum(axis=1)))
V = factors["KK-MEANS"]
print(
    f"Mean normalised similarity {before.mean():.3f}; mean kernel entry {(V @ V.T).mean():.3f}"
)

# %% [markdown]
# As printed, the roles are exchanged. The cannot-link's bound asks nothing, which is why the last
# column of the table above repeats the first, and a must-link *repels* the neighbours.
#
# **A neighbour can be wrong.** The nearest story is sometimes on another category, and its bound is
# enforced as strictly as a person's answer. It can even contradict true links. Among our headlines,
# the nearest neighbour of "Corn exports" is "Exporting oil". Three true links are then enough.

# %%
S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
try:
    ssl_lib.learn_kernel(S, must_link=[(3, 4), (4, 5)], cannot_link=[(2, 5)])
except ssl_lib.InfeasibleError as error:
    print(error)
else:
    raise AssertionError("These links should have no kernel")

# %% [markdown]
# The cannot-link sends the neighbour of 2, which is 3, away from 5. But the must-links glue 3 to 5.
#
# ## Exercises
#
# **1. By hand.** With $m$ links and $q$ neighbours, how many bounds can there be? Can adding them
# ever lower the optimal objective?
#
# :::{dropdown} Solution
# Each link has two ends, so there are at most $2mq$. A bound only removes kernels from the search,
# so the minimum stays or rises. A lower objective is not a better clustering: all ones has the
# lowest of all.
# :::
#
# **2. In code.** Give the headlines the one must-link (0, 2). Set `prose` and `printed` to the
# learned similarity of headlines 1 and 2 under each reading, with one neighbour.

# %% tags=["solution"]
prose, printed = (
    ssl_lib.learn_kernel(S, [(0, 2)], [], direction=direction)
    .factor[[1, 2]]
    .prod(axis=0)
    .sum()
    for direction in ("prose", "printed")
)
print(f"prose {prose:.2f}, printed {printed:.2f}")

# %% tags=["check"]
bound = S[1, 2] / np.sqrt((S[1].sum() - 1) * (S[2].sum() - 1))
assert np.isclose(prose, 1), (
    "By the prose nothing pushes apart, so the kernel is all ones."
)
assert np.isclose(printed, bound, atol=1e-4), (
    "As printed, the entry should rest on its bound."
)

# %% [markdown]
# **3. To explore.** On the sample, draw the mean NMI against the number of neighbours, from 0 to
# 10, for random sets of three links. Count the infeasible sets as you go.
#
# :::{dropdown} What to look for
# Each further neighbour moves more of a category, and is more likely to belong to another. Report
# the infeasible sets beside the mean: leaving them out in silence would flatter the method, as they
# are the sets whose neighbours were most wrong.
# :::
