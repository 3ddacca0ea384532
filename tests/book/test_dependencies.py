"""What make is told of each notebook, against what the notebook does when it is run."""

import pkgutil
import sys
import threading
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import ssl_book
import ssl_lib
from book.tools.dependencies import (
    CHAPTERS,
    chapter_inputs,
    experiment_inputs,
    files_used,
    tables_read,
)
from book.tools.experiments import FOLDER, ROOT, experiments
from ssl_book.pages import STAGED

OUR_CODE = (f"{ROOT}/ssl_lib/", f"{ROOT}/book/support/")


@pytest.fixture(scope="module")
def tracing():
    """A context that collects our files in which a function is called. Importing does not count."""
    for package in (ssl_lib, ssl_book):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)

    @contextmanager
    def trace():
        names, ours = set(), set()

        def on_call(frame, event, argument):
            names.add(frame.f_code.co_filename)

        earlier = sys.gettrace()
        sys.settrace(on_call)
        threading.settrace(on_call)
        try:
            yield ours
        finally:
            sys.settrace(earlier)
            threading.settrace(earlier)
        ours.update(Path(name) for name in names if name.startswith(OUR_CODE))

    return trace


@pytest.mark.parametrize("name", experiments())
def test_an_experiment_runs_only_code_that_make_knows_of(run_experiment, tracing, name):
    with tracing() as ran:
        table, run = run_experiment(name)
    assert ran
    assert ran - experiment_inputs(name) == set()

    assert len(table) > 0
    assert not table.duplicated(run["check"]["key"]).any()
    assert set(run["check"]["tolerance"]) <= set(table)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A folder that passes for a clone. Its staged tables are made as they are needed."""
    folder = tmp_path_factory.mktemp("clone")
    (folder / "book").symlink_to(ROOT / "book")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("chapter", sorted(CHAPTERS.glob("*.py")), ids=lambda path: path.stem)
def test_a_chapter_draws_any_run_and_uses_only_what_make_knows_of(
    chapter, clone, quick, run_notebook, tracing, monkeypatch
):
    """The tables are quick runs, which lack most of the recorded rows."""
    tables = tables_read(chapter, "results")
    if not tables:  # its figures are then those that the book has already rendered
        monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    for name in tables:
        table = clone / STAGED / f"{name}.csv"
        if not table.exists():
            run_notebook(FOLDER / f"{name}.py", **quick(name, output=table))

    opened, read_csv = set(), pd.read_csv

    def spy(path, **options):
        if isinstance(path, Path) and path.is_relative_to(clone):
            opened.add(ROOT / path.relative_to(clone))
        return read_csv(path, **options)

    monkeypatch.setattr(pd, "read_csv", spy)
    monkeypatch.chdir(clone)
    with tracing() as ran:
        run_notebook(chapter)
    inputs = chapter_inputs(chapter)
    assert ran - inputs == set()
    assert opened == {path for path in inputs if path.suffix == ".csv" and path.stem != "sample"}


def test_an_experiment_is_not_stale_for_code_that_it_cannot_reach():
    folders = {path.parent.name for path in experiment_inputs("paper_b")}
    assert "kernel_learning" in folders
    assert not folders & {"classification", "clustering", "plots", "your_texts"}


@pytest.mark.parametrize(
    "code",
    [
        "import ssl_lib\nssl_lib.GraphClassifier()",
        "from ssl_lib import GraphClassifier as Model",
        "def late():\n    from ssl_lib.classification import graph_classifier",
        "import ssl_lib\ngetattr(ssl_lib, name)",
        "import ssl_lib as library\nlibrary.GraphClassifier()",
    ],
)
def test_each_way_to_reach_a_module_is_followed(tmp_path, code):
    (tmp_path / "notebook.py").write_text(code)
    module = Path(sys.modules[ssl_lib.GraphClassifier.__module__].__file__)
    assert module in files_used([tmp_path / "notebook.py"])


def test_a_table_whose_name_is_computed_is_refused(tmp_path):
    (tmp_path / "chapter.py").write_text("results(name)")
    with pytest.raises(ValueError, match=r"line 1: .* name in quotes"):
        tables_read(tmp_path / "chapter.py", "results")
