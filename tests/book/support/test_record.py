"""Keeping recorded rows, and computing only the others."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from ssl_book.pages import results
from ssl_book.record import Record
from ssl_book.tables import SpotCheck, read_table, write_table

RELEASED = Path(__file__).parent / "released/pairs_comparison.csv"  # written by commit 14b237e
TABLE = pd.DataFrame({"who": ["us", "peer", "peer"], "score": [1, 2, 3]})
FRESH = pd.DataFrame({"who": ["peer"], "score": [9]})
CHECK = SpotCheck({}, ["who"], {})
LONG_AGO = "2020-01-01 00:00 UTC"


def amend(path, **fields):
    described = path.with_suffix(".json")
    described.write_text(json.dumps(json.loads(described.read_text()) | fields))


@pytest.fixture
def recorded(settings):
    def write(**changes):
        chosen = settings("comparison", **{"method": None} | changes)
        write_table(TABLE, chosen, CHECK)
        amend(chosen.output, finished=LONG_AGO)
        return chosen.output

    return write


@pytest.fixture
def run(run_experiment):
    def notebook(name, chosen, **more):
        return run_experiment(name, **dict(chosen) | more)

    return notebook


def test_rows_kept_twice_are_credited_to_the_run_that_computed_them(settings, recorded):
    path = recorded()
    for _ in range(2):
        chosen = settings("comparison", method=None, keep=path)
        record = Record(chosen)
        rows = record.keep_or_compute("peers", "who == 'peer'", pytest.fail)
        write_table(rows, chosen, CHECK, record.kept)
        path = chosen.output
    table, run = read_table(path)
    assert table["score"].tolist() == [2, 3]
    assert run["kept"]["peers"]["finished"] == LONG_AGO != run["finished"]


@pytest.mark.parametrize(
    ("before", "now", "cause"),
    [
        ({}, {"seed": 1}, "differs in seed"),
        ({}, {"n_seeds": 1}, "differs in n_seeds"),
        ({"method": "mine:Model"}, {"method": "mine:Model"}, "your own"),
        ({"file": "mine.csv"}, {"file": "mine.csv"}, "your own"),
    ],
)
def test_nothing_is_kept_if_it_might_differ(settings, recorded, capsys, before, now, cause):
    record = Record(settings("comparison", **{"method": None, "keep": recorded(**before)} | now))
    assert record.keep_or_compute("peers", "who == 'peer'", lambda: FRESH) is FRESH
    assert record.kept == {}
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "changes", "score", "ours"),
    [
        ("comparison", {"method": None}, "accuracy", "vectors == 'TextEncoder'"),
        ("pairs_comparison", {"method": None}, "nmi", "vectors == 'TextEncoder'"),
        ("pairs_range", {"shapes": ["2 classes"]}, "nmi", 'method != "the paper\'s program"'),
    ],
)
def test_only_our_rows_are_computed_and_the_table_is_a_full_runs(
    settings, run, name, changes, score, ours
):
    first = settings(name, n_seeds=1, **changes)
    full, _ = run(name, first)
    full.assign(**{score: full[score] + 10}).to_csv(first.output, index=False)

    merged, described = run(name, settings(name, n_seeds=1, keep=first.output, **changes))
    theirs = ~full.eval(ours)
    assert theirs.any()
    assert_frame_equal(merged, full.assign(**{score: full[score] + 10 * theirs}))
    kept = described["kept"].values()
    assert sum(merged.eval(part["rows"]) for part in kept).tolist() == theirs.tolist()
    assert sum(part["n_rows"] for part in kept) == theirs.sum()


def test_the_benchmark_keeps_whole_sections(root, settings, run, tmp_path):
    old, described = read_table(root / "book/results/benchmark.csv")
    path = tmp_path / "record.csv"
    works = described["parameters"]["works"]
    chosen = settings("benchmark", works=works, repeats=1, keep=path, notebooks=root / "notebooks")
    write_table(old, chosen.model_copy(update={"output": path}), CHECK)

    new, described = run("benchmark", chosen, rerun="kernel")
    assert set(described["kept"]) == set(works) - {"kernel"}
    assert new.query("work == 'kernel'")["size"].tolist() == [30, 100]
    old, new = (table.query("work != 'kernel'").reset_index(drop=True) for table in (old, new))
    assert_frame_equal(new, old)


def test_a_released_table_opens_whole():
    table, run = read_table(RELEASED)
    assert len(table) == len(RELEASED.read_text().splitlines()) - 1
    assert table.notna().all(axis=None)
    assert run["parameters"]["budgets"] == [5]


def test_the_page_says_which_rows_are_kept_from_a_released_table(
    settings, run, tmp_path, monkeypatch
):
    old, released = read_table(RELEASED)
    chosen = settings("pairs_comparison", **released["parameters"], keep=RELEASED)
    table, _ = run("pairs_comparison", chosen)
    assert set(table["vectors"]) == {"TextEncoder", "words and prefixes", "TfidfVectorizer"}

    (tmp_path / "book/results").mkdir(parents=True)
    for ending in (".csv", ".json"):
        shutil.copy(chosen.output.with_suffix(ending), tmp_path / f"book/results/new{ending}")
        shutil.copy(RELEASED.with_suffix(ending), tmp_path / f"book/results/old{ending}")
    notes = []
    monkeypatch.setattr("IPython.display.display", lambda shown: notes.append(shown.data))
    monkeypatch.chdir(tmp_path)
    results("old")
    results("new")
    count = (old["vectors"] == "TfidfVectorizer").sum()
    assert "kept" not in notes[0]
    assert f"{count} rows for *the peers on TfidfVectorizer* are kept" in notes[1]
    assert f"kept from the run that finished {released['finished']}" in notes[1]
    assert "prefixes" not in notes[1]
