# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which questions to ask
#
# Draw two news stories at random, and you can usually guess the answer: different. A person who
# tells us so has spent their time, and taught us nothing. Which pairs are worth their attention?
#
# By the end of this chapter you will be able to measure what a question is worth, and run the loop
# of asking, answering and clustering.

# %%
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.stats import bernoulli

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_intervals, show, show_table, subplots

# %% [markdown]
# ## Five documents
#
# Here are beliefs about five documents and three clusters. Two documents are sure, and three in
# doubt.

# %%
Q = pd.DataFrame(
    [[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0], [0.5, 0.5, 0], [0.1, 0.1, 0.8]],
    index=["sure A", "sure B", "torn", "torn too", "leaning C"],
    columns=["A", "B", "C"],
)
show_table(Q, digits=1)

# %% [markdown]
# If the beliefs are independent, the chance of the answer "same" is
# $p_{ij} = \sum_c q_{ic} q_{jc}$. An answer that we can foresee tells us nothing. A truthful answer
# depends only on the clusters, so all its uncertainty is about them, and what it tells us is its
# entropy:
#
# $$
# \text{bits}_{ij} = -p_{ij} \log_2 p_{ij} - (1 - p_{ij}) \log_2 (1 - p_{ij}).
# $$
#
# That is at most one bit, at $p_{ij} = 1/2$.

# %%
p = (Q @ Q.T).clip(1e-12, 1 - 1e-12)
bits = -p * np.log2(p) - (1 - p) * np.log2(1 - p)
assert_allclose(bits, bernoulli.entropy(p) / np.log(2), atol=1e-9)
show_table(bits.mask(np.eye(5, dtype=bool)))

# %% [markdown]
# Two kinds of pair give a whole bit, but they are not equally useful. Set *torn* against *sure A*,
# and either answer settles it. Set it against *torn too*, and we learn that they go together or
# apart, yet neither has a cluster. So we ask about a document in doubt, against a sure one.
#
# ## The rule
#
# **Anchors.** Each cluster gets an *anchor*: a member of its largest must-linked group, and among
# those the most typical. As answers come in, the anchors' groups grow, until they are much like
# labelled classes without names.
#
# **First, test the clusters.** If two clusters are really one class, every document may be sure and
# still be wrong. So we first ask whether each anchor differs from that of the nearest cluster.
#
# **Uncertainty.** To ask where the bits are most is called *uncertainty sampling*. For each
# document and anchor, $p_{ij}$ comes from two sources: 0.6 from the consensus of {doc}`clustering`,
# and 0.4 (`committee_weight`) from its separate runs. The runs add the doubt about whole regions,
# which go with one cluster in some runs and with another in others. To ask where several models
# disagree is called *query by committee*.
#
# **Density.** An answer spreads, so it is worth more among other doubtful documents. Let a
# document's *doubt* be its most bits against any anchor, and $g_i$ the size of its must-linked
# group. Then, with the `density_power` 0.35,
#
# $$
# \text{worth}_{ij} = \text{bits}_{ij} \Big(g_i \sum_{j'} w_{ij'} \, \text{doubt}_{j'}\Big)^{0.35} .
# $$
#
# **Diversity.** Questions in one batch cannot learn from each other. After choosing a document $i$,
# we multiply the worth of each $j$ by $1 - 0.9 \max(h_i \cdot h_j, 0)^2$, where 0.9 is `diversity`.
#
# **Nothing that follows.** Must-links join documents into groups, and a cannot-link between two
# members parts their whole groups. No pair is offered within a group or between parted groups.
#
# ## At work
#
# The sample's categories play the person.

# %%
sample = ssl_lib.load_sample()
rows = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
texts = [sample.texts[i] for i in rows]
truth = np.array([sample.labels[i][0] for i in rows])
X, C = ssl_lib.TextEncoder().fit_transform(texts), len(set(truth))
graph = ssl_lib.build_graph(X)


def interview(ask, rounds=12):
    must, cannot, scores = [], [], []
    for number in range(rounds + 1):
        for i, j in ask(must, cannot) if number else ():
            (must if truth[i] == truth[j] else cannot).append((i, j))
        model = ssl_lib.ConstrainedClustering(C)
        model.fit(X, must_link=must, cannot_link=cannot, graph=graph)
        scores.append(ssl_lib.nmi(truth, model.labels_))
    return scores, must, cannot


def chosen(must, cannot):
    return ssl_lib.suggest_pairs(X, C, 5, must, cannot, graph=graph)


rng = np.random.default_rng(0)
scores, must, cannot = interview(chosen)
by_chance = [
    interview(lambda *_: rng.permutation(len(texts))[:10].reshape(5, 2))[0]
    for _ in range(5)
]

# %% tags=["hide-input"]
figure, ax = subplots(height=3)
answers = 5 * np.arange(len(scores))
ax.plot(answers, scores, "o-", color=COLORS[0], label="suggest_pairs")
ax.plot(answers, np.transpose(by_chance), color=COLORS[1], alpha=0.4)[0].set_label(
    "random pairs, five times"
)
ax.set(xlabel="answers", ylabel="NMI")
ax.legend()
show(
    figure,
    "NMI on the sample as answers arrive, five at a time. Most random answers "
    "confirm what the clustering already had, so those lines move little. In a "
    "single run, a true answer can "
    "also move a few texts the wrong way.",
)

headline = [text.partition(". ")[0] for text in texts]
asked = [(headline[i], headline[j], "same") for i, j in must[:3]]
asked += [(headline[i], headline[j], "different") for i, j in cannot[-2:]]
show_table(
    pd.DataFrame(asked, columns=["asked about", "against", "answer"]), index=False
)

# %% [markdown]
# ## Against simpler rules
#
# On real texts, we compare the rule with simpler ones that use the same clustering, and with itself
# in other batch sizes. A *sure* document is the surest of the other one's present cluster.

# %% tags=["remove-input"]
table, run = results("pairs_ablation")

# %% tags=["hide-input"]
CASE = ["corpus", "shape", "seed"]
default = table[table["variant"] == "the default"].pivot(
    index=CASE, columns="links", values="nmi"
)
others = table[table["links"] == "other questions"]
ways = others.pivot(index=CASE, columns="variant", values="nmi")
ways = ways.assign(
    **{"random pairs": default["random"], "batches of 5": default["chosen"]}
)
gains = ways.sub(default["none"], axis=0)
gains = gains[gains.mean().sort_values(ascending=False).index]
names = {
    name: f"suggest_pairs, {name}" if "batch" in name or "once" in name else name
    for name in gains
}

figure, ax = subplots(height=3)
draw_intervals(
    ax, {names[name]: estimate(gains[name]) for name in gains}, color=COLORS[0]
)
ax.set(xlabel=f"NMI gained from {run['n_links']} answers")
show(
    figure,
    "The gain over no links for each way of asking, with 95% intervals over the "
    "samples. The simpler rules ask in batches of five.",
)

# %% [markdown]
# What do the committee, density and diversity add? Here we switch them off, and ask in batches of
# 20. Each cell is the change in NMI, with its 95% interval.

# %% tags=["hide-input"]
criteria = table[table["links"] == "chosen, 20 at a time"].pivot(
    index=CASE, columns="variant", values="nmi"
)
change = criteria.drop(columns="the default").sub(criteria["the default"], axis=0)
samples = {"all": change, **dict(list(change.groupby("shape")))}
cells = {
    name: rows.apply(lambda values: f"{estimate(values):+.3f}")
    for name, rows in samples.items()
}
show_table(pd.DataFrame(cells).T.rename_axis(columns="change in NMI"))

# %% [markdown]
# ## Where it breaks
#
# **Pairs find classes slowly.** To show that a document starts a new class, it must be set against
# every class so far. For $C$ classes that is $C(C-1)/2$ questions, where $C$ labels would do. With
# many classes, ask for labels ({doc}`choosing`).
#
# **A class that no run sees raises no doubt.** If a few documents sit inside a large cluster in
# every run, they are not asked about until the doubtful ones run out.
#
# **The questions are the hard ones.** A person will err on them more often than on random pairs.
# Pass the same `error_rate` to `suggest_pairs` and to the clustering.
#
# ## Exercises
#
# **1. By hand.** With 20 equal clusters and no knowledge, how many bits does a random pair give?
#
# :::{dropdown} Solution
# The chance of "same" is 1/20, which gives $0.05 \times 4.32 + 0.95 \times 0.074 = 0.29$ bits. A
# label would give $\log_2 20 = 4.32$. Once the clustering is mostly right, the random pair gives
# far less still.
# :::
#
# **2. In code.** Answers imply others. Set `n_same` to the number of pairs that the list `must`
# implies are the same, its own included.

# %% tags=["solution"]
group = np.arange(len(texts))
for i, j in must:
    group[group == group[i]] = group[j]
sizes = np.bincount(group)
n_same = (sizes * (sizes - 1) // 2).sum()
print(len(must), "must-links imply", n_same)

# %% tags=["check"]
step = np.eye(len(texts))
step[tuple(np.transpose(must))] = 1
reached = np.linalg.matrix_power(step + step.T, len(must)) > 0
assert n_same == (reached.sum() - len(texts)) // 2, (
    "Join the must-links into groups. A group of s documents has s(s - 1)/2 pairs."
)

# %% [markdown]
# **3. To explore.** Invent a rule for when to stop asking, from the answers alone. Try it on the
# sample.
#
# :::{dropdown} What to look for
# Before each batch, note which answers the present clustering expects. The questions are the most
# doubtful ones, so when even they bring no surprise, little is left to gain. What does your rule
# miss if two classes share a cluster?
# :::
