"""The handouts, run as a student would run them, and the assignments' key."""

import copy
import os
import re
import zipfile

import jupytext
import nbclient
import nbformat
import numpy as np
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from numpy.testing import assert_allclose

import ssl_lib
from book.tools.answers import key, solved
from book.tools.handouts import FOLDER, write_archive
from book.tools.plain import ROOT, chapters, plain_markdown

WITH_EXERCISES = {
    f"chapters/{i:02}_{name}": f"chapters/{name}" for i, name in enumerate(chapters()) if i
}
WITH_EXERCISES |= {f"assignments/{name}": f"assignments/{name}" for name in ("labels", "links")}


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The archive, with the library unpacked from its wheel."""
    home = tmp_path_factory.mktemp("student")
    write_archive(home / "handouts.zip")
    zipfile.ZipFile(home / "handouts.zip").extractall(home)
    zipfile.ZipFile(next(home.glob(f"{FOLDER}/*.whl"))).extractall(home / "installed")
    return home / FOLDER


@pytest.fixture(scope="module")
def run_handout(unpacked):
    """Run a notebook with no clone and no corpus. One kernel serves all, to spare the imports."""
    home = unpacked.parent
    env = {name: value for name, value in os.environ.items() if name != "SSL_LIB_DATA"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home), "OMP_NUM_THREADS": "1"}
    env["PYTHONPATH"] = str(home / "installed")
    kernel = AsyncKernelManager(kernel_name="python3")
    run_sync(kernel.start_kernel)(env=env, cwd=str(unpacked / "chapters"))

    def run(notebook):
        notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
        client = nbclient.NotebookClient(notebook, km=kernel)
        try:
            return client.execute()
        finally:
            client.kc.stop_channels()

    yield run
    run_sync(kernel.shutdown_kernel)(now=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_EXERCISES)
def test_a_handout_runs_alone_and_only_its_checks_fail(unpacked, run_handout, name):
    """That each check passes on its solution is shown by building the book, and by the key."""
    notebook = nbformat.read(unpacked / f"{name}.ipynb", 4)
    originals = tagged(jupytext.read(ROOT / f"notebooks/{WITH_EXERCISES[name]}.py"), "check")
    for check, original in zip(tagged(notebook, "check"), originals, strict=True):
        bare = copy.deepcopy(check)  # the check itself must fail too, and not just its first line
        bare.source, bare.id = original.source, f"{check.id}-bare"
        notebook.cells.insert(notebook.cells.index(check) + 1, bare)
    notebook.cells.append(nbformat.v4.new_code_cell("import ssl_lib; print(ssl_lib.__file__)"))
    ran = run_handout(notebook)

    errors = [cell.outputs[-1] if cell.outputs else {} for cell in tagged(ran, "check")]
    assert errors
    assert all(error.get("output_type") == "error" for error in errors)
    assert all(re.fullmatch(r"Set \w+ in the cell above\.", e["evalue"]) for e in errors[::2])
    outputs = [output for cell in ran.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if "Warning" in output.get("text", "")]
    assert f"installed{os.sep}ssl_lib" in ran.cells[-1].outputs[0].text


@pytest.mark.parametrize("name", WITH_EXERCISES)
def test_a_handout_holds_no_solution_and_no_markup_of_the_book(unpacked, name):
    source = jupytext.read(ROOT / f"notebooks/{WITH_EXERCISES[name]}.py")
    given = "\n".join(cell.source for cell in nbformat.read(unpacked / f"{name}.ipynb", 4).cells)
    written = re.findall(r"\{dropdown\}.*\n(.*)", "\n".join(cell.source for cell in source.cells))
    for solution in [*written, *(cell.source for cell in tagged(source, "solution"))]:
        assert solution not in given
    assert not re.search(r":::|\{(doc|ref|cite:\w)\}", given)


@pytest.mark.parametrize("name", chapters()[1:])
def test_a_chapter_has_each_kind_of_exercise(name):
    text = (ROOT / f"notebooks/chapters/{name}.py").read_text(encoding="utf-8")
    assert set(re.findall(r"\*\*\d\. ([\w ]+)\.\*\*", text)) == {"By hand", "In code", "To explore"}


def test_the_archive_holds_the_tables_once(unpacked):
    assert not list(unpacked.rglob("*.csv"))
    assert list(unpacked.parent.glob("installed/ssl_book/**/paper_a.csv"))


def test_plain_markdown():
    text = "See {doc}`topic_rank` {cite:p}`okabe`.\n\n:::{warning}\nTwo\nlines\n:::\n\n"
    text += ":::{dropdown} Solution\nSecret\n:::\n\n(label)=\n## {ref}`End <there>`"
    expected = "See *TopicRank* (Okabe and Yamada).\n\n> **Warning.** Two\n> lines\n\n## End"
    assert plain_markdown(text) == expected


def test_each_student_has_their_own_answers_however_they_type_their_id():
    table = key(["s1", " S1", "s2", "007"]).pivot(index="name", columns="student", values="answer")
    assert table["s1"].equals(table[" S1"])
    assert (table["s1"] != table["s2"]).mean() > 0.7
    assert np.isfinite(table).all(axis=None)


@pytest.mark.parametrize("student", "abc")
def test_the_key_agrees_with_the_library(student):
    mine = solved(ROOT / "notebooks/assignments/labels.py", student)
    W = ssl_lib.knn_graph(mine["X"], mine["k"])
    F = ssl_lib.propagate(W, mine["Y"], mine["lam"])[mine["rest"]]
    assert_allclose([mine["total_weight"], mine["top_score"]], [W.sum(), F.max()], atol=1e-6)

    mine = solved(ROOT / "notebooks/assignments/links.py", student)
    kernel = ssl_lib.learn_kernel(mine["S"], [], mine["few"], link_neighbors=0)
    expected = kernel.objective, (kernel.factor @ kernel.factor.T).mean()
    assert_allclose([mine["objective"], mine["mean_entry"]], expected, atol=1e-3)
    assert 1 - mine["mean_entry"] <= mine["ceiling"]
