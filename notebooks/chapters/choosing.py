# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Choosing what to label
#
# You have five thousand texts, no labels, and time to read twenty. TopicRank cannot help, since it
# needs every label before it picks one. Which twenty should you read? Letting a method choose
# them is called *active learning*.
#
# By the end of this chapter you will be able to encode texts in any language, smooth them over
# their graph, and choose documents that cover a corpus. You will also see how far paper A's own
# task can be pushed.

# %%
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import published, results
from ssl_book.plots import (
    COLORS,
    draw_graph,
    draw_intervals,
    layout,
    say,
    show,
    show_table,
    subplots,
)
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## Two of six
#
# A label helps the documents that resemble its own. So let each document be *covered* as well as
# its similarity to the nearest chosen document, and choose so as to raise the total cover. Take the
# squared cosine as the similarity, so that faint resemblances count for little.
#
# Headline 1 covers itself by 1, headline 0 by $0.82^2 = 0.67$ and headline 2 by $0.41^2 = 0.17$.
# No headline does better than that 1.83. Once it is chosen, headline 0 would add only 0.33, but
# headline 4 would add its own full 1.83.

# %% tags=["hide-input"]
S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
covered = (S[[1, 4]] ** 2).max(axis=0)
figure, ax = subplots(height=2.4)
names = [f"{i}: {text}\ncover {covered[i]:.2f}" for i, text in enumerate(HEADLINES)]
draw_graph(ax, S, POSITIONS, names, c=covered, cmap="Blues", vmin=0, vmax=1)
ax.margins(0.13, 0.8)
show(
    figure,
    "The cover after choosing headlines 1 and 4. Knowing no label, we have one of each subject.",
)

# %% [markdown]
# ## From texts to terms
#
# Paper A drops stop words, numbers and single letters. That suits news stories, but it makes "not
# good" a copy of "good", and "error 404" a copy of "error 500". So `TextEncoder` keeps every word,
# and gives each a weight. It needs no dictionary, and serves any language.
#
# - A word counts as itself and as its *stem*: its first five letters, without accents or an ending
#   such as *-s* or *-ing*. A star marks a stem.
# - Two words in a row count as a *pair*, or bigram, so that their order matters.
# - In a script without spaces, the terms are *character n-grams*: runs of one to three characters.

# %%
for text in ["Not exporting 404", "小麦"]:
    print(text, "→", list(ssl_lib.TextEncoder().fit([text]).vocabulary_))

# %% [markdown]
# A term that occurs $\mathrm{tf}$ times in a text, and in $\mathrm{df}$ of the $n$ texts, weighs
#
# $$
# (1 + \ln \mathrm{tf}) \left(\tfrac12 + \ln \frac{n + 1}{\mathrm{df}}\right).
# $$
#
# "Not" is half of a two-word answer, but tells little about the subject of a long report. So in a
# text of $m$ words, a stop word's weight is multiplied by $\sqrt2 \,/\, (1 + (m / 15)^2)$. That is
# 1.39 at two words, 0.71 at 15 and 0.03 at 100. Single characters of a script without spaces fade
# in the same way. Among a handful of texts even "the" can look rare, so a stop word's df is raised
# by five, up to $n$. A pair counts $\frac12 (1 - m / 20)$ in place of $1 + \ln \mathrm{tf}$, and
# not at all from 20 words on. These constants are measured and not derived. We chose them on the
# training parts of three corpora and of HWU64's commands, and on a sample of Japanese news.

# %%
answers = ["good", "not good", "error 404", "error 500"]
encoder = ssl_lib.TextEncoder()
x = encoder.fit_transform(answers).toarray()[1]


def idf(df):
    return 0.5 + np.log((len(answers) + 1) / df)


weights = {"good": idf(2), "good*": idf(2)}
weights["not"] = np.sqrt(2) / (1 + (2 / 15) ** 2) * idf(4)
weights["not good"] = (1 - 2 / 20) / 2 * idf(1)
expected = np.array(list(weights.values()))
columns = [encoder.vocabulary_[term] for term in weights]
assert_allclose(x[columns], expected / np.linalg.norm(expected))

# %% [markdown]
# ## Boilerplate
#
# A signature can be longer than the ticket above it. Its words are in few enough texts to have a
# high idf, so texts with one signature become each other's nearest neighbours. Wording of that kind
# is called *boilerplate*. To find it, we count how many distinct texts have each short line, and
# each run of eight words. This is *shingling*. A passage is set aside if three things hold.
#
# 1. At least five distinct texts have it. If it is only the last four to seven words of a longer
#    line, a twentieth of the texts must end so.
# 2. Those texts have free text besides. In a template, the repeated words are the message.
# 3. Without it, those texts are little more alike than any two. A subject line fails this test.
#
# Its words then count a thousandth as much. That decides nothing, but two texts that differ only
# there are still not copies. Here we sign the first 15 words of each sample text, and see how
# often a text's nearest neighbour has its signature. By chance, a third would.

# %%
sample = ssl_lib.load_sample()
openings = [" ".join(text.split()[:15]) for text in sample.texts]
signatures = [
    "Sent from my phone, so please excuse any typing slips",
    "This message is confidential. If it reached you in error, delete it",
    "Kind regards\nThe news desk\nVisit our website for more stories",
]
signed = [f"{text}\n{signatures[i % 3]}" for i, text in enumerate(openings)]


def same_signature(encoder):
    X = encoder.fit_transform(signed)
    nearest = ((X @ X.T).toarray() - np.eye(len(signed))).argmax(axis=1)
    return np.mean(nearest % 3 == np.arange(len(signed)) % 3)


kept = same_signature(ssl_lib.TextEncoder(keep_boilerplate=True))
set_aside = same_signature(ssl_lib.TextEncoder())
print(f"signatures kept: {kept:.0%}; set aside: {set_aside:.0%}")
ssl_lib.TextEncoder().fit(signed).boilerplate_

# %% [markdown]
# ## Vectors worth covering
#
# Two stories on one subject often have a cosine near 0, so before covering we make vectors in which
# they are close.
#
# **Main directions.** We project each row $x_i$ onto the first 200 singular vectors of $X$, the
# directions along which the corpus spreads most. This is *latent semantic analysis* (LSA), and it
# merges words that occur together. We then subtract the mean, which is what all documents share,
# and scale to length 1. Call the result $z_i$.
#
# **Smoothing.** Each document keeps its $\log_2 n$ nearest neighbours by the cosine of $x$, and an
# edge that only one end chose has half its weight. A step from $i$ goes to $j$ with a chance
# $P_{ij}$ (here the rows sum to 1) in proportion to $w_{ij} / \sqrt{D_{jj}}$, so that a document
# that is everyone's neighbour counts for less. Starting from $H = Z$, we repeat six times
#
# $$
# H \leftarrow 0.2\, Z + 0.8\, P H,
# $$
#
# and scale the rows $h_i$ to length 1. This is label propagation, applied to the vectors in place
# of the labels, so it needs no label; its name is *feature propagation*. And since $Z$ is centred,
# there is hardly any constant for it to collapse to: the cure of {doc}`few_labels`.

# %%
X = ssl_lib.TextEncoder().fit_transform(sample.texts)


def unit(M):
    return M / np.linalg.norm(M, axis=1, keepdims=True)


x = X.toarray()
shared = x[:, (x > 0).sum(axis=0) > 1]  # a term seen once relates no two documents
Z = unit(shared @ np.linalg.svd(shared, full_matrices=False)[2][:200].T)
Z = unit(Z - Z.mean(axis=0))

S = x @ x.T * (1 - np.eye(len(x)))
chosen = S * (np.sort(S)[:, [-round(np.log2(len(S)))]] <= S)
W = (chosen + chosen.T) / 2
P = W / np.sqrt(W.sum(axis=0))
P /= P.sum(axis=1, keepdims=True)

H = Z
for _ in range(6):
    H = 0.2 * Z + 0.8 * P @ H
H = unit(H)

graph = ssl_lib.build_graph(X)
assert_allclose(graph.embedding @ graph.embedding.T, H @ H.T, atol=1e-3)

# %% [markdown]
# ## Covering
#
# Give each document a *need* $\nu_i$, for now 1. The cover of a chosen set $A$ is
#
# $$
# \mathrm{cover}(A) = \sum_i \nu_i \max_{j \in A} \, \max(h_i \cdot h_j, 0)^2.
# $$
#
# This is the *facility location* problem, named for placing depots near their customers.
# Trying every set is hopeless, so we add one document at a time, always the one that gains most.
# That is safe because *gains only fall*: the more is already covered, the less a document can add.
# A function of sets with that property is called *submodular*.
#
# Let the best set of $b$ documents have cover $v^*$, and let ours fall short of it by $\delta$.
# Adding all $b$ of those would gain at least $\delta$. Since gains only fall, one of them alone
# gains at least $\delta / b$, and the greedy choice does no worse. So each step multiplies the
# shortfall by at most $1 - 1/b$. After $b$ steps we have at least $1 - 1/e$, or 63%, of $v^*$.

# %%
similarity = (H @ H.T).clip(0) ** 2
greedy, covered = [], np.zeros(len(H))
for _ in range(8):
    greedy.append(np.maximum(similarity, covered).sum(axis=1).argmax())
    covered = np.maximum(covered, similarity[greedy[-1]])

picks = ssl_lib.suggest_labels(X, 8, graph=graph)
assert list(picks) == greedy

# %% [markdown]
# That gains only fall also makes `suggest_labels` quick. An old gain is a ceiling on the new one,
# so at each step it need recompute only the few that lead.

# %% tags=["hide-input"]
found = [
    (", ".join(sample.labels[i]), sample.texts[i].partition(". ")[0]) for i in picks
]
show_table(
    pd.DataFrame(found, columns=["true categories", "suggested headline"]), index=False
)

categories, first = np.unique(
    [labels[0] for labels in sample.labels], return_inverse=True
)
places = layout(X)
figure, axes = subplots(1, 2, height=3.5)
drawn = np.random.default_rng(0).permutation(len(H))[:8]
for ax, stars, title in [(axes[0], drawn, "At random"), (axes[1], picks, "Suggested")]:
    draw_graph(ax, W, places, color=[COLORS[c] for c in first])
    ax.scatter(
        *places[stars].T,
        marker="*",
        s=260,
        color=[COLORS[c] for c in first[stars]],
        edgecolors="black",
    )
    ax.set_title(f"{title}: {len(set(first[stars]))} of {len(categories)} categories")
show(
    figure,
    "Eight texts to label, marked by stars. The colours are the true categories, "
    "which neither choice saw.",
)

# %% [markdown]
# ## Asking again
#
# Once some documents have labels, they count as chosen already. We also
# set each need $\nu_i$ to the chance that the document's present label is wrong, as judged by the
# classifier of the next chapter. The next questions then go to dense regions that are in doubt,
# which is where an unseen class lies. Here we label two texts of every category but one.

# %%
y = np.full(len(sample), None)
for name in ["acq", "crude", "earn", "grain", "ship"]:
    y[[i for i, labels in enumerate(sample.labels) if labels == (name,)][:2]] = name

for i in ssl_lib.suggest_labels(X, 2, y, graph=graph):
    print(*sample.labels[i], "|", sample.texts[i].partition(". ")[0])

# %% [markdown]
# ## What each part is worth
#
# The cases are cut from the training parts of real corpora: as they are, made very uneven,
# shortened to 20 words, and reduced to five classes. Each gets two labels a class, and at least 20.
#
# One rival to covering is *k-means*, which will return in later chapters. It places some centres at
# random, and repeats two steps: each document joins its nearest centre, and each centre moves to
# the mean of its documents. We then label the document nearest to each centre.

# %% tags=["remove-input"]
ablation, _ = results("ablation")


# %% tags=["hide-input"]
def wide(score):
    return 100 * ablation.pivot(
        index=["corpus", "shape", "seed"], columns="variant", values=score
    )


accuracy, seen = wide("accuracy"), wide("share_seen")
ways = [
    "random documents",
    "chosen without smoothing",
    "k-means centres",
    "four rounds",
]
figure, ax = subplots(height=2)
draw_intervals(
    ax, {way: estimate(accuracy[way] - accuracy["the default"]) for way in ways}
)
ax.set(xlabel="change in accuracy from the default, in points")
show(
    figure,
    "Other ways to spend the same labels, with the same classifier: the mean change "
    "over all cases, "
    "and its 95% interval. The default asks for all its labels at once.",
)
say(
    "We also withheld the labels of a fifth of the classes, which left "
    f"{seen['classes withheld'].mean():.0f}% of the documents in a class with an "
    "example. A quarter "
    f"of the budget again raised that to **{seen['withheld, then suggested'].mean():.0f}%** when "
    f"suggested, and to {seen['withheld, then random'].mean():.0f}% when drawn at random."
)

# %% [markdown]
# ## Paper A's task: the best of a labelled pool
#
# If every label of a pool *is* known, we can do better than guess which examples are good: we can
# try them. `select_examples` fills the quotas, fits the first step of the next chapter's classifier
# to those examples, and measures the macro PRBEP on the pool. It then offers each place to the
# other members of its class, and keeps any exchange that helps. To be quick, it tries only those
# members that a cheaper measure, the correlation of scores with labels, puts first.
#
# Like TopicRank, this reads all the training labels. Unlike the paper, it reads no test label.

# %% tags=["remove-input"]
examples, _ = results("examples")

# %% tags=["hide-input"]
macro = (
    100
    * examples.groupby(["selection", "classifier", "features", "set"], sort=False)[
        "prbep"
    ].mean()
)


def summary(values):
    return f"{values.mean():.1f}" if len(values) == 1 else f"{estimate(values):.1f}"


shown = macro.groupby(level=[0, 1, 2], sort=False).agg(summary).unstack(sort=False)
show_table(shown.rename_axis([None, None]).rename_axis(columns=None))
say(
    "The table gives the macro PRBEP, with its 95% interval over the sets. "
    "`GraphClassifier` has the "
    "paper's graph, of the examples and the test stories, unless its row adds the "
    "training stories. "
    f"The paper's best is {published('paper_a_macro')['macro_prbep'].max()}."
)

# %% [markdown]
# A larger search, other term weights, and a second pass that favours single keywords each moved
# this score by a point or less on a split of the training stories, and were left out.
#
# ## Where it breaks
#
# Covering follows the mass. A class of five documents among five thousand adds little to the cover,
# and is found late or never. It also follows the *words*: if your classes are about tone, and the
# texts cluster by subject, the suggestions are no better than random ones. And the chosen documents
# are typical by design, so they are no sample from which to estimate accuracy or class sizes.
#
# A signature that fewer than five texts share is not found, nor is a short greeting or a name on
# the same line as the message. And a fixed sentence among unrelated free text looks like a
# signature, even when it is what you want to classify by.
#
# ## Exercises
#
# **1. By hand.** Among the six headlines, which is the third choice, and what does it gain?
#
# :::{dropdown} Solution
# Headline 2 rises from 0.17 to 1, and lifts headline 3 from 0.17 to $0.5^2 = 0.25$. That is 0.92 in
# all, against 0.33 for headline 0. Headline 3 ties with it.
# :::
#
# **2. In code.** Set `gains` to the gain of each of the eight greedy choices on the sample.

# %% tags=["solution"]
totals = [similarity[greedy[:count]].max(axis=0).sum() for count in range(1, 9)]
gains = np.diff(totals, prepend=0)
print(gains.round(1))

# %% tags=["check"]
assert np.isclose(sum(gains), covered.sum()), (
    "The gains should add up to the final cover."
)
assert (np.diff(gains) <= 1e-9).all(), (
    "Gains only fall: subtract what was already covered."
)

# %% [markdown]
# **3. To explore.** Keep only a few texts of one category. How many suggestions does it take to
# find it, at once and in rounds of two?
#
# :::{dropdown} What to look for
# In rounds, a region that is already labelled with confidence loses its need, so a small class can
# win sooner. A class smaller than the number of neighbours is smoothed into its surroundings.
# :::
