# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The default classifier
#
# The twenty documents are read and labelled. Now we want a class for each of the rest, and for
# tomorrow's too. We want to know which answers to doubt, and why each was given. And with twenty
# labels, there are none to spare for tuning.
#
# By the end of this chapter you will be able to derive `GraphClassifier`, and say what each of its
# parts is worth.

# %%
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.special import softmax

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import draw_graph, draw_intervals, say, show, show_table, subplots
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## Two labels again

# %%
X = ssl_lib.TextEncoder().fit_transform(HEADLINES)
model = ssl_lib.GraphClassifier().fit(X, ["grain", None, None, None, None, "oil"])

# %% tags=["hide-input"]
grain, oil = model.label_distributions_[1:5].T
odds = np.log(grain / oil)
notes = ["given: grain", *(f"{value:+.1f}" for value in odds), "given: oil"]
names = [f"{text}\n{note}" for text, note in zip(HEADLINES, notes, strict=True)]
shades = np.r_[odds.max(), odds, odds.min()]
figure, ax = subplots(height=2.4)
draw_graph(ax, ssl_lib.cosine_similarity(X), POSITIONS, names, c=shades, cmap="RdBu")
ax.margins(0.13, 0.8)
show(
    figure,
    "The logarithm of the odds for grain, from the two labelled ends. Every headline leans the "
    "right way, and the middle two less than the others.",
)

# %% [markdown]
# ## A first score, from the labels
#
# {doc}`choosing` gave each document a smoothed vector $h_i$. We measure the similarity of two
# documents by four terms, with $s = h_i \cdot h_j$:
#
# $$
# k_{ij} = \tfrac12\, s + s^3 + \tfrac12\, x_i \cdot x_j + \tfrac15.
# $$
#
# The first carries a label across a whole subject. The cube is large only for close documents, and
# so tells neighbouring classes apart. The third restores the detail that smoothing blurs. The
# constant lets a class be common in itself: it makes every example speak a little for every
# document.
#
# Multiplying out shows that $s^3$ is itself a dot product, between the lists of all products of
# three coordinates. So $k_{ij} = \phi_i \cdot \phi_j$ for some long vectors $\phi_i$, which we
# shall never need to build. A similarity of that form is called a *kernel*, and this one is the
# *graph kernel*. {doc}`leave_one_out` lets the labels mix it with others. Let $\Phi$ hold the
# $\phi_i$ of the labelled documents, and $Y$ their classes as rows of 1 and 0. *Ridge regression*
# finds the weights $B$ that minimise $\lVert \Phi B - Y \rVert^2 + \rho \lVert B \rVert^2$, with
# $\rho = 0.3$. Setting the gradient to zero gives $\rho B = \Phi^\top (Y - \Phi B)$. So $B$ is a
# combination of the examples, $B = \Phi^\top A$, with $A = (Y - \Phi B) / \rho$. Putting
# $\Phi^\top A$ for $B$ there gives $\rho A = Y - \Phi\Phi^\top A$, and so
#
# $$
# A = (K + \rho I)^{-1} Y, \qquad F_{ic} = \sum_{j \text{ labelled}} k_{ij}\, A_{jc},
# $$
#
# where $K = \Phi\Phi^\top$. This is *kernel ridge regression*. Two examples that say the same thing
# share their weight, so a class gains little from having many. The sum also explains each answer:
# its largest terms are the examples that most caused it.
#
# The penalty shrinks a score the more, the fewer examples stand behind it, so a rare class would
# seldom win. To restore some *balance*, we divide each class's score by its number of examples to
# the power 0.2. Against one example, a class with 32 needs twice the score.
#
# To turn scores into probabilities we use the *softmax*: exponentiate each row, and scale it to
# sum to 1. With few labels all scores are small, so first we scale $F$ until a document's best
# score leads its mean score by 8, on average.
#
# ## A second score, from pseudo-labels
#
# Twenty examples hold few of a class's words, and the documents guessed to be in it hold many more.
# So we treat the probabilities $Q$ as labels, called *pseudo-labels*, and regress them on the
# unsmoothed $Z$. Applying those weights to $H$ gives a second score:
#
# $$
# G = H \,(Z^\top Z + 10 I)^{-1} Z^\top (Q - \bar Q).
# $$
#
# This is *self-training*, and its danger is that a class which starts ahead swallows the others.
# Three things hold it back.
#
# - Each class's second score is shifted and scaled to the mean and spread of its first.
#   Pseudo-labels may change *which* documents a class has, but hardly how many.
# - The result is a mix, $(1 - t) F + t G$, so the labels always have a say.
# - The *trust* $t$ is high only if the $u$ pseudo-labels far outnumber the $l$ labels and $C$
#   classes:
#
# $$
# t = \frac{0.8\, u}{u + 10\, l + 40\, C}.
# $$
#
# We do this six times, moving $Q$ halfway to the new probabilities each time.
#
# ## Confidence
#
# A document of an unseen class still has a best score, and self-training can make it look sure. But
# it is near no example. So before the last softmax, we multiply a document's scores by its largest
# $h_i \cdot h_j$ with an example of the winning class. A text can also be near an example by a
# single word, when all its other words are strange. So we multiply too by the share of its squared
# length that lies in terms that documents share, relative to the median document's. The winner
# stays the same, and the probabilities flatten. The largest of them is the *confidence*.
#
# ## In NumPy

# %%
sample = ssl_lib.load_sample()
X = ssl_lib.TextEncoder().fit_transform(sample.texts)
truth = np.array([labels[0] for labels in sample.labels], dtype=object)
graph = ssl_lib.build_graph(X)
picks = ssl_lib.suggest_labels(X, 10, graph=graph)

classes, codes = np.unique(truth[picks], return_inverse=True)
Y, H = np.eye(len(classes))[codes], graph.embedding
Z = ssl_lib.build_graph(X, smoothing=0).embedding
s = H @ H[picks].T
k = s / 2 + s**3 + (X @ X[picks].T).toarray() / 2 + 1 / 5
F = k @ np.linalg.solve(k[picks] + 0.3 * np.eye(len(picks)), Y)
F /= Y.sum(axis=0) ** 0.2
F *= 8 / (F.max(axis=1) - F.mean(axis=1)).mean()


# %%
def pseudo_labels(scores):
    Q = softmax(scores, axis=1)
    Q[picks] = Y  # a given label is never in doubt
    return Q


u = len(F) - len(picks)
t = 0.8 * u / (u + 10 * len(picks) + 40 * len(classes))
Q = pseudo_labels(F)
for _ in range(6):
    G = H @ np.linalg.solve(
        Z.T @ Z + 10 * np.eye(Z.shape[1]), Z.T @ (Q - Q.mean(axis=0))
    )
    G = (G - G.mean(axis=0)) / G.std(axis=0) * F.std(axis=0) + F.mean(axis=0)
    mixed = (1 - t) * F + t * G
    Q = (Q + pseudo_labels(mixed)) / 2

winners = mixed.argmax(axis=1, keepdims=True) == codes
nearness = (H @ H[picks].T * winners).max(axis=1)
share = (X * X) @ ((X > 0).sum(axis=0) > 1)
factor = (nearness * np.minimum(share / np.median(share), 1)).clip(0.05)

y = np.where(np.isin(range(len(F)), picks), truth, None)
model = ssl_lib.GraphClassifier(kernel="graph").fit(X, y, graph=graph)
expected = pseudo_labels(mixed * factor[:, None])
assert_allclose(model.label_distributions_, expected, atol=1e-4)

# %% [markdown]
# The number of neighbours, the scale and the trust follow from the texts and the given labels. The
# other constants were fixed once, on cases cut from the training parts of our corpora and from a
# sample of Japanese news.
#
# $K$ has $l^2$ entries. Past 4,000 labels we never build it. Its plain cosines are products of the
# vectors that we have, and its cubes are rebuilt from their values at 2,000 of the examples, which
# is *Nyström's approximation*. Conjugate gradients then finds $A$ from products alone.
#
# ## Several classes for one document
#
# In *multi-label* classification, a row of $Y$ may hold several 1s. Ridge regression takes such
# rows as they come, so we need only a rule for giving a second class. Each document gets its best
# class, and any other whose score is above a threshold $\tau$. If one example in 50 has several
# classes, we set $\tau$ so that one document in 50 has a second score above it; but never below 2,
# or a faint resemblance would do. If no example has several, no document gets several. Examples
# with no class at all are treated as one more class, "none".

# %%
picked = ssl_lib.suggest_labels(X, 40, graph=graph)
truths = sample.membership(["acq", "crude", "earn", "grain", "money-fx", "ship"])
y_several = np.full(truths.shape, -1)
y_several[picked] = truths[picked]
given = ssl_lib.GraphClassifier().fit(X, y_several, graph=graph).transduction_
print(f"examples with several classes: {np.mean(truths[picked].sum(axis=1) > 1):.0%}")
print(f"all documents given several: {np.mean(given.sum(axis=1) > 1):.0%}")

# %% [markdown]
# Classes that often overlap, such as wheat and corn, differ in detail, and do better with more
# words and less smoothing. So the model shifts as such examples come in. With $m$ of them among $l$
# labels, the *overlap* is $o = (m - 1) / (3 + l / 20)$, kept between 0 and 1. We replace $h_i$ by
# $h_i + o\, z_i$ at length 1, divide the trust by $1 + o$, and use the kernel
#
# $$
# k_{ij} = \tfrac{1 + o}{2}\, s + (1 - o)\, s^3 + (\tfrac12 + o)\, x_i \cdot x_j + \tfrac15.
# $$
#
# In the softmax, classes compete. So a share $o$ of each probability comes instead from the class's
# own logistic function, $1 / (1 + e^{\tau - F_{ic}})$. At $o = 0$ all this is the model derived
# above, and one answer moves $o$ by a third at most.
#
# ## New texts, with reasons
#
# A new text finds its neighbours in the graph, and takes one step of smoothing from them. `explain`
# gives the examples with the largest terms in its first score.

# %%
encoder = ssl_lib.TextEncoder().fit(sample.texts)
texts = [
    "Dry weather threatens the wheat harvest",
    "Dealers sold the dollar after the central bank cut rates",
    "Fry the onions in olive oil",
    "Xylophones",
]
new = encoder.transform(texts)
answers, confidence = model.predict(new), model.predict_proba(new).max(axis=1)
causes, _ = model.explain(new, n_examples=1)

# %% tags=["hide-input"]
because = [sample.texts[j].partition(". ")[0] if j >= 0 else None for j in causes[:, 0]]
shown = {
    "text": texts,
    "answer": answers,
    "confidence": confidence,
    "mostly because of": because,
}
show_table(pd.DataFrame(shown), index=False)

# %% [markdown]
# The third text belongs to none of the classes. One word decides its answer, and its confidence is
# low. The last has no known word, and gets no answer at all.
#
# ## What each part is worth
#
# These are the cases of {doc}`choosing`. They come from the training parts, on which the design was
# settled, so they show what the parts do. The test is in {doc}`comparison`.

# %% tags=["remove-input"]
ablation, _ = results("ablation")

# %% tags=["hide-input"]
accuracy = 100 * ablation.pivot(
    index=["corpus", "shape", "seed"], columns="variant", values="accuracy"
)
parts = [
    "no smoothing",
    "LSA vectors alone",
    "no stems",
    "no balance",
    "no self-training",
    "full trust in pseudo-labels",
    "the graph kernel alone",
    "that, without its words",
    "that, without its cube",
]
change = accuracy[parts].sub(accuracy["the default"], axis=0)

figure, ax = subplots(height=3.1)
draw_intervals(ax, {part: estimate(change[part]) for part in parts})
ax.set(xlabel="change in accuracy from the default, in points")
show(
    figure,
    "The default with one part changed: the mean change over all cases, and its 95% interval. A "
    "part earns its place if its point lies to the left of 0.",
)
for level in ("corpus", "shape"):
    means = change.groupby(level).mean().map("{:+.1f}".format)
    means.insert(
        0,
        "the default's accuracy",
        accuracy["the default"].groupby(level).mean().map("{:.1f}".format),
    )
    show_table(means.T.rename_axis(None).rename_axis(columns=None))

withheld = ablation[ablation["variant"] == "classes withheld"]
say(
    "With the labels of a fifth of the classes withheld, documents of those classes get a mean "
    f"confidence of **{withheld['confidence_unseen'].mean():.2f}**, and the others "
    f"{withheld['confidence_seen'].mean():.2f}. Of two documents, one of each kind, "
    "the unseen one is "
    f"the less confident {withheld['separation'].mean():.0%} of the time."
)

# %% [markdown]
# The kernel's cube and words do little in these cases. The words matter where one class dominates
# or a text has few neighbours. The cube matters with more labels, or with sentence embeddings,
# where a kernel that is linear in 200 dimensions cannot separate many classes.
#
# ## Where it breaks
#
# Smoothing assumes that neighbours share a class. Where classes are small, and differ by a word or
# two, it gains less, and where they cut across the subjects it does harm: see {doc}`leave_one_out`.
# The confidence ranks answers well, but it is not a calibrated probability, and an unseen class
# that closely resembles a labelled one will pass for it. The causes come from the first score: they
# name the examples that started an answer, not the pseudo-labels that confirmed it.
#
# ## Exercises
#
# **1. By hand.** A class has $m$ identical examples with $k_{ij} = 1$, unrelated to all others.
# Find the score of a document that is identical to them too.
#
# :::{dropdown} Solution
# Each row of $(K + \rho I) A = Y$ reads $(m + \rho) A_j = 1$. So the score is $m / (m + \rho)$:
# 0.77 for one example, and never above 1.
# :::
#
# **2. In code.** Set `doubtful` to the rows of the ten least confident texts of the sample. How
# many of them are wrong, or have two categories?

# %% tags=["solution"]
doubtful = np.argsort(model.label_distributions_.max(axis=1))[:10]
print(sum(sample.labels[i] != (model.transduction_[i],) for i in doubtful), "of 10")

# %% tags=["check"]
sureness = model.label_distributions_.max(axis=1)
assert len(set(doubtful)) == 10, "Give ten different rows."
assert sureness[doubtful].max() <= np.sort(sureness)[9], (
    "Some other text is less confident."
)

# %% [markdown]
# **3. To explore.** In the code above, set $t = 1$ and drop the line that rescales $G$. Give one
# class four examples and the others one. What happens to the sizes of the classes?
#
# :::{dropdown} What to look for
# Print the sizes after each round. Without the rescaling, a larger class has larger regression
# weights, and nothing ties the scores to the labels' scale.
# :::
