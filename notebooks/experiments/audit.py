# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can the label notebook's figures be trusted?
#
# A person labels a corpus's test part in rounds, with the true classes as answers. After each round
# we set what the notebook would tell them beside the truth: its estimate of the unseen classes, the
# intervals of many audits, its flags on new texts, and its doubts about planted wrong labels. The
# table has a row for each corpus, seed, round and measure.

# %% tags=["parameters"]
corpora = ["newsgroups", "ag_news", "banking77", "reuters"]  # only their test parts are read
n_documents = 3000  # at most; a fifth of them are set aside as next week's file
rounds = 6  # of labelling
per_round = 20  # labels
audit_sizes = [30, 100]  # documents in an audit
n_audits = 100  # random audits of each size, after the first round and after the last
seed = 0  # every trial's seed derives from this one
n_seeds = 5  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
output = "output/audit.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from pydantic import Field, PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.settings import ManyCorpora, Several


class AuditSettings(ManyCorpora):
    n_documents: PositiveInt
    rounds: PositiveInt
    per_round: int = Field(ge=2)
    audit_sizes: Several[PositiveInt]
    n_audits: PositiveInt


KEY = ["corpus", "seed", "round", "measure"]
experiment = Experiment(
    AuditSettings,
    key=KEY,
    tolerance={"value": 0.1},
    quick={
        "corpora": ["sample"],
        "n_seeds": 2,
        "rounds": 2,
        "n_audits": 5,
        "audit_sizes": [10, 30],
    },
)

# %%
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd

import ssl_lib
from ssl_book.samples import single_label_part
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed
from ssl_lib.classification.audit import good_turing
from ssl_lib.your_texts.label.audit import audit_order, judge
from ssl_lib.your_texts.label.classifier import Labeller

settings = AuditSettings.from_notebook(globals())


# %%
def audits(truth, given, inferred, rng):
    """How often each interval holds the truth, and how wide the accuracy's is."""
    rest = [d for d in range(len(truth)) if d not in given]
    accuracy, sizes = np.mean([inferred[d] == truth[d] for d in rest]), Counter(truth)
    counted = Counter(given.get(d, labels) for d, labels in enumerate(inferred))
    factors = [max(counted[c], 1) / sizes[c] for c in set(given.values())]
    yield "accuracy", accuracy
    yield "worst factor in a raw class size", np.exp(abs(np.log(factors)).max())
    for size in settings.audit_sizes if rest else ():
        found = []
        for salt in rng.integers(2**31, size=settings.n_audits):
            order = audit_order([f"{salt} {d}" for d in range(len(truth))])
            checked = {d: truth[d] for d in [d for d in order if d not in given][:size]}
            audit = judge(order, checked, given, inferred)
            held = [i.low <= sizes[label,] <= i.high for label, i in audit.sizes.items()]
            low, high = audit.accuracy.low, audit.accuracy.high
            found.append((low - 1e-9 <= accuracy <= high + 1e-9, np.mean(held), high - low))
        names = ["accuracy covered", "sizes covered", "accuracy width"]
        yield from zip([f"{name}, {size}" for name in names], np.mean(found, axis=0), strict=True)


def planted(X, graph, given, rng):
    """Change a tenth of the labels, and see which are questioned."""
    wrong = rng.permutation(list(given))[: max(1, len(given) // 10)].tolist()
    classes = sorted(set(given.values()))
    shifted = {d: classes.index(given[d]) + rng.integers(1, len(classes)) for d in wrong}
    changed = given | {d: classes[number % len(classes)] for d, number in shifted.items()}
    questioned = Labeller(X, graph, changed).questioned().keys()
    yield "wrong labels questioned", len(questioned & set(wrong)) / len(wrong)
    yield "right labels questioned", len(questioned - set(wrong)) / (len(given) - len(wrong))


def flags(texts, truth, new, budget, rng):
    """Withhold a quarter of the classes from the first file, and let them arrive in the next."""
    classes = sorted(set(truth))
    late = {classes[c] for c in rng.permutation(len(classes))[: max(1, len(classes) // 4)]}
    old = [d for d in range(len(truth)) if not new[d] and truth[d] not in late]
    encoder = ssl_lib.TextEncoder()
    X = encoder.fit_transform([texts[d] for d in old])
    graph = ssl_lib.build_graph(X)
    picks = ssl_lib.suggest_labels(X, budget, graph=graph).tolist()
    labeller = Labeller(X, graph, {d: truth[old[d]] for d in picks})
    fresh = labeller.predict(encoder.transform([texts[d] for d in np.flatnonzero(new)]))
    unlike = pd.Series(labeller.unlike_examples(labeller.predict(), fresh))
    rates = unlike.groupby([truth[d] in late for d in np.flatnonzero(new)]).mean()
    yield "new classes flagged", rates.get(True, np.nan)
    yield "old classes flagged", rates.get(False, np.nan)


def trial(corpus, texts, classes, number):
    rng = np.random.default_rng(trial_seed(settings.seed, corpus, number))
    drawn = rng.permutation(len(texts))[: settings.n_documents]
    texts, everyone = [texts[d] for d in drawn], [(str(c),) for c in classes[drawn]]
    n = len(drawn) * 4 // 5
    X, truth = ssl_lib.TextEncoder().fit_transform(texts[:n]), everyone[:n]
    graph, given, y, rows = ssl_lib.build_graph(X), {}, None, []
    for round_number in range(1, settings.rounds + 1):
        picks = ssl_lib.suggest_labels(X, settings.per_round, y, graph=graph)
        given |= {d: truth[d] for d in picks.tolist()}
        labeller = Labeller(X, graph, given)
        y, seen = labeller.y, set(given.values())
        measures = [("unseen, estimated", good_turing(list(given.values())))]
        measures += [("unseen, true", np.mean([labels not in seen for labels in truth]))]
        if round_number in (1, settings.rounds):
            measures += audits(truth, given, labeller.predict().labels, rng)
        if round_number == settings.rounds and len(seen) > 1:
            measures += planted(X, graph, given, rng)
            measures += flags(texts, everyone, np.arange(len(drawn)) >= n, len(given), rng)
        rows += [(corpus, number, round_number, name, round(value, 4)) for name, value in measures]
    return rows


# %%
parts = {name: single_label_part(name, train=False) for name in settings.corpora}
arguments = [(name, *parts[name], n) for name, n in product(parts, range(settings.n_seeds))]
trials = run_trials(trial, arguments, settings, "people")
table = pd.DataFrame([row for rows in trials for row in rows], columns=[*KEY, "value"])

# %% [markdown]
# Another processor's rounding can change a few of the documents chosen.

# %%
check = experiment.spot_check(corpora=settings.corpora[-1:], n_seeds=1)
write_table(table, settings, check)
table.pivot_table("value", "measure", "corpus", sort=False)
