"""Reuters-21578, Distribution 1.0, and its ModApte split."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ssl_lib.datasets.corpus import Corpus
from ssl_lib.datasets.download import Source, locate, read_archive

REUTERS = Source(
    file="reuters21578.tar.gz",
    folder="reuters21578",
    sha256="3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30",
    urls=("https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",),
)
FILES = tuple(f"reut2-{number:03}.sgm" for number in range(22))


def load_reuters(*, download: bool = True) -> Corpus:
    """The 9,603 training and 3,299 test stories of ModApte, each as its title and body.

    The corpus is looked for in `SSL_LIB_DATA`, then in the user's cache, and is otherwise
    downloaded (8 MB). If that fails, or `download` is false, CorpusUnavailableError says why.
    Its terms allow research use only.
    """
    path = locate(REUTERS, download=download)
    files = _read_files(path)
    broken = [name for name in FILES if not files.get(name, "").rstrip().endswith("</REUTERS>")]
    if broken:
        raise ValueError(
            f"{broken[0]} in {path} is missing or cut off. Replace or delete that copy"
        )
    stories = (story for name in FILES for story in modapte(files[name]))
    ids, texts, labels, train = zip(*stories, strict=True)
    return Corpus(list(ids), list(texts), list(labels), np.array(train))


def modapte(sgml: str) -> Iterator[tuple[str, str, tuple[str, ...], bool]]:
    """The id, text, topics and whether it is for training, of each ModApte story in one file."""
    for story in sgml.split("<REUTERS ")[1:]:
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', story.partition(">")[0]))
        if attributes["TOPICS"] != "YES" or attributes["LEWISSPLIT"] not in ("TRAIN", "TEST"):
            continue
        if '<TEXT TYPE="UNPROC">' in story:  # such a story has no title or body tags
            text = _inside("TEXT", story)
        else:
            text = _inside("TITLE", story).strip() + "\n" + _inside("BODY", story)
        topics = re.findall("<D>(.*?)</D>", _inside("TOPICS", story))
        train = attributes["LEWISSPLIT"] == "TRAIN"
        yield attributes["NEWID"], html.unescape(text).strip(), tuple(dict.fromkeys(topics)), train


def _inside(tag: str, story: str) -> str:
    return story.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0]


def _read_files(path: Path) -> dict[str, str]:
    if path.is_dir():
        return {file.name: file.read_text("latin-1") for file in path.glob("*.sgm")}
    return {Path(name).name: text for name, text in read_archive(path, "latin-1").items()}
