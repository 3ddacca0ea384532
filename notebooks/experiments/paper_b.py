# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper B: Okabe and Yamada
#
# For each number of links, random link sets are drawn. KK-MEANS and both readings of NKK-MEANS
# learn a kernel from each set, and k-medoids clusters it many times. The table has a row for each
# method, number of links and link set.

# %% tags=["parameters"]
corpus = "reuters"  # or "sample"
seed = 0  # every trial's seed derives from this one
categories = ["acq", "earn", "money-fx"]  # one cluster is sought for each
per_category = 30  # the first stories that have only this topic
link_counts = [1, 3, 5, 10]  # links in a set
n_link_sets = 100  # random sets for each number of links
n_runs = 100  # k-medoids runs on each kernel
link_neighbors = 1  # neighbours that NKK-MEANS bounds
d_must = 1.0  # the kernel's value on a must-link
d_cannot = 0.0  # the kernel's value on a cannot-link
baselines = True  # also cluster with no links
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/paper_b.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from ssl_book.experiment import Experiment
from ssl_book.protocols.paper_b.protocol import KEY
from ssl_book.protocols.paper_b.settings import PaperBSettings

experiment = Experiment(
    PaperBSettings,
    key=KEY,
    tolerance={"nmi": 0.02, "objective": 0.0005, "gap": 0.0005, "violation": 1e-05}
    | {f"share_{i}": 0.005 for i in (1, 2, 3, 4)},
    quick={
        "corpus": "sample",
        "per_category": 10,
        "link_counts": [1, 4],
        "n_link_sets": 3,
        "n_runs": 4,
    },
    run_by_book=True,
    run_by_record=False,
)

# %%
from ssl_book.protocols.paper_b.protocol import run_paper_b
from ssl_book.tables import write_table

settings = PaperBSettings.from_notebook(globals())
table = run_paper_b(settings)

# %% [markdown]
# Another processor rounds differently, so the solver stops at a slightly different kernel, and a
# story on the border of two clusters can change sides.

# %%
check = experiment.spot_check(n_link_sets=min(4, settings.n_link_sets))
write_table(table, settings, check)
table.pivot_table("nmi", "method", "n_links")
