import sys

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAMLError

from book.tools.check import disagreements
from book.tools.experiments import experiments
from book.tools.plan import (
    check_recordable,
    keep_parameters,
    plan,
    read_params,
    settings_for,
    tables_named,
)
from ssl_lib.text import minilm

RECORD = pd.DataFrame(
    {"alpha": [np.nan, 0.1, 0.2], "score": [0.5, np.nan, 0.7], "status": ["a", "b", "c"]}
)


def compare(fresh):
    return disagreements(fresh, RECORD, ["alpha"], {"score": 0.01})


def test_a_subset_within_the_tolerance_agrees():
    assert compare(RECORD.assign(score=RECORD["score"] + 0.005).iloc[:2]) == []


@pytest.mark.parametrize(
    "fresh",
    [
        RECORD.assign(score=[0.52, np.nan, 0.7]),
        RECORD.assign(score=[0.5, 0.6, 0.7]),
        RECORD.assign(status=["a", "b", "other"]),
        RECORD.assign(alpha=[np.nan, 0.1, 0.3]),
        RECORD.drop(columns="score"),
        RECORD.iloc[:0],
    ],
)
def test_each_kind_of_disagreement_is_found(fresh):
    assert len(compare(fresh)) == 1


def load(tmp_path, content):
    path = tmp_path / "mine.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return {name: settings_for(name, values) for name, values in read_params(path).items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_parameters_as_people_save_them(tmp_path, encoding):
    text = "# λ\r\npaper_a:\r\n  lams: [1, 1e-8]\r\n  ks: 10, all\r\n\r\npaper_b:\r\n"
    chosen = load(tmp_path, text.encode(encoding))
    assert list(chosen) == ["paper_a"]
    assert (chosen["paper_a"].lams, chosen["paper_a"].ks) == ([1, 1e-8], [10, "all"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("alphas: [0]", "alphas is not an experiment"),
        ("- paper_a", "Indent each parameter"),
        ("paper_a:\n  n_sets=3", "name: value"),
        ("paper_a:\n  alpha: 0", "no parameter alpha"),
        ("paper_a:\n  output: x.csv", "no parameter output"),
        ("paper_a:\n  alphas: [0, 2]", "alphas: .* less than or equal to 1"),
        ("paper_a:\n  seed: 1\npaper_a:\n  seed: 2", "duplicate key"),
        ("paper_b:\n  d_must: 0.2\n  d_cannot: 0.5", "d_cannot"),
    ],
)
def test_a_mistake_in_the_parameters_is_named(tmp_path, text, cause):
    with pytest.raises((ValueError, YAMLError), match=cause):
        load(tmp_path, text)


def test_the_quick_preset_is_valid(root, tmp_path):
    assert set(load(tmp_path, (root / "book/quick.yaml").read_bytes())) == {"paper_a", "paper_b"}


def test_our_tables_are_neither_the_papers_nor_the_benchmark():
    ours = set(tables_named(["ours"]))
    assert "comparison" in ours
    assert not ours & {"paper_a", "readings_b", "benchmark"}
    assert set(tables_named(["all"])) == set(experiments())


def test_without_gensim_only_the_table_that_needs_it_cannot_be_recorded(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    check_recordable(["audit"])
    with pytest.raises(ValueError, match="questions needs gensim"):
        check_recordable(["audit", "questions"])


def test_a_misspelt_table_is_named():
    with pytest.raises(ValueError, match="comparisons is not a table"):
        tables_named(["audit", "comparisons"])


def test_only_a_table_that_has_a_record_keeps_rows(root, tmp_path, monkeypatch):
    monkeypatch.chdir(root)
    assert keep_parameters("audit", "") == {}
    assert keep_parameters("benchmark", "races") == {
        "keep": "book/results/benchmark.csv",
        "rerun": "races",
    }
    monkeypatch.chdir(tmp_path)
    assert keep_parameters("comparison", "") == {}


@pytest.mark.parametrize("download", [True, False])
def test_without_the_sentence_model_the_recorded_table_stands_in(
    settings, monkeypatch, tmp_path, capsys, download
):
    def unavailable():
        raise minilm.ModelUnavailableError("The model is not on this computer")

    monkeypatch.setattr(minilm, "MiniLM", unavailable)
    monkeypatch.setattr("book.tools.plan.wanted_by_book", list)
    monkeypatch.chdir(tmp_path)
    params = {"safety": settings("safety", features=["blend"]), "paper_b": settings("paper_b")}
    plan(params, download, [], {})
    assert "WANTED := paper_b\n" in (tmp_path / "_build/plan.mk").read_text()
    assert "safety was NOT run" in capsys.readouterr().out
    with pytest.raises(OSError, match="not on this computer"):
        plan(params, download, ["safety"], {})
