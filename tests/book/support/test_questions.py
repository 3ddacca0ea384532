"""The study of paper A's open questions, with gensim and without."""

import sys

import pytest


@pytest.fixture
def study(run_experiment):
    return lambda latents: run_experiment(
        "questions", latents=latents, n_seeds=1, alphas=[1], lams=[1]
    )


def test_gensim_fits_the_variational_topics(study):
    pytest.importorskip("gensim", reason="gensim needs Python 3.13 or older")
    table, run = study(["variational LDA"])
    assert set(table.query("question == 'graph'")["setting"]) == {"variational LDA"}
    assert "gensim" in run["versions"]


def test_without_gensim_the_rest_runs_and_the_table_says_what_ran(study, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gensim", None)
    table, run = study(["variational LDA", "Gibbs LDA"])
    assert "Variational LDA is left out: it needs gensim" in capsys.readouterr().err
    assert set(table.query("question == 'graph'")["setting"]) == {"Gibbs LDA"}
    assert run["parameters"]["latents"] == run["check"]["parameters"]["latents"] == ["Gibbs LDA"]


def test_without_gensim_variational_lda_alone_is_an_error(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(ImportError, match="needs gensim"):
        study(["variational LDA"])
