# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How good is it, and when to stop
#
# On a benchmark we can look up the accuracy. On our own texts there is nothing to look it up in.
# How good are the labels? How large is each class? And is there a class that we have not met?
#
# By the end of this chapter you will be able to answer each from a few more labels, with an
# interval. The notebook of {doc}`../your_texts` does it in this way.

# %%
from math import comb

import numpy as np
import pandas as pd

from ssl_book.audits import audit_interval, unseen_share
from ssl_book.pages import results
from ssl_book.plots import COLORS, GREY, show, show_table, subplots

# %% [markdown]
# ## An audit
#
# The documents that we labelled cannot tell us. They were chosen, some for being typical and some
# for being doubtful, and the classifier has learned from them. So we draw an *audit*: documents at
# random, which a person labels without seeing our prediction, and from which the classifier never
# learns.
#
# Say that 40 documents have inferred labels. We audit 8, and 6 are right. If $R$ of the 40 are
# right, the chance of finding $r$ among 8 is *hypergeometric*: of all the ways to draw 8, count
# those that take $r$ from the right ones and the rest from the wrong.
#
# $$
# \Pr(r \mid R) = \binom{R}{r} \binom{40 - R}{8 - r} \Big/ \binom{40}{8}.
# $$
#
# We rule out an $R$ so small that 6 or more would turn up at most 2.5% of the time, and an $R$ so
# large that 6 or fewer would. The true $R$ is then ruled out in at most 5% of audits, however small
# the audit. What is left is a 95% confidence interval: like
# {ref}`those on our results <intervals>`, but exact.


# %%
def chance(found, R):
    return sum(comb(R, r) * comb(40 - R, 8 - r) for r in found) / comb(40, 8)


kept = [
    R for R in range(41) if min(chance(range(6, 9), R), chance(range(7), R)) > 0.025
]
low, high = audit_interval(right=6, audited=8, total=40)
assert (low, high) == (min(kept), max(kept))
print(f"About {40 * 6 / 8:.0f} of the 40 are right, and anything from {low} to {high}.")

# %% [markdown]
# The size of a class is found in the same way, by counting the audited documents that the person
# put in it, and adding its labelled examples. A document that the person skips could go either way,
# so it counts against the lower end and for the upper one.
#
# ## Classes not seen yet
#
# Imagine hiding one of our $m$ examples. It would then belong to an unseen class exactly if it is
# the only example of its class. So the share of examples that are alone in their class estimates
# the chance that the next document is of a new class. This is the *Good–Turing* estimate.

# %%
examples = ["card", "card", "card", "refund", "refund", "pin", "fee", "card"]
alone = np.mean([examples.count(label) == 1 for label in examples])
assert alone == unseen_share(examples)
print(f"{alone:.0%}")

# %% [markdown]
# That argument is for random examples. If a person brings ten examples each of four classes, none
# is alone, and the estimate is 0% however many classes they left out. So the notebook hides only
# the answers to its own questions, and only those chosen when the file had nearly all its present
# rows. Any other example just makes its class a known one.
#
# Our questions are not random either. They are chosen to be unlike each other and unlike the
# examples so far, so we must measure how the estimate fares.
#
# ## On real texts
#
# We simulate a person who labels in rounds, on the corpora's test parts, where we know the truth.

# %% tags=["remove-input"]
table, run = results("audit")

# %% tags=["hide-input"]
values = table.pivot(
    index=["corpus", "round", "seed"], columns="measure", values="value"
)
corpora = table["corpus"].unique()
figure, axes = subplots(1, len(corpora), height=2.7, sharey=True, squeeze=False)
for ax, corpus in zip(axes[0], corpora, strict=True):
    for kind, color in [("estimated", COLORS[0]), ("true", GREY)]:
        shares = 100 * values.loc[corpus, f"unseen, {kind}"].unstack()
        labels = shares.index * run["per_round"]
        ax.plot(labels, shares.mean(axis=1), ".-", color=color, label=kind)
        ax.fill_between(
            labels,
            shares.min(axis=1),
            shares.max(axis=1),
            color=color,
            alpha=0.2,
            linewidth=0,
        )
    ax.set(title=corpus, xlabel="labels")
axes[0, 0].set_ylabel("in unseen classes, %")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2
)
show(
    figure,
    "The estimated and the true share of documents in classes with no example: the "
    "mean, and the range over the seeds. Where the estimate lies above the truth, it "
    "errs toward labelling more.",
)

# %% [markdown]
# After the first round and after the last, we draw many audits, and count how often the intervals
# hold the truth. The table also gives the factor by which the worst class's size would be off if we
# simply counted the inferred labels.

# %% tags=["hide-input"]
means = values.groupby("corpus").mean().loc[corpora]
rows = {}
for size in run["audit_sizes"]:
    rows[f"Audit of {size}: accuracy within its interval"] = means[
        f"accuracy covered, {size}"
    ].map("{:.1%}".format)
    rows[f"Audit of {size}: class size within its interval"] = means[
        f"sizes covered, {size}"
    ].map("{:.1%}".format)
    rows[f"Audit of {size}: width of the accuracy's interval"] = means[
        f"accuracy width, {size}"
    ].map("{:.0%}".format)
last = values.xs(run["rounds"], level="round").groupby("corpus").mean().loc[corpora]
rows["No audit, last round: worst class size off by"] = last[
    "worst factor in a raw class size"
].map("{:.1f} times".format)
show_table(pd.DataFrame(rows).T.rename_axis(columns=None))

# %% [markdown]
# ## Two warnings
#
# The notebook also gives two warnings.
#
# **Labels that look wrong.** We hide a fifth of the given labels at a time, and classify those
# documents from the rest. A label is questioned if another class leads it by 0.4 in confidence. To
# test that, we change a tenth of the labels at random.
#
# **New texts unlike anything labelled.** A person who has labelled one file may bring a new one
# next week, with new classes in it. A text's score is its confidence times its cosine with the
# nearest example. A new text is flagged if it would be among the lowest 5% of the first file's
# texts. To test that, a quarter of the classes arrive only in the new file.

# %% tags=["hide-input"]
warned = [
    "wrong labels questioned",
    "right labels questioned",
    "new classes flagged",
    "old classes flagged",
]
shown = last.reindex(columns=warned).map("{:.0%}".format, na_action="ignore")
show_table(shown.T.rename_axis(None).rename_axis(columns=None))

# %% [markdown]
# ## Where it breaks
#
# Both warnings are places to look, and neither finds everything. A new class that uses the words of
# an old one passes unflagged, so watch the *share* of flagged texts, and audit a new file that
# matters.
#
# An audit measures agreement with the person, who can be wrong too. Each interval holds for one
# figure, read once: among 77 classes, expect a few to miss, and auditing until the figure pleases
# you will flatter it.
#
# ## Exercises
#
# **1. By hand.** An audit of 50 from a very large file finds no document of some class. How common
# could that class be?
#
# :::{dropdown} Solution
# A share $p$ gives none with the chance $(1 - p)^{50}$. That falls to 0.025 at
# $p = 1 - 0.025^{1/50}$, about 7%.
# :::
#
# **2. In code.** Among 10,000 documents, four in five of those audited are right. Set `needed` to
# the least audit size, in multiples of 50, whose interval is at most 10 points wide.


# %% tags=["solution"]
def width(n):
    low, high = audit_interval(4 * n // 5, n, 10_000)
    return (high - low) / 10_000


needed = next(n for n in range(50, 1000, 50) if width(n) <= 0.1)
print(needed)

# %% tags=["check"]
at, below = (audit_interval(4 * n // 5, n, 10_000) for n in (needed, needed - 50))
assert needed % 50 == 0, "Try only multiples of 50."
assert at[1] - at[0] <= 1000, "Too wide still. The normal approximation is hopeful."
assert below[1] - below[0] > 1000, "A smaller audit is enough."

# %% [markdown]
# **3. To explore.** On the sample, estimate the accuracy by hiding each of 20 suggested labels in
# turn. How far is that from the accuracy on the other documents?
#
# :::{dropdown} What to look for
# Suggested documents are far from each other, so a hidden one has lost its nearest example. Yet
# they are also more typical than the rest. The two biases need not cancel.
# :::
