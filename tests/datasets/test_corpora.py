import hashlib
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from ssl_lib import CorpusUnavailableError, load_corpus
from ssl_lib.datasets import corpora
from ssl_lib.datasets.corpora import CORPORA
from ssl_lib.datasets.download import locate


@pytest.mark.parametrize(
    ("name", "train", "test", "classes"),
    [
        ("newsgroups", 11_314, 7532, 20),
        ("ag_news", 0, 7600, 4),
        ("banking77", 10_003, 3080, 77),
        ("hwu64", 8954, 1076, 64),
        ("sentiment", 2001, 999, 2),
    ],
)
def test_counts(name, train, test, classes):
    try:
        for source in CORPORA[name][1]:
            locate(source, download=False)
    except CorpusUnavailableError:
        pytest.skip(f"test_counts needs the corpus {name} in SSL_LIB_DATA")
    corpus = load_corpus(name)
    assert (corpus.train.sum(), (~corpus.train).sum(), len(set(corpus.labels))) == (
        train,
        test,
        classes,
    )
    assert not any(text.startswith("From:") for text in corpus.texts)


def test_a_cut_file_and_an_unknown_name_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_LIB_DATA", str(tmp_path))
    (tmp_path / "ag_news").mkdir()
    (tmp_path / "ag_news/test.csv").write_text('"1","a","b"\n')
    with pytest.raises(ValueError, match="1 rows, not 7600"):
        load_corpus("ag_news")
    with pytest.raises(ValueError, match="Choose from"):
        load_corpus("imdb")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Turns a source into that of the same file in `tmp_path`, served on loopback."""
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.delenv("SSL_LIB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def served(source):
        sha256 = hashlib.sha256((tmp_path / source.file).read_bytes()).hexdigest()
        url = f"http://127.0.0.1:{server.server_port}/{source.file}"
        return replace(source, sha256=sha256, urls=(url,))

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield served
        server.shutdown()


def write_reviews(path, n_lines):
    with zipfile.ZipFile(path, "w") as archive:
        for site in ("amazon_cells", "imdb", "yelp"):
            lines = [f'"{site}\x85{number}  \t{number % 2}\n' for number in range(n_lines)]
            archive.writestr(f"sentiment labelled sentences/{site}_labelled.txt", "".join(lines))


def test_sentiment_is_downloaded_and_every_third_line_is_for_testing(
    tmp_path, monkeypatch, publish
):
    write_reviews(tmp_path / "sentiment.zip", 1000)
    monkeypatch.setattr(corpora, "SENTIMENT", publish(corpora.SENTIMENT))
    corpus = load_corpus("sentiment")
    assert (corpus.ids[1001], corpus.texts[1001]) == ("imdb/1", '"imdb\x851')
    assert corpus.labels[1000:1002] == [("negative",), ("positive",)]
    assert corpus.train[998:1004].tolist() == [False, True, True, True, False, True]


def test_cut_reviews_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_LIB_DATA", str(tmp_path))
    path = tmp_path / "sentiment.zip"
    write_reviews(path, 999)
    with pytest.raises(ValueError, match="999 lines, not 1000"):
        load_corpus("sentiment")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match="damaged"):
        load_corpus("sentiment")


def test_hwu64_is_downloaded_and_paired_line_for_line(tmp_path, monkeypatch, publish):
    for part, n_lines in {"train": 8954, "test": 1076}.items():
        (tmp_path / "hwu64" / part).mkdir(parents=True)
        for file in (f"{part}/seq.in", f"{part}/label"):
            (tmp_path / "hwu64" / file).write_text("".join(f"{file} {n}\n" for n in range(n_lines)))
            monkeypatch.setitem(corpora.HWU64, file, publish(corpora.HWU64[file]))
    corpus = load_corpus("hwu64")
    assert corpus.texts[8953:8955] == ["train/seq.in 8953", "test/seq.in 0"]
    assert corpus.labels[8953:8955] == [("train/label 8953",), ("test/label 0",)]
    assert corpus.train[8953:8955].tolist() == [True, False]
