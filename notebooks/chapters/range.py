# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # More documents, more classes, wrong answers
#
# Paper B tried 90 stories, three classes and one neighbour, and left the rest as future work. Does
# every answer still help with more documents, more classes and other corpora? And when does it pay
# to make neighbours follow a link?
#
# This chapter draws samples from four corpora's test parts. The *even* one has five random classes
# of equal size, and 500 documents. Each other *shape* changes one thing: in the *uneven* one, each
# class is half the size of the one before, and in *30 words* the texts are cut short. A corpus with
# too few documents or classes gives what it has. Every measured number below is computed from the
# run named here.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import COLORS, GREY, draw_intervals, say, show, show_table, subplots

table, run = results("pairs_range")

# %% [markdown]
# ## Does every answer help?
#
# Each set of random links holds the smaller ones, so a curve follows one person as they keep
# answering.

# %% tags=["hide-input"]
CASE = ["corpus", "shape", "seed"]
corpora, shapes = table["corpus"].unique(), table["shape"].unique()


def scores_of(method, by="n_links"):
    return table[table["method"] == method].pivot(index=CASE, columns=by, values="nmi")


true = scores_of("true answers")
curves = true.groupby(["corpus", "shape"]).mean()
n_rows = -(-len(corpora) // 2)
figure, axes = subplots(
    n_rows, 2, height=0.9 + 2.3 * n_rows, sharex=True, squeeze=False
)
for ax, corpus in zip(axes.flat, corpora, strict=False):
    for shape, color in zip(shapes, COLORS, strict=False):
        ax.plot(
            range(true.shape[1]),
            curves.loc[corpus, shape],
            ".-",
            color=color,
            label=shape,
        )
    ax.set(title=corpus, ylabel="mean NMI")
    ax.set_xticks(range(true.shape[1]), true.columns)
for ax in axes[-1]:
    ax.set_xlabel("random links")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4
)
show(
    figure,
    "Mean NMI as true links are added, for each shape of sample. The count of links "
    "about triples at each step. With more documents or more classes, a curve begins "
    "to rise later.",
)

steps = true.diff(axis=1).iloc[:, 1:].stack().groupby(["corpus", "shape", "n_links"])
changes = {key: estimate(values) for key, values in steps}
falls = [
    f"{corpus}, {shape}, up to {n} links: {e:+.3f}"
    for (corpus, shape, n), e in changes.items()
    if e.verdict == "fails"
]
rises = sum(e.verdict == "holds" for e in changes.values())
say(
    f"By their 95% intervals, {rises} of the {len(changes)} steps along these curves rise, "
    f"and the number that fall is **{len(falls)}**"
    + (f": {'; '.join(falls)}." if falls else ".")
    + " If all but the rises were flat, chance alone would show about "
    + f"{0.025 * (len(changes) - rises):.1f} falls."
    + f" The worst mean step is {min(e.mean for e in changes.values()):+.3f}."
)
facts = table.groupby(["shape", "corpus"], sort=False)[
    ["n_documents", "n_classes"]
].median()
sizes = facts.apply(lambda row: "{:,.0f} in {:.0f}".format(*row), axis=1).unstack()
show_table(
    sizes.loc[shapes, corpora]
    .rename_axis(None)
    .rename_axis(columns="documents in classes")
)

# %% [markdown]
# ## When some answers are wrong
#
# Now the person gives the wrong answer to a share of the pairs, and the clustering is told that
# share as its `error_rate`. Among five classes, most random pairs differ, so a tenth of wrong
# answers makes nearly a third of the must-links false.

# %% tags=["hide-input"]
wrong, budget = scores_of("some wrong answers"), run["n_links"]
gains = {f"{n} random": (true[n], wrong[n]) for n in true.columns[1:][-4:]}
if (table["method"] == "chosen, true").any():
    gains[f"{budget} chosen"] = (
        scores_of("chosen, true")[budget],
        scores_of("chosen, some wrong")[budget],
    )

figure, axes = subplots(
    1, len(corpora), height=2.8, sharey=True, sharex=True, squeeze=False
)
labels = ["true answers", f"{run['error_rate']:.0%} wrong"]
for ax, corpus in zip(axes[0], corpora, strict=True):
    for side, label in enumerate(labels):
        found = {
            name: estimate((pair[side] - true[0])[corpus])
            for name, pair in gains.items()
        }
        draw_intervals(
            ax, found, shift=0.3 * side - 0.15, color=COLORS[side], label=label
        )
    ax.set(title=corpus, xlabel="gain in NMI")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2
)
show(
    figure,
    "The gain over no links, with 95% intervals. The random rows pool every shape; "
    "questions were chosen only on the even and uneven samples. Answers are worth "
    "having wherever the point lies to the right of the line.",
)

# %% [markdown]
# ## The number of neighbours
#
# By default a document has $3 \log_2 n$ neighbours in its field: 27, among 500 documents. Here
# is the change in NMI with other numbers, on the even samples with random links.

# %% tags=["hide-input"]
other = scores_of("other neighbours", "n_neighbors")
if len(other) and budget in true:
    change = other.sub(true[budget], axis=0).dropna().groupby("corpus")
    show_table(
        change.agg(lambda values: f"{estimate(values):+.3f}")
        .loc[corpora]
        .rename_axis(None)
        .rename_axis(columns="neighbours")
    )

# %% [markdown]
# ## When the paper's neighbour bounds help
#
# For this we return to `learn_kernel`, at its best without centring: on a 10-neighbour graph, with
# k-means and 30 random links. Its vectors are the words and prefixes that the peers get in
# {doc}`answers`. A bound treats a document's neighbour as if it had the document's class. So we
# sort the samples by their *purity*, the share of documents whose nearest neighbour really does.

# %% tags=["hide-input"]
paper = scores_of("the paper's program", "n_neighbors")
purity = table[table["method"] == "the paper's program"].groupby(CASE)["purity"].first()
gain = paper.drop(columns=0).sub(paper[0], axis=0)

figure, axes = subplots(1, 2, height=3, sharey=True, sharex=True)
for ax, count in zip(axes, gain, strict=True):
    for corpus, color in zip(corpora, COLORS, strict=False):
        ax.scatter(purity[corpus], gain[count][corpus], 10, [color], label=corpus)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(title=f"Neighbours bounded: {count}", xlabel="purity")
axes[0].set_ylabel("gain in NMI from the bounds")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
show(
    figure,
    "The gain from neighbour bounds on each sample that has a kernel both with and "
    "without them. The bounds help above the line, and hurt below it.",
)


def summary(by):
    groups = gain.groupby(by, observed=True)
    cells = groups.agg(lambda values: f"{estimate(values):+.3f}").add_prefix(
        "gain with "
    )
    missing = (
        paper.drop(columns=0)
        .isna()
        .groupby(by, observed=True)
        .mean()
        .map("{:.0%}".format)
    )
    return cells.join(missing.add_prefix("no kernel with ")).rename(index=str)


bands = pd.cut(
    purity, [0, 0.7, 0.85, 1], labels=["below 0.7", "0.7 to 0.85", "above 0.85"]
)
both = pd.concat({"purity": summary(bands), "shape": summary("shape")})
show_table(both.rename_axis([None, None]).rename_axis(columns=None))
say(
    f"With three neighbours, the bounds help {(gain[3] > 0).mean():.0%} of the samples and hurt "
    f"{(gain[3] < 0).mean():.0%}. Compare {{doc}}`paper_b`, where the graph has all the cosines, "
    "and {doc}`collapse`, where it is centred."
)
if 30 in true:
    say(
        f"Over these samples, the program scores {paper[0].mean():.3f} with no bounds and "
        f"{paper[3].mean():.3f} with three. With the same links, `ConstrainedClustering` "
        f"scores {true[30].reindex(paper.index).mean():.3f}."
    )

# %% [markdown]
# ## Where this breaks
#
# The wrong answers fall at random, while a real person errs on the hard pairs, and may draw a
# boundary elsewhere every time. The samples of a corpus overlap, so the intervals are narrower than
# new corpora would give.
#
# ## Exercises
#
# **1. By hand.** There are $C$ equal classes, and each answer about a random pair is wrong with the
# chance 0.1. For which $C$ is a must-link more often false than true?
#
# :::{dropdown} Solution
# True must-links come at the rate $0.9/C$, and false ones at $0.1 (C - 1)/C$. The false are the
# more common once $C > 10$.
# :::
#
# **2. In code.** Set `hurt` to the share of single samples in `true` whose NMI with the most links
# is below their NMI with none.

# %% tags=["solution"]
hurt = (true.iloc[:, -1] < true[0]).mean()
print(f"{hurt:.1%}")

# %% tags=["check"]
ends = (
    table[table["method"] == "true answers"].sort_values("n_links").groupby(CASE)["nmi"]
)
assert np.isclose(hurt, (ends.last() < ends.first()).mean()), (
    "Compare the last column with the first, row by row."
)

# %% [markdown]
# **3. To explore.** Give `ConstrainedClustering` answers of which a tenth are wrong, but an
# `error_rate` of 0.01, or of 0.3. Which mistake costs more?
#
# :::{dropdown} What to look for
# Count the overruled links that were in fact true, and the false ones that were kept. Try it with
# few links and with many.
# :::
