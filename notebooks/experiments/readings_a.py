# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Other readings of paper A
#
# The protocol is run again for each point that the paper leaves open, with that one point read
# another way. All readings share their seeds, so they can be compared set by set. The table has a
# row for each reading, α, scored set and category.

# %% tags=["parameters"]
readings = "all"  # or some of the names in READINGS below
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
categories = "earn,acq,money-fx,grain,crude,trade,interest,ship,wheat,corn"  # each against the rest
n_examples = 20  # labelled stories in a set
n_sets = 11  # the first tunes (k, lam), and the others are scored
alphas = [0, 0.2, 0.6, 1]  # weight of the topics in eq. 1
damping = 0.85  # d in eq. 3
ks = [2, 10, 50, 100, 250, 500, 1000, 2000, "all"]  # neighbours in the propagation graph
lams = [1, 0.1, 0.01, 1e-4, 1e-8]  # lambda in eq. 6
negative_targets = [-1]  # y of an example from another category
random_baseline = False  # also choose the examples at random
n_topics = 150  # where the recorded perplexity sweep is lowest
lda_runs = 5  # TopicRank is averaged over these
lda_iterations = 200  # Gibbs sweeps
topic_prior = 0.1  # Dirichlet prior on a document's topics
word_prior = 0.01  # Dirichlet prior on a topic's words
cache = "_build/cache"  # LDA fits are kept here for later runs
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/readings_a.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from ssl_book.experiment import Experiment
from ssl_book.protocols.paper_a.settings import PaperASettings
from ssl_book.settings import Several


class ReadingsASettings(PaperASettings):
    readings: Several[str]


KEY = ["reading", "alpha", "set", "negative_target", "category"]
experiment = Experiment(
    ReadingsASettings,
    key=KEY,
    tolerance={"prbep": 0.02},
    quick={
        "corpus": "sample",
        "categories": ["earn", "grain", "ship"],
        "n_examples": 7,
        "n_sets": 3,
        "lda_runs": 2,
        "lda_iterations": 20,
        "n_topics": 5,
        "alphas": [0, 0.5],
        "ks": [3, "all"],
        "lams": [1, 1e-08],
    },
    run_by_record=False,
)

# %%
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ssl_book.protocols.paper_a.protocol import run_paper_a
from ssl_book.protocols.paper_a.settings import Reading
from ssl_book.protocols.readings import OURS, run_readings
from ssl_book.tables import write_table
from ssl_lib import propagate_labelled, tokenize
from ssl_lib.graph.top_k import nearest

settings = ReadingsASettings.from_notebook(globals())

# %% [markdown]
# ## Words and topics


# %%
class WholeStopList(Reading):
    def tokenize(self, texts):
        return tokenize(texts, stop_words=ENGLISH_STOP_WORDS)


class FillerKept(Reading):
    """In the SGML, a headline with no body is followed by this filler."""

    def tokenize(self, texts):
        return tokenize(text if "\n" in text else text + " Blah blah blah." for text in texts)


class NaturalLogarithm(Reading):
    def topic_similarity(self, topics):
        return 1 - np.log(2) * (1 - super().topic_similarity(topics))


class FewTopics(Reading):
    changes = {"n_topics": 25}


class HeavierPrior(Reading):
    changes = {"topic_prior": 50 / settings.n_topics}


class TopicsOfAllStories(Reading):
    def lda_documents(self, train, members):
        return np.arange(len(train))


class TopicsOfEachCategory(Reading):
    def lda_documents(self, train, members):
        return members


# %% [markdown]
# ## TopicRank
#
# As printed, eq. 3 is r(u) = d·c(u)·r(u) + (1 − d)/N, where c(u) is a row sum of the transition
# matrix. Iterating it ranks the stories by c(u). Solving it gives a negative score to each story
# with d·c(u) > 1, and those are the most central ones.


# %%
def transitions(S):
    totals = S.sum(axis=0)
    return S / np.where(totals > 0, totals, 1)


class PrintedIterated(Reading):
    def rank(self, S, damping):
        return transitions(S - np.diag(S.diagonal())).sum(axis=1)


class PrintedSolved(PrintedIterated):
    def rank(self, S, damping):
        return (1 - damping) / len(S) / (1 - damping * super().rank(S, damping))


class SelfSimilarity(Reading):
    def rank(self, S, damping):
        n = len(S)
        return np.linalg.solve(np.eye(n) - damping * transitions(S), np.full(n, (1 - damping) / n))


class OneLabel(Reading):
    def known_labels(self, labels, picked_for):
        return picked_for


# %% [markdown]
# ## Propagation and scoring


# %%
class OneAndZero(Reading):
    changes = {"negative_targets": [0.0]}


class EachLambda(Reading):
    def propagate(self, W, targets, lams):
        F = np.empty_like(targets)
        for lam in set(lams):
            F[:, lams == lam] = self.solve(W, targets[:, lams == lam], lam)
        return F


class Equation4(EachLambda):
    def solve(self, W, targets, lam):
        labelled = np.arange(len(targets)) >= len(targets) - settings.n_examples
        return propagate_labelled(W, targets, lam, labelled=labelled)


class MutualNeighbors(Reading):
    def graph(self, S, k):
        W = nearest(S, k)
        return W.minimum(W.T)


class Directed(EachLambda):
    def graph(self, S, k):
        return nearest(S, k).toarray()

    def solve(self, W, targets, lam):
        return np.linalg.solve(np.diag(1 + lam * W.sum(axis=1)) - lam * W, targets)


class SmallResidual(EachLambda):
    """An ordinary iterative solver, which stops when the residual is small."""

    def solve(self, W, targets, lam):
        system = sparse.diags_array(1 + lam * W.sum(axis=1), format="csr") - lam * W
        return np.column_stack([cg(system, y, rtol=1e-12)[0] for y in targets.T])


class SharedTuning(Reading):
    def tune(self, grid):
        means = grid.groupby(["k", "lam"], sort=False)["prbep"].transform("mean").round(10)
        best = grid.loc[means.idxmax()]
        return grid[(grid["k"] == best["k"]) & (grid["lam"] == best["lam"])]


class TiesInFileOrder(Reading):
    def prbep(self, truth, scores):
        return truth[np.argsort(-scores, kind="stable")[: truth.sum()]].mean()


# %%
READINGS = {
    OURS: Reading,
    "whole stop list": WholeStopList,
    "filler words kept": FillerKept,
    "natural logarithm in eq. 2": NaturalLogarithm,
    "25 topics": FewTopics,
    "topic prior 50/T": HeavierPrior,
    "LDA on training and test": TopicsOfAllStories,
    "LDA for each category": TopicsOfEachCategory,
    "eq. 3 as printed (iterated)": PrintedIterated,
    "eq. 3 as printed (solved)": PrintedSolved,
    "self-similarity in eq. 3": SelfSimilarity,
    "one label for each example": OneLabel,
    "targets 1 and 0": OneAndZero,
    "eq. 4 for eq. 6": Equation4,
    "mutual neighbours": MutualNeighbors,
    "directed graph": Directed,
    "solver stops at a small residual": SmallResidual,
    "same k and λ for all categories": SharedTuning,
    "ties in file order": TiesInFileOrder,
}
table = run_readings(run_paper_a, settings, READINGS).query("set > 0 and selection == 'TopicRank'")
table = table[[*KEY, "k", "lam", "prbep"]]

# %% [markdown]
# Rounding can swap two stories at the break-even point. In the smallest category, one story is
# worth 0.018.

# %%
check = experiment.spot_check(
    readings=list(table["reading"].unique()[-1:]),
    alphas=settings.alphas[1:2] or settings.alphas,
    n_sets=3,
)
write_table(table, settings, check)
table.pivot_table("prbep", "reading", "alpha", sort=False)
