import sys

import numpy as np
import pandas as pd
import pytest

from ssl_book import trials
from ssl_book.hashes import hash_source, notebook_source
from ssl_book.protocols.paper_a.protocol import run_paper_a
from ssl_book.protocols.paper_b.protocol import run_paper_b
from ssl_book.tables import SpotCheck, write_table

NOTEBOOK = """
from ssl_book.trials import run_trials

shift = 1

def trial(number, data):
    with open(log, "a") as file:
        print(number, file=file)
    if number == 2 and log.read_text() == "0\\n1\\n2\\n":
        raise KeyboardInterrupt
    return number * data.sum() + shift

def other(number, data):
    return -trial(number, data)

results = run_trials(globals()[name], [(n, data) for n in numbers], settings, "trials")
"""
EVERY_TRIAL = [0, 1, 2, 3]


@pytest.fixture
def rerun(run_cells, settings, tmp_path):
    """After a run that was stopped in its third trial: another run, and the trials that it ran."""
    log = tmp_path / "log"
    (tmp_path / "mine.csv").write_text("text,label")

    def run(source=NOTEBOOK, name="trial", numbers=EVERY_TRIAL, data=(4, 6), **changes):
        files = {"file": tmp_path / "mine.csv", "output": tmp_path / "table.csv"}
        chosen = settings("comparison", method=None, **files, **changes)
        cells = [f"# Parameters\n# {changes}", source]
        given = {"name": name, "numbers": numbers, "data": np.array(data)}
        results = run_cells(cells, log=log, settings=chosen, **given).results
        return results, list(map(int, log.read_text().split()[3:]))

    with pytest.raises(KeyboardInterrupt):
        run()
    return run


def test_a_run_resumes_though_n_jobs_has_changed(rerun):
    results, ran = rerun(n_jobs=-1000)  # joblib reads this as one worker
    assert results == [1, 11, 21, 31]
    assert sorted(ran) == [2, 3]


def test_a_trial_is_known_by_its_arguments_and_not_by_its_place(rerun):
    assert rerun(numbers=[5, 1]) == ([51, 11], [5])


@pytest.mark.parametrize(
    "change",
    [
        {"source": NOTEBOOK.replace("shift = 1", "shift = 2")},
        {"name": "other"},
        {"data": (5, 5)},
        {"seed": 1},
    ],
    ids=["the notebook", "the function", "an argument", "a parameter"],
)
def test_nothing_is_reused_after_a_change(rerun, change):
    assert rerun(**change)[1] == EVERY_TRIAL


def test_nor_after_a_change_to_the_readers_file(rerun, tmp_path):
    (tmp_path / "mine.csv").write_text("text,class")
    assert rerun()[1] == EVERY_TRIAL


@pytest.mark.parametrize(
    ("name", "changed"),
    [("hash_source", lambda _: "edited"), ("_versions_as_loaded", lambda: {"numpy": "0.1"})],
)
def test_nor_with_another_library(rerun, monkeypatch, name, changed):
    monkeypatch.setattr(trials, name, changed)
    assert rerun()[1] == EVERY_TRIAL


def test_functions_without_a_name_are_not_taken_for_each_other(settings):
    chosen = settings("paper_b")
    assert trials.run_trials(lambda n: n + 1, [(1,)], chosen, "trials") == [2]
    assert trials.run_trials(lambda n: n + 2, [(1,)], chosen, "trials") == [3]


def test_running_the_stopped_cell_again_resumes_but_an_edit_in_between_does_not(run_cells):
    def source(*cells):
        return run_cells([*cells, "found = source()"], source=notebook_source).found

    assert source("x = 1", "pass", "pass") == source("x = 1", "pass")
    assert source("x = 1", "x = 2", "x = 1") != source("x = 1", "x = 2")


def test_the_papers_protocols_resume_with_another_number_of_workers(settings):
    for name, protocol in {"paper_a": run_paper_a, "paper_b": run_paper_b}.items():
        first = settings(name)
        protocol(first)
        saved = set(first.output.with_suffix(".trials").iterdir())
        protocol(settings(name, output=first.output, n_jobs=-1000))
        assert set(first.output.with_suffix(".trials").iterdir()) == saved


def test_writing_the_table_deletes_the_trials_and_nothing_else(rerun, settings, tmp_path):
    (mine := tmp_path / "table.trials/notes.txt").write_text("mine")
    chosen = settings("paper_b", output=tmp_path / "table.csv")
    write_table(pd.DataFrame({"a": [1]}), chosen, SpotCheck({}, ["a"], {}))
    assert list(mine.parent.iterdir()) == [mine]


def test_a_researchers_method_counts_with_the_code_that_it_imports(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    (tmp_path / "my_method.py").write_text("import os, numpy\nfrom my_helpers.k import Model")
    (tmp_path / "my_helpers").mkdir()
    [package] = settings("comparison", method="my_method:Model").own_packages()
    (tmp_path / "my_helpers/k.py").write_text("Model = 1")
    before = hash_source(package)
    (tmp_path / "my_helpers/k.py").write_text("Model = 2")
    assert hash_source(package) != before
