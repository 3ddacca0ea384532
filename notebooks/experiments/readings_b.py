# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Other readings of paper B
#
# The protocol is run again for each point that the paper leaves open, with that one point read
# another way. All readings share their seeds. The table has a row for each reading, method, number
# of links and link set.

# %% tags=["parameters"]
readings = "all"  # or some of the names in READINGS below
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
categories = ["acq", "earn", "money-fx"]  # one cluster is sought for each
per_category = 30  # the first stories that have only this topic
link_counts = [1, 3, 5, 10]  # links in a set
n_link_sets = 100  # random sets for each number of links
n_runs = 20  # k-medoids runs on each kernel
link_neighbors = 1  # neighbours that NKK-MEANS bounds
d_must = 1.0  # the kernel's value on a must-link
d_cannot = 0.0  # the kernel's value on a cannot-link
baselines = True  # also cluster with no links
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/readings_b.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from ssl_book.experiment import Experiment
from ssl_book.protocols.paper_b.protocol import KEY
from ssl_book.protocols.paper_b.settings import PaperBSettings
from ssl_book.settings import Several


class ReadingsBSettings(PaperBSettings):
    readings: Several[str]


experiment = Experiment(
    ReadingsBSettings,
    key=["reading", *KEY],
    tolerance={"nmi": 0.02},
    quick={
        "corpus": "sample",
        "per_category": 10,
        "link_counts": [1, 4],
        "n_link_sets": 3,
        "n_runs": 4,
    },
    run_by_record=False,
)

# %%
from dataclasses import replace

import kmedoids
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from ssl_book.protocols.paper_b.protocol import run_paper_b
from ssl_book.protocols.paper_b.settings import Reading
from ssl_book.protocols.readings import OURS, run_readings
from ssl_book.tables import write_table
from ssl_lib import cosine_similarity, nmi, tfidf, tokenize
from ssl_lib.kernel_learning.burer_monteiro import solve_low_rank

settings = ReadingsBSettings.from_notebook(globals())

# %% [markdown]
# ## Stories and links


# %%
class SeveralTopics(Reading):
    def belongs(self, labels, category, categories):
        return set(labels) & set(categories) == {category}


class FrequenciesOfAllStories(Reading):
    def similarity(self, corpus, rows):
        return cosine_similarity(tfidf(tokenize(corpus.texts))[0][rows])


class RawCounts(Reading):
    """The paper names the cosine, but no weighting."""

    def similarity(self, corpus, rows):
        tokens = tokenize(corpus.texts[row] for row in rows)
        stems = sorted(set().union(*tokens))
        return cosine_similarity([[story.count(stem) for stem in stems] for story in tokens])


class LogarithmicCounts(Reading):
    def similarity(self, corpus, rows):
        tokens = tokenize(corpus.texts[row] for row in rows)
        vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        return cosine_similarity(vectorizer.fit_transform(tokens))


class EvenLinks(Reading):
    """Each link is as likely to be a must-link as a cannot-link."""

    def draw_pairs(self, truth, n_links, rng):
        pairs = np.transpose(np.triu_indices(len(truth), 1))
        same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
        chances = np.where(same, 0.5 / same.sum(), 0.5 / (~same).sum())
        return rng.choice(pairs, n_links, replace=False, p=chances)


# %% [markdown]
# ## The program


# %%
def normalized(S):
    scale = S.sum(axis=1) ** -0.5
    return scale[:, None] * S * scale


class DiagonalKept(Reading):
    def problem(self, stated, S):
        return replace(stated, similarity=normalized(S))


class DistancesInS(Reading):
    """S holds 1 - cosine, as the word "distance" suggests. Neighbours are still the nearest."""

    def problem(self, stated, S):
        return replace(stated, similarity=normalized((1 - S).clip(0)))


class OppositeCannotLinks(Reading):
    changes = {"d_cannot": -1.0}


class ThreeNeighbors(Reading):
    changes = {"link_neighbors": 3}


# %% [markdown]
# ## Clustering and scoring


# %%
class OneMinusK(Reading):
    def distances(self, kernel, problem, S):
        return kernel.distances() ** 2 / 2


class OppositeOnOneMinusK(OppositeCannotLinks, OneMinusK):
    """Two changes at once, paired after seeing that each moves a result toward the paper's."""


class CosinesWhenAllOnes(Reading):
    """The kindest treatment of a kernel that says nothing: cluster the original cosines."""

    def distances(self, kernel, problem, S):
        distances = kernel.distances()
        return distances if distances.any() else np.sqrt(2 - 2 * S) * (1 - np.eye(len(S)))


class NoiseWhenAllOnes(Reading):
    """Cluster whatever a solver leaves when it is run on a problem whose answer is all ones."""

    def distances(self, kernel, problem, S):
        if (kernel.factor == 1).all():
            kernel = replace(kernel, factor=solve_low_rank(problem)[0])
        return kernel.distances()


class SwappingMedoids(Reading):
    def cluster(self, distances, n_clusters, seed):
        result = kmedoids.fasterpam(distances, n_clusters, random_state=seed % 2**31, n_cpu=1)
        return distances[:, result.medoids].argmin(axis=1)


class BestRun(Reading):
    """The run with the least total distance to its medoids."""

    def score(self, truth, runs, distances):
        def cost(clusters):
            groups = [clusters == c for c in np.unique(clusters)]
            return sum(distances[np.ix_(group, group)].sum(axis=0).min() for group in groups)

        return nmi(truth, min(runs, key=cost))


class LargerEntropy(Reading):
    def score(self, truth, runs, distances):
        scores = [normalized_mutual_info_score(truth, run, average_method="max") for run in runs]
        return np.mean(scores)


# %%
READINGS = {
    OURS: Reading,
    "stories with several topics": SeveralTopics,
    "idf from the whole corpus": FrequenciesOfAllStories,
    "raw counts": RawCounts,
    "logarithmic counts": LogarithmicCounts,
    "half the links are must-links": EvenLinks,
    "diagonal of S kept": DiagonalKept,
    "S holds distances": DistancesInS,
    "d_cannot = -1": OppositeCannotLinks,
    "three neighbours (a departure)": ThreeNeighbors,
    "cluster on 1 - k": OneMinusK,
    "cosines when K is all ones": CosinesWhenAllOnes,
    "solver noise when K is all ones": NoiseWhenAllOnes,
    "k-medoids by swaps": SwappingMedoids,
    "best run of k-medoids": BestRun,
    "NMI over the larger entropy": LargerEntropy,
    "d_cannot = -1 and 1 - k (hindsight)": OppositeOnOneMinusK,
}
table = run_readings(run_paper_b, settings, READINGS)[[*experiment.key, "nmi"]]

# %% [markdown]
# Another processor rounds differently, so the solver stops at a slightly different kernel, and a
# story on the border of two clusters can change sides.

# %%
check = experiment.spot_check(readings=list(table["reading"].unique()[::5]), n_link_sets=2)
write_table(table, settings, check)
table.pivot_table("nmi", "reading", "method", sort=False)
