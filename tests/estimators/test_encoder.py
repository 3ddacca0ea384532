import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import estimator_checks

from ssl_lib import CorpusUnavailableError, GraphClassifier, TextEncoder, suggest_labels
from ssl_lib.text.download import Source, locate, read_archive
from ssl_lib.text.tokens import english_stop_words

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_it_agrees_with_scikit_learn_given_the_same_terms(news):
    def terms(text):
        words = set_aside(re.findall("[a-z0-9]{2,}", text.lower()))
        return [term for word in words for term in (word, word[:5] + "*")]

    def set_aside(words):
        return [w for w in words if w not in english_stop_words() and not w.isdigit()]

    theirs = TfidfVectorizer(analyzer=terms, sublinear_tf=True, smooth_idf=False).fit(news[0])
    theirs.idf_ = theirs.idf_ - 0.5 + np.log(133 / 132)
    encoder = TextEncoder().fit(pd.Series(news[0]))
    seen = [encoder.vocabulary_[term] for term in theirs.get_feature_names_out()]
    assert_array_equal(encoder.get_feature_names_out()[seen], theirs.get_feature_names_out())
    assert encoder.transform([]).shape == (0, len(encoder.get_feature_names_out()))
    assert_allclose(
        encoder.transform(news[0]).toarray()[:, seen], theirs.transform(news[0]).toarray()
    )
    assert_allclose(news[1].toarray(), encoder.transform(iter(news[0])).toarray())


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


def test_stop_words_count_only_among_many_short_texts():
    texts = [f"why was card{i} not accepted" for i in range(300)]
    assert "not" not in TextEncoder().fit(texts[:20]).vocabulary_
    assert "not" not in TextEncoder().fit(text * 10 for text in texts).vocabulary_
    encoder = TextEncoder().fit(texts)
    assert "not" in encoder.vocabulary_
    assert encoder.transform(["why not", "why not xylophone"]).nnz == 0


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ("one text", "not one string"),
        (pd.DataFrame({"text": ["a b"]}), "single column"),
        (["fine", 7], "Row 1"),
        (["fine", ["a", "b"]], "Row 1"),
        (["", "the"], "No text has a word"),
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
    model = GraphClassifier().fit(X, reveal(truth, suggest_labels(X, 18)))
    assert np.mean(model.transduction_ == truth) > 0.6  # chance is 0.11


def test_a_sentence_encoder_with_its_cache(tmp_path, capsys):
    library = pytest.importorskip("sentence_transformers", reason="needs `make env-studies`")
    try:
        theirs = library.SentenceTransformer(MODEL)
    except OSError:
        pytest.skip(f"{MODEL} could not be downloaded")
    texts, cache = (
        ["crude output climbs", "", "petroleum production rises", "the of"],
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

    next(theirs.parameters()).data *= 2
    theirs.save(str(tmp_path / "retrained"))
    changed = TextEncoder(tmp_path / "retrained", cache=cache).fit_transform(texts)
    assert_allclose(changed[0], theirs.encode(texts[0], normalize_embeddings=True), atol=1e-5)
    assert not np.allclose(changed, X, atol=1e-3)
