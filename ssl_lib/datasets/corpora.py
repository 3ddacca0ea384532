"""20 Newsgroups, AG News and Banking77, and every corpus by its name."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np

from ssl_lib.datasets.corpus import Corpus
from ssl_lib.datasets.download import Source, locate, read_archive
from ssl_lib.datasets.reuters import REUTERS, load_reuters
from ssl_lib.datasets.sample import load_sample

CorpusName = Literal["reuters", "newsgroups", "ag_news", "banking77", "sample"]

_GITHUB = "https://raw.githubusercontent.com"
_AG_NEWS = f"{_GITHUB}/mhjabreel/CharCnn_Keras/555590db4219b1243abb1918effd6a7425a2d75f"
_BANKING = f"{_GITHUB}/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b"
NEWSGROUPS = Source(
    "20news-bydate.tar.gz",
    "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
    (
        "https://ndownloader.figshare.com/files/5975967",  # sometimes answers 403
        "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz",
    ),
)
AG_NEWS = Source(
    "ag_news/test.csv",
    "521465c2428ed7f02f8d6db6ffdd4b5447c1c701962353eb2c40d548c3c85699",
    (f"{_AG_NEWS}/data/ag_news_csv/test.csv",),
)
BANKING_TRAIN = Source(
    "banking77/train.csv",
    "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    (f"{_BANKING}/banking_data/train.csv",),
)
BANKING_TEST = Source(
    "banking77/test.csv",
    "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
    (f"{_BANKING}/banking_data/test.csv",),
)


def load_newsgroups() -> Corpus:
    """11,314 training and 7,532 test posts, as subject and body: other headers name the group."""
    rows = []
    for name, post in sorted(read_archive(locate(NEWSGROUPS), "latin-1").items()):
        part, group, _ = name.split("/")[-3:]
        headers, _, body = post.partition("\n\n")
        subject = "".join(re.findall("^Subject: (.*)", headers, re.MULTILINE)[:1])
        rows.append((f"{subject}\n{body}", group, part.endswith("train")))
    return _corpus(rows)


def load_ag_news() -> Corpus:
    """The 7,600 items of the test part, as title and description."""
    names = {"1": "World", "2": "Sports", "3": "Business", "4": "Sci/Tech"}
    # In this file a backslash stands where a line ended.
    items = [(f"{title}\n{text}", number) for number, title, text in _rows(AG_NEWS, 7600)]
    return _corpus((text.replace("\\", " "), names[number], False) for text, number in items)


def load_banking77() -> Corpus:
    """10,003 training and 3,080 test questions to a bank, with 77 intents."""
    parts = {True: _rows(BANKING_TRAIN, 1 + 10_003), False: _rows(BANKING_TEST, 1 + 3080)}
    return _corpus(
        (text, label, train) for train, rows in parts.items() for text, label in rows[1:]
    )


def _rows(source: Source, expected: int) -> list[list[str]]:
    path = locate(source)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(filter(None, csv.reader(file)))
    if len(rows) != expected:
        raise ValueError(f"{path} has {len(rows)} rows, not {expected}. Replace or delete it")
    return rows


def _corpus(rows: Iterable[tuple[str, str, bool]]) -> Corpus:
    texts, labels, train = zip(*rows, strict=True)
    ids = [str(row) for row in range(len(texts))]
    return Corpus(ids, list(texts), [(label,) for label in labels], np.array(train))


CORPORA: dict[CorpusName, tuple[Callable[[], Corpus], tuple[Source, ...]]] = {
    "reuters": (load_reuters, (REUTERS,)),
    "newsgroups": (load_newsgroups, (NEWSGROUPS,)),
    "ag_news": (load_ag_news, (AG_NEWS,)),
    "banking77": (load_banking77, (BANKING_TRAIN, BANKING_TEST)),
    "sample": (load_sample, ()),
}


def load_corpus(name: CorpusName) -> Corpus:
    """One of reuters, newsgroups, ag_news, banking77 and sample, found as `load_reuters` is."""
    if name not in CORPORA:
        raise ValueError(f"There is no corpus {name!r}. Choose from {', '.join(CORPORA)}")
    return CORPORA[name][0]()
