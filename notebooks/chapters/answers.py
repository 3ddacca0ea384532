# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # NMI against answers given
#
# Answers are what a person pays. How many does each method need for a given NMI, when the pairs are
# random, and when it may choose them?
#
# This chapter measures that on the corpora's test parts, and shows how to repeat it with your own
# texts and your own method. Every measured number and verdict below is computed from the run named
# here.

# %% tags=["remove-input"]
import pandas as pd

from ssl_book.claims import estimate, judge
from ssl_book.pages import results
from ssl_book.plots import COLORS, say, show, show_table, subplots

table, run = results("pairs_comparison")

# %% [markdown]
# ## The protocol
#
# Each seed draws a sample of about 500 documents: up to 100 from each of the largest classes. Every
# pipeline gets the same texts, the true number of classes, and true answers. Random pairs are the
# same for all.
#
# The peers come from their own packages, in every combination:
#
# - **Clustering.** *COP-KMeans* is k-means that never breaks a link, and *PCKMeans* pays a penalty
#   when it does. Both are from active-semi-supervised-clustering, and get 20 dimensions of LSA and
#   the best of three runs. scikit-learn's spectral clustering gets a graph of 10 or 30 neighbours,
#   in which every pair that the answers settle has the weight 1 or 0.
# - **Choosing.** *Min-Max* finds a document of each class, and then places the document farthest
#   from all those placed. *NPU*, for normalised point-based uncertainty, trains a classifier on the
#   present clusters, and places the document with the most doubt for the questions that it will
#   cost. Both are from the same package, and hear each answer at once, while `suggest_pairs` asks
#   in batches.
# - **Vectors.** scikit-learn's usual tf-idf, or a stronger one of *words and prefixes*, in which
#   each word also counts as its first five letters. NPU takes minutes for one sample, so it runs on
#   the stronger alone, and by default only for `newsgroups` and `ag_news`. With random pairs,
#   k-means and spectral clustering get `TextEncoder`'s vectors too; the other peers are too slow to
#   be run again whenever that changes.
#
# The *best peer* is the combination with the highest mean for that corpus and budget, among those
# that answered on every seed. It is picked with the scored labels, which favours the peers.

# %% tags=["hide-input"]
table["asking"] = table["questions"].where(table["questions"] == "random", "chosen")
start = table[table["budget"] == 0].assign(asking="chosen")
table = pd.concat([table, start], ignore_index=True)
table["pipeline"] = (
    table["questions"] + " + " + table["clustering"] + " (" + table["vectors"] + ")"
)
our_pairs = table["questions"].isin(["random", "suggest_pairs"])
our_clusters = table["clustering"] == "ConstrainedClustering"
their_pairs = table["questions"] != "suggest_pairs"
their_clusters = ~our_clusters & (table["clustering"] != run["method"])
CASE = ["asking", "corpus", "budget"]


def best_of(rows):
    """For each case, the scores by seed of the pipeline with the highest mean."""
    means = (
        rows.groupby([*CASE, "pipeline"])["nmi"]
        .mean(skipna=False)
        .dropna()
        .reset_index()
    )
    winners = means.sort_values("nmi").drop_duplicates(CASE, keep="last")
    return (
        rows.merge(winners[[*CASE, "pipeline"]]).set_index([*CASE, "seed"]).sort_index()
    )


lines = {
    "ssl_lib": best_of(table[our_pairs & our_clusters]),
    "best peer": best_of(table[their_pairs & their_clusters]),
}
if run["method"]:
    lines["your method, at its best"] = best_of(
        table[table["clustering"] == run["method"]]
    )
corpora = table["corpus"].unique()

figure, axes = subplots(
    2, len(corpora), height=5, squeeze=False, sharex=True, sharey="col"
)
for row, asking in zip(axes, ["random", "chosen"], strict=True):
    for ax, corpus in zip(row, corpora, strict=True):
        for color, (name, rows) in zip(COLORS, lines.items(), strict=False):
            scores = rows.query("asking == @asking and corpus == @corpus").groupby(
                "budget"
            )["nmi"]
            ax.errorbar(
                scores.mean().index,
                scores.mean(),
                scores.std(),
                fmt=".-",
                color=color,
                capsize=2,
                label=name,
            )
        ax.set_title(f"{corpus}, {asking}", parse_math=False)
        axes[1, list(corpora).index(corpus)].set_xlabel("answers")
    row[0].set_ylabel("NMI")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3
)
show(
    figure,
    "NMI against answers, with one standard deviation over the samples. Above, the "
    "pairs are random; below, each method chooses its own. The two panels of a "
    "corpus share their scale.",
)

# %% [markdown]
# ## At one budget, and at twice that

# %% tags=["hide-input"]
base = 100 if 100 in run["budgets"] else min(run["budgets"])
nmi = pd.concat({name: rows["nmi"] for name, rows in lines.items()}, axis=1)
means = nmi.groupby(CASE).mean()
shown = {
    ("no links", name): means.loc["random"].xs(0, level="budget")[name]
    for name in lines
}
for asking in ("random", "chosen"):
    for budget in sorted({base, 2 * base} & set(run["budgets"])):
        for name, scores in (
            means.loc[asking]
            .xs(budget, level="budget")
            .dropna(axis=1, how="all")
            .items()
        ):
            shown[f"{budget} {asking}", name] = scores
shown = pd.DataFrame(shown).reindex(corpora).T
show_table(shown.assign(mean=shown.mean(axis=1)).rename_axis(columns=None), digits=3)

sizes = table.groupby("corpus", sort=False)[["n_documents", "n_classes"]].first()
winners = (
    lines["best peer"]["pipeline"]
    .groupby(CASE)
    .first()
    .xs(base, level="budget")
    .unstack(0)
)
sizes = sizes.set_axis(["documents", "classes"], axis=1)
show_table(sizes.join(winners.add_prefix(f"best peer, {base} ")).rename_axis(None))

# %% [markdown]
# Is the gain owed to the questions or to the clustering? The rows for random pairs above show what
# the clustering alone is worth. Here our questions go to the best of the peers that get
# `TextEncoder`'s vectors, which by default is spectral clustering.

# %% tags=["hide-input"]
halves = {
    "both ours": our_pairs & our_clusters,
    "our questions": our_pairs & their_clusters,
    "our clustering": their_pairs & our_clusters,
    "neither": their_pairs & their_clusters,
}
chosen = (table["asking"] == "chosen") & (table["budget"] == base)
split = {
    name: best_of(table[rows & chosen])["nmi"].groupby("corpus").mean()
    for name, rows in halves.items()
    if (rows & chosen).any()
}
show_table(pd.DataFrame(split).reindex(corpora).rename_axis(None), digits=3)

# %% [markdown]
# ## Paper B's stories

# %% tags=["remove-input"]
stories, _ = results("mending")

# %% tags=["hide-input"]
wanted = {
    ("the paper's program", "k-medoids"): "KK-MEANS",
    ("ConstrainedClustering", "its own"): "ConstrainedClustering",
}
by_method = stories.groupby(["method", "rounding"])
cells = {
    name: by_method.get_group(key)
    .groupby("n_links")["nmi"]
    .agg(lambda v: f"{estimate(v):.3f}")
    for key, name in wanted.items()
}
show_table(pd.DataFrame(cells).T.rename_axis(columns="random links"))

# %% [markdown]
# These stories are in Reuters' training part, from which our development samples were drawn at
# random. We saw their score during development, and chose no constant by it. {doc}`collapse` has
# the other methods on them.
#
# ## Your own texts, your own method
#
# Save your texts as a CSV file with the columns `text` and `label`. Your method is any class that
# can be imported, takes `n_clusters`, and has `labels_` after `fit`.
#
# ```bash
# papermill notebooks/experiments/pairs_comparison.ipynb run.ipynb \
#     -p file mine.csv -p method sklearn.cluster:AgglomerativeClustering \
#     -p peers False
# ```
#
# It gets the peers' dense vectors. If its `fit` takes `must_link` and `cannot_link`, or `ml` and
# `cl`, it gets the links too, from each way of asking. The last cell of `run.ipynb` gives every
# pipeline's paired difference from ours. For the full set of peers, run `make env-studies` and
# leave out the last parameter; to add NPU, name your file without its ending, as in `-p npu mine`.
#
# With your own file or method, every peer gets `TextEncoder`'s vectors in place of the words and
# prefixes, and every way of asking meets every clustering.
#
# ## Where this comparison breaks
#
# The samples of one corpus overlap, and for the small classes of Reuters and Banking77 they are
# nearly the same texts, so the intervals say little of other texts. The person is never wrong, the
# number of classes is known, and the classes are of similar size; {doc}`range` relaxes the first
# and last. Our constants were chosen on the training parts of three of these corpora, and on
# Japanese news. None was set by AG News. The peers have their packages' default settings.
#
# ## Exercises
#
# **1. By hand.** Of 100 random pairs among five equal classes, how many do you expect to be
# must-links? What share of 500 documents is in any pair?
#
# :::{dropdown} Solution
# About a fifth, or 20. A document is missed with the chance $(1 - 2/500)^{100} \approx e^{-0.4}$,
# so a third are in some pair, most of them in a single cannot-link.
# :::
#
# **2. In code.** Set `worth` to our mean NMI with `base` chosen answers, less our mean with as many
# random ones, over all the corpora. Use `nmi`.

# %% tags=["solution"]
ours = nmi["ssl_lib"].xs(base, level="budget")
worth = ours["chosen"].mean() - ours["random"].mean()
print(f"{worth:+.3f}")

# %% tags=["check"]
rows = (
    table[our_clusters & (table["budget"] == base)].groupby("questions")["nmi"].mean()
)
assert abs(worth - rows["suggest_pairs"] + rows["random"]) < 1e-9, (
    "Take the column ssl_lib, at the budget `base`."
)

# %% [markdown]
# **3. To explore.** Rerun the comparison with `batch: 50` ({doc}`../rerunning`). How much does it
# cost to let a person answer a long list at one sitting?
#
# :::{dropdown} What to look for
# Look at the small budgets, where the whole budget is one batch, and at the corpus on which the
# first clustering is worst.
# :::
#
# ## The claims
#
# Each difference in NMI is taken seed by seed, with its 95% interval, as in {doc}`paper_b`.

# %% tags=["hide-input"]
listed = {}
for asking in ("random", "chosen"):
    scores = nmi.loc[asking].unstack("budget")
    mine = scores["ssl_lib", base]
    lead = mine - scores["best peer", base]
    for corpus in corpora:
        known = lead[corpus].notna().any()
        listed[f"With {base} {asking} answers, we beat the best peer on {corpus}"] = {
            "same answers": lead[corpus] if known else None
        }
    doubled = scores.get(("best peer", 2 * base))
    known = doubled is not None and doubled.notna().any()
    listed[f"With {base} {asking} answers, we beat the best peer with {2 * base}"] = {
        "mean over the corpora": (mine - doubled).groupby("seed").mean()
        if known
        else None
    }
show_table(pd.DataFrame(judge(*claim, "+.3f") for claim in listed.items()), index=False)

gaps = (
    (means["ssl_lib"] - means["best peer"])
    .dropna()
    .drop(("chosen", c, 0) for c in corpora)
)
behind = [
    f"{corpus} with {n} {asking}, by {-gap:.3f}"
    for (asking, corpus, n), gap in gaps[gaps < 0].items()
]
say(
    f"Over every budget, our mean is behind the best peer's in **{len(behind)} of "
    f"{len(gaps)}** cases" + (f": {'; '.join(behind)}." if behind else ".")
)
