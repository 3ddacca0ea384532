import pickle
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import normalize
from sklearn.utils import estimator_checks

from ssl_lib import CorpusUnavailableError, GraphClassifier, TextEncoder, suggest_labels
from ssl_lib.datasets.download import Source, locate, read_archive
from ssl_lib.text.terms import stem
from ssl_lib.text.tfidf import english_stop_words

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_it_agrees_with_the_weights_written_out(news):
    short = ["not the wheat", "the wheat is not oil", "oil 404"]
    texts = [" ".join(re.findall("[a-z]+", text.lower())) for text in news[0][:40]] + short
    stop, rows = english_stop_words(), []
    for words in map(str.split, texts):
        stems = [stem(word) for word in words if word not in stop and word != "404"]
        row = {term: 1 + np.log(count) for term, count in Counter(words + stems).items()}
        for term in stop & row.keys():
            row[term] *= np.sqrt(2) / (1 + (len(words) / 15) ** 2)
        if len(words) < 20:
            pairs = Counter(map(" ".join, pairwise(words)))
            row |= {pair: count * (1 - len(words) / 20) / 2 for pair, count in pairs.items()}
        rows.append(row)
    table = pd.DataFrame(rows).fillna(0)
    df = ((table > 0).sum() + 5 * table.columns.isin(stop)).clip(upper=len(texts))
    expected = normalize(table * (0.5 + np.log((1 + len(texts)) / df)))

    encoder = TextEncoder(keep_boilerplate=True)
    X = encoder.fit_transform(pd.Series(texts)).toarray()
    seen = [encoder.vocabulary_[term] for term in table.columns]
    assert_array_equal(encoder.get_feature_names_out()[seen], table.columns)
    assert_allclose(X[:, seen], expected)
    assert_allclose(encoder.transform(iter(texts)).toarray(), X)
    assert encoder.transform([]).shape == (0, X.shape[1])


@pytest.mark.parametrize(
    "texts",
    [
        ["返金をお願いします", "まだ返金されない", "カードの盗難", "盗難カード停止"],
        ["我要退款", "退款太慢", "信用卡被盗", "被盗的卡"],
        ["ขอคืนเงิน", "คืนเงินช้า", "บัตรถูกขโมย", "ขโมยบัตร"],
        ["환불을 원해요", "환불이 늦어요", "카드를 도난", "도난된 카드가"],
        ["पैसे वापस चाहिए", "पैसे नहीं मिले", "कार्ड चोरी हुआ", "चोरी कार्ड"],
        ["Верните деньги", "ДЕНЬГАМИ задержка", "украли карту", "украли бумажник"],
        ["Rückerstattung bitte", "Ru\u0308ckerstattungen spät", "Straße gesperrt", "STRASSE zu"],
        ["👍", "👍 great", "😡", "😡 awful"],
    ],
    ids=["ja", "zh", "th", "ko", "hi", "ru", "de", "emoji"],
)
def test_any_language(texts):
    model = GraphClassifier().fit(TextEncoder().fit_transform(texts), ["a", None, "b", None])
    assert model.transduction_.tolist() == ["a", "a", "b", "b"]


class PolarsTable:
    """Like a polars table, it has a shape but no `ndim`, and iterates over its columns."""

    shape = (2, 1)

    def __iter__(self):
        return iter([np.array(["a b", "c d"])])


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ("one text", "not one string"),
        (pd.DataFrame({"text": ["a b"]}), "single column"),
        (PolarsTable(), "single column"),
        (["fine", 7], "Row 1"),
        (["fine", ["a", "b"]], "Row 1"),
        (["", "?"], "No text has a word"),
        ([], "No text has a word"),
    ],
)
def test_refusals(texts, cause):
    with pytest.raises(ValueError, match=cause):
        TextEncoder().fit(texts)


# scikit-learn's other checks feed a table of numbers, and so pass over any estimator of texts.
@pytest.mark.parametrize(
    "check",
    [
        "estimator_cloneable",
        "estimator_repr",
        "no_attributes_set_in_init",
        "get_params_invariance",
        "set_params",
        "parameters_default_constructible",
    ],
)
def test_scikit_learns_checks_that_need_no_data(check):
    getattr(estimator_checks, f"check_{check}")("TextEncoder", TextEncoder())
    with pytest.raises(NotFittedError):
        TextEncoder().transform(["text"])


def test_japanese_news(reveal):
    try:
        path = locate(Source("livedoor-sample.tar.gz", "", ("",)), download=False)
    except CorpusUnavailableError:
        pytest.skip("test_japanese_news needs livedoor-sample.tar.gz in SSL_LIB_DATA")
    articles = {n: a for n, a in read_archive(path, "utf-8").items() if re.search(r"\d\.txt", n)}
    # The first two lines and the footers give the class away.
    X = TextEncoder().fit_transform(a.split("\n", 2)[2][:600] for a in articles.values())
    truth = np.array([name.split("/")[1] for name in articles], dtype=object)
    model = GraphClassifier().fit(X, reveal(truth, suggest_labels(X, 20)))
    assert np.mean(model.transduction_ == truth) > 0.8  # chance is 0.11


def test_a_sentence_encoder_with_its_cache(news, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("ssl_lib._utils.progress.PATIENCE", 0)
    library = pytest.importorskip("sentence_transformers", reason="needs `make env-studies`")
    try:
        theirs = library.SentenceTransformer(MODEL)
    except OSError:
        pytest.skip(f"{MODEL} could not be downloaded")
    texts, cache = (
        ["crude output climbs", "", "petroleum production rises", "..."],
        tmp_path / "cache",
    )
    encoder = TextEncoder(MODEL, cache=cache)
    X = encoder.fit_transform(texts)
    assert_allclose(X[[0, 2]], theirs.encode(texts[::2], normalize_embeddings=True), atol=1e-5)
    assert not X[[1, 3]].any()
    assert len(encoder.get_feature_names_out()) == 384
    assert "Encoding" in capsys.readouterr().err

    assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(texts[::-1]), X[::-1])
    assert "Encoding" not in capsys.readouterr().err
    assert b"petroleum" not in next(cache.iterdir()).read_bytes()

    signed = [f"{text}\nSent from my phone" for text in news[0][::6]]
    plain = TextEncoder(MODEL, cache=cache).fit_transform(news[0][::6])
    assert_allclose(TextEncoder(MODEL, cache=cache).fit_transform(signed), plain, atol=1e-5)

    next(theirs.parameters()).data *= 2
    theirs.save(str(tmp_path / "retrained"))
    changed = TextEncoder(tmp_path / "retrained", cache=cache).fit_transform(texts)
    assert_allclose(changed[0], theirs.encode(texts[0], normalize_embeddings=True), atol=1e-5)
    assert not np.allclose(changed, X, atol=1e-3)
