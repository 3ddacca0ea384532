# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Accuracy against labels spent
#
# Labels are what a person pays. So the fair question about a method is how many it needs to reach a
# given accuracy, starting from none. Does ours need fewer than the best that other packages offer?
#
# This chapter measures that on corpora's test parts, and shows how to repeat it with your own texts
# and your own method. Every measured number and verdict below is computed from the run named here.

# %% tags=["remove-input"]
import pandas as pd

from ssl_book.claims import estimate, judge, paired_differences
from ssl_book.pages import results
from ssl_book.plots import COLORS, say, show, show_table, subplots

table, run = results("comparison")

# %% [markdown]
# ## The protocol
#
# A *pipeline* chooses documents, is told their classes, and labels the rest. We score its accuracy
# on the rest, for three [corpora](#corpora). The base budget is two labels for each class, and at
# least 20. All pipelines get the same texts and seeds, and ours has one set of defaults throughout.
#
# The peers come from their own packages, in every combination:
#
# - **Choosing:** at random; nearest to k-means centres; or scikit-activeml's TypiClust, which
#   takes the document in the densest spot of each k-means cluster.
# - **Classifying:** scikit-learn's logistic regression, a linear score with a softmax (`C=100`), or
#   LabelSpreading (a = 0.9), or GraphLearning's Poisson learning.
# - **Vectors:** scikit-learn's tf-idf, or `TextEncoder`'s, each with 200 dimensions of LSA.
# - **Graph:** 15 neighbours, made connected, on the tf-idf or on its LSA.
#
# A *peer* is a rival method. The *best peer* is the combination with the highest mean for that
# corpus and budget. It is picked with the scored labels, which favours the peers. On the other
# hand, each peer has one usual setting, while our constants were chosen on the training parts of
# two of these corpora. The *best usual peer* is picked among those with scikit-learn's tf-idf and a
# graph on its LSA, as one would first set them up. With *sentences*, every pipeline gets the same
# embeddings from a pretrained model.

# %% tags=["hide-input"]
table["accuracy"] *= 100
table["features"] = table["vectors"].where(table["vectors"] == "sentences", "words")
table["pipeline"] = (
    table["selection"] + " + " + table["classifier"] + " (" + table["vectors"] + ")"
)
is_ours = (table["selection"] == "suggest_labels") & (
    table["classifier"] == "GraphClassifier"
)
is_peer = (table["selection"] != "suggest_labels") & table["classifier"].str.match(
    "logistic regression|LabelSpreading|Poisson learning"
)
is_usual = (
    is_peer
    & (table["vectors"] == "TfidfVectorizer")
    & table["classifier"].str.contains("logistic|LSA")
)
CASE = ["features", "corpus", "budget"]


def best_of(rows):
    """For each case, the rows of the pipeline with the highest mean."""
    means = rows.groupby([*CASE, "pipeline"], as_index=False)["accuracy"].mean()
    winners = means.sort_values("accuracy").drop_duplicates(CASE, keep="last")
    return rows.merge(winners[[*CASE, "pipeline"]])


lines = {
    "ssl_lib": table[is_ours],
    "best peer": best_of(table[is_peer]),
    "best usual peer": best_of(table[is_usual]),
    "random + LabelSpreading": best_of(
        table[
            (table["selection"] == "random")
            & table["classifier"].str.match("LabelSpreading")
        ]
    ),
}
if run["method"]:
    lines["your method, at its best"] = best_of(
        table[table["classifier"] == run["method"]]
    )
corpora, kinds = table["corpus"].unique(), run["features"]

figure, axes = subplots(
    len(kinds), len(corpora), height=0.8 + 2.5 * len(kinds), squeeze=False, sharey="col"
)
keys = {}
for row, kind in zip(axes, kinds, strict=True):
    for ax, corpus in zip(row, corpora, strict=True):
        for color, (name, rows) in zip(COLORS, lines.items(), strict=False):
            scores = rows.query("features == @kind and corpus == @corpus").groupby(
                "n_labels"
            )["accuracy"]
            if len(scores):
                mean = scores.mean()
                keys[name] = ax.errorbar(
                    mean.index, mean, scores.std(), fmt=".-", color=color, capsize=2
                )
        spent = sorted(table.loc[table["corpus"] == corpus, "n_labels"].unique())
        ax.set(xscale="log", xlabel="labels")
        ax.set_title(f"{corpus}, {kind}", parse_math=False)
        ax.set_xticks(spent, spent)
        ax.minorticks_off()
    row[0].set_ylabel("accuracy, %")
figure.legend(keys.values(), keys, loc="outside lower center", ncols=4)
show(
    figure,
    "Accuracy against labels, with one standard deviation over the seeds. The axis doubles at each "
    "step, so a curve that lies one step to the left of another needs half its labels.",
)

# %% [markdown]
# ## At the base budget

# %% tags=["hide-input"]
base = 1 if 1 in run["budgets"] else run["budgets"][0]


def at(name, multiple):
    rows = lines[name]
    return (
        rows[rows["budget"] == multiple]
        .set_index(["features", "corpus", "seed"])
        .sort_index()
    )


columns = {name: at(name, base) for name in lines}
columns |= {
    f"{name}, twice the labels": at(name, 2 * base)
    for name in ("best peer", "best usual peer")
}
means = pd.DataFrame(
    {
        name: rows["accuracy"].groupby(level=[0, 1]).mean()
        for name, rows in columns.items()
    }
)
for kind in kinds:
    shown = means.loc[kind].loc[corpora].T.dropna(how="all")
    show_table(
        shown.assign(mean=shown.mean(axis=1)).rename_axis(columns=kind), digits=1
    )

winners = pd.DataFrame(
    {
        name: columns[name]["pipeline"].groupby(level=[0, 1]).first()
        for name in ("best peer", "best peer, twice the labels")
    }
)
show_table(winners.rename_axis([None, None]))

# %% [markdown]
# Is the gain owed to the choosing or to the classifier? Here each is paired with the best of the
# peers' other half.

# %% tags=["hide-input"]
theirs = table["classifier"].isin(table.loc[is_peer, "classifier"])
halves = {
    "both ours": table[is_ours],
    "our choosing": best_of(table[(table["selection"] == "suggest_labels") & theirs]),
    "our classifier": best_of(
        table[~is_ours & (table["classifier"] == "GraphClassifier")]
    ),
    "neither": lines["best peer"],
}
split = {
    name: rows[rows["budget"] == base].groupby(CASE[:2])["accuracy"].mean()
    for name, rows in halves.items()
}
show_table(pd.DataFrame(split).rename_axis([None, None]), digits=1)

# %% [markdown]
# ## Does the confidence rank?
#
# We sort the unlabelled documents by `GraphClassifier`'s confidence, and score each half.

# %% tags=["hide-input"]
ours = 100 * columns["ssl_lib"][["confident_half", "other_half"]]
ranked = (
    ours.groupby(level=[0, 1])
    .mean()
    .rename(columns=lambda name: name.replace("_", " "))
)
gaps = (ours["confident_half"] - ours["other_half"]).groupby(level=[0, 1])
ranked["difference"] = gaps.agg(lambda values: f"{estimate(values):+.1f}")
show_table(ranked.rename_axis([None, None]), digits=1)

# %% [markdown]
# ## Your own texts, your own method
#
# Save your texts as a CSV file with the columns `text` and `label`. Your method is any class with
# scikit-learn's `fit` and `predict`, that needs no arguments and can be imported.
#
# ```bash
# papermill notebooks/experiments/comparison.ipynb run.ipynb \
#     -p file mine.csv -p method sklearn.svm:LinearSVC \
#     -p features words -p peers False
# ```
#
# The last cell of `run.ipynb` gives every pipeline's paired difference from ours, on the same
# seeds. Your method is tried with each way of choosing. It gets dense vectors, and −1 for a missing
# label; if it takes −1 for a class, it is fitted again on the labelled rows alone. For the full set
# of peers and for sentences, run `make env-studies` and leave out the last two parameters. To see
# the result on this page, give the same parameters to `make book` ({doc}`../rerunning`).

# %% tags=["hide-input"]
if run["method"]:
    every = paired_differences(table.assign(accuracy=table["accuracy"] / 100))
    show_table(every.xs(run["method"], level="classifier"), digits=1)

# %% [markdown]
# ## Where this comparison breaks
#
# The intervals cover the luck of the seeds, on fixed texts, and say nothing of other corpora. Our
# choosing is random only in a corpus of over 4,000 documents, so on Banking77 its seeds repeat one
# trial. These three corpora are all English, with classes of similar size that follow the subject
# of a text. We have no training part of AG News, and set no constant by it. The cube in the kernel
# was chosen on the training parts, but sought after a first run here showed a weakness on
# Banking77; and the idea of smoothing LSA came from a prototype that was scored on all three test
# parts.
#
# ## Exercises
#
# **1. By hand.** With 77 classes of equal size and 154 random labels, what share of the classes do
# you expect to have no example?
#
# :::{dropdown} Solution
# A class is missed with probability $(1 - 1/77)^{154} \approx e^{-2}$, about 13%. No classifier can
# label those documents rightly.
# :::
#
# **2. In code.** Set `luck` to our pipeline's largest standard deviation over the seeds, among all
# the cases in `table[is_ours]`.

# %% tags=["solution"]
luck = table[is_ours].groupby(CASE)["accuracy"].std().max()
print(f"{luck:.1f} points")

# %% tags=["check"]
by_seed = table[is_ours].pivot(index="seed", columns=CASE, values="accuracy")
assert pd.isna(luck) or abs(luck - by_seed.std().max()) < 1e-9, (
    "Group by features, corpus and budget."
)

# %% [markdown]
# **3. To explore.** Run the comparison on a file whose labels do not follow the subject, such as
# the tone of reviews. Does choosing still beat chance?
#
# :::{dropdown} What to look for
# Compare the rows for random and suggested documents under one classifier. If neighbours do not
# share a class, expect the graph to add little, and sentence embeddings to matter more.
# :::
#
# ## The claims
#
# Each difference in accuracy is taken seed by seed, with its 95% interval, as in {doc}`paper_a`.

# %% tags=["hide-input"]
listed = {}
for kind in kinds:
    mine = columns["ssl_lib"].loc[kind, "accuracy"]
    lead = mine - columns["best peer"].loc[kind, "accuracy"]
    for corpus in corpora:
        listed[
            f"With {kind}, at the base budget, we beat the best peer on {corpus}"
        ] = {"same labels": lead[corpus]}
    for name in ("best peer", "best usual peer")[: 1 if kind == "sentences" else 2]:
        doubled = columns[f"{name}, twice the labels"]["accuracy"]
        half = (mine - doubled[kind]).groupby("seed").mean() if len(doubled) else None
        listed[f"With {kind} and half the labels, we beat the {name}"] = {
            "mean over the corpora": half
        }
show_table(pd.DataFrame(judge(*claim, "+.1f") for claim in listed.items()), index=False)
gaps = pd.concat(
    {
        name: lines[name].groupby(["features", "corpus", "n_labels"])["accuracy"].mean()
        for name in ("ssl_lib", "best peer")
    },
    axis=1,
)
gaps = gaps["ssl_lib"] - gaps["best peer"]
behind = [
    f"{corpus} with {kind} and {n} labels, by {-gap:.1f}"
    for (kind, corpus, n), gap in gaps[gaps < 0].items()
]
say(
    f"Over every budget, our mean is behind the best peer's in **{len(behind)} of "
    f"{len(gaps)}** cases" + (f": {'; '.join(behind)}." if behind else ".")
)
