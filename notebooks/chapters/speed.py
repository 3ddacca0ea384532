# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed and scale
#
# Paper B stopped at 90 documents, and paper A at 3,319. A company's tickets run to hundreds of
# thousands. What stands in the way, and what does it cost to remove it?
#
# Feature propagation, regression and clustering all do a fixed amount of work for each document.
# Finding the neighbours does not: comparing every pair takes $n^2$ products, so ten times the
# documents take a hundred times as long. We mend that first, and then time everything.
#
# ## Reading only part of an index
#
# A cosine $x_i \cdot x_j = \sum_t x_{it}\, x_{jt}$ gets a term only from a word $t$ that both
# documents have. So keep for each word its *postings*: the documents that have it. That is an
# *inverted index*. To score a query $i$ against everyone, go through the postings of its own words,
# and add $x_{it}\, x_{jt}$ to the score of each document $j$ there.
#
# That is still $n^2$, because a common word's postings hold a fixed share of the corpus. But a
# common word has a small weight, and adds little to any cosine. The large terms come from the
# query's heavy words, in the documents where those words are heavy too. This suggests a search in
# three steps.
#
# 1. Sort each word's postings by weight, the heaviest first. This is called *impact ordering*.
# 2. Let a query read a fixed number of postings, and give its word $t$ a share in proportion to
#    $x_{it}^4$.
# 3. Take the few documents that have scored best so far, and compute their exact cosines.
#
# The work for one query no longer depends on $n$. Every weight in the graph is a true cosine, and
# the only possible error is a missed neighbour. The share of the true neighbours that a search
# finds is its *recall*.

# %%
import numpy as np
from numpy.testing import assert_allclose

import ssl_lib

X = ssl_lib.TextEncoder().fit_transform(ssl_lib.load_sample().texts).toarray()
k = 5
postings = np.argsort(-X, axis=0, kind="stable")  # column t: the heaviest first
lengths = (X > 0).sum(axis=0)


def search(i, reads, shortlist):
    shares = np.ceil(reads * X[i] ** 4 / np.sum(X[i] ** 4)).astype(int)
    scores = np.zeros(len(X))
    for t in np.flatnonzero(X[i]):
        read = postings[: min(shares[t], lengths[t]), t]
        scores[read] += X[i, t] * X[read, t]
    scores[i] = 0
    best = np.argsort(-scores, kind="stable")[:shortlist]
    return np.sort(X[best[scores[best] > 0]] @ X[i])[::-1][:k]


# %% [markdown]
# With no limit on the reading, it must give what the library gives. A row of `knn_graph` also has
# the documents that chose this one, but those are no nearer than its own neighbours.

# %%
true = -np.sort(-ssl_lib.knn_graph(X, k).toarray())[:, :k]
for i in range(len(X)):
    cosines = search(i, reads=10**9, shortlist=k)
    assert_allclose(cosines, true[i, : len(cosines)])


def recall(reads, shortlist):
    found = [search(i, reads, shortlist) for i in range(len(X))]
    hits = [np.sum(f >= t[-1] - 1e-9) for f, t in zip(found, true, strict=True)]
    return sum(hits) / np.count_nonzero(true)


# %% tags=["hide-input"]
import pandas as pd

from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import COLORS, GREY, say, show, show_table, subplots

budgets = [30, 100, 300, 1000, 3000]
figure, ax = subplots(height=2.8)
for shortlist in (5, 10, 20):
    curve = [recall(reads, shortlist) for reads in budgets]
    ax.semilogx(budgets, curve, "o-", label=f"shortlist of {shortlist}")
ax.set(xlabel="postings that a query may read", ylabel="recall")
ax.legend()
show(
    figure,
    "Recall of five neighbours on the sample, as the search reads more. A longer "
    "shortlist makes up for some of the postings left unread.",
)

# %% [markdown]
# The library reads 16,000 postings for a query, and hands on what a short list leaves unused. Dense
# vectors, such as a sentence encoder's, have no postings. They are cut into cells by k-means, and a
# query is compared with the 16,000 documents nearest to its cell's centre: a form of *inverted
# file*, or IVF, index. Either way, the library first tries the search on 128 documents. It doubles
# the effort, up to three times, until it finds nine in ten of their ten nearest, and otherwise
# compares every pair. It also does so for up to 8,000 sparse rows or 16,000 dense ones, where that
# is as quick.
#
# ## How we time
#
# Every measured number below is computed from the run named here. To repeat it, run this in the
# book's folder, and leave the computer alone for about 45 minutes.
#
# ```bash
# make env-studies
# source .venv/bin/activate
# papermill notebooks/experiments/benchmark.ipynb run.ipynb
# ```
#
# Each piece of work gets a new process, with all the cores. Its *first call* includes loading
# packages and compiled code. Its *time* is the median of up to five further calls. Memory is the
# most that the process and its children held.
#
# The *posts* are whole newsgroup posts. The *paragraphs* are all four corpora, cut up and mixed. We
# chose the solver's constants on training parts. We chose those of the search on training parts and
# on these same paragraphs, and profiled the code on the posts too, so those are not fresh inputs.

# %% tags=["remove-input"]
table, run = results("benchmark")
OURS = "ssl_lib"
FIGURES = {"seconds": "time, s", "first": "first call, s", "peak_mib": "memory, MiB"}


def rows_of(works, source=None):
    rows = table[table["work"].isin(works)]
    return rows[rows["input"] == source] if source else rows


def short(value):
    return f"{value:,.0f}" if value >= 100 else f"{float(f'{value:.3g}'):g}"


def present(cells, names=None):
    if cells.empty:
        say("This run did not measure it.")
    else:
        cells = cells.map(lambda v: v if isinstance(v, str) else short(v), "ignore")
        cells.index.names = names or [None] * cells.index.nlevels
        show_table(cells.rename_axis(columns=None))


# %% [markdown]
# ## Against other packages
#
# Each contender goes from raw posts to its answer. To *classify*, all get the same random labels,
# twice as many as there are classes. To *suggest*, each chooses that many, and `GraphClassifier`
# learns from them. To *cluster*, all get 100 random links. The peers run in their fastest fair
# form: single precision, all the cores, and as few passes of LSA as we take. These are single
# draws; {doc}`comparison` and {doc}`answers` measure accuracy with care. PCKMeans is far the
# slowest, and is left out past 2,000 posts.

# %% tags=["hide-input"]
RACES = ["classify", "suggest", "cluster"]
races = rows_of(RACES, "posts").set_index(["work", "size", "contender"])
cold = races.index.get_level_values("contender").str.endswith("compiling")
for work in races.index.unique("work"):
    rows = races[~cold].loc[work]
    ours = rows.xs(OURS, level="contender")["seconds"]
    cells = rows[list(FIGURES)].rename(columns=FIGURES)
    cells.insert(1, "÷ ours", rows["seconds"].div(ours, level="size").round(1))
    cells[rows["measure"].iloc[0]] = rows["score"].map("{:.3f}".format)
    say(f"**To {work}**")
    present(cells, ["posts", None])
if cold.any():
    size = races.index.get_level_values("size").max()
    first = races.loc["classify"].loc[size, "first"]
    say(
        "The very first large input after installation also compiles a few loops. "
        f"Classifying {size:,} posts then took {first[OURS + ', compiling']:.1f} s, "
        f"against {first[OURS]:.1f} s in a later process."
    )
else:
    say("This run did not measure it.")

# %% [markdown]
# ## The papers' methods
#
# SDPA is an interior-point solver, written in C++, that works on the whole matrix $K$.
# `learn_kernel` works on a few columns of $V$ ({doc}`low_rank`), and its time includes its checks
# and its certificate. SDPA's is that of its solver alone. A must-link leaves the program no
# interior, where SDPA may stall, so it also gets the program after our merging.

# %% tags=["hide-input"]
kernels = rows_of(["kernel"], "stories").set_index(["size", "seed", "contender"])
if len(kernels):
    ours = kernels.xs(OURS, level="contender")
    beside = kernels.join(ours[["seconds", "score"]].add_suffix(" ours"))
    beside["÷ ours"] = beside["seconds"] / beside["seconds ours"]
    beside["apart"] = abs(beside["score"] / beside["score ours"] - 1)
    by_size = beside.groupby(["size", "contender"], sort=False)
    cells = (
        by_size[["seconds", "÷ ours", "first", "peak_mib"]]
        .median()
        .rename(columns=FIGURES)
    )
    cells["objective off by"] = (
        by_size["apart"].max().map("{:.0e}".format).replace("0e+00", "")
    )
    present(cells, ["stories", None])
    say(
        f"Each figure is the median of {run['n_seeds']} problems, but the last is the "
        "largest relative difference from our objective."
    )
for row in rows_of(["kernel"], "paragraphs").tail(1).itertuples():
    say(
        f"On a 10-neighbour graph of {row.size:,} paragraphs, with {row.size // 20:,} "
        f"links, `learn_kernel` takes {row.seconds:.1f} s and {row.peak_mib:,.0f} MiB."
    )

# %% [markdown]
# Paper A's protocol solves eq. 6 for many graphs and values of $\lambda$. The textbook way is a
# Cholesky factorisation of each system, which takes about $n^3 / 3$ operations. `propagate` only
# multiplies by $W$, a few dozen times at most, and all the classes and values of $\lambda$ share
# each pass.

# %% tags=["hide-input"]
solvers = rows_of(["propagation"]).set_index("contender")
if len(solvers) > 1:
    ours, theirs = solvers.loc[OURS], solvers.loc["dense Cholesky"]
    say(
        f"Over the protocol's {ours['size']:,} systems, `propagate` takes "
        f"{ours['seconds']:.0f} s of one core and Cholesky {theirs['seconds']:.0f} s, "
        f"which is {theirs['seconds'] / ours['seconds']:.1f} times as long. Of the "
        f"PRBEPs, {theirs['score']:.2%} are the same."
    )
if len(papers := rows_of(["paper_a", "paper_b"]).set_index("work")):
    say(
        "In full, through papermill and with LDA, paper A's protocol takes "
        f"{papers.at['paper_a', 'seconds']:.0f} s and paper B's "
        f"{papers.at['paper_b', 'seconds']:.0f} s. Their workers together hold at most "
        f"{papers['peak_mib'].max():,.0f} MiB."
    )

# %% [markdown]
# ## Growth
#
# On logarithmic axes, work in proportion to $n$ is a line of slope 1, and $n^2$ one of slope 2. The
# notebooks' times are those of the whole papermill command, from a CSV file to a workbook and a
# report.

# %% tags=["hide-input"]
growth = rows_of([*RACES, "label notebook", "cluster notebook"], "paragraphs")
if len(growth):
    figure, axes = subplots(1, 2, height=3.4)
    for ax, column in zip(axes, ["seconds", "peak_mib"], strict=True):
        for (work, rows), color in zip(
            growth.groupby("work", sort=False), COLORS, strict=False
        ):
            ax.loglog(rows["size"], rows[column], "o-", color=color, label=work)
        ax.set(xlabel="paragraphs", ylabel=FIGURES[column])
    end = growth[growth["size"] == growth["size"].max()].nsmallest(1, "seconds").iloc[0]
    shares = np.array([0.01, 1])
    axes[0].loglog(
        end["size"] * shares,
        end["seconds"] * shares / 2,
        ":",
        color=GREY,
        label="slope 1",
    )
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3
    )
    show(
        figure,
        "Time and peak memory against the number of paragraphs, from raw text. At the "
        "left, fixed costs hide the growth. At the right, the lines run nearly parallel "
        "to slope 1.",
    )
    cells = {}
    for work, rows in growth.groupby("work", sort=False):
        last = rows.iloc[-1]
        steps = rows[["seconds", "peak_mib"]] / rows[["seconds", "peak_mib"]].shift()
        cells[work] = {
            "time, s": last["seconds"],
            "memory, MiB": last["peak_mib"],
            "steepest step in time": steps["seconds"].max().round(1),
            "in memory": steps["peak_mib"].max().round(1),
        }
    say(
        f"At {end['size']:,} paragraphs, and the largest factor from one size to the next:"
    )
    present(pd.DataFrame(cells).T)
else:
    say("This run did not measure it.")

# %% [markdown]
# ## What the missed neighbours cost
#
# We build each graph twice, once with `exact=True`, and give both the same labels and links. Recall
# is over all the neighbours that `build_graph` keeps, of every document. The dense vectors are the
# paragraphs' own LSA. The exact search takes $n^2$ time, so it gets only a part of them.

# %% tags=["hide-input"]
cells = {}
for (source, size), rows in rows_of(["graph"]).groupby(["input", "size"], sort=False):
    rows = rows.set_index("contender")
    cell = {
        "recall": rows.at[OURS, "score"],
        "time, s": rows.at[OURS, "seconds"],
        "exact, s": rows.at[f"{OURS}, exact", "seconds"],
    }
    for what in ("accuracy", "NMI"):
        scores = rows_of([f"graph {what}"], source).pivot(
            index="seed", columns="contender", values="score"
        )
        change = estimate(scores[OURS] - scores[f"{OURS}, exact"])
        cell[f"{what}, and its change"] = f"{scores[OURS].mean():.3f}\n{change:+.3f}"
    cells[f"{size:,} {source}"] = cell
present(pd.DataFrame(cells).T)

# %% [markdown]
# ## Every public name
#
# Each name ran on paragraphs, at two sizes; those that need a dense $n$ by $n$ matrix got fewer. A
# time includes building the graph, which `graph=` would save. The last column is for the larger
# size.

# %% tags=["hide-input"]
cells = {}
for name, rows in table[table["input"] == "names"].groupby("work", sort=False):
    ours = rows[rows["contender"] == OURS]
    others = rows[(rows["size"] == ours["size"].max()) & (rows["contender"] != OURS)]
    cells[name] = {
        label: "\n".join(map(short, ours[column]))
        for column, label in ({"size": "documents"} | FIGURES).items()
    }
    cells[name]["others, s"] = "\n".join(
        f"{row.contender}: {short(row.seconds)}" for row in others.itertuples()
    )
present(pd.DataFrame(cells).T)

# %% [markdown]
# ## Where this breaks
#
# - Texts made from a template have no rare words, and random vectors no cells. The trial on 128
#   documents notices, and the search falls back to $n^2$. It may not notice if only a small part of
#   a corpus is like that.
# - `cosine_similarity`, `blend_similarity` and `k_medoids` are the papers' dense $n$ by $n$
#   matrices, and stop at 15,000 documents.
# - Memory grows with the documents times the clusters. Past 12 million of those, the clustering
#   makes fewer than four runs.
# - `propagate` takes more iterations on a larger corpus, so its time grows faster than $n$, though
#   each iteration's work does not.
# - With thousands of labels, a linear SVM is many times quicker than our kernel ridge regression.
# - These times are for words alone. The sentence model reads each text once, and on long texts that
#   takes far longer than all the rest. {doc}`records` has times with it.
# - On a few hundred texts, fixed costs rule, and simpler methods finish sooner.
# - Times on a shared computer vary by a quarter from run to run, and the ratios between contenders
#   differ from one processor to another.
#
# ## Exercises
#
# **1. By hand.** A word occurs in a share $p$ of $n$ documents. How many postings do all the
# queries together read for it, if each reads the whole list? Compare a word with $p = 0.1$ to a
# thousand words with $p = 0.001$.
#
# :::{dropdown} Solution
# Each of the $pn$ queries that have the word reads $pn$ postings, which makes $p^2 n^2$. The common
# word costs $n^2 / 100$, and the thousand rare ones together only $n^2 / 1000$.
# :::
#
# **2. In code.** Set `enough` to the least number in `budgets` for which a shortlist of 20 has a
# recall of 0.95 or more.

# %% tags=["solution"]
enough = next(reads for reads in budgets if recall(reads, 20) >= 0.95)
print(enough)

# %% tags=["check"]
assert enough in budgets, "Choose one of the numbers in budgets."
assert recall(enough, 20) >= 0.95, "That budget is too small."
assert all(recall(reads, 20) < 0.95 for reads in budgets if reads < enough), (
    "A smaller budget is enough too."
)

# %% [markdown]
# **3. To explore.** In `search`, share out the reading by another power of $x_{it}$, such as 0, 1
# or 10. Which power gives the most recall for the postings that are really read?
#
# :::{dropdown} What to look for
# At 0, the common words use up the budget. At a high power, one rare word is offered far more than
# its list holds, and the rest goes to waste unless it is handed on.
# :::
