# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A clustering that listens
#
# A person has a pile of texts, and will answer a few "same or different?" questions. We want good
# clusters before the first answer, and better ones after each. {doc}`collapse` showed what to start
# from: centring, a force that keeps the clusters from running together. We add a sparse graph, so
# that the method scales.
#
# By the end of this chapter you will be able to derive each step of `ConstrainedClustering`, and
# say what it is worth.

# %%
from itertools import product

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.special import softmax

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_intervals, say, show, show_table, subplots
from ssl_book.toys import HEADLINES

# %% [markdown]
# ## Mean-field updates
#
# Paper B lets each document's vector point anywhere. If we want $C$ clusters, we can allow only $C$
# directions, one axis for each. Then $k_{ij}$ is 1 when two documents share a cluster and 0
# otherwise, and maximising $A \bullet K$ is seeking the partition that keeps most similarity $A$
# inside its clusters.
#
# There are too many partitions to try. So we hold a *belief* for each document: $q_{ic}$, the
# probability that it is in cluster $c$. If the other documents follow their beliefs, the
# similarity that document $i$ can expect from joining cluster $c$ is
#
# $$
# f_{ic} = \sum_{j \ne i} a_{ij} \, q_{jc} .
# $$
#
# This is its *field*. It renews its belief by a softmax of the field, and so does every other
# document, again and again. These are *mean-field updates*.
#
# **The similarity** has two parts. The *local* part is a normalised neighbour graph, with
# $3 \log_2 n$ neighbours. The *global* part is $h_i \cdot h_j$, from the smoothed vectors of
# {doc}`choosing`. Those are centred, so unlike documents repel, which is the mend of the last
# chapter. The global part is scaled to 0.3 of the local part's size (`global_weight`).
#
# **The balance.** A large cluster has a stronger field merely by being large. Dividing by its size
# would cure that, but would push all clusters toward one size. We go part of the way, and divide by
# its size to the power 0.4 (`balance`).
#
# **The scale.** The field has no natural unit. We take each document's mean away, and scale the
# rest so that a typical document's best cluster gets $2(1 + \ln C)$. It grows with $C$ because the
# best cluster has more rivals.

# %%
X = ssl_lib.TextEncoder().fit_transform(HEADLINES)
graph = ssl_lib.build_graph(X)
H = graph.points.H

W = (graph.neighbors + graph.neighbors.T).toarray()
local = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
everyone = H @ H.T * (1 - np.eye(6))
A = local + 0.3 * everyone * np.linalg.norm(local) / np.linalg.norm(everyone)


def field(Q):
    f = A @ Q / (Q.mean(axis=0) + 0.001) ** 0.4
    f -= f.mean(axis=1, keepdims=True)
    return f * 2 * (1 + np.log(Q.shape[1])) / f.max(axis=1).mean()


Q = np.full((6, 2), 0.5)
Q[0] = 0.6, 0.4  # only headline 0 has a leaning
steps = [Q]
for _ in range(30):
    steps.append(0.3 * steps[-1] + 0.7 * softmax(field(steps[-1]), axis=1))

model = ssl_lib.ConstrainedClustering(2).fit(X)
assert_allclose(model.confidence_, steps[-1].max(axis=1), atol=1e-4)

# %% tags=["hide-input"]
beliefs = pd.DataFrame([Q[:, 0] for Q in steps[:5]], columns=HEADLINES).T
show_table(beliefs.rename_axis(columns="belief in the first cluster, at step"))

# %% [markdown]
# Headline 0 has no pull on itself, so at first it wavers; then the neighbours that it won bring it
# back. Where the beliefs come to rest, they are the estimator's `confidence_`.
#
# All documents move at once, so two neighbours can swap clusters again and again. To damp that,
# each step keeps 0.3 of the old belief.
#
# ## What a link says
#
# Suppose that a person is wrong with the chance $\epsilon$, which may be 0. If document $j$ has the
# belief $q_j$, and document $i$ were in cluster $c$, the answer "same" would have had the chance
#
# $$
# m_{j \to i}(c) = (1 - \epsilon) \, q_{jc} + \epsilon \, (1 - q_{jc}),
# $$
#
# and "different" the same with $q_{jc}$ and $1 - q_{jc}$ exchanged. By Bayes' rule, $i$'s belief is
# its softmax of the field, times this *message*, scaled to add up to 1. With several links, the
# messages multiply. The belief that $j$ puts into its message must leave out what it heard from
# $i$, or $i$ would hear its own echo.
#
# This is *belief propagation*. If the links form no cycle, it is exact. Here are three documents in
# a chain: 0 and 1 are said to be the same, and 1 and 2 to differ. Messages pass from the two ends
# to the middle, and back. We check the beliefs against a sum over all the partitions.

# %%
f = np.array([[2.0, 0], [0, 0.5], [0, 0.2]])  # 0 leans one way; 1 and 2 the other
epsilon = 0.1


def log_message(logits, same):
    q = softmax(logits) if same else 1 - softmax(logits)
    return np.log((1 - epsilon) * q + epsilon * (1 - q))


from_0, from_2 = log_message(f[0], same=True), log_message(f[2], same=False)
to_0 = log_message(f[1] + from_2, same=True)  # without from_0: no echo
to_2 = log_message(f[1] + from_0, same=False)
believed = softmax(f + np.array([to_0, from_0 + from_2, to_2]), axis=1)

exact = np.zeros((3, 2))
for clusters in product(range(2), repeat=3):
    agrees = np.array([clusters[0] == clusters[1], clusters[1] != clusters[2]])
    prior = np.exp(f[range(3), clusters].sum())
    exact[range(3), clusters] += prior * np.where(agrees, 1 - epsilon, epsilon).prod()
exact /= exact.sum(axis=1, keepdims=True)

assert_allclose(believed, exact)
print("Belief in the first cluster, before:", softmax(f, axis=1)[:, 0].round(2))
print("And after:", believed[:, 0].round(2))

# %% [markdown]
# With $\epsilon = 0$, must-linked documents are first merged into one, whose field is the sum of
# theirs.
#
# Now put the two ideas together, on the headlines. A person says that headlines 0 and 3 are the
# same. Each update passes the field through that link, and again we arrive where the estimator
# does, if we switch off its one further step, which comes next.

# %%
Q = steps[-1]
for _ in range(30):
    logits = field(Q)
    messages = log_message(logits[3], same=True), log_message(logits[0], same=True)
    logits[[0, 3]] += messages
    Q = 0.3 * Q + 0.7 * softmax(logits, axis=1)

model = ssl_lib.ConstrainedClustering(2, error_rate=epsilon, link_spread=0)
model.fit(X, must_link=[(0, 3)])
assert_allclose(model.confidence_, Q.max(axis=1), atol=2e-3)

# %% [markdown]
# ## Making the neighbours follow
#
# A linked document's new belief reaches its neighbours through their fields, but it is one among
# dozens. Paper B's idea was that the neighbours should follow, and it ordered them to. We do so
# only as far as the link was *news*.
#
# Add a term $h_i \cdot b_c$ to the field, and choose the weights $b_c$ to make the answers likely.
# Under the field, a partition that puts each $i$ in cluster $c_i$ has a chance in proportion to
# $e^{\sum_i f_{i c_i}}$. So, with both sums over all partitions,
#
# $$
# \text{likelihood} = \frac{\sum e^{\sum_i f_{i c_i}} \Pr(\text{answers} \mid \text{partition})}
#   {\sum e^{\sum_i f_{i c_i}}} .
# $$
#
# Differentiating either sum by $f_{ic}$ keeps just the partitions with $c_i = c$. The derivative of
# its log is then their share of that sum, which is a belief: with the links above, and without them
# below. So
#
# $$
# \frac{\partial \ln \text{likelihood}}{\partial f_{ic}} = q_{ic}^{\text{with}} -
# q_{ic}^{\text{without}} = r_{ic},
# $$
#
# which we call the *surprise*. With a penalty $\lVert b_c \rVert^2 / 2\gamma$, the best weights
# satisfy $b_c = \gamma \sum_i r_{ic} h_i$. So document $j$'s field gains
#
# $$
# \gamma \sum_{i \text{ linked}} (h_j \cdot h_i) \, r_{ic}, \qquad \gamma = 2 .
# $$
#
# Each surprise spreads to the documents like the surprised one, and $\gamma$ is `link_spread`. A
# link that confirms what we were sure of has $r$ near 0, and disturbs nothing.
#
# We can check the surprise on the three documents above, by nudging the first one's field.


# %%
def likelihood(f):
    every = np.array(list(product(range(2), repeat=3)))
    prior = np.exp(f[range(3), every].sum(axis=1))
    agrees = np.array([every[:, 0] == every[:, 1], every[:, 1] != every[:, 2]])
    return prior @ np.where(agrees, 1 - epsilon, epsilon).prod(axis=0) / prior.sum()


nudge = np.array([[1e-6, 0], [0, 0], [0, 0]])
slope = np.log(likelihood(f + nudge) / likelihood(f)) / 1e-6
assert_allclose(slope, exact[0, 0] - softmax(f[0])[0], atol=1e-5)

# %% [markdown]
# ## Many runs, one answer
#
# The beliefs settle near where they start. So we make 24 runs at once (`n_init`), or as few as 4 on
# a large problem. Half start from k-means on $H$. The other half cut the documents into $2C$ pieces
# and join the nearest by average linkage (`agglomerative_starts`), which can give clusters of very
# different sizes.
#
# The links then judge the runs. A run's weight is the likelihood that its field gives to the
# answers, to the power 0.3 (`likelihood_power`), since runs are surer than they should be. We put
# the runs' beliefs side by side, scaled by the roots of those weights, so that the dot product of
# two rows is the probability that the two documents share a cluster. That is a learned kernel
# again. k-means on those rows gives the *consensus*, and a few more updates settle it.
#
# An earlier result, given as `start`, gets a run of its own, with seven times the weight of all the
# others before the links judge. So the clusters stay familiar from one batch of answers to the
# next.
#
# Last, each document takes its best cluster. If that breaks a cannot-link, a search moves documents
# until none is broken. With three or more clusters this is *graph colouring*: giving the two ends
# of every edge different colours. For that, no fast method is known, so the search is bounded, and
# its error message tells *impossible* from *not found*.
#
# ## At work

# %%
sample = ssl_lib.load_sample()
rows = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
texts = [sample.texts[i] for i in rows]
truth = np.array([sample.labels[i][0] for i in rows])
X = ssl_lib.TextEncoder().fit_transform(texts)
C = len(set(truth))

pairs = np.random.default_rng(0).permutation(len(rows))[:100].reshape(50, 2)
same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
model = ssl_lib.ConstrainedClustering(C).fit(
    X, must_link=pairs[same], cannot_link=pairs[~same]
)
clusters = model.describe(texts, n_words=5)

# %% tags=["hide-input"]
unlinked = ssl_lib.ConstrainedClustering(C).fit_predict(X)
say(
    f"The NMI is {ssl_lib.nmi(truth, unlinked):.2f} with no links, and "
    f"{ssl_lib.nmi(truth, model.labels_):.2f} with 50 random ones."
)
show_table(
    clusters.rename_axis(None).assign(
        words=clusters["words"].map(", ".join),
        typical=[
            texts[typical[0]].partition(". ")[0] for typical in clusters["typical"]
        ],
    )
)

# %% [markdown]
# A cluster's words are those with the greatest $p \ln (p / p')$, where $p$ is the share of its
# documents that have the word, and $p'$ the share of the others. Its typical documents are those
# nearest to its mean.
#
# Now let the person slip on the first five answers. With `error_rate`, the links are evidence that
# the texts can outweigh.

# %%
heard = same ^ (np.arange(50) < 5)
doubting = ssl_lib.ConstrainedClustering(C, error_rate=0.1)
doubting.fit(X, must_link=pairs[heard], cannot_link=pairs[~heard])
print("Wrong:    ", sorted(np.sort(pairs[:5]).tolist()))
print("Overruled:", doubting.overruled_.tolist())

# %% [markdown]
# ## What each part is worth
#
# We change one keyword at a time, on samples of the training parts: five classes of equal size, of
# halving sizes, and cut to 30 words a text. The constants were chosen on other samples of these
# same parts, so this shows why the parts are there, and {doc}`answers` is the test.

# %% tags=["remove-input"]
ablation, run = results("pairs_ablation")

# %% tags=["hide-input"]
CASE = ["corpus", "shape", "seed"]
kinds = {
    "none": "no links",
    "random": f"{run['n_links']} random",
    "chosen": f"{run['n_links']} chosen",
}
small = ablation[ablation["shape"] != "all classes"]
variants = small.loc[small["links"] == "none", "variant"].unique()[1:]
variants = variants[variants != "neither of the two"]
figure, axes = subplots(1, 3, height=3.9, sharey=True, sharex=True)
for ax, (kind, title) in zip(axes, kinds.items(), strict=True):
    scores = small[small["links"] == kind].pivot(
        index=CASE, columns="variant", values="nmi"
    )
    change = scores.reindex(columns=variants).sub(scores["the default"], axis=0)
    uneven = change.index.get_level_values("shape") == "uneven"
    parts = {"equal sizes": ~uneven, "uneven sizes": uneven}
    for (name, part), shift, color in zip(
        parts.items(), [-0.15, 0.15], COLORS, strict=False
    ):
        draw_intervals(
            ax,
            {v: estimate(change.loc[part, v]) for v in variants},
            shift=shift,
            color=color,
            label=name,
        )
    mean = scores["the default"].mean()
    ax.set(title=f"{title}: {mean:.3f}", xlabel="change in NMI")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
show(
    figure,
    "The change in NMI when one part is changed, with 95% intervals. Each title "
    "gives the default's mean. A part earns its place where its row lies to the left "
    "of the line. "
    "The chosen questions are the default's own, which favours it in the last panel.",
)

# %% [markdown]
# ### Where classes are uneven or many
#
# An average over small samples can hide a part's worth. So we look at the global similarity and the
# agglomerative starts shape by shape, and add one more shape: 2,000 random documents of a corpus,
# with *all classes* at their natural sizes. Those of 20 Newsgroups are about equal. Banking77 has
# many small ones, and Reuters has two large ones and a long tail.

# %% tags=["hide-input"]
removals = ["no global similarity", "no agglomerative starts", "neither of the two"]
shape = ablation["shape"]
named = ablation.assign(
    sample=shape.where(shape != "all classes", shape + ", " + ablation["corpus"])
).sort_values("shape", key=lambda s: s.map(run["shapes"].index), kind="stable")
figure, axes = subplots(1, 2, height=4.2, sharey=True, sharex=True)
for ax, kind in zip(axes, ["none", "random"], strict=True):
    scores = named[named["links"] == kind].pivot(
        index=["sample", *CASE], columns="variant", values="nmi"
    )
    change = scores[removals].sub(scores["the default"], axis=0)
    for name, shift, color in zip(removals, [-0.22, 0, 0.22], COLORS, strict=False):
        rows = {s: estimate(change.loc[s, name]) for s in named["sample"].unique()}
        draw_intervals(ax, rows, shift=shift, color=color, label=name)
    ax.set(title=kinds[kind], xlabel="change in NMI")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    figure,
    "The change in NMI without either part and without both, with 95% intervals. "
    "The five-class shapes pool the corpora. Each row of all classes rests on "
    f"{min(run['n_large_seeds'], run['n_seeds'])} samples.",
)

# %% [markdown]
# **With classes of equal size, neither part matters much.** That holds for five classes, and for
# all of 20 Newsgroups.
#
# **With a few uneven classes, the starts matter.** k-means tends to split a large class and to join
# small ones, and the updates seldom undo that.
#
# **With many classes, the global similarity matters:** a little on Banking77, and more on Reuters,
# whose classes are uneven too. There the starts alone add little.
#
# A person with a new pile of texts seldom knows which case it is, so the default keeps both.
#
# ## How many clusters?
#
# With `n_clusters=None`, the documents are cut into $3\sqrt n$ pieces, at most 300. We then join,
# again and again, the two whose edges most exceed chance. At each count, let $s$ be the share of
# the graph's weight that lies inside clusters. If cluster $c$ holds the share $g_c$ of all the
# edges' ends, edges thrown at random would give $\sum_c g_c^2$. Finer clusters beat chance by more,
# but cut more edges, and the proposal is the count with the greatest
#
# $$
# s^{2.5} \ln \frac{s}{\sum_c g_c^2} .
# $$
#
# A coarser and a finer count are offered too, with the powers 5 and 1.5. This rule is a rule of
# thumb, whose power we chose on the training parts. The links play no part in it, except that the
# count must leave room for them all.

# %% tags=["remove-input"]
counts, _ = results("cluster_counts")


# %% tags=["hide-input"]
def cell(rows):
    low, middle, high = rows["n_clusters"].quantile([0, 0.5, 1], "lower")
    spread = f" ({low}–{high})" if low < high else ""
    return f"{middle}{spread}\nNMI {rows['nmi'].mean():.2f}"


cells = counts.groupby(["size", "corpus", "choice"], sort=False).apply(cell).unstack()
cells.insert(0, "documents", counts.groupby(["size", "corpus"])["n_documents"].max())
order = ["documents", "true", "coarser", "proposed", "finer"]
show_table(cells[order].rename_axis([None, None]).rename_axis(columns=None))

# %% [markdown]
# Each cell gives the median count, its range over the seeds, and the NMI of the clusters at that
# count.
#
# ## Where it breaks
#
# **A corpus has no one count.** News has sections, and within them running stories. The proposal
# finds a level at which the texts hang together, which need not be the level of someone's labels.
#
# **The links must be about something in the texts.** If the person groups by a feature that the
# words do not show, the links are honoured, and the other documents learn nothing.
#
# **`confidence_` ranks documents, and is no probability.** Neighbours that agree with each other
# grow too sure.
#
# ## Exercises
#
# **1. By hand.** There are five clusters. Document $j$ is surely in cluster 1, and $i$ has no
# leaning. What does $i$ believe after the answer "same", and after "different", if
# $\epsilon = 0.1$?
#
# :::{dropdown} Solution
# "Same" gives the message $(0.9, 0.1, 0.1, 0.1, 0.1)$, so the belief in cluster 1 is
# $0.9/1.3 = 0.69$. "Different" gives $(0.1, 0.9, 0.9, 0.9, 0.9)$: 0.03 for cluster 1, and 0.24 for
# each other. With many clusters, a cannot-link says little.
# :::
#
# **2. In code.** Find one cannot-link that makes the two clusters of the six headlines something
# other than grain and oil. Put it in `link`.

# %% tags=["solution"]
link = (0, 2)

# %% tags=["check"]
six = ssl_lib.TextEncoder().fit_transform(HEADLINES)
labels = ssl_lib.ConstrainedClustering(2).fit_predict(six, cannot_link=[link])
assert ssl_lib.nmi([0, 0, 0, 1, 1, 1], labels) < 0.99, (
    "That link agrees with grain and oil, so it is no surprise. Try one within a group."
)

# %% [markdown]
# **3. To explore.** Ask for three clusters of the sample, and answer random pairs as someone who
# groups its categories in a way of your own. How many answers does it take for the clusters to
# follow you?
#
# :::{dropdown} What to look for
# Compare a grouping that joins similar categories with one that joins unlike ones. Count the
# must-links apart from the cannot-links: which kind does the work?
# :::
