# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Documents as vectors
#
# A news desk receives a story about a tanker stuck outside a port. Which of yesterday's stories is
# it most like? Every method in this book starts from an answer to that question, given as a number
# for each pair of documents.
#
# By the end of this chapter you will be able to turn texts into tf-idf vectors, compare them by
# their cosine, and say when that comparison misleads.

# %%
from collections import Counter

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.pages import reuters_at_hand
from ssl_book.plots import (
    COLORS,
    draw_graph,
    draw_matrix,
    say,
    show,
    show_table,
    subplots,
)
from ssl_book.toys import HEADLINES, POSITIONS

# %% [markdown]
# ## Six headlines
#
# We begin with six headlines that will follow us through the book. The first three are about grain
# and the last three about oil.
#
# Two steps reduce each to the words that say what it is about. *Stop words* such as "the" and
# "and" are dropped. The rest are cut to their *stems* by Porter's rules, so that "exports" and
# "Exporting" become the same word. Counting the stems gives a row of numbers for each headline.

# %%
tokens = ssl_lib.tokenize(HEADLINES)
counts = pd.DataFrame(map(Counter, tokens), index=HEADLINES).fillna(0).astype(int)
show_table(counts)

# %% [markdown]
# Think of each row as an arrow in a space with one axis for each stem. Two arrows point the same
# way when their documents use the same words in the same proportions. For the first two headlines,
# which have two and three stems and share two, the cosine of the angle between the arrows is
#
# $$
# \frac{2}{\sqrt{2}\,\sqrt{3}} \approx 0.82.
# $$
#
# Headlines that share no stem are at right angles, with cosine 0.

# %% tags=["hide-input"]
figure, ax = subplots(height=2.2)
S = ssl_lib.cosine_similarity(counts.to_numpy())
names = [f"{i}: {text}" for i, text in enumerate(HEADLINES)]
draw_graph(ax, S, POSITIONS, names, color=[COLORS[0]] * 3 + [COLORS[1]] * 3)
show(
    figure,
    "The six headlines, joined wherever their cosine is above 0. Grain is blue and oil orange. "
    "The word 'export' makes the only bridge between the two subjects.",
)

# %% [markdown]
# ## From counts to tf-idf
#
# In real news, some stems occur almost everywhere: "said", "year", "company". Raw counts would let
# them decide the angle, so we weigh each stem by how much it tells us.
#
# Suppose that stem $t$ occurs in $\mathrm{df}_t$ of our $n$ documents. A document drawn at random
# contains it with probability $\mathrm{df}_t / n$, and the surprise of that event is
# $\ln(n / \mathrm{df}_t)$: nothing for a stem that is everywhere, and most for a stem seen once. We
# add 1, so that no stem vanishes altogether, and multiply by the count $\mathrm{tf}_{it}$ of the
# stem in document $i$:
#
# $$
# x_{it} = \mathrm{tf}_{it} \left(1 + \ln \frac{n}{\mathrm{df}_t}\right).
# $$
#
# This is *tf-idf*: term frequency times inverse document frequency. A story pasted twice into one
# file has twice the vector but the same subject, so length should not count. Dividing by the
# lengths gives the *cosine similarity*,
#
# $$
# \mathrm{sim}_{\cos}(i, j) = \frac{x_i \cdot x_j}{\lVert x_i \rVert \, \lVert x_j \rVert}.
# $$
#
# No weight is negative, so the cosine lies between 0 and 1. If every row of the matrix $X$ is first
# scaled to length 1, all the cosines are the single product $XX^\top$. Each stem of our headlines
# occurs in exactly two of them, so there the weights cancel and the figure above stands.
#
# :::{admonition} Our reading
# Paper A says only that stop words are removed, words stemmed and tf-idf used. We take words of two
# or more letters, drop numbers, and count document frequencies over the training and test stories
# together. The stop words are scikit-learn's, less the nouns in that list. One of those nouns is
# "interest", which is the name of a Reuters category. {doc}`paper_a` also tries the whole list.
# :::
#
# ## In NumPy
#
# From here on we use the sample corpus that ships with `ssl_lib`. Its 150 short texts are
# **synthetic**: a language model wrote and labelled them in the manner of business news. They are
# good for seeing how a method works, and are no evidence of how well it works.

# %%
sample = ssl_lib.load_sample()
tokens = ssl_lib.tokenize(sample.texts)
stems = sorted(set().union(*tokens))

c = np.array([[document.count(stem) for stem in stems] for document in tokens])
df = (c > 0).sum(axis=0)
x = c * (1 + np.log(len(c) / df))
x /= np.linalg.norm(x, axis=1, keepdims=True)

# %% [markdown]
# The library does the same, but stores only the entries that are not zero.

# %%
X, columns = ssl_lib.tfidf(tokens)
S = ssl_lib.cosine_similarity(X)

assert columns == stems
assert_allclose(X.toarray(), x)
assert_allclose(S, x @ x.T, atol=1e-12)
print(
    f"{X.shape[0]} documents, {X.shape[1]} stems, {X.nnz / x.size:.1%} of entries not zero"
)

# %% [markdown]
# ## Finding similar stories
#
# Here is a text about a new grain terminal, followed by the three texts most like it.

# %%
query = 7
closest = np.argsort(-S[query])[:4]

# %% tags=["hide-input"]
show_table(
    pd.DataFrame(
        {
            "cosine": S[query, closest],
            "categories": [", ".join(sample.labels[i]) for i in closest],
            "text": [sample.texts[i] for i in closest],
        }
    ),
    index=False,
)

# %% tags=["hide-input"]
single = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
category = np.array([sample.labels[i][0] for i in single])
within = S[np.ix_(single, single)]
upper = np.triu_indices(len(single), 1)
same = (category[:, None] == category)[upper]

figure, (left, right) = subplots(1, 2, height=3.4)
draw_matrix(left, within, category, "Cosine", vmax=0.4)
for pairs, name in [(same, "same category"), (~same, "different categories")]:
    right.ecdf(within[upper][pairs], label=name)
right.set(xlabel="cosine", ylabel="share of pairs at or below", xlim=(-0.01, 0.5))
right.legend()
show(
    figure,
    "Cosines between the sample's texts that have a single category. Left: once sorted, they form "
    "six blocks. Right: pairs within a category are more alike, yet many of them are close to 0.",
)

# %% [markdown]
# ## The real corpus
#
# Both papers use Reuters-21578, a set of news stories from 1987 whose categories were assigned by
# staff of Reuters and Carnegie Group, and which David D. Lewis prepared for research. Its *ModApte*
# split has 9,603 training stories and 3,299 test stories. A story may have several categories, or
# none (the corpus's own word for them is "topics", which we keep for another use). We read its
# title and its body; some stories are a headline and nothing more.

# %% tags=["hide-input"]
if reuters := reuters_at_hand():
    story = next(
        text
        for text, labels in zip(reuters.texts, reuters.labels, strict=True)
        if "ship" in labels and 250 < len(text) < 450
    )
    print(story, "\n\nIts stems:\n", *ssl_lib.tokenize([story])[0])
else:
    say("A real story stands here when the corpus is at hand: see {doc}`../rerunning`.")

# %% [markdown]
# ## Where it breaks
#
# The cosine sees words and nothing else. Two texts that say the same thing in other words are as
# far apart as any two texts can be, while one shared word in two senses brings strangers together.

# %%
texts = [
    "Crude output climbs",
    "Petroleum production rises",
    "Crude remarks anger voters",
]
cosines = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(texts))[0])
show_table(pd.DataFrame(cosines, texts, texts))

# %% [markdown]
# The book offers two remedies. {doc}`topics` compares documents by their subjects, and
# {doc}`propagation` lets a label travel along a chain of similar documents, so that the two ends of
# the chain need share no word.
#
# ## Exercises
#
# **1. By hand.** Show that for vectors of length 1,
# $\lVert x_i - x_j \rVert^2 = 2 - 2\,\mathrm{sim}_{\cos}(i, j)$. How far apart can two tf-idf
# vectors be?
#
# :::{dropdown} Solution
# Expand the square: $x_i \cdot x_i - 2\,x_i \cdot x_j + x_j \cdot x_j = 2 - 2\,x_i \cdot x_j$. So
# the nearest document by distance is also the nearest by cosine. The cosine is at least 0, so the
# distance is at most $\sqrt 2$.
# :::
#
# **2. In code.** Set `neighbour` to an array that holds, for each text of the sample, the row of
# the most similar *other* text. How often do the two share a category?

# %% tags=["solution"]
neighbour = (S - 2 * np.eye(len(S))).argmax(axis=1)
agree = [
    bool(set(sample.labels[i]) & set(sample.labels[j])) for i, j in enumerate(neighbour)
]
print(f"{np.mean(agree):.0%} share a category with their nearest neighbour")

# %% tags=["check"]
rows = np.arange(len(S))
assert (neighbour != rows).all(), "A text is most like itself: leave out the diagonal."
assert np.allclose(S[rows, neighbour], np.sort(S)[:, -2]), (
    "Some text has a nearer neighbour."
)

# %% [markdown]
# **3. To explore.** Repeat exercise 2 with raw counts in place of tf-idf, and again with the stop
# words kept (`stop_words=set()`). Which step matters more?
#
# :::{dropdown} What to look for
# The two steps do overlapping work, since most stop words also have a low idf. Take both away, and
# "the" becomes the largest entry of many vectors.
# :::
