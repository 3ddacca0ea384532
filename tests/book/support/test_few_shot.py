"""The splits, draws and made cases of the studies of few labels."""

import numpy as np
import pytest

import ssl_lib
from ssl_book.protocols import few_shot, hard_cases
from ssl_book.protocols.few_shot import Split, ask_in_rounds, random_shots, split_corpus
from ssl_lib.datasets.corpus import Corpus


def numbered(name, n_classes, size, has_training_part=True):
    """A corpus whose texts give their own part and class."""
    train = (np.arange(size) < size // 2) & has_training_part
    labels = [f"{name}{row // 2 % n_classes}" for row in range(size)]
    texts = [f"{'train' if train[row] else 'test'} {labels[row]} {row}" for row in range(size)]
    return Corpus(list(map(str, range(size))), texts, [(label,) for label in labels], train)


@pytest.fixture
def corpora(monkeypatch):
    made = {
        "banking77": numbered("bank", 10, 4000),
        "hwu64": numbered("home", 4, 400),
        "ag_news": numbered("news", 4, 4560, has_training_part=False),
    }
    monkeypatch.setattr(few_shot, "load_corpus", made.get)


def named(texts):
    return [text.split()[1] for text in texts]


def test_a_split_samples_each_part_and_keeps_each_texts_class(corpora):
    split = split_corpus("banking77", 0, 50, 30)
    assert [text.split()[0] for text in split.pool + split.test] == ["train"] * 50 + ["test"] * 30
    assert [split.names[c] for c in split.pool_classes] == named(split.pool)
    assert [split.names[c] for c in split.test_classes] == named(split.test)


def test_a_corpus_with_no_training_part_is_halved(corpora):
    split = split_corpus("ag_news", 0)
    assert len(set(split.pool)) == len(set(split.test)) == 2280
    assert not set(split.pool) & set(split.test)


def test_half_the_shots_are_among_the_whole_draw():
    truth = np.arange(90) % 3
    half, whole = random_shots(truth, 2, seed=1), random_shots(truth, 4, seed=1)
    assert np.bincount(truth[half]).tolist() == [2, 2, 2]
    assert set(half) < set(whole)


def test_a_round_sees_only_the_labels_that_were_asked_for(monkeypatch):
    split, seen = split_corpus("sample", 0), []

    def spy(X, n_queries, y, seed):
        seen.append(y)
        return ssl_lib.suggest_labels(X, n_queries, y, seed)

    monkeypatch.setattr(few_shot, "suggest_labels", spy)
    X = ssl_lib.TextEncoder().fit_transform(split.pool)
    *_, y = ask_in_rounds(X, split.pool_classes, 4, 3, seed=0)
    assert [np.sum(known >= 0) for known in [*seen, y]] == [0, 4, 8, 12]
    assert (y == split.pool_classes)[y >= 0].all()


@pytest.mark.parametrize(
    ("text", "word"),
    [("Why, and how?", "why"), ("What's that?", "what"), ("Show me somewhere", "none")],
)
def test_the_first_whole_question_word_is_the_class(text, word):
    assert hard_cases.question_word(text) == word


def test_joined_corpora_keep_their_classes_apart(corpora):
    split = hard_cases.many_intents(0, 200, 100)
    assert len(split.names) == 14
    assert [split.names[c] for c in split.pool_classes] == named(split.pool)
    assert [split.names[c] for c in split.test_classes] == named(split.test)


@pytest.mark.parametrize("case", ["one topic at 95%", "the rest at 95%"])
def test_a_skewed_case_has_one_class_at_95_percent(corpora, case):
    split: Split = hard_cases.CASES[case][0](0, 3000 if "topic" in case else 600, 300)
    assert np.bincount(split.pool_classes).tolist() == [570, 10, 10, 10]
    assert np.bincount(split.test_classes).tolist() == [285, 5, 5, 5]
    for name, number in zip(named(split.pool), split.pool_classes, strict=True):
        assert name == split.names[number] if number else name not in split.names[1:]


@pytest.mark.slow
def test_setfit_is_fine_tuned_and_beats_guessing(run_experiment, sentence_model):
    pytest.importorskip("setfit")
    table, _ = run_experiment("fine_tuning", peers=True, epochs=1, min_steps=2, n_seeds=1)
    [setfit] = table[table["method"] == "SetFit"].itertuples()
    assert setfit.n_labels == 6 * 4
    assert setfit.accuracy > 0.6
