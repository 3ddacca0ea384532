# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Against fine-tuning the sentence model
#
# SetFit fine-tunes the model that `TextEncoder(model="auto")` only reads. Both go from raw texts to
# predictions for a test part, on one thread. The table has a row for each corpus, method, way of
# choosing, number of labels a class and seed.

# %% tags=["parameters"]
corpora = ["banking77", "hwu64", "ag_news", "sentiment"]  # "newsgroups" would double the time
per_class = 10  # SetFit's labels; we get as many, and half as many
n_pool = 4000  # the most training texts that are read
n_test = 1000  # the most test texts that are scored
model = "blend"  # TextEncoder's, as "auto" chooses for English; or "words"
peers = True  # False leaves out SetFit, which needs the peers extra
setfit_model = "sentence-transformers/all-MiniLM-L6-v2"  # the model that SetFit fine-tunes
learning_rate = 1e-4  # SetFit's
epochs = 4  # SetFit's passes over the labelled texts
min_steps = 20  # it makes more passes if those take fewer steps than this
seed = 0  # every trial's seed derives from this one
n_seeds = 3  # each is a separate trial
n_jobs = -1  # worker processes; -1 is one for each core
scheduler = None  # a Dask scheduler's address, to run the trials on its workers instead
keep = None  # a table of these parameters, from which to keep SetFit's rows
output = "output/fine_tuning.csv"  # a JSON file that describes the run is written beside it

# %% tags=["declaration"]
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from ssl_book.experiment import Experiment
from ssl_book.settings import KeepingSettings, ManyCorpora


class FineTuningSettings(ManyCorpora, KeepingSettings):
    per_class: int = Field(ge=2)
    n_pool: PositiveInt
    n_test: PositiveInt
    model: Literal["words", "blend"]
    peers: bool
    setfit_model: str
    learning_rate: PositiveFloat
    epochs: PositiveInt
    min_steps: PositiveInt

    def needs_model(self):
        return self.model == "blend"


KEY = ["corpus", "method", "selection", "per_class", "seed"]
experiment = Experiment(
    FineTuningSettings,
    key=KEY,
    tolerance={"accuracy": 0.04, "seconds": None},
    quick={"corpora": ["sample"], "per_class": 4, "model": "words", "peers": False, "n_seeds": 2},
)

# %%
import os
from itertools import chain, product
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import ssl_lib
from ssl_book.protocols.few_shot import ask_in_rounds, only, random_shots, split_corpus
from ssl_book.record import Record
from ssl_book.tables import write_table
from ssl_book.trials import run_trials, trial_seed

settings = FineTuningSettings.from_notebook(globals())
splits = {
    corpus: split_corpus(corpus, settings.seed, settings.n_pool, settings.n_test)
    for corpus in settings.corpora
}


def seed_of(corpus, number):
    return trial_seed(settings.seed, corpus, number) // 2


# %% [markdown]
# ## SetFit
#
# Its settings were chosen on held-out training texts of HWU64 and of the review sentences. Three
# differ from its defaults. The supervised contrastive loss compares every pair in a batch, and
# learnt more in less time than the default loss on single pairs. The learning rate is higher. And
# the head is less regularised, since the embeddings have length 1.
#
# The time leaves out importing the package and loading the model.

# %%
BATCH, TRAINING_PIECES = 32, 128


def fine_tune(classifier, texts, classes, seed):
    from datasets import Dataset
    from setfit import Trainer, TrainingArguments
    from setfit.losses import SupConLoss

    body = classifier.model_body
    pieces, body.max_seq_length = body.max_seq_length, TRAINING_PIECES
    with TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            output_dir=folder,
            loss=SupConLoss,
            batch_size=BATCH,
            max_steps=max(settings.min_steps, settings.epochs * len(texts) // BATCH),
            body_learning_rate=settings.learning_rate,
            seed=seed,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        trainer = Trainer(
            classifier, arguments, Dataset.from_dict({"text": texts, "label": classes})
        )
        # This loss is NaN for a text with no classmate in its batch, and SetFit 1.2 allows that.
        trainer.st_trainer.args.batch_sampler = "group_by_label"
        trainer.train_embeddings(texts, classes)
    body.max_seq_length = pieces
    trainer.train_classifier(texts, classes)


def setfit_trial(corpus, split, number):
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import torch
    from setfit import SetFitModel

    torch.set_num_threads(1)
    seed = seed_of(corpus, number)
    rows = random_shots(split.pool_classes, settings.per_class, seed)
    head = LogisticRegression(C=100, max_iter=1000)
    classifier = SetFitModel.from_pretrained(settings.setfit_model, device="cpu")
    classifier.model_head = head
    start = process_time()
    texts = [split.pool[row] for row in rows]
    fine_tune(classifier, texts, split.pool_classes[rows].tolist(), seed)
    answers = classifier.predict(split.test, as_numpy=True, show_progress_bar=False)
    key = corpus, "SetFit", "random", settings.per_class, number
    return *key, len(rows), np.mean(answers == split.test_classes), process_time() - start


# %% [markdown]
# ## Ours
#
# It gets SetFit's own labels, then half of those, and then as many of its own choosing, in rounds
# of one question a class. A corpus is encoded once, with an empty cache, and every row is charged
# the whole of that time.


# %%
def prepare(split):
    ssl_lib.TextEncoder(settings.model).fit_transform(split.test[:1])  # loads the model
    with TemporaryDirectory() as empty:
        start = process_time()
        encoder = ssl_lib.TextEncoder(settings.model, cache=empty)
        X, X_test = encoder.fit_transform(split.pool), encoder.transform(split.test)
        return X, X_test, ssl_lib.build_graph(X), process_time() - start


def our_trial(corpus, split, prepared, number):
    X, X_test, graph, shared_seconds = prepared
    seed, truth, rows = seed_of(corpus, number), split.pool_classes, []
    budgets = settings.per_class // 2, settings.per_class
    for selection, per_class in product(["random", "suggest_labels"], budgets):
        start = process_time()
        if selection == "random":
            y = only(truth, random_shots(truth, per_class, seed))
        else:
            *_, y = ask_in_rounds(X, truth, len(split.names), per_class, seed, graph=graph)
        if len(np.unique(y[y >= 0])) == 1:  # there is nothing to fit
            answers = y.max()
        else:
            answers = ssl_lib.GraphClassifier().fit(X, y, graph=graph).predict(X_test)
        seconds = shared_seconds + process_time() - start
        key = corpus, "GraphClassifier", selection, per_class, number
        rows.append((*key, np.sum(y >= 0), np.mean(answers == split.test_classes), seconds))
    return rows


# %%
COLUMNS = [*KEY, "n_labels", "accuracy", "seconds"]
cases = list(product(range(settings.n_seeds), settings.corpora))


def run_setfit():
    arguments = [(corpus, splits[corpus], number) for number, corpus in cases]
    return pd.DataFrame(run_trials(setfit_trial, arguments, settings, "SetFit"), columns=COLUMNS)


def run_ours():
    encoded = run_trials(prepare, [(split,) for split in splits.values()], settings, "graphs")
    prepared = dict(zip(splits, encoded, strict=True))
    arguments = [(corpus, splits[corpus], prepared[corpus], number) for number, corpus in cases]
    return pd.DataFrame(chain(*run_trials(our_trial, arguments, settings, "ours")), columns=COLUMNS)


record, parts = Record(settings), []
if settings.peers:
    parts.append(record.keep_or_compute("SetFit", "method == 'SetFit'", run_setfit, ["model"]))
table = pd.concat([*parts, run_ours()], ignore_index=True).round({"accuracy": 4, "seconds": 1})

# %% [markdown]
# `make check` fine-tunes nothing, since one trial can take minutes.

# %%
check = experiment.spot_check(corpora=settings.corpora[-1:], n_seeds=1, peers=False)
write_table(table, settings, check, record.kept)
table.pivot_table("accuracy", ["method", "selection", "per_class"], "corpus")
