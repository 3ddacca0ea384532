# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper A reproduced
#
# Eriguchi and Kobayashi report that blending topics into TopicRank picks much better training
# stories than words alone do {cite:p}`eriguchi`. Does that happen again when someone else runs
# their experiment?
#
# This chapter reruns it, draws the paper's table and figures from our run, and judges each claim.
# Every measured number and verdict below is computed from the run named here.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
import seaborn as sns

from ssl_book.claims import estimate, judge
from ssl_book.pages import published, results, reuters_at_hand
from ssl_book.plots import COLORS, GREY, draw_intervals, say, show, show_table, subplots
from ssl_book.protocols.readings import OURS

table, run = results("paper_a")

# %% [markdown]
# ## The protocol
#
# 1. Rank each category's training stories by TopicRank (eq. 3) on the blend (eq. 1), for each
#    $\alpha$. The stories in none of the categories form one more group.
# 2. For each *set*, share the labels among the groups at random, at least one each. Every group
#    gives its top stories.
# 3. Join those examples and all the test stories in a neighbour graph, and spread the labels by
#    eq. 6, each category against the rest.
# 4. On the first set, find the best $(k, \lambda)$ for each category and $\alpha$. Score the other
#    sets with it, by PRBEP.
#
# :::{warning}
# This protocol does not show what twenty labels can do. Step 1 reads the labels of **every training
# story**, and step 4 tunes on **the test labels**, on which it then scores. We follow it because it
# is the paper's.
# :::
#
# :::{admonition} Our reading
# A story with several categories brings all its labels. If two categories pick the same story, the
# second takes its next. Ties in the grid go to the first cell, in the order that the paper lists
# them. The sets have the same quotas for every $\alpha$, so we can compare them in pairs. We add
# the baseline that the paper lacks: the same quotas, filled with stories drawn at random.
# :::

# %% tags=["hide-input"]
table["prbep"] *= 100
categories, alphas = run["categories"], sorted(run["alphas"])
lead = run["negative_targets"][0]


def by_set(rows):
    """The macro PRBEP, with a row for each scored set and a column for each α, and for random."""
    rows = rows[rows["set"] > 0]
    column = rows["alpha"].astype(object).where(rows["alpha"].notna(), "random")
    return rows.groupby(["set", column], sort=False)["prbep"].mean().unstack()


ours = table[table["negative_target"] == lead]
macro = by_set(ours)
each = {name: by_set(ours[ours["category"] == name]) for name in categories}
say(
    f"This run has {run['n_examples']} labelled stories in each of {run['n_sets']} sets, "
    f"{len(categories)} categories and {len(alphas)} values of α. TopicRank is averaged over "
    f"{run['lda_runs']} LDA fits with {run['n_topics']} topics ({{doc}}`topics` shows the "
    f"perplexity). The targets are 1 and {lead:g} unless we say otherwise."
)

# %% [markdown]
# ## The best k and λ: the paper's Table 1
#
# Each cell gives our $(k, \lambda)$ above the paper's, which is in brackets.


# %% tags=["hide-input"]
def short(lam):
    return f"{lam:g}" if lam > 1e-3 else f"{lam:.0e}".replace("e-0", "e−")


def cells(rows):
    text = rows["k"].astype(str) + ", " + rows["lam"].map(short)
    return text.groupby([rows["category"], rows["alpha"]]).first()


chosen, theirs = cells(ours[ours["set"] == 1]), cells(published("paper_a_table_1"))
theirs = theirs.reindex(chosen.index)
both = (chosen + ("\n(" + theirs + ")").fillna("")).str.replace(", ", ",\u00a0")
both = (
    both.unstack().loc[categories].rename(columns="α = {:g}".format).rename_axis(None)
)
for start in range(0, len(alphas), 6):
    show_table(both.iloc[:, start : start + 6].rename_axis(columns=None))

grid = ours[(ours["set"] == 0) & ours["alpha"].notna()]
behind = grid.groupby(["category", "alpha"])["prbep"].transform("max") - grid["prbep"]
close = (behind <= 1).groupby([grid["category"], grid["alpha"]]).sum().median()
say(
    f"We agree with the paper in **{(chosen == theirs).sum()} of {theirs.notna().sum()}** cells. "
    f"For a typical category and α, {close:.0f} of the grid's "
    f"{len(grid.drop_duplicates(['k', 'lam']))} settings come within one point of the best."
)

# %% tags=["hide-input"]
figure, ax = subplots(height=2.8)
surface = grid.pivot_table("prbep", "lam", "k").iloc[::-1].rename(index="{:g}".format)
sns.heatmap(
    surface, annot=True, fmt=".0f", cmap="mako_r", cbar_kws={"label": "PRBEP"}, ax=ax
)
ax.set(xlabel="k, the number of neighbours", ylabel="λ")
ax.tick_params(rotation=0)
show(
    figure,
    "The whole grid on the tuning set: the mean PRBEP over the categories and every α.",
)

# %% [markdown]
# ## Each category: the paper's Figures 1 to 11
#
# Our copy of the paper has its text but not its plots. So we set our curves beside what the text
# says of each, and beside the five values of Figure 12 that it quotes.

# %% tags=["hide-input"]
trends = published("paper_a_trends").set_index("category")["topics"]
n_rows = -(-len(categories) // 3)
figure, axes = subplots(n_rows, 3, height=2 * n_rows + 0.4, sharey=True, squeeze=False)
for ax, name in zip(axes.flat, categories, strict=False):
    scores = each[name]
    mean, spread = scores[alphas].mean().to_numpy(), scores[alphas].std().to_numpy()
    ax.plot(alphas, mean, marker=".", label="TopicRank")
    ax.fill_between(alphas, mean - spread, mean + spread, alpha=0.2)
    if "random" in scores:
        ax.axhline(
            scores["random"].mean(), color=GREY, linestyle="--", label="random examples"
        )
    title = name
    if name in trends:
        title = (
            f"Figure {trends.index.get_loc(name) + 1}: {name}\npaper: {trends[name]}"
        )
    ax.set(title=title, ylim=(0, 100), xlim=(-0.05, 1.05))
for ax in axes.flat[len(categories) :]:
    ax.set_axis_off()
figure.supxlabel("α, the weight of the topics", fontsize="medium")
figure.supylabel("PRBEP", fontsize="medium")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2
)
show(
    figure,
    "PRBEP against α for each category: the mean over the scored sets, with one standard "
    "deviation. Where the paper says that topics help, a curve should rise from its left end.",
)

# %% tags=["hide-input"]
figure, ax = subplots(height=3.6)
for number, name in enumerate(categories):
    mean = each[name][alphas].mean()
    style = {"marker": "os^vD"[number % 5], "markersize": 4, "label": name}
    ax.plot(alphas, 100 * mean / mean.iloc[0], **style)
ax.axhline(100, color=GREY, linewidth=0.8, zorder=0)
ax.set(
    xlabel="α, the weight of the topics", ylabel=f"PRBEP, with α = {alphas[0]:g} as 100"
)
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
show(
    figure,
    "Figure 11: each category's mean PRBEP relative to its first value. In the paper, most "
    "categories lie above 100 once α is above 0.",
)

# %% [markdown]
# ## All categories: the paper's Figure 12

# %% tags=["hide-input"]
reported = published("paper_a_macro").set_index("alpha")["macro_prbep"]
macros = {
    y: by_set(table[table["negative_target"] == y]) for y in run["negative_targets"]
}

figure, ax = subplots(height=3.8)
for color, (y, scores) in zip(COLORS, macros.items(), strict=False):
    mean, spread = scores[alphas].mean(), scores[alphas].std()
    ax.errorbar(
        alphas,
        mean,
        spread,
        fmt="o-",
        color=color,
        capsize=3,
        label=f"targets 1, {y:g}",
    )
    if "random" in scores:
        ax.axhline(
            scores["random"].mean(),
            color=color,
            ls="--",
            label=f"random, targets 1, {y:g}",
        )
ax.plot(reported, "s", color=GREY, label="the paper")
ax.set(xlabel="α, the weight of the topics", ylabel="macro PRBEP")
figure.legend(loc="outside lower center", ncols=3)
show(
    figure,
    "Figure 12: the macro PRBEP against α, with one standard deviation over the scored sets. The "
    "paper's claim is the rise from its first square to the others.",
)
means = {f"y:\u00a01,\u00a0{y:g}": scores.mean() for y, scores in macros.items()}
summary = pd.DataFrame(means).assign(**{"the paper": reported}).T
show_table(summary.rename_axis(columns="α"), digits=1)

# %% [markdown]
# These are the examples that the categories gave first, at the two ends of the blend.

# %% tags=["hide-input"]
firsts = ours[(ours["set"] == 0) & ours["alpha"].isin([alphas[0], alphas[-1]])]
ids = firsts.groupby(["category", "alpha"])["documents"].first().str.split().str[0]
if run["corpus"] == "reuters" and (reuters := reuters_at_hand()):
    texts = dict(zip(reuters.ids, reuters.texts, strict=True))
    ids = ids.map(lambda story: texts[story].partition("\n")[0])
else:
    say("Their ids stand in for their headlines, which appear when Reuters is at hand.")
show_table(
    ids.unstack()
    .rename_axis(columns=None)
    .loc[categories]
    .rename(columns="α = {:g}".format)
    .rename_axis(None)
)

# %% [markdown]
# ## Could another reading explain a difference?
#
# The paper leaves many points open, and the earlier chapters have marked how we read each. Perhaps
# we guessed wrongly. So we ran the protocol again for the main ones, changing one at a time. (One
# row is a departure and no reading: the paper does tune each category apart.) To explain the
# paper's result, a reading must do two things: bring the score at $\alpha = 0$ down to the paper's
# level, and make the blend raise it.

# %% tags=["remove-input"]
readings, _ = results("readings_a")

# %% tags=["hide-input"]
readings["prbep"] *= 100
studied = {name: by_set(rows) for name, rows in readings.groupby("reading", sort=False)}
low = min(studied[OURS].columns)
high = 0.6 if 0.6 in studied[OURS] else max(studied[OURS].columns)
gains = {name: estimate(scores[high] - scores[low]) for name, scores in studied.items()}
levels = {name: estimate(scores[low]) for name, scores in studied.items()}

figure, axes = subplots(1, 2, height=1 + 0.25 * len(studied), sharey=True)
papers = (
    reported.get(low, np.nan),
    reported.get(high, np.nan) - reported.get(low, np.nan),
)
for ax, found, paper in zip(axes, (levels, gains), papers, strict=True):
    draw_intervals(ax, found, zero=found is gains)
    ax.axvline(paper, color=COLORS[1], linestyle="--")
axes[0].set(xlabel=f"macro PRBEP at α = {low:g}")
axes[1].set(xlabel=f"gain from α = {low:g} to {high:g}")
show(
    figure,
    "The result under each reading, with 95% intervals over the scored sets. The dashed lines are "
    "the paper's values: a reading that explains them would lie near both.",
)

lowest, largest = (
    f(d, key=lambda n: d[n].mean) for f, d in [(min, levels), (max, gains)]
)
rising = [name for name in gains if gains[name].verdict == "holds"]
matching = [name for name in rising if abs(levels[name].mean - papers[0]) <= 10]
say(
    f"- The lowest score at α = {low:g} is {levels[lowest]:.1f}, under *{lowest}*.\n"
    f"- The largest gain is {gains[largest]:+.1f}, under *{largest}*.\n"
    f"- The blend helps under {len(rising)} of the {len(gains)} readings"
    + (f": *{'*; *'.join(rising)}*.\n" if rising else ".\n")
    + "- Readings under which it helps, and starts within ten points of the paper's level: "
    + f"**{'; '.join(matching) or 'none'}**."
)

# %% tags=["hide-input"]
every = pd.DataFrame({name: scores.mean() for name, scores in studied.items()}).T
every = every.rename(columns="α\u00a0=\u00a0{:g}".format).rename_axis(columns=None)
every["mean change from our reading"] = [
    format(estimate((scores - studied[OURS]).mean(axis=1)), "+.1f")
    for scores in studied.values()
]
show_table(every, digits=1)

# %% [markdown]
# Two of these need a word. *As printed*, eq. 3 is $r(u) = d\,c(u)\,r(u) + (1-d)/n$, where $c(u)$ is
# the sum of row $u$ of $P$. Iterating it ranks the stories by $c(u)$, which is a sensible
# centrality. Solving it gives $r(u) \propto 1 / (1 - d\,c(u))$, which is *negative* where
# $c(u) > 1/d$, and there the iteration diverges. Those are the most central stories, so it passes
# them over. Cosines vary more than topic similarities do, so this strikes hardest at $\alpha = 0$.
# And the *filler words* are those that follow a headline with no body in the corpus's files. If
# they are kept, all such stories resemble each other.
#
# We changed one point at a time. Several changes together, or one that we did not think of, could
# do what none of these does alone.
#
# ## Where this comparison breaks
#
# TopicRank gives each category a single ranking, so every set takes its examples from the top of
# the same list, and the sets differ only in their quotas. All of them share one tuning set, one
# group of LDA fits and one test part. Our intervals therefore cover the luck of the quotas and
# nothing else. A jagged curve is a sign of the rest: when one top story gives way to another, or
# the tuning picks another cell, every set moves together.
#
# ## Exercises
#
# **1. In code.** Scores drop from the tuning set to the others. Set `drop` to the mean best PRBEP
# on the tuning set (`grid`), less the mean PRBEP on the scored sets.

# %% tags=["solution"]
best = grid.groupby(["category", "alpha"])["prbep"].max()
drop = best.mean() - macro[alphas].mean(axis=None)
print(f"{drop:+.1f} points")

# %% tags=["check"]
tuned = grid.merge(ours.loc[ours["set"] == 1, ["category", "alpha", "k", "lam"]])
scored = ours[(ours["set"] > 0) & ours["alpha"].notna()]
expected = tuned["prbep"].mean() - scored["prbep"].mean()
assert np.isclose(drop, expected), (
    "Take the best cell of each category and α, then the mean."
)

# %% [markdown]
# **2. By hand.** What causes that drop? Does it measure the harm of tuning on the test labels?
#
# :::{dropdown} Solution
# It has two causes: the best of many cells is lucky on its own set, and that set's quotas may be
# better or worse than most. It does not measure the harm, since both sides use the same test
# stories. A cell that suits those stories by chance keeps its luck on every set. Measuring that
# needs stories that the tuning never saw, as in {doc}`questions`.
# :::
#
# **3. To explore.** Run the book with another `seed` ({doc}`../rerunning`). Which verdicts below
# change?
#
# :::{dropdown} What to look for
# The seed changes the LDA fits and the tuning set, which the intervals do not cover. A verdict that
# survives several seeds deserves more trust than a narrow interval does.
# :::
#
# (claims-a)=
# ## The claims
#
# Each claim says that some difference in PRBEP is above 0. We take that difference set by set, and
# give its mean and 95% interval. That decides its {ref}`verdict <intervals>`. For a claim about
# several values of $\alpha$, we show the one that speaks most against it; only the rows on single
# categories take a mean over $\alpha$ (for grain without $\alpha = 1$, which the paper excepts).


# %% tags=["hide-input"]
def claims(rows):
    macro = by_set(rows)

    def beats(winners, loser):
        against = loser if loser == "random" else f"α = {loser:g}"
        return {
            f"α = {a:g} less {against}": macro[a] - macro[loser]
            if {a, loser} <= set(macro)
            else None
            for a in winners
        }

    papers = [tenth / 10 for tenth in range(11)]
    rivals = [a for a in papers if a != 0.6]
    blends = [0.2, 0.4, 0.6, 0.7, 0.9]
    listed = {
        "Every α > 0 beats words alone": beats(papers[1:], 0),
        "α = 0.6 beats words alone (paper: +11.1)": beats([0.6], 0),
        "Topics alone beat words alone (paper: +7.6)": beats([1], 0),
        "α = 0.6 beats topics alone (paper: +3.5)": beats([0.6], 1),
        "α = 0.2, 0.4, 0.6, 0.7 and 0.9 all beat topics alone": beats(blends, 1),
        "α = 0.6 is the best": {
            k: v for a in rivals for k, v in beats([0.6], a).items()
        },
    }
    for name, trend in trends[trends != "no clear trend"].items():
        claim = f"{trend.capitalize()} {name}, on the mean over α"
        scores, above = by_set(rows[rows["category"] == name]), papers[1:]
        if name == "grain":  # the paper excepts α = 1 here
            above = above[:-1]
        listed[claim] = {}
        if {0, *above} <= set(scores):
            gain = scores[above].mean(axis=1) - scores[0]
            helps = trend == "topics help"
            listed[claim] = (
                {"α > 0 less α = 0": gain} if helps else {"α = 0 less α > 0": -gain}
            )
    listed["TopicRank beats random examples (implied)"] = beats(papers, "random")
    return pd.DataFrame(
        judge(claim, differences, "+.1f") for claim, differences in listed.items()
    )


verdicts = claims(ours)
for y in run["negative_targets"][1:]:
    other = claims(table[table["negative_target"] == y])
    verdicts[f"With targets 1, {y:g}"] = other["Verdict"] + "\n" + other["Measured"]
show_table(verdicts, index=False)
