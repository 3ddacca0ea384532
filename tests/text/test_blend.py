"""`TextEncoder` with the small sentence model."""

import os
import pickle
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from ssl_lib import ConstrainedClustering, GraphClassifier, TextEncoder, nmi, suggest_pairs
from ssl_lib.text import minilm
from ssl_lib.text.sentence_embeddings import usual_prompt

pytestmark = pytest.mark.usefixtures("sentence_model")

TEXTS = [
    "crude output climbs",
    "petroleum production rises",
    "my card was stolen",
    "a thief took her visa",
]
ENGLISH = {
    "questions": ["Where is my new card?", "The refund has not arrived", "How do I top up?"],
    "keywords": ["red leather wallet", "wireless phone charger", "kitchen table, oak"],
    "typos": ["wher is my nwe crad", "the refnud has not arived", "how do i chnage my pasword"],
    "jargon": [
        "Pembrolizumab was compared with docetaxel for urothelial carcinoma",
        "Hepatocyte autophagy attenuates the steatohepatitis that follows cholestasis",
    ],
}
FOREIGN = {
    "German": ["Wo ist meine neue Karte?", "Die Erstattung fehlt noch", "Was kostet das Konto?"],
    "Spanish": ["¿Dónde está mi tarjeta?", "No me ha llegado el reembolso", "Quiero un recibo"],
    "French": ["Où est ma nouvelle carte ?", "Le remboursement est en retard", "Je veux un reçu"],
    "Japanese": ["新しいカードはどこですか", "返金がまだ届きません", "PIN を変更したいのですが"],
    "numbers": ["404 17", "500 23"],
}
ENGLISH["a few German"] = ENGLISH["questions"] * 3 + FOREIGN["German"]
EUROPEAN = FOREIGN["German"] + FOREIGN["Spanish"] + FOREIGN["French"]
FOREIGN["half English"] = ENGLISH["questions"] * 3 + EUROPEAN
FOREIGN["an English signature"] = [
    f"{text}\nSent from the phone that you gave her" for text in EUROPEAN
]


def test_products_of_rows_are_equation_1():
    words = TextEncoder().fit_transform(TEXTS).toarray()
    means = np.array([minilm.piece_vectors(text).mean(axis=0) for text in TEXTS])
    latent = means / np.linalg.norm(means, axis=1, keepdims=True)
    encoder = TextEncoder("auto", alpha=0.3)
    X = encoder.fit_transform(TEXTS)
    expected = 0.3 * latent @ latent.T + 0.7 * words @ words.T
    assert_allclose((X @ X.T).toarray(), expected, atol=1e-6)
    assert (encoder.model_, encoder.alpha_, encoder.fallback_) == ("blend", 0.3, None)
    assert X.dtype == np.float32
    assert len(encoder.get_feature_names_out()) == X.shape[1]
    assert_allclose(TextEncoder("auto", alpha=1).fit_transform(TEXTS), latent, atol=1e-6)
    assert_array_equal(TextEncoder("auto", alpha=0).fit_transform(TEXTS).toarray(), words)


@pytest.mark.slow
def test_the_embeddings_are_those_of_the_original_model(news):
    theirs = original("sentence-transformers/all-MiniLM-L6-v2")
    texts = [*TEXTS, " ".join(news[0][::10])]  # the last is cut at 256 pieces
    ours = TextEncoder("blend", alpha=1).fit_transform(texts)
    assert np.vecdot(ours, theirs.encode(texts, normalize_embeddings=True)).min() > 0.97


def original(name):
    library = pytest.importorskip("sentence_transformers", reason="needs `make env-studies`")
    try:
        return library.SentenceTransformer(name)
    except OSError:
        pytest.skip(f"{name} could not be downloaded")


def test_texts_with_no_word_in_common_are_classified_by_meaning():
    encoder = TextEncoder("auto")
    model = GraphClassifier().fit(encoder.fit_transform(TEXTS), ["oil", None, "card", None])
    assert model.transduction_.tolist() == ["oil", "oil", "card", "card"]
    unseen = encoder.transform(["gasoline refinery", "mastercard fraud"])
    assert model.predict(unseen).tolist() == ["oil", "card"]
    assert_allclose((unseen[:, -384:] ** 2).sum(axis=1), encoder.alpha_, atol=1e-6)
    assert_allclose((unseen**2).sum(axis=1), 1, atol=1e-6)  # unseen words keep their half


def test_clusters_of_a_blend_and_their_words(news):
    texts, _, truth = news
    X, n_classes = TextEncoder("auto").fit_transform(texts), len(set(truth))
    pairs = suggest_pairs(X, n_clusters=n_classes, n_queries=20)
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    model = ConstrainedClustering(n_classes).fit(X, must_link=pairs[same], cannot_link=pairs[~same])
    assert nmi(truth, model.labels_) > 0.8
    assert any("oil" in words for words in model.describe(texts)["words"])


def test_short_texts_lean_more_on_the_embedding():
    def alpha(n_words):
        return TextEncoder("blend").fit(["wheat " * n_words, "", ""]).alpha_

    assert_allclose([alpha(6), alpha(60), alpha(600)], [0.797, 0.65, 0.503], atol=1e-3)


def test_a_vector_does_not_depend_on_its_batch(news, tmp_path):
    together = TextEncoder("blend", alpha=1, cache=tmp_path / "a").fit_transform(news[0][:4])
    alone = TextEncoder("blend", alpha=1, cache=tmp_path / "b").fit_transform(news[0][2:3])
    assert_array_equal(together[2:3], alone)


def test_empty_texts_stay_empty_and_odd_ones_are_read():
    X = TextEncoder("auto").fit_transform([*TEXTS, "half \ud83d of an emoji", "", None, "..."])
    assert_allclose((X**2).sum(axis=1), [1] * 5 + [0] * 3, atol=1e-6)
    assert X[5:].nnz == 0


def test_boilerplate_and_tags_are_not_embedded(news):
    texts = news[0][::6]
    signed = [f"<p>{text}</p>\nSent from my phone" for text in texts]
    encoder = TextEncoder("auto", alpha=1)
    assert_allclose(encoder.fit_transform(signed), clone(encoder).fit_transform(texts), atol=1e-6)


def test_a_pickle_is_small_and_transform_repeats_fit():
    encoder = TextEncoder("auto")
    X = encoder.fit_transform(TEXTS)
    pickled = pickle.dumps(encoder)
    assert len(pickled) < 100_000
    assert_allclose(pickle.loads(pickled).transform(TEXTS).toarray(), X.toarray(), atol=1e-7)


@pytest.mark.parametrize("kind", ENGLISH)
def test_english_is_blended(kind):
    assert TextEncoder("auto").fit(ENGLISH[kind]).model_ == "blend"


@pytest.mark.parametrize("kind", FOREIGN)
def test_other_languages_get_words_unless_the_blend_is_asked_for(kind):
    encoder, texts = TextEncoder("auto"), FOREIGN[kind]
    assert (encoder.fit_transform(texts) != TextEncoder().fit_transform(texts)).nnz == 0
    assert (encoder.model_, encoder.alpha_, encoder.fallback_) == ("words", 0, "language")
    assert encoder.transform(TEXTS).shape[1] == len(encoder.idf_)
    assert TextEncoder("blend").fit(texts).model_ == "blend"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "auto", "alpha": 1.5}, "must lie in"),
        ({"alpha": 0.5}, "needs model"),
        ({"model": "auto", "prompt": "query: "}, "given by its name"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        TextEncoder(**options).fit(TEXTS)


def test_a_default_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (blocked := tmp_path / "a file").touch()
    monkeypatch.setattr("pooch.os_cache", lambda name: blocked)
    assert TextEncoder("auto", alpha=1).fit_transform(TEXTS).shape == (4, 384)
    with pytest.raises(FileExistsError):
        TextEncoder("auto", cache=blocked).fit_transform(TEXTS)


def test_a_damaged_file_is_named(monkeypatch):
    monkeypatch.setitem(minilm.SHA256, "tokenizer.json", "0" * 64)
    minilm._tokenizer.cache_clear()
    with pytest.raises(OSError, match="damaged: delete /"):
        TextEncoder("blend").fit(TEXTS)


@pytest.fixture
def broken_hub(root):
    """Run code with a hub that is out of order. It returns the requests that the hub got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(503)

        do_GET = do_POST = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def run(code, **variables):
            env = os.environ | variables | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
            env.pop("HF_HUB_OFFLINE", None)
            start = f"import os, sys, pytest\nfrom ssl_lib import TextEncoder\ntexts = {TEXTS}\n"
            command = [sys.executable, "-c", start + code]
            done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return requests

        yield run
        server.shutdown()


def test_a_model_in_the_cache_needs_no_network_and_reports_to_nobody(broken_hub):
    code = """
os.environ.pop("ORT_DISABLE_TELEMETRY", None), os.environ.pop("HF_HUB_DISABLE_TELEMETRY", None)
assert TextEncoder("auto").fit(texts).model_ == "blend"
assert sys.modules["huggingface_hub"].constants.HF_HUB_DISABLE_TELEMETRY
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1" and "torch" not in sys.modules
"""
    assert broken_hub(code) == []


def test_without_the_model_it_asks_once_and_uses_words(broken_hub, tmp_path):
    code = """
words = TextEncoder().fit_transform(texts)
assert TextEncoder("auto").fit(["返金がまだ届きません"]).fallback_ == "language"
assert not {"huggingface_hub", "onnxruntime", "tokenizers"} & set(sys.modules)
encoder = TextEncoder("auto")
with pytest.warns(UserWarning, match="could not be downloaded.*words alone"):
    assert (encoder.fit_transform(texts) != words).nnz == 0
assert (encoder.model_, encoder.fallback_) == ("words", "unavailable")
with pytest.raises(OSError, match="could not be downloaded"):
    TextEncoder("blend").fit(texts)
"""
    assert len(broken_hub(code, HF_HUB_CACHE=str(tmp_path))) == 2  # one for each of the last two


@pytest.mark.parametrize(
    ("name", "prompts", "expected"),
    [
        ("intfloat/multilingual-e5-large", {}, "query: "),
        ("intfloat/multilingual-e5-large-instruct", {}, None),
        ("some/model", {"query": "find: ", "Classification": "classify: "}, "classify: "),
        ("sentence-transformers/all-MiniLM-L6-v2", {"query": "", "document": ""}, None),
    ],
)
def test_the_usual_prompt(name, prompts, expected):
    assert usual_prompt(name, prompts) == expected


@pytest.mark.slow
def test_e5_reads_its_prompt_and_can_be_blended(tmp_path):
    name = "intfloat/e5-small-v2"
    theirs = original(name)
    for prompt, read in [(None, "query: "), ("", "")]:
        expected = theirs.encode([read + text for text in TEXTS], normalize_embeddings=True)
        ours = TextEncoder(name, prompt=prompt, cache=tmp_path).fit_transform(TEXTS)
        assert_allclose(ours, expected, atol=1e-5)
    X = TextEncoder(name, alpha=0.25, prompt="", cache=tmp_path).fit_transform(TEXTS)
    assert_allclose(X[:, -384:].toarray(), expected / 2, atol=1e-5)
