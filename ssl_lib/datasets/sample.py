"""The small corpus that ships in the package."""

import csv
from importlib.resources import files

import numpy as np

from ssl_lib.datasets.corpus import Corpus


def load_sample() -> Corpus:
    """150 short, synthetic news-like texts on six overlapping topics; 90 are for training.

    A language model wrote and labelled them, and they report no real events. They show how the
    methods work, and are no evidence of how well.
    """
    with files("ssl_lib.datasets").joinpath("sample.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return Corpus(
        ids=[row["id"] for row in rows],
        texts=[row["text"] for row in rows],
        labels=[tuple(row["labels"].split()) for row in rows],
        train=np.array([row["split"] == "train" for row in rows]),
    )
