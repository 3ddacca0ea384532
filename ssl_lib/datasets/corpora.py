"""20 Newsgroups, AG News, Banking77, HWU64 and review sentences, and every corpus by its name."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from ssl_lib.datasets.corpus import Corpus
from ssl_lib.datasets.download import Source, locate, read_archive
from ssl_lib.datasets.reuters import REUTERS, load_reuters
from ssl_lib.datasets.sample import load_sample

CorpusName = Literal[
    "reuters", "newsgroups", "ag_news", "banking77", "hwu64", "sentiment", "sample"
]

_GITHUB = "https://raw.githubusercontent.com"
_AG_NEWS = f"{_GITHUB}/mhjabreel/CharCnn_Keras/555590db4219b1243abb1918effd6a7425a2d75f"
_BANKING = f"{_GITHUB}/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b"
_INTENTS = f"{_GITHUB}/jianguoz/Few-Shot-Intent-Detection/fa9553312b1dba54b1be0aae2d30b13171f898e5"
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
HWU64 = {
    file: Source(f"hwu64/{file}", sha256, (f"{_INTENTS}/Datasets/HWU64/{file}",))
    for file, sha256 in {
        "train/seq.in": "6f37991e7920711e3c5024f5f5ac535882b9da1df84e837d889c5a53ef91cd4f",
        "train/label": "90e21d2f25cba02dd332b6cdb7d09d4fe178680b91a4469adf1790f753f7df2c",
        "test/seq.in": "c0129df86114872dd58ac48448fd5559ed6679895b1938f469cf360f7c85ba79",
        "test/label": "aec9b5c05528709ec48202dddd7ee1789536a5562866d91feef102d5d9476815",
        "train_5/seq.in": "d85338c0020f11922d52c478000595b424ce0752465abc9e6b8d4231bad4807a",
        "train_5/label": "f5806f5225c3d84e2cff3ff1209d5865b36230d7b47d63b2bc10cc8a01c48155",
    }.items()
}
SENTIMENT = Source(
    "sentiment.zip",
    "afc26626d710899948693e1a61405dce197f57ffa719fa1130d346b4cc095343",
    ("https://archive.ics.uci.edu/static/public/331/sentiment+labelled+sentences.zip",),
    folder="sentiment",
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


def load_hwu64() -> Corpus:
    """8,954 training and 1,076 test commands to a home assistant, with 64 intents."""
    parts = {True: read_hwu64("train"), False: read_hwu64("test")}
    return _corpus((text, label, train) for train, rows in parts.items() for text, label in rows)


def read_hwu64(part: Literal["train", "test", "train_5"]) -> list[tuple[str, str]]:
    """Commands with their intents. `train_5` is the published draw of five of each intent."""
    expected = {"train": 8954, "test": 1076, "train_5": 320}[part]
    columns = []
    for name in ("seq.in", "label"):
        path = locate(HWU64[f"{part}/{name}"])
        columns.append(_lines(path.read_bytes(), path, expected))
    return list(zip(*columns, strict=True))


def load_sentiment() -> Corpus:
    """1,000 sentences each from reviews of phones, films and restaurants, positive or negative.

    No split is published, so every third line of each file is the test part. An id is the site and
    the line's number from 0, such as `amazon_cells/2`.
    """
    path = locate(SENTIMENT)
    names = {"0": "negative", "1": "positive"}
    ids, texts, labels, train = [], [], [], []
    for site in ("amazon_cells", "imdb", "yelp"):
        file = f"{site}_labelled.txt"
        for number, line in enumerate(_lines(_sentiment_file(path, file), path / file, 1000)):
            text, _, label = line.rpartition("\t")
            ids.append(f"{site}/{number}")
            texts.append(text.strip())
            labels.append(names[label])
            train.append(number % 3 != 2)
    return Corpus(ids, texts, [(label,) for label in labels], np.array(train))


def _sentiment_file(path: Path, file: str) -> bytes:
    if path.is_dir():
        return (path / file).read_bytes()
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read(f"sentiment labelled sentences/{file}")
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is damaged or cut off. Replace or delete it") from error


def _lines(content: bytes, path: Path, expected: int) -> list[str]:
    # Not `splitlines`: some film reviews hold U+0085, at which it would end a line.
    lines = [line.strip() for line in content.decode("utf-8-sig").strip().split("\n")]
    if len(lines) != expected:
        raise ValueError(f"{path} has {len(lines)} lines, not {expected}. Replace or delete it")
    return lines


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
    "hwu64": (load_hwu64, tuple(HWU64.values())),
    "sentiment": (load_sentiment, (SENTIMENT,)),
    "sample": (load_sample, ()),
}


def load_corpus(name: CorpusName) -> Corpus:
    """One of reuters, newsgroups, ag_news, banking77, hwu64, sentiment and sample.

    It is found as `load_reuters` finds Reuters.
    """
    if name not in CORPORA:
        raise ValueError(f"There is no corpus {name!r}. Choose from {', '.join(CORPORA)}")
    return CORPORA[name][0]()
