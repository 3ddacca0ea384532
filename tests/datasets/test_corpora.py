import pytest

from ssl_lib import CorpusUnavailableError, load_corpus
from ssl_lib.datasets.corpora import CORPORA
from ssl_lib.datasets.download import locate


@pytest.mark.parametrize(
    ("name", "train", "test", "classes"),
    [("newsgroups", 11_314, 7532, 20), ("ag_news", 0, 7600, 4), ("banking77", 10_003, 3080, 77)],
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
