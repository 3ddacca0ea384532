# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Learning from class names
#
# Before you label anything, you usually have a list of classes: "card lost", "refund is late". Each
# name is a short text about its class. How far do the names alone take you, and what are they worth
# once labels come?
#
# By the end of this chapter you will be able to classify with no label at all, which is called
# *zero-shot classification*, and to let labels take over from the names.

# %%
import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal

import ssl_lib
from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_graph, show, show_table, subplots
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## Two words for two labels
#
# Describe one class by "wheat" and the other by "petrol". The plain way is to give each headline
# the *nearest name*. But "Corn exports" and "Exporting oil" share no word with either name, so both
# their cosines are 0. The graph can do better: it knows that corn goes with wheat.

# %%
encoder = ssl_lib.TextEncoder()
X = encoder.fit_transform(HEADLINES)
D = encoder.transform(["wheat", "petrol"])
model = ssl_lib.GraphClassifier().fit(X, None, descriptions=(D, ["grain", "oil"]))

# %% tags=["hide-input"]
cosines = (X @ D.T).toarray()
notes = [f"{t}\n{a:.1f}, {b:.1f}" for t, (a, b) in zip(HEADLINES, cosines, strict=True)]
figure, ax = subplots(height=2.4)
colors = [COLORS[answer == "oil"] for answer in model.transduction_]
draw_graph(ax, ssl_lib.cosine_similarity(X), POSITIONS, notes, color=colors)
ax.margins(0.13, 0.8)
show(
    figure,
    "The classes from two names and no label. Beside each headline are its cosines with "
    "“wheat” and “petrol”. The middle two get a class through their neighbours.",
)

# %% [markdown]
# ## A description is an example
#
# A description is encoded like any new text. It finds its neighbours in the graph, and takes a step
# of smoothing from them. So "crude oil" gains the words of the texts around it, such as "barrels".
# We then add it to the examples of {doc}`classifier`, with its class as its label. A class may have
# several descriptions, or none.

# %%
sample = ssl_lib.load_sample()
single = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
truth = np.array([sample.labels[i][0] for i in single], dtype=object)
X = encoder.fit_transform([sample.texts[i] for i in single])
names = {
    "acq": "takeover, merger",
    "crude": "crude oil",
    "earn": "quarterly profit",
    "grain": "wheat and grain",
    "money-fx": "currency",
    "ship": "ships and ports",
}
D = encoder.transform(list(names.values()))
classes = np.array(list(names), dtype=object)

model = ssl_lib.GraphClassifier().fit(X, None, descriptions=(D, classes))
nearest = classes[(X @ D.T).toarray().argmax(axis=1)]
print(f"nearest name: {np.mean(nearest == truth):.0%}")
print(f"GraphClassifier: {np.mean(model.transduction_ == truth):.0%}")

# %% [markdown]
# ## Names are not equally loud
#
# A name may be a word that all its texts use, or an abstraction that few do. So one class's scores
# run high and another's low, for a reason that has nothing to do with how common the classes are.
# The cure is to *standardise*. Let $\mathcal S(F)$ shift and scale each column of $F$, so that all
# have the same mean and the same spread over the documents.
#
# Let $F$ be the score from the labels and the descriptions together, and $F_0$ the score from the
# descriptions alone. With $m = l / C$ labels to a class, the first score becomes
#
# $$
# \frac{m\, F + \mathcal S(F) + \mathcal S(F_0)}{m + 2}.
# $$
#
# With no label, that is $\mathcal S(F_0)$. With one label a class, the three count alike. With
# twenty, it is nearly $F$, in which a description is one example among many: so labels outweigh
# descriptions as they come. The last term is there because a name is worth more than one label. A
# labelled text has much in it besides its class, and a name has little else. We chose this rule
# among several on the training parts of five corpora.
#
# The kernels are weighed as in {doc}`leave_one_out`, by the labels alone. But a class that a name
# can describe is most often a subject, so the graph kernel's prior rises to $(C / 2)^4$. For two
# classes, such as "positive" and "negative", that is still 1. Self-training follows as before.
#
# ## In NumPy
#
# To keep the lines few, we take the words' cosine as the kernel, and switch off the balance and
# self-training.

# %%
labelled = np.arange(9)
x, d = X.toarray(), D.toarray()


def regression(examples, Y):
    K = examples @ examples.T
    return x @ examples.T @ np.linalg.solve(K + 0.3 * np.eye(len(K)), Y)


Y = np.vstack([truth[labelled, None] == classes, np.eye(len(classes))])
F = regression(np.vstack([x[labelled], d]), Y)
F0 = regression(d, np.eye(len(classes)))


def standardised(scores):
    z = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    return z * F.std(axis=0).mean() + F.mean()


m = len(labelled) / len(classes)
first = (m * F + standardised(F) + standardised(F0)) / (m + 2)

# %%
y = np.where(np.isin(range(len(truth)), labelled), truth, None)
plain = ssl_lib.GraphClassifier(kernel={"words": 1, "constant": 0}, balance=0, trust=0)
plain.fit(X, y, descriptions=(D, classes))
# Each text ranks the classes in the same order.
order = np.argsort(plain.label_distributions_, axis=1)
assert_array_equal(order[9:], np.argsort(first, axis=1)[9:])

# %% [markdown]
# ## Better questions
#
# With descriptions there is a classifier before the first question, so `suggest_labels` can go
# straight to the regions in doubt. Those include any class that your list lacks. Here we leave out
# the name of `money-fx`.

# %%
known = classes != "money-fx"
for given in (None, (D[known], classes[known])):
    picks = ssl_lib.suggest_labels(X, 2, descriptions=given)
    print("with names:" if given else "without:   ", *truth[picks])

# %% [markdown]
# ## What names are worth
#
# Each class is described by its name as published, with spaces for underscores. We rewrote none.
# We have no training part of AG News, so there the texts that are scored are the ones that are
# read.

# %% tags=["remove-input"]
table, run = results("few_shot")

# %% tags=["hide-input"]
table["accuracy"] *= 100
alone = table[table["selection"] == "none"].pivot_table(
    "accuracy", ["corpus", "classifier"], "features", sort=False
)
show_table(alone.rename_axis([None, None]).rename_axis(columns="no label"), digits=1)

asked = table[table["selection"].isin(["none", "suggest_labels"])]
asked = asked[asked["classifier"] == "GraphClassifier"]
kinds = dict.fromkeys([run["features"][0], run["features"][-1]])
figure, axes = subplots(1, len(run["corpora"]), height=3.2, squeeze=False, sharey=True)
for ax, corpus in zip(axes.flat, run["corpora"], strict=True):
    for color, kind in zip(COLORS, kinds, strict=False):
        for with_names, rows in asked.query(
            "corpus == @corpus and features == @kind"
        ).groupby("names"):
            scores = rows.groupby("n_labels")["accuracy"]
            mean, label = scores.mean(), f"{kind}, with names" if with_names else kind
            style = ".-" if with_names else ".:"
            ax.errorbar(
                mean.index,
                mean,
                scores.std().fillna(0),
                fmt=style,
                color=color,
                label=label,
            )
    ax.set(title=corpus, xlabel="labels")
axes[0, 0].set_ylabel("accuracy, %")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4
)
show(
    figure,
    "Accuracy on the test parts as labels are asked for, with one standard deviation over the "
    "seeds. Names are worth most at the start, and the curves close as labels come.",
)

# %% [markdown]
# ## Where it breaks
#
# Standardising supposes that the classes are about equal in size. If one holds half the texts, it
# gives some of them away, until labels say otherwise.
#
# With words alone, a description must use words that the texts use. One that shares none is left
# out, with a warning. {doc}`Embeddings <embeddings>` lift that limit.
#
# A name says what a class is about. "Other", "urgent" and "not a complaint" say little of that, and
# need labels. And a text that fits no name still gets the best of them, with low confidence.
#
# ## Exercises
#
# **1. By hand.** How many labels to a class bring the share of $\mathcal S(F_0)$ down to a tenth?
#
# :::{dropdown} Solution
# Its share is $1 / (m + 2)$, so eight.
# :::
#
# **2. In code.** Swap the descriptions of `crude` and `grain`, and label the first ten texts of
# each class. Set `answers` to the classes that `GraphClassifier` then gives.

# %% tags=["solution"]
swapped = D[[0, 3, 2, 1, 4, 5]]
ten_each = np.concatenate([np.flatnonzero(truth == name)[:10] for name in classes])
y = np.where(np.isin(range(len(truth)), ten_each), truth, None)
answers = (
    ssl_lib.GraphClassifier().fit(X, y, descriptions=(swapped, classes)).transduction_
)
print(pd.crosstab(truth, answers, rownames=["truth"], colnames=["answer"]))

# %% tags=["check"]
assert np.mean(answers[truth == "crude"] == "crude") > 0.8, (
    "Ten labels should outweigh a name."
)

# %% [markdown]
# **3. To explore.** Replace each description by its class's code, such as "acq". Which classes
# survive? Try again with `TextEncoder("auto")`.
#
# :::{dropdown} What to look for
# With words, a code that no text uses brings a warning, and its texts go to other classes. An
# embedding is made for any word, so there is no warning, but that of a private code means little.
# :::
#
# ## Further reading
#
# - X-Class {cite:p}`xclass` also starts from names alone. It grows each name into a list of words,
#   clusters the texts, and trains a classifier on the surest of them.
