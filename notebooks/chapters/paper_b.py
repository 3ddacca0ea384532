# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper B reproduced
#
# Okabe and Yamada report that neighbour constraints improve the clustering of 90 Reuters stories,
# at every number of links that they tried {cite:p}`okabe`. Do they? And how much of the clustering
# is owed to the links at all?
#
# This chapter reruns their experiment, adds baselines that use no links, and judges each claim.
# Every measured number and verdict below is computed from the run named here.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
import seaborn as sns

from ssl_book.claims import estimate, judge
from ssl_book.pages import published, results
from ssl_book.plots import COLORS, GREY, draw_intervals, say, show, show_table, subplots
from ssl_book.protocols.paper_b.protocol import METHODS, SPECTRAL_NEIGHBORS

table, run = results("paper_b")

# %% [markdown]
# ## The protocol
#
# 1. Take the first stories of each category, and compute their cosines.
# 2. For each number of links, draw many random sets of pairs. The true categories make each pair a
#    must-link or a cannot-link.
# 3. Learn a kernel from each set, by KK-MEANS and by both readings of NKK-MEANS.
# 4. Cluster each kernel many times by k-medoids, and take the mean NMI.
#
# :::{admonition} Our reading
# "The first" stories are those first in the files, among the ModApte stories that have only that
# category. Their tf-idf weights come from those stories alone. k-medoids is the alternating
# algorithm from random starts, and we average its runs rather than keep the best. NMI is normalised
# by the geometric mean of the entropies. All methods get the same links and the same starts, so we
# can compare them in pairs.
# :::
#
# We add two baselines that see no link. One is k-medoids on the cosines themselves. The other is
# *spectral clustering*, which builds a neighbour graph, takes the first few eigenvectors of its
# normalised Laplacian as coordinates, and runs k-means on those.

# %% tags=["hide-input"]
KK, PROSE, PRINTED = METHODS
counts = sorted(run["link_counts"])
linked = table[table["n_links"] > 0]
nmi = linked.pivot(index="link_set", columns=["method", "n_links"], values="nmi")
unlinked = table[table["n_links"] == 0].pivot(
    index="link_set", columns="method", values="nmi"
)
say(
    f"This run clusters {run['per_category']} stories from each of {', '.join(run['categories'])}. "
    f"It has {run['n_link_sets']} sets for each number of links, and {run['n_runs']} k-medoids "
    f"runs on each kernel. NKK-MEANS bounds the nearest {run['link_neighbors']} of each linked "
    f"story's neighbours; the spectral graph has {SPECTRAL_NEIGHBORS}."
)

# %% [markdown]
# ## The paper's Table 1
#
# The mean NMI, with its 95% interval over the link sets.

# %% tags=["hide-input"]
paper = published("paper_b_table_1").set_index("n_links")
found = {method: {n: estimate(nmi[method, n]) for n in counts} for method in METHODS}
cells = {
    method: {n: f"{e:.3f}" for n, e in row.items()} for method, row in found.items()
}
cells |= {f"Paper: {name}": paper[name].map("{:.3f}".format) for name in paper}
show_table(pd.DataFrame(cells).sort_index().T.rename_axis(columns="links"))
if run["baselines"]:
    scores = [f"{name} scores {unlinked[name].mean():.3f}" for name in unlinked]
    say(f"With no links, {' and '.join(scores)}.")

figure, ax = subplots(height=3.9)
for color, (method, row) in zip(COLORS, found.items(), strict=False):
    means, margins = (
        [e.mean for e in row.values()],
        [e.high - e.mean for e in row.values()],
    )
    ax.errorbar(counts, means, margins, fmt="o-", color=color, capsize=3, label=method)
for color, name in zip(COLORS, paper, strict=False):
    ax.plot(
        paper[name], "s:", color=color, markerfacecolor="white", label=f"paper: {name}"
    )
for line, name in zip(["--", "-."], unlinked, strict=False):
    ax.axhline(
        unlinked[name].mean(), color=GREY, linestyle=line, label=f"no links: {name}"
    )
ax.set(xlabel="number of links", ylabel="mean NMI", ylim=(0, 1), xticks=counts)
figure.legend(loc="outside lower center", ncols=3)
show(
    figure,
    "NMI against the number of links, with 95% intervals. The paper's claim is the gap between its "
    "two dotted lines. A method gains from the links only where it is above the grey lines.",
)

# %% [markdown]
# ## The sets that need a second look
#
# Two kinds of link set have no ordinary answer, and we drop neither in silence.
#
# - If nothing in a set pushes two stories apart, the kernel is **all ones**. It gives one cluster,
#   and counts above with NMI 0. A solver's rounding errors, clustered, would give something else,
#   so at few links the paper's figures may depend on its solver.
# - If neighbour bounds contradict the links, the problem is **infeasible**. Such a set has no NMI.
#   It is left out of that method's mean, and out of both sides of any paired difference.
#
# A kernel's *gap* is the most by which any other could be better, and its *violation* the most by
# which it misses a constraint.

# %% tags=["hide-input"]
groups = linked.groupby(["method", "n_links"], sort=False)
status = groups["status"].value_counts().unstack(fill_value=0)
status = status.reindex(columns=["solved", "all ones", "infeasible"], fill_value=0)
solved = linked[linked["status"] == "solved"]
status["mean NMI when solved"] = solved.groupby(["method", "n_links"])["nmi"].mean()
show_table(
    status.loc[list(METHODS)].rename_axis([None, "links"]).rename_axis(columns=None),
    digits=3,
)
say(
    f"Over all {linked['gap'].count():,} kernels, the largest duality gap is "
    f"{linked['gap'].max():.0e} and the largest violation {linked['violation'].max():.0e}."
)

# %% [markdown]
# ## What the kernels look like
#
# The eigenvalues of a kernel add up to the number of stories. A kernel that put three equal
# clusters at right angles would give a third of that to each of three eigenvalues. All ones gives
# everything to the first.

# %% tags=["hide-input"]
shares = linked.melt(
    ["method", "n_links"], [f"share_{i}" for i in (1, 2, 3, 4)], "eigenvalue"
)
shares["eigenvalue"] = shares["eigenvalue"].str[-1]
figure, axes = subplots(1, 2, height=3, sharey=True)
for ax, n in zip(axes, [counts[0], counts[-1]], strict=True):
    rows = shares[shares["n_links"] == n]
    sns.barplot(
        rows, x="eigenvalue", y="value", hue="method", errorbar=("pi", 90), ax=ax
    )
    ax.set(title=f"Links: {n}", ylabel="share of the trace")
    ax.legend(title=None).set_visible(ax is axes[1])
show(
    figure,
    "The first four eigenvalues of the learned kernels: the mean, and the range of nine link sets "
    "in ten. The taller the first bar, the nearer the kernel is to all ones.",
)
most = linked[(linked["n_links"] == counts[-1]) & (linked["method"] == KK)]
say(
    f"With {counts[-1]} links, the first eigenvalue of KK-MEANS holds {most['share_1'].mean():.0%} "
    f"of the trace, and the first two {(most['share_1'] + most['share_2']).mean():.1%}."
)

# %% [markdown]
# ## Could another reading explain a difference?
#
# We ran the protocol again for the main points that the paper leaves open, changing one at a time.
# (The row with three neighbours is a departure: the paper states one.) To explain the paper's
# result, a reading must bring KK-MEANS to the paper's level, and make neighbour constraints raise
# it. Here we pool the numbers of links.

# %% tags=["remove-input"]
readings, study = results("readings_b")

# %% tags=["hide-input"]
studied = {
    name: rows[rows["n_links"] > 0]
    .pivot(index=["link_set", "n_links"], columns="method", values="nmi")
    .rename_axis(columns=None)
    for name, rows in readings.groupby("reading", sort=False)
}


def pooled(scores):
    """Sets with the same number share their k-medoids starts, so they count as one trial."""
    return estimate(scores.groupby("link_set").mean())


levels = {name: pooled(scores[KK]) for name, scores in studied.items()}
gains = {
    m: {name: pooled(s[m] - s[KK]) for name, s in studied.items()}
    for m in (PROSE, PRINTED)
}
claimed = paper.reindex(study["link_counts"]).mean()

figure, (left, right) = subplots(1, 2, height=1.4 + 0.27 * len(studied), sharey=True)
series = [(left, KK, levels, 0), (right, PROSE, gains[PROSE], -0.12)]
series += [(right, PRINTED, gains[PRINTED], 0.12)]
for color, (ax, method, row, shift) in zip(COLORS, series, strict=False):
    draw_intervals(ax, row, zero=ax is right, shift=shift, color=color, label=method)
left.axvline(claimed[KK], color=GREY, linestyle="--", label="the paper")
right.axvline(claimed["NKK-MEANS"] - claimed[KK], color=GREY, linestyle="--")
left.set(xlabel="mean NMI of KK-MEANS")
right.set(xlabel="gain from neighbour constraints")
figure.legend(loc="outside lower center", ncols=4)
show(
    figure,
    "The result under each reading, with 95% intervals over the link sets. A reading that explains "
    "the paper's values would lie near both dashed lines.",
)

nearest = min(levels, key=lambda name: abs(levels[name].mean - claimed[KK]))
lines = [
    f"- KK-MEANS is nearest the paper's level under *{nearest}*: {levels[nearest]:.3f}."
]
for method, row in gains.items():
    rising = [
        f"*{name}*, by {e:+.3f}" for name, e in row.items() if e.verdict == "holds"
    ]
    lines += [
        f"- {method} beats KK-MEANS under **{len(rising)} of the {len(row)}** readings"
        + (f": {'; '.join(rising)}." if rising else ".")
    ]
matching = [
    name
    for name in levels
    if abs(levels[name].mean - claimed[KK]) <= 0.03
    and any(row[name].verdict == "holds" for row in gains.values())
]
lines += [
    "- Readings under which the constraints help, and KK-MEANS is within 0.03 of the paper's "
    f"level: **{'; '.join(matching) or 'none'}**."
]
spectral = readings[readings["method"] == "spectral"].groupby("reading")["nmi"].mean()
if len(spectral):
    lines += [
        f"- Spectral clustering with no links scores from {spectral.min():.3f}, under "
        f"*{spectral.idxmin()}*, to {spectral.max():.3f}, under *{spectral.idxmax()}*."
    ]
say("\n".join(lines))

# %% tags=["hide-input"]
every = readings.pivot_table("nmi", "reading", "method", sort=False).rename_axis(None)
every["infeasible sets"] = readings["nmi"].isna().groupby(readings["reading"]).sum()
show_table(every.rename_axis(columns=None), digits=3)

# %% [markdown]
# The reading marked *hindsight* makes two changes at once. We paired them after seeing the others,
# so even a match from it would be weak evidence. Other combinations, or a reading that we did not
# think of, could do what these do not.
#
# ## Where this comparison breaks
#
# There is one sample of stories. Our intervals cover the luck of the links and of the k-medoids
# starts, and say nothing of other stories or other categories. The paper itself calls its
# experiment preliminary.
#
# ## Exercises
#
# **1. By hand.** With 30 stories in each of three categories, what is the chance that a single
# random link is a must-link? Compare it with the count of all-ones kernels above.
#
# :::{dropdown} Solution
# Whatever the first story, 29 of the other 89 share its category: about one chance in three. That
# many one-link sets give KK-MEANS nothing to push against.
# :::
#
# **2. In code.** Pairing removes the luck that two methods share. For the largest number of links,
# set `paired` to the standard deviation of the difference between NKK-MEANS (prose) and KK-MEANS,
# and `unpaired` to what it would be if each method drew its own links.

# %% tags=["solution"]
scores = nmi.xs(counts[-1], axis=1, level="n_links")[[KK, PROSE]].dropna()
paired = (scores[PROSE] - scores[KK]).std()
unpaired = np.sqrt(scores.var().sum())
print(f"paired {paired:.3f}, unpaired {unpaired:.3f}")

# %% tags=["check"]
shared = 2 * nmi[KK, counts[-1]].cov(nmi[PROSE, counts[-1]])
assert np.isclose(unpaired**2 - paired**2, shared, equal_nan=True), (
    "The variances should differ by twice the covariance. Use only sets that both methods solved."
)

# %% [markdown]
# **3. To explore.** Run the book with `link_counts: [10, 30, 100]` ({doc}`../rerunning`). How many
# links does the method need to reach spectral clustering with none?
#
# :::{dropdown} What to look for
# Watch the infeasible sets as well as the mean. More must-links glue more stories together, and
# each wrong neighbour then has more chances to contradict them.
# :::
#
# (claims-b)=
# ## The claims
#
# Each claim says that some difference in NMI is above 0. We take that difference link set by link
# set, and give its mean and 95% interval. That decides its {ref}`verdict <intervals>`.
#
# Scoring an all-ones kernel as 0 is our choice, and at few links it can decide a verdict. So the
# last column judges each claim again without those sets. Trust a verdict only where the two agree.


# %% tags=["hide-input"]
def claims(nmi):
    listed = {}
    for method in (PROSE, PRINTED):
        for n in counts:
            gain = (paper["NKK-MEANS"] - paper[KK]).get(n)
            source = f"paper: {gain:+.3f}" if gain else "not in the paper"
            claim = f"{method} beats KK-MEANS at {n} link{'s' * (n > 1)} ({source})"
            listed[claim] = {"NKK less KK": nmi[method, n] - nmi[KK, n]}
    few, many = counts[0], counts[-1]
    for method in METHODS:
        more = {f"{many} links less {few}": nmi[method, many] - nmi[method, few]}
        listed[f"More links help {method} (implied by Table 1)"] = (
            more if few < many else {}
        )
    for baseline in unlinked:
        claim = f"{PROSE} beats {baseline} with no links (not in the paper)"
        listed[claim] = {
            f"{many} links less none": nmi[PROSE, many] - unlinked[baseline]
        }
    return pd.DataFrame(judge(*claim, "+.3f") for claim in listed.items())


verdicts = claims(nmi)
ones = (
    linked.pivot(index="link_set", columns=["method", "n_links"], values="status")
    == "all ones"
)
other = claims(nmi.mask(ones))
verdicts["Without all-ones sets"] = other["Verdict"] + "\n" + other["Measured"]
show_table(verdicts, index=False)
