# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Learning from Few Labels on Text
#
# Texts are cheap and labels are not. A newsroom, a help desk or a survey may have thousands of
# documents, and time to read twenty. *Semi-supervised learning* gets more out of those twenty by
# also using the documents that nobody has read: they show which texts resemble which, and a label
# or a hint can travel along those resemblances.
#
# Here is what twenty labels can do.

# %%
import ssl_lib

corpus = ssl_lib.load_sample()  # 150 short news texts
X = ssl_lib.TextEncoder().fit_transform(corpus.texts)
y = [None] * len(corpus)  # no text has a label yet
for row in ssl_lib.suggest_labels(X, 20):
    y[row] = corpus.labels[row][0]  # here you would read the text, and answer
answers = ssl_lib.GraphClassifier().fit(X, y).transduction_  # a label for every text
right = [answers[i] in corpus.labels[i] for i in range(len(y)) if y[i] is None]
print(f"{sum(right)} of the other {len(right)} are right")

# %% tags=["remove-input"]
import numpy as np

from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_graph, layout, say, show, subplots

given = np.array([label is not None for label in y])
wrong = np.flatnonzero(~given)[~np.array(right)]
names, codes = np.unique(answers, return_inverse=True)
places, W, colors = layout(X), ssl_lib.knn_graph(X, 4), np.array(COLORS)[codes]
figure, axes = subplots(1, 2, height=3.7)
draw_graph(axes[0], W, places, color="white")
draw_graph(axes[1], W, places, color=colors)
for ax, title in zip(axes, ["You label twenty", "The rest follow"], strict=True):
    ax.scatter(
        *places[given].T,
        190,
        colors[given],
        marker="*",
        edgecolors="black",
        linewidths=0.6,
    )
    ax.set_title(title)
keys = [axes[1].scatter([], [], color=color) for color in COLORS[: len(names)]]
keys.append(axes[1].scatter(*places[wrong].T, 40, "black", marker="x"))
figure.legend(
    keys, [*names, "wrong"], loc="outside lower center", ncols=7, columnspacing=0.8
)
show(
    figure,
    "A map of 150 texts, on which twenty labels spread to all the others. Lines join "
    "similar texts, and stars mark those that were labelled. A cross marks a wrong answer.",
)

# %% [markdown]
# Those texts are **synthetic**, and easier than real ones. The book's evidence comes from real
# corpora.

# %% tags=["remove-input"]
table, _ = results("comparison", note=False)
ours = table.query(
    "selection == 'suggest_labels' and classifier == 'GraphClassifier' "
    "and vectors "
    "== 'TextEncoder' and corpus == 'ag_news' and n_labels == 20"
)
if len(ours):
    say(
        f"On AG News, the same lines get {ours['accuracy'].mean():.0%} right from twenty labels "
        "among 7,600 news items: see {doc}`comparison`."
    )

# %% [markdown]
# ## The road
#
# The book follows two short papers, each about a different kind of hint, and goes past each in
# turn.
#
# | | Paper A {cite:p}`eriguchi` | Paper B {cite:p}`okabe` |
# |---|---|---|
# | A person says | "This story is about grain" | "These two stories belong together", or "do not" |
# | We want | A category for every story | Clusters |
# | Its method | Spread a few typical labels over a graph | Learn a similarity from the links |
# | We derive and rerun it | Part I, from {doc}`vectors` | Part III, from {doc}`kernel` |
# | We go past it | Part II, from {doc}`few_labels` | Part IV, from {doc}`collapse` |
#
# You need linear algebra as far as eigenvectors, the gradient of a quadratic, Bayes' rule, and
# NumPy. You need know nothing of graphs, topic models or semidefinite programs, and need not read
# the papers, which are in Japanese. {doc}`../notation` lists the symbols.
#
# Part V, {doc}`speed`, takes both to very many documents, and times them against other packages.
#
# To label or cluster a file of your own, with no code, go straight to {doc}`../your_texts`. To give
# a course, see {doc}`../teaching`.
#
# ## How a chapter goes
#
# A method's chapter starts with a case small enough to work by hand, most often six headlines. It
# derives the method, under the paper's own equation numbers, and writes it out in a few literal
# lines of NumPy. An assertion then checks those lines against `ssl_lib`, the book's library, each
# time that the book is built. Last come the method at work, the places where it breaks, and
# exercises with folded solutions.
#
# Those chapters compute on the synthetic sample, so they run anywhere. Where a result comes from a
# real corpus, a note beside it says which run it shows.
#
# ## Reproducing, and disagreeing
#
# A short paper leaves much unsaid, and sometimes says two things. Where we had to choose, a box
# headed *Our reading* gives the choice. For the main ones, an experiment shows how much another
# would change.
#
# We tuned nothing toward the papers' numbers. Each reproduction ends in a table of the paper's
# claims, with what we measured and whether each holds. If you are in a hurry, start with those:
# [paper A's claims](#claims-a) and [paper B's claims](#claims-b). They are computed when the book
# is built, so if you {doc}`rerun it <../rerunning>` with other parameters, they are your verdicts.
