# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper A: Eriguchi and Kobayashi
#
# For each α, TopicRank picks the labelled stories of each set, and eq. 6 spreads their labels over
# the test stories. Set 0 is scored on the whole (k, λ) grid, and the later sets at its best cell
# for each category. The table has a row for each PRBEP, with the ids of the category's examples.
#
# As in the paper, (k, λ) is tuned on the test labels.

# %% tags=["parameters"]
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
categories = "earn,acq,money-fx,grain,crude,trade,interest,ship,wheat,corn"  # each against the rest
n_examples = 20  # labelled stories in a set
n_sets = 11  # the first tunes (k, lam), and the others are scored
alphas = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]  # weight of the topics in eq. 1
damping = 0.85  # d in eq. 3
ks = [2, 10, 50, 100, 250, 500, 1000, 2000, "all"]  # neighbours in the propagation graph
lams = [1, 0.1, 0.01, 1e-4, 1e-8]  # lambda in eq. 6
negative_targets = [-1, 0]  # y of an example from another category; the book leads with the first
random_baseline = True  # also choose the examples at random
n_topics = 150  # where the recorded perplexity sweep is lowest
lda_runs = 5  # TopicRank is averaged over these
lda_iterations = 200  # Gibbs sweeps
topic_prior = 0.1  # Dirichlet prior on a document's topics
word_prior = 0.01  # Dirichlet prior on a topic's words
cache = "_build/cache"  # LDA fits are kept here for later runs
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/paper_a.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from ssl_book.experiment import Experiment
from ssl_book.protocols.paper_a.protocol import KEY
from ssl_book.protocols.paper_a.settings import PaperASettings

experiment = Experiment(
    PaperASettings,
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
    run_by_book=True,
    run_by_record=False,
)

# %%
from ssl_book.protocols.paper_a.protocol import run_paper_a
from ssl_book.tables import write_table

settings = PaperASettings.from_notebook(globals())
table = run_paper_a(settings)

# %% [markdown]
# Rounding can swap two stories at the break-even point. In the smallest category, one story is
# worth 0.018.

# %%
check = experiment.spot_check(alphas=settings.alphas[6:7] or settings.alphas, n_sets=3)
write_table(table, settings, check)
table.query("set > 0").pivot_table("prbep", "alpha", "negative_target")
