# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Against the published records
#
# A bank has 77 kinds of question, and time to label five of each. The best published methods for
# this *few-shot* task fine-tune a large language model. Ours reads a small one, and changes none of
# its weights. How much does it give up?
#
# This chapter sets our results beside the published ones, and then beside fine-tuning of the same
# small model. You will also see how much of a result is owed to its protocol. Every measured number
# and verdict below is computed from the runs named here.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

from ssl_book.claims import estimate
from ssl_book.pages import published, results
from ssl_book.plots import COLORS, GREY, draw_intervals, say, show, show_table, subplots

table, run = results("few_shot")
tuning, tuning_run = results("fine_tuning")

# %% [markdown]
# ## Two protocols
#
# Banking77 and HWU64 are [corpora](#corpora) of *intents*: each short text asks for one thing. The
# records are from the leaderboard of Few-Shot-Intent-Detection {cite:p}`intents`, whose best entry
# is ICDA {cite:p}`icda`. We did not rerun those methods. Our protocol is not theirs:
#
# | | Published | Ours |
# |---|---|---|
# | Labels | Five, or ten, drawn from every class | As many in all, chosen by `suggest_labels` |
# | Classes known at the start | All | None, unless their names are given |
# | Unlabelled texts | None are part of the task | The whole training part |
# | The model | A large one, fine-tuned | all-MiniLM-L6-v2, unchanged |
# | Scored on | The test part | The same test part |
#
# We ask in rounds, each with as many questions as there are classes. This is the position of
# someone with a heap of texts and no labels. It is harder in that nobody hands over five examples
# of a rare class, and easier in that we may choose. We measure under both protocols.
#
# ## The targets
#
# We set these targets before the runs. A class's name is its published label, with spaces for
# underscores. X-Class {cite:p}`xclass` is a published method that needs only such names.
# {doc}`class_names` has our other results with no label.

# %% tags=["hide-input"]
table["score"] = 100 * table["accuracy"].fillna(table["prbep"])
table["per_class"] = table["n_labels"] / table["n_classes"]
records = published("few_shot_records")
best = records.groupby(["corpus", "per_class"])["accuracy"].max()
ours = table[table["classifier"] == "GraphClassifier"]
chosen = ours[ours["selection"] == "suggest_labels"]


def spread(scores):
    """The mean, and the lowest and highest of the trials."""
    if len(scores) < 2:
        return f"{scores.mean():.1f}" if len(scores) else "–"
    return f"{scores.mean():.1f} ({scores.min():.1f} to {scores.max():.1f})"


def verdict(scores, target):
    if scores.empty:
        return "not tested"
    if scores.mean() < target:
        return f"missed by {target - scores.mean():.1f}"
    return "met" if scores.min() >= target else "met by the mean, not by every trial"


def five_chosen(corpus, names):
    return chosen.query("corpus == @corpus and names == @names and per_class == 5")


targets = {
    "Banking77, five chosen labels a class": (
        five_chosen("banking77", False),
        best["banking77", 5],
        "the five-shot record",
    ),
    "HWU64, five chosen labels a class": (
        five_chosen("hwu64", False),
        best["hwu64", 5],
        "the five-shot record",
    ),
    "Banking77, with the names too": (
        five_chosen("banking77", True),
        best["banking77", 10],
        "the ten-shot record",
    ),
    "HWU64, with the names too": (five_chosen("hwu64", True), 85, "our own"),
    "AG News, names alone": (
        ours.query("corpus == 'ag_news' and selection == 'none'"),
        86,
        f"X-Class has {best['ag_news', 0]}",
    ),
    "Reuters, 20 examples, macro PRBEP": (
        ours.query("corpus == 'reuters' and n_labels == 20"),
        80,
        "our own",
    ),
}
listed = []
for task, (rows, target, source) in targets.items():
    scores = rows.loc[rows["features"] == "blend", "score"]
    listed.append(
        (task, f"{target:.1f}: {source}", spread(scores), verdict(scores, target))
    )
show_table(
    pd.DataFrame(listed, columns=["Task", "Target", "Ours", "Verdict"]), index=False
)

# %% [markdown]
# These use the blend of words and embeddings, which `TextEncoder(model="auto")` gives for English.
# In brackets are the lowest and the highest trial. For Reuters the trials are the sets of
# {doc}`paper_a`, whose examples `select_examples` picks from labelled stories.
#
# ## Round by round

# %% tags=["hide-input"]
corpora = run["corpora"]
figure, axes = subplots(1, len(corpora), height=4, squeeze=False, sharey=True)
keys = {}
for ax, corpus in zip(axes[0], corpora, strict=True):
    for color, features in zip(COLORS, run["features"], strict=False):
        for names, style in {False: ".-", True: ".--"}.items():
            rows = chosen.query(
                "corpus == @corpus and features == @features and names == @names"
            )
            scores = rows.groupby("per_class")["score"]
            mean = scores.mean()
            keys[features + (", with names" if names else "")] = ax.errorbar(
                mean.index, mean, scores.std(), fmt=style, color=color, capsize=2
            )
    for shots, word, style in [(5, "five", ":"), (10, "ten", "-.")]:
        if (corpus, shots) in best:
            keys[f"{word}-shot record"] = ax.axhline(
                best[corpus, shots], color=GREY, linewidth=1, linestyle=style
            )
    ax.set(title=corpus, xlabel="labels a class", xticks=range(1, run["per_class"] + 1))
axes[0, 0].set_ylabel("accuracy, %")
figure.legend(keys.values(), keys, loc="outside lower center", ncols=4)
show(
    figure,
    "Accuracy on the test part after each round, with one standard deviation where there are "
    "several seeds. Read off the round at which a curve crosses a record, and what the names add.",
)

# %% tags=["hide-input"]
last = chosen[~chosen["names"] & (chosen["features"] == run["features"][-1])]
last = last[last["n_labels"] == last.groupby("corpus")["n_labels"].transform("max")]
found = [
    f"{rows['classes_seen'].mean():.1f} of the {rows['n_classes'].max():.0f} classes of {corpus}"
    for corpus, rows in last.groupby("corpus")
]
say(
    f"With no names to guide them, the questions found on average {' and '.join(found)}."
)

# %% [markdown]
# ## How much is owed to the protocol?
#
# The next table starts at the published protocol, and adds our advantages one at a time. The
# *linear model* is logistic regression (`C=100`) on the embeddings. A *random* draw has as many
# labels from every class. For HWU64 we also have the draw that the leaderboard's authors publish.

# %% tags=["hide-input"]
STEPS = {
    "linear model": "classifier == 'linear model'",
    "ours, labelled texts alone": "classifier == 'GraphClassifier' and not unlabelled",
    "ours, with the unlabelled": "unlabelled and not names",
    "ours, with the names too": "unlabelled and names",
}
DRAWS = {
    "published": "published",
    "random": "random",
    "suggest_labels": "chosen",
}
shown = table[
    (table["features"] == run["features"][-1]) | (table["classifier"] == "linear model")
]
most = shown.groupby(["corpus", "selection"])["n_labels"].transform("max")
shown = shown[shown["n_labels"] == most]
cells = {}
for corpus in corpora:
    for selection, draw in DRAWS.items():
        rows = shown[(shown["corpus"] == corpus) & (shown["selection"] == selection)]
        if len(rows):
            cells[corpus, f"{rows['n_labels'].max():,} {draw}"] = {
                step: spread(rows.query(query)["score"])
                for step, query in STEPS.items()
            }
show_table(pd.DataFrame(cells).T)

# %% [markdown]
# Only the first two columns of a published or random draw can be set against these records on equal
# terms:

# %% tags=["hide-input"]
five_shot = records[records["per_class"] == 5]
five_shot = five_shot.pivot(index="corpus", columns="method", values="accuracy")
show_table(five_shot.rename_axis(index=None, columns="five-shot"), digits=1)

# %% tags=["hide-input"]
alone = ours.query("features == 'blend' and not unlabelled and per_class == 5")
for corpus, rows in alone.groupby("corpus"):
    draw = "published" if "published" in set(rows["selection"]) else "random"
    gap = rows.loc[rows["selection"] == draw, "score"].mean() - best.get(
        (corpus, 5), np.nan
    )
    if not np.isnan(gap):
        say(
            f"On {corpus}, with the {draw} labels and nothing else, we are "
            f"**{abs(gap):.1f} points {'above' if gap > 0 else 'below'}** the record."
        )

# %% [markdown]
# ## Against fine-tuning
#
# The records use larger models, so they do not tell us what fine-tuning itself is worth. SetFit
# {cite:p}`setfit` does: it fine-tunes the very model that we read. It moves the embeddings of texts
# with one label together and the others apart, which is *contrastive learning*. Then it fits
# logistic regression on the new embeddings.
#
# We chose its loss, learning rate and regularisation on held-out training texts. It gets random
# labels, as many from each class. We get the same labels, or half of them, or labels of our own
# choosing.

# %% tags=["hide-input"]
full = tuning_run["per_class"]
tuning["score"] = 100 * tuning["accuracy"]
half = np.where(tuning["per_class"] < full, "half as many", "as many")
how = tuning["selection"].map({"random": ", random", "suggest_labels": ", chosen"})
tuning["pipeline"] = ("ours: " + half + how).where(
    tuning["method"] != "SetFit", "SetFit"
)
by_seed = tuning.pivot(index=["corpus", "seed"], columns="pipeline", values="score")
means = by_seed.groupby("corpus").mean().loc[tuning_run["corpora"]].T
say(
    f"SetFit has {full} labels a class. The pool is at most {tuning_run['n_pool']:,} training "
    f"texts, and at most {tuning_run['n_test']:,} test texts are scored."
)
show_table(
    means.assign(mean=means.mean(axis=1)).rename_axis(index=None, columns=None),
    digits=1,
)

# %% tags=["hide-input"]
SAME, HALF = "ours: as many, random", "ours: half as many, chosen"
if "SetFit" in by_seed:
    leads = by_seed[[SAME, HALF]].sub(by_seed["SetFit"], axis=0)
    figure, ax = subplots(height=3.4)
    for shift, pipeline in {-0.12: SAME, 0.12: HALF}.items():
        lead = leads[pipeline]
        estimates = {corpus: estimate(lead[corpus]) for corpus in means}
        estimates["mean"] = estimate(lead.groupby("seed").mean())
        draw_intervals(ax, estimates, shift=shift, label=pipeline)
    ax.set_xlabel("our accuracy less SetFit's, points")
    figure.legend(loc="outside lower center", ncols=2)
    show(
        figure,
        "Our lead over SetFit, seed by seed, with its 95% interval. Left of the line, SetFit wins.",
    )
    for pipeline, words in {
        SAME: "its own labels",
        HALF: "half as many, chosen",
    }.items():
        lead = leads[pipeline].groupby("corpus").mean()
        wins = [f"{corpus} (by {-gap:.1f})" for corpus, gap in lead[lead < 0].items()]
        overall = estimate(leads[pipeline].groupby("seed").mean())
        say(
            f"With {words}, our lead over the corpora is **{overall:+.1f}** points. "
            f"SetFit has the higher mean on {', '.join(wins) or 'none of them'}."
        )

# %% [markdown]
# The times are processor seconds on one thread, from raw texts to predictions, with no embedding
# in the cache. SetFit reads only the labelled texts and the test texts. We also embed the pool,
# build its graph and choose from it.

# %% tags=["hide-input"]
seconds = tuning.pivot_table("seconds", "pipeline", "corpus")[tuning_run["corpora"]]
seconds = seconds.assign(total=seconds.sum(axis=1)).rename_axis(
    index=None, columns=None
)
show_table(seconds, digits=1)
if "SetFit" in by_seed:
    ratio = seconds.loc["SetFit", "total"] / seconds.loc[HALF, "total"]
    level = leads[HALF].groupby("seed").mean()
    say(
        "Our target was to be level with SetFit from half its labels, in a twentieth of its time. "
        f"The accuracy is **{verdict(level, 0)}**. SetFit takes {ratio:.1f} times as long, so the "
        f"time is **{'met' if ratio >= 20 else 'missed'}**."
    )

# %% [markdown]
# ## Where this comparison breaks
#
# - The seeds vary the labels, on one fixed test part. That part is a sample too, and exercise 1
#   shows how much a small one can move a score.
# - The records are those of one leaderboard, whose last entry is from 2023.
# - Our constants were chosen on these corpora's training parts. We cannot rule out that the
#   sentence model met some of their texts in its own training.
# - Three choices were sought after a first run on these test parts, though settled on training
#   parts: the classifier's balance, the graph's higher prior when classes have names, and its lack
#   of weight past 3,000 labels.
# - SetFit's search covered a few settings on two corpora, and its training is short. With more
#   steps, a larger model or chosen labels it may do better. Its loss also decides its time: the
#   default, on single pairs, is much slower than the one used here.
#
# ## Exercises
#
# **1. By hand.** HWU64's test part has 1,076 texts. A classifier is right on 85% of all such texts.
# How far may its score on the test part lie from that, 19 times in 20?
#
# :::{dropdown} Solution
# The standard error is $\sqrt{0.85 \times 0.15 / 1076} \approx 0.011$, and 1.96 of those are about
# 2.1 points. Two methods on the same test part share much of this luck, but a published score does
# not say on which texts it erred. So a lead of one point over a record proves little.
# :::
#
# **2. In code.** Set `worth` to the points that the names add in each round: a Series by
# `per_class`, averaged over all the rows of `chosen`. When do the names help most?

# %% tags=["solution"]
by_names = chosen.pivot_table("score", "per_class", "names")
worth = by_names[True] - by_names[False]
print(worth.round(1).to_string())

# %% tags=["check"]
signed = chosen["score"].where(chosen["names"], -chosen["score"])
assert np.allclose(worth, 2 * signed.groupby(chosen["per_class"]).mean()), (
    "In each round, take the mean with names less the mean without."
)

# %% [markdown]
# **3. To explore.** Run the experiment `fine_tuning` on `sentiment` alone, with `per_class` at 10
# and at 100. Which method gains more from the further labels?
#
# :::{dropdown} What to look for
# The model was trained to put texts on one subject together, and a review's tone is a small part of
# its embedding. Fine-tuning can enlarge that part, while we can only weigh what is there. Compare
# the gap with its spread over the seeds before you believe it.
# :::
#
# ## Further reading
#
# - {cite:t}`intents` gather the intent corpora in one format, with fixed draws and a leaderboard.
# - {cite:t}`icda` have a language model write more examples of each intent, and keep the useful
#   ones.
# - {cite:t}`setfit` fine-tune a sentence model from a few labels, with no prompts.
# - {cite:t}`xclass` build a representation of the documents around the class names, and cluster it.
