# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When unlabelled data hurts
#
# You have reviews of phones, films and restaurants, and want to know which are angry. The graph
# joins phones to phones and films to films, whatever their mood, so smoothing blurs just what you
# are after. How can a classifier notice that, with no labels to spare for a test?
#
# By the end of this chapter you will be able to test a kernel on the very labels that fit it, at
# the cost of one inverse, and to mix several kernels by that test.

# %%
import json

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.special import log_softmax, softmax

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_graph, say, show, show_table, subplots
from ssl_book.toys import POSITIONS

# %% [markdown]
# ## One graph, two tasks
#
# These six headlines are about wheat or oil. Each also says that something *is* so, or *was*.

# %% tags=["hide-input"]
headlines = [
    "Wheat harvest is poor",
    "Wheat harvest was poor",
    "Wheat harvest is late",
    "Oil price was late",
    "Oil price is steady",
    "Oil price was steady",
]
S = ssl_lib.cosine_similarity(ssl_lib.TextEncoder().fit_transform(headlines))
figure, axes = subplots(2, 1, height=3.6)
for ax, word, title in zip(
    axes, ["Wheat", "is"], ["By subject", "By tense"], strict=True
):
    colors = [COLORS[word in text.split()] for text in headlines]
    draw_graph(ax, S * (S > 0.15), POSITIONS, headlines, color=colors)
    ax.margins(0.13, 0.7)
    ax.set_title(title)
show(
    figure,
    "One graph, coloured by two sets of classes. Its strongest edges join one subject, "
    "and mostly two tenses.",
)

# %% [markdown]
# Every method so far has assumed that neighbours share a class. This is the *cluster assumption*,
# and the unlabelled texts cannot tell us whether it holds: they are the same in both pictures. Only
# the labels can. So hide one label, and predict it from the others. Take the nearest neighbour's
# class: by subject that is right for every headline, and by tense it is wrong for four of the six.
#
# Doing so for each example in turn is *leave-one-out cross-validation*. A method that never does
# much worse for having read the unlabelled texts is called *safe*.
#
# ## Leaving one out, with no refitting
#
# {doc}`classifier` solved $(K + \rho I) A = Y$. Write $G = (K + \rho I)^{-1}$, so that $A = GY$.
# Let $\tilde f_i$ be the score of example $i$ from a fit to all the others. Finding it for every
# $i$ seems to need $l$ fits, but one is enough.
#
# 1. Put example $i$ back, with $\tilde f_i$ as its target in place of $y_i$. The fit to the others
#    has no error there, and was already the best on the rest. So it is the best fit to all $l$.
# 2. That fit gives example $i$ the weight 0. So row $i$ of $G$ times the changed targets is 0.
# 3. The changed targets differ from $Y$ only in row $i$, by $\tilde f_i - y_i$. So
#    $a_i + g_{ii} (\tilde f_i - y_i) = 0$, where $a_i$ is row $i$ of $A$. That is,
#
# $$
# \tilde f_i = y_i - \frac{a_i}{g_{ii}}.
# $$
#
# To try it, we need a task that cuts across the subjects. We end each sample text with "perhaps" or
# "never", at random, and label a hundred.

# %%
sample = ssl_lib.load_sample()
ending = np.random.default_rng(0).integers(2, size=len(sample))
texts = [
    f"{t} {['perhaps', 'never'][e]}" for t, e in zip(sample.texts, ending, strict=True)
]
X = ssl_lib.TextEncoder().fit_transform(texts)
graph, x = ssl_lib.build_graph(X), X.toarray()
labelled = np.arange(100)


def leave_one_out(K, Y):
    G = np.linalg.inv(K + 0.3 * np.eye(len(K)))
    return Y - G @ Y / G.diagonal()[:, None]


K, Y = x[labelled] @ x[labelled].T, np.eye(2)[ending[labelled]]
refitted = K[0, 1:] @ np.linalg.solve(K[1:, 1:] + 0.3 * np.eye(99), Y[1:])
assert_allclose(leave_one_out(K, Y)[0], refitted)

# %% [markdown]
# ## Kernels to choose among
#
# A stop word has little weight in a long text, so $x_i$ hardly shows "never". We add a second view
# of the words, their *presence*: $p_i$ is $x_i$ with every entry cut off at 0.001, and scaled to
# length 1 again. Most of a text's terms then count alike. With $s = h_i \cdot h_j$, the candidates
# run from most trust in the graph to none. Each also has the constant $\frac15$.
#
# | Kernel | $\frac12 s + s^3$ | $x_i \cdot x_j$ | $p_i \cdot p_j$ |
# |---|---|---|---|
# | graph | 1 | 0.5 | |
# | mixed | 1/3 | 1 | 0.5 |
# | words | | | 2 |

# %%
p = np.minimum(x, 0.001)
p /= np.linalg.norm(p, axis=1, keepdims=True)
s = graph.embedding @ graph.embedding.T
kernels = {
    "graph": s / 2 + s**3 + x @ x.T / 2 + 1 / 5,
    "mixed": (s / 2 + s**3) / 3 + x @ x.T + p @ p.T / 2 + 1 / 5,
    "words": 2 * p @ p.T + 1 / 5,
}

# %% [markdown]
# With {doc}`embeddings <embeddings>` there is a fourth. Let $e$ be the dot product of two
# documents' embeddings, once those are centred and scaled to a mean squared length of 1.
#
# | Kernel | $\frac12 s + s^3$ | $x_i \cdot x_j$ | $p_i \cdot p_j$ | $e$ | $e^3$ |
# |---|---|---|---|---|---|
# | graph | 1 | 0.25 | | 0.25 | |
# | mixed | 0.4 | 0.3 | 0.3 | 0.4 | 0.4 |
# | words | | | 2 | | |
# | embeddings | | | | 1 | |
#
# ## From scores to weights
#
# Counting the right answers would tell little from twenty labels. We ask instead what probability
# the scores gave to the right classes. Kernels differ in the size of their scores, so each gets the
# factor $\beta$, from 1 to 64, that suits it best:
#
# $$
# \mathcal L = \max_\beta \sum_i \ln \mathrm{softmax}(\beta \tilde f_i)_{\text{class of } i}.
# $$
#
# The only example of a class cannot be predicted from the others, so it is left out of the sum. We
# then multiply $\mathcal L$ by the share of examples that remain, since a few cannot speak for all.
#
# Now use Bayes' rule, with $e^{\mathcal L}$ in the place of a likelihood: a kernel's weight is in
# proportion to its prior times $e^{\mathcal L}$. Seventy classes are nearly always subjects, and
# two may be anything. So the graph kernel's prior is $C / 2$, and each other's is 1.


# %%
def kernel_weights(classes, rows):
    Y = np.eye(classes.max() + 1)[classes[rows]]
    Y = Y[:, Y.any(axis=0)]
    judged = Y @ Y.sum(axis=0) > 1
    evidence = np.log([Y.shape[1] / 2, 1, 1])
    for number, K in enumerate(kernels.values()):
        F = leave_one_out(K[np.ix_(rows, rows)], Y)
        betas = np.geomspace(1, 64, 13)
        sums = [(Y * log_softmax(beta * F, axis=1))[judged].sum() for beta in betas]
        evidence[number] += max(sums) * judged.mean()
    return softmax(evidence)


def only(classes, rows):
    return np.where(np.isin(range(len(classes)), rows), classes, -1)


for rows in (labelled[:20], labelled):
    model = ssl_lib.GraphClassifier().fit(X, only(ending, rows), graph=graph)
    found = list(model.kernel_weights_.values())
    assert_allclose(found, kernel_weights(ending, rows), atol=2e-3)

# %% [markdown]
# A weighted sum of kernels is a kernel, so we add them up by these weights and solve once.
# Self-training leans on the graph too. We multiply its trust by the square of the graph kernel's
# weight plus half the mixed kernel's.

# %% tags=["hide-input"]
subject = np.unique([labels[0] for labels in sample.labels], return_inverse=True)[1]
counts, rng = [10, 20, 40, 70, 100], np.random.default_rng(0)
orders = [rng.permutation(len(sample)) for _ in range(10)]
figure, axes = subplots(1, 2, height=2.8, sharey=True)
for ax, classes, title in zip(
    axes, [subject, ending], ["By subject", "By last word"], strict=True
):
    means = [
        np.mean([kernel_weights(classes, o[:n]) for o in orders], axis=0)
        for n in counts
    ]
    ax.stackplot(counts, np.transpose(means), labels=list(kernels))
    ax.set(title=title, xlabel="labels", xlim=(10, 100), ylim=(0, 1))
axes[0].set_ylabel("weight")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
show(
    figure,
    "The kernels' weights on the same texts, as a mean over ten draws of the labels. By subject, "
    "the graph leads while labels are few, and gives way as they come. By last word, the words' "
    "presence wins from the start.",
)

# %% [markdown]
# ## Against a plain classifier
#
# A *linear support vector machine* (SVM) reads only the labelled texts, and is what most people
# would try first. With words, it gets the tf-idf of words and word pairs, with no stop list.
# Against our blend, it gets the same model's embeddings. It has the best of five settings for each
# corpus and budget, picked by the scored labels, which favours it. Labels are drawn at random from
# a sample of each training part, and the score is the accuracy on test texts.

# %% tags=["remove-input"]
safety, run = results("safety")

# %% tags=["hide-input"]
safety["rival"] = safety["features"].replace(
    {"word pairs": "words", "embeddings": "blend"}
)
wide = 100 * safety.pivot(
    index=["rival", "corpus", "n_labels", "seed"],
    columns="classifier",
    values="accuracy",
)
lead = wide.drop(columns="linear SVM").sub(wide["linear SVM"], axis=0)
corpora = safety["corpus"].unique()
columns = min(5, len(corpora))
rows = -(-len(corpora) // columns)
figure, axes = subplots(rows, columns, height=0.8 + 2 * rows, squeeze=False)
for ax, corpus in zip(axes.flat, corpora, strict=False):
    for color, kind in zip(COLORS, run["features"], strict=False):
        means = lead.loc[kind, corpus].groupby("n_labels").mean()
        ax.plot(means["GraphClassifier"], ".-", color=color, label=kind)
        ax.plot(means["graph kernel"], ":", color=color, label=f"{kind}, graph kernel")
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set(title=corpus, xscale="log")
figure.supxlabel("labels", size="medium")
figure.supylabel("lead over the SVM, in points", size="medium")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4
)
show(
    figure,
    "The mean lead in accuracy over a linear SVM with the same labels. Solid lines are the "
    "default, and dotted ones the graph kernel alone. Below the black line, the SVM is better.",
)

# %% [markdown]
# The last four cases are made from the corpora. In *function words*, a text's class hangs on a word
# that a stop list would drop. *141 intents* joins Banking77 and HWU64. In the other two, one class
# has 95% of the texts. These are all the settings in which the default's mean is more than a point
# behind, with the 95% interval of its lead. With every label there is only one trial.

# %% tags=["hide-input"]
by_setting = lead.groupby(["rival", "corpus", "n_labels"])
means = by_setting.mean()
behind = [
    (
        *setting,
        f"{estimate(trials):+.1f}" if len(trials) > 1 else f"{trials.mean():+.1f}",
    )
    for setting, trials in by_setting["GraphClassifier"]
    if trials.mean() < -1
]
if behind:
    names = ["features", "corpus", "labels", "lead"]
    show_table(pd.DataFrame(behind, columns=names), index=False, digits=1)
say(
    f"Of {len(means)} settings, the default is more than a point behind in **{len(behind)}**, and "
    f"the graph kernel alone in {(means['graph kernel'] < -1).sum()}. Their worst leads are "
    f"{means['GraphClassifier'].min():+.1f} and {means['graph kernel'].min():+.1f} points, and "
    f"their mean leads {means['GraphClassifier'].mean():+.1f} and "
    f"{means['graph kernel'].mean():+.1f}."
)

# %% [markdown]
# Here is where the weight went, with the last kind of features and the largest budget that has
# several trials.

# %% tags=["hide-input"]
ours = safety[(safety["classifier"] == "GraphClassifier") & (safety["seed"] > 0)]
ours = ours[
    (ours["features"] == run["features"][-1])
    & (ours["n_labels"] == ours["n_labels"].max())
]
ours = ours.dropna(subset="kernel_weights")
weights = pd.DataFrame(map(json.loads, ours["kernel_weights"]), index=ours["corpus"])
show_table(weights.groupby("corpus", sort=False).mean().rename_axis(None))

# %% [markdown]
# Where one class has 95% of the texts, always answering it is hard to beat, and useless. So we also
# give the *recall* of the rare classes: the share of each one's texts that are found, as a mean.
# Here a tenth of the texts are labelled.

# %% tags=["hide-input"]
a_tenth = np.isclose(safety["n_labels"] / safety["n_pool"], 0.1, atol=0.01)
uneven = safety[a_tenth & (safety["largest_class"] > 0.9)]
if len(uneven):
    shown = uneven[uneven["classifier"] != "graph kernel"]
    shown = shown.groupby(["corpus", "rival", "classifier"], sort=False)
    shown = (
        100 * shown[["largest_class", "accuracy", "rare_recall"]].mean().sort_index()
    )
    shown.columns = ["always the largest class", "accuracy", "recall of the rare"]
    show_table(shown.rename_axis([None] * 3), digits=1)

# %% [markdown]
# ## Your own cross-validation
#
# Leaving one out judges the kernels, and not the whole classifier. For that, scikit-learn has
# `cross_val_score`. But its usual folds would test unlabelled rows, and count each as an error.
# `LabelledKFold` tests only labelled rows, and keeps the others in every training part.

# %%
from sklearn.model_selection import cross_val_score

for kernel in ("graph", "auto"):
    model = ssl_lib.GraphClassifier(kernel=kernel)
    scores = cross_val_score(
        model, X, only(ending, labelled), cv=ssl_lib.LabelledKFold()
    )
    print(f"{kernel}: {scores.mean():.0%}")

# %% [markdown]
# ## Where it breaks
#
# With one label to a class there is nothing to leave out, and the prior decides. With twenty, the
# evidence is thin, and a wrong kernel can win by luck. Past 1,500 labels we judge the kernels on a
# sample of that many. A small sample flatters the graph kernel, so past 3,000 it gets no weight.
#
# The labels that `suggest_labels` chooses lie far apart by design. They are harder to predict from
# each other than random ones are, so a cross-validation on them is no estimate of the accuracy on
# the rest. {doc}`audit` gives one.
#
# Where every text is labelled and each class has only a handful, the graph has little to smooth
# over. A linear model on the embeddings can then be a point or two ahead: see {doc}`records`.
#
# No kernel can see what the vectors lack. A text of twenty words or more has no word pairs, so a
# class that hangs on a pair in a long text goes to the SVM.
#
# ## Exercises
#
# **1. By hand.** Two examples have $k_{11} = k_{22} = 1$ and $k_{12} = k$, and the targets 1 and 0.
# Find the score of the second from the first alone. Then get it from the formula.
#
# :::{dropdown} Solution
# Alone, the first has the weight $1 / (1 + \rho)$, which gives the second $k / (1 + \rho)$. With
# $d = (1 + \rho)^2 - k^2$, the inverse has $g_{21} = -k / d$ and $g_{22} = (1 + \rho) / d$. So
# $a_2 = -k / d$, and $0 - a_2 / g_{22}$ is the same.
# :::
#
# **2. In code.** Set `right` to a dict that gives, for each kernel, the share of the hundred
# endings that leaving one out gets right.

# %% tags=["solution"]
right = {
    name: np.mean(leave_one_out(K[:100, :100], Y).argmax(axis=1) == ending[:100])
    for name, K in kernels.items()
}
print({name: f"{share:.0%}" for name, share in right.items()})

# %% tags=["check"]
assert right["graph"] < 0.9, (
    "The fit itself gets every example right. Leave each one out."
)
assert right["words"] > right["graph"], "Compare each row's best class with its ending."

# %% [markdown]
# **3. To explore.** Put the ending's word at the start of texts cut to five words. Which kernel
# wins now, and from how many labels?
#
# :::{dropdown} What to look for
# In a short text a stop word has its full weight, so it shapes the graph too. The kernels then
# differ less, and the weights stay nearer to the prior.
# :::
#
# ## Further reading
#
# - Rifkin and Lippert, *Notes on Regularized Least Squares* (2007), is the source of the closed
#   form. scikit-learn's `RidgeCV` uses it to choose $\rho$.
# - Li and Zhou, *Towards Making Unlabeled Data Never Hurt* (2011), makes a semi-supervised SVM safe
#   in another way: it keeps many boundaries that the unlabelled data allow, and does well against
#   all.
