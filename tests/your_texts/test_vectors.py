"""Which encoder a work folder uses."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from ssl_lib.text import minilm

WORDS, BLEND = "by their words alone", "by a small sentence model"
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture
def desk(desk):
    desk.save(list(desk.truth)[::4])
    return desk


@pytest.fixture
def offline(monkeypatch):
    """A function that takes the model and the network away. Its result brings them back."""

    def refuse():
        raise minilm.ModelUnavailableError("The model could not be downloaded")

    def go_offline():
        monkeypatch.setattr(minilm, "_tokenizer", refuse)
        return lambda: monkeypatch.setattr(minilm, "_tokenizer", real)

    real = minilm._tokenizer
    return go_offline


@pytest.mark.parametrize("notebook", ["label", "cluster"])
def test_the_notebooks_default_is_auto(root, notebook):
    assert '\nmodel = "auto"' in (root / f"notebooks/your_texts/{notebook}.py").read_text()


@pytest.mark.usefixtures("sentence_model")
def test_new_work_is_blended_and_labels_texts_that_share_no_word(desk):
    texts = ["crude output climbs", "petroleum production rises", "card stolen", "thief took visa"]
    desk.save(texts, label=["oil", "", "card", ""])
    assert BLEND in str(desk.label(model="auto"))
    assert desk.table()["assigned_label"].tolist() == ["oil", "oil", "card", "card"]
    assert "will keep to that" in str(desk.label(model=None))
    assert desk.table()["assigned_label"].tolist() == ["oil", "", "card", ""]


@pytest.mark.usefixtures("sentence_model")
@pytest.mark.filterwarnings("error::UserWarning")
def test_work_begun_offline_says_so_and_keeps_words_until_asked(desk, offline):
    go_online = offline()
    told = str(desk.label(model="auto"))
    assert WORDS in told
    assert "could not be downloaded" in told
    go_online()
    assert WORDS in str(desk.label(model="auto"))
    assert WORDS in str(desk.cluster(model="auto"))  # the two notebooks share the folder
    assert BLEND in str(desk.label(model="blend"))
    assert BLEND in str(desk.label(model="auto"))
    assert WORDS in str(desk.cluster(model="auto"))


@pytest.mark.usefixtures("sentence_model")
@pytest.mark.parametrize("notebook", ["label", "cluster"])
def test_a_blended_folder_without_its_model_is_left_as_it_was(desk, offline, notebook):
    run = getattr(desk, notebook)
    run(model="auto")
    desk.fill({"label": "labels-01", "cluster": "pairs-01"}[notebook])
    before = desk.files()
    offline()
    with pytest.raises(ValueError, match=r'news_work uses a sentence model.*`model` to "words"'):
        run(model="auto")
    assert desk.files() == before
    assert ": 20." in str(run(model="words"))  # the answers


@pytest.mark.usefixtures("sentence_model")
def test_a_blended_folder_stays_so_when_its_language_changes(desk):
    german = [f"Meine {thing} ist verschwunden" for thing in ("Karte", "Rechnung", "Gebühr")]
    desk.save(german)
    assert "knows only English" in str(desk.label(model="auto", folder=desk.work / "german"))
    desk.save(["my card is lost", "the refund is late"])
    desk.label(model="auto")
    desk.save(["my card is lost", "the refund is late", *german])
    assert BLEND in str(desk.label(model="auto"))


@pytest.mark.parametrize("made_by", ["label", "cluster"])
@pytest.mark.parametrize("notebook", ["label", "cluster"])
def test_a_folder_of_the_first_release_keeps_words(desk, made_by, notebook):
    shutil.copy(FORMAT_1 / "news.csv", desk.file)
    shutil.copytree(FORMAT_1 / made_by, desk.work)
    assert f"{WORDS}. This folder keeps to that" in str(getattr(desk, notebook)(model="auto"))


def test_a_named_model_is_kept_and_found_from_another_folder(desk, monkeypatch, tmp_path):
    class Lengths:
        identity, width = "lengths", 2

        def __init__(self, name, prompt):
            assert Path(name).is_dir()

        def embed(self, texts):
            return np.array([[np.cos(len(text)), np.sin(len(text))] for text in texts])

    monkeypatch.setattr("ssl_lib.text.encoder.SentenceModel", Lengths)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    (model := tmp_path.resolve() / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    desk.label(model="mine")
    monkeypatch.chdir(desk.work)
    assert f"by the sentence model {model}." in str(desk.label(model="auto"))
    assert json.loads((desk.work / "label.json").read_text())["encoder"] == str(model)
