import sys

import numpy as np
import pandas as pd
import pytest

from ssl_book import trials
from ssl_book.fingerprints import code_of, fingerprint
from ssl_book.tables import SpotCheck, write_table

NOTEBOOK = """
from dataclasses import dataclass
from functools import cache

import numpy as np

data, stop_words = np.arange(3.0), {"a", "the", "of"}

@dataclass
class Reading:
    base: int = 0

    @property
    def power(self):
        return 2

    def __call__(self, x):
        return x**self.power + len(stop_words)

@cache
def helper(x, shift=1):
    return [Reading()(value) + shift for value in data * x]

def trial(number):
    with open(log, "a") as file:
        print(number, file=file)
    if number == 2 and open(log).read() == "0\\n1\\n2\\n":
        raise KeyboardInterrupt
    return np.sum(helper(number))
"""


@pytest.fixture
def rerun(settings, tmp_path):
    """After a run that was stopped in its third trial: another run, and the trials that it ran."""
    log = tmp_path / "log"

    def run(source=NOTEBOOK, numbers=(0, 1, 2, 3), **changes):
        cell = {"__name__": "__main__", "log": str(log)}
        exec(compile(source, f"cell {np.random.default_rng().random()}", "exec"), cell)
        chosen = settings("paper_b", output=tmp_path / "table.csv", **changes)
        results = trials.run_trials(cell["trial"], [(n,) for n in numbers], chosen, "trials")
        return results, list(map(int, log.read_text().split()[3:]))

    with pytest.raises(KeyboardInterrupt):
        run()
    return run


def test_a_run_resumes_though_n_jobs_has_changed(rerun):
    results, ran = rerun(n_jobs=-1000)  # joblib reads this as one worker
    assert results == [12, 17, 32, 57]
    assert sorted(ran) == [2, 3]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("arange(3.0)", "arange(4.0)"),
        ('"of"', '"in"'),
        ("return 2", "return 3"),
        ("int = 0", "int = 1"),
        ("+ len", "- len"),
        ("shift=1", "shift=2"),
        ("data * x", "data + x"),
        ("np.sum", "np.max"),
    ],
)
def test_nothing_is_reused_after_an_edit(rerun, old, new):
    assert rerun(NOTEBOOK.replace(old, new))[1] == [0, 1, 2, 3]


def test_nor_with_another_parameter(rerun):
    assert rerun(seed=1)[1] == [0, 1, 2, 3]


def test_a_trial_is_known_by_its_arguments_and_not_by_its_place(rerun):
    assert rerun(numbers=[5, 1]) == ([137, 17], [5])


@pytest.mark.parametrize(
    ("name", "changed"),
    [("code_of", lambda _: "edited"), ("_installed", lambda: {"numpy": "0.1"})],
)
def test_nor_with_another_library(rerun, monkeypatch, name, changed):
    monkeypatch.setattr(trials, name, changed)
    assert rerun()[1] == [0, 1, 2, 3]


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
    before = code_of(package)
    (tmp_path / "my_helpers/k.py").write_text("Model = 2")
    assert code_of(package) != before


def test_values_that_look_alike_have_different_names():
    values = [1, 1.0, True, "1", [1], (1,), {1}, np.array([1]), np.array([1.0]), np.array([[1]])]
    assert len(set(map(fingerprint, values))) == len(values)
