"""make, in a stand-in for the book: two of its experiments, two tiny chapters, and no corpus."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from book.tools.experiments import ROOT, experiments

pytestmark = pytest.mark.slow

COPIED = [
    *("Makefile", "_config.yml", "pyproject.toml", "requirements.txt", "book/references.bib"),
    *("book/tools", "book/support", "book/_static", "ssl_lib"),
    *("notebooks/experiments/paper_b.py", "notebooks/experiments/comparison.py"),
    *("book/results/paper_b.csv", "book/results/paper_b.json"),
    *("book/results/comparison.csv", "book/results/comparison.json"),
]
CHAPTER = """# ---
# jupyter:
#   kernelspec: {{display_name: Python 3, language: python, name: python3}}
# ---

# %% [markdown]
# # About {table}

# %%
from ssl_book.pages import results

table, run = results("{table}")
"""
FIGURE = 'print("data:image/png;base64,AAAA")\n'  # `make record` copies one from the first page
WRITTEN = {
    "notebooks/chapters/introduction.py": CHAPTER.format(table="comparison") + FIGURE,
    "notebooks/chapters/links.py": CHAPTER.format(table="paper_b"),
    "book/manual.md": "# Manual\n\n```{include} ../_build/manual/experiments.md\n```\n",
    "_toc.yml": "format: jb-book\nroot: book/chapters/introduction\n"
    "chapters: [file: book/chapters/links, file: book/manual]\n",
    "render.sh": "mkdir -p _build/html/book/chapters; echo page > _build/html/index.html\n"
    "for page in book/chapters/*.ipynb; do cp $page _build/html/${page%.ipynb}.html; done\n",
}
NO_SPHINX = "JUPYTER_BOOK=sh render.sh"  # for the tests that are not about rendering


def make(clone, *arguments):
    hidden = ("SSL_LIB_DATA", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "PARAMS", "SCHEDULER")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env |= {"HOME": str(clone.parent), "XDG_CACHE_HOME": str(clone.parent)}
    command = ["make", "--assume-old=env", "--assume-old=env-studies", f"ENV={sys.prefix}"]
    command += ["DOWNLOAD=no", "JOBS=1", *arguments]
    done = subprocess.run(command, cwd=clone, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def ran(log):
    return re.findall(r"Running the (\w+ \w+)", log)


def page(clone, name):
    return (clone / f"_build/html/book/{name}.html").read_text(encoding="utf-8")


def sources(clone):
    ignored = ("_build/", "book/chapters/")
    files = {path.relative_to(clone).as_posix(): path for path in clone.rglob("*")}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if path.is_file() and path.suffix != ".pyc" and not name.startswith(ignored)
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clone = tmp_path_factory.mktemp("home") / "a clone"
    for name in [*COPIED, *WRITTEN]:
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        if name in WRITTEN:
            (clone / name).write_text(WRITTEN[name])
        elif (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, clone / name)
        else:
            shutil.copy(ROOT / name, clone / name)
    before = sources(clone)
    code, log = make(clone, "book")
    assert code == 0, log
    assert "warning" not in log.lower()
    assert sources(clone) == before
    return clone, log


@pytest.fixture
def clone(built, tmp_path):
    """A finished build that a test may spoil."""
    return shutil.copytree(built[0], tmp_path / "clone")


def test_the_terminal_and_the_page_say_that_the_results_are_recorded(built):
    clone, log = built
    for text in (log, page(clone, "chapters/links")):
        assert "because Reuters-21578 was not available" in text
        assert "SSL_LIB_DATA" in text


def test_the_manual_has_each_experiments_tolerance(built):
    assert "0.03 in accuracy" in page(built[0], "manual")


def test_a_second_build_does_nothing_and_names_the_parameters_that_it_cannot_apply(clone):
    (clone / "mine.yaml").write_text("paper_b: {n_runs: 2}")
    code, log = make(clone, "book", "PARAMS=mine.yaml")
    assert code == 0
    assert "paper_b were NOT applied" in log
    assert not re.search("Running|Rendering", log)


def test_the_readers_parameters_reach_the_page_and_only_stale_work_is_redone(clone):
    (clone / "mine.yaml").write_text(json.dumps({"paper_b": experiments()["paper_b"].quick}))
    code, log = make(clone, "book", "PARAMS=mine.yaml", NO_SPHINX)
    assert code == 0, log
    assert ran(log) == ["experiment paper_b", "chapter links"]
    assert "fresh run" in page(clone, "chapters/links")
    assert "per_category: 10" in page(clone, "chapters/links")

    (clone / "book/support/ssl_book/plots/page.py").touch()
    assert ran(make(clone, "--dry-run", "runs")[1]) == []
    (clone / "ssl_lib/kernel_learning/sdp.py").touch()
    assert ran(make(clone, "--dry-run", "runs")[1]) == ["experiment paper_b"]


def test_the_manuals_new_experiment_takes_one_notebook(clone):
    manual = (ROOT / "book/extending.md").read_text(encoding="utf-8")
    source = re.search(r"```python\n(.*?)```", manual, re.S)[1]
    (clone / "notebooks/experiments/new.py").write_text(source, encoding="utf-8")
    code, log = make(clone, "book", NO_SPHINX)
    assert code == 0, log
    assert ran(log) == []
    assert "new: no table yet" in log

    (clone / "notebooks/chapters/links.py").write_text(CHAPTER.format(table="new"))
    code, log = make(clone, "book", NO_SPHINX)
    assert code == 0, log
    assert ran(log) == ["experiment new", "chapter links"]


def test_recording_keeps_the_peers_rows_unless_told_not_to(clone):
    chosen = experiments()["comparison"].quick | {"method": None, "n_seeds": 1, "budgets": [1]}
    (clone / "mine.yaml").write_text(json.dumps({"comparison": chosen}))

    def record(*options):
        code, log = make(clone, "record", "PARAMS=mine.yaml", *options)
        assert code == 0, log
        assert ran(log) == ["experiment comparison", "chapter introduction"]
        return json.loads((clone / "book/results/comparison.json").read_text())

    first = record()
    assert first["parameters"]["corpora"] == ["sample"]
    assert "kept" not in first  # the book's record has other parameters
    (clone / "notebooks/experiments/comparison.py").touch()
    assert record()["kept"]["the peers"]["finished"] == first["finished"]
    assert "kept" not in record("KEEP=no")


def test_a_failed_experiment_fails_the_build(clone):
    (clone / "mine.yaml").write_text("paper_b: {corpus: sample, per_category: 99}")
    code, log = make(clone, "book", "PARAMS=mine.yaml")
    assert code != 0
    assert "per_category is 99" in log
    assert not (clone / "_build/runs/paper_b.csv").exists()


@pytest.mark.parametrize(
    ("path", "addition", "cause"),
    [
        ("notebooks/chapters/links.py", "\n# %%\n1 / 0\n", "ZeroDivisionError"),
        ("book/manual.md", "\n{doc}`nowhere`\n", "nowhere"),
    ],
)
def test_a_failed_chapter_or_a_warning_fails_the_build_every_time(clone, path, addition, cause):
    with (clone / path).open("a") as file:
        file.write(addition)
    for _ in range(2):
        code, log = make(clone, "book")
        assert code != 0
        assert cause in log


def test_a_build_that_writes_no_html_fails(clone):
    shutil.rmtree(clone / "_build/html")
    code, log = make(clone, "book", "JUPYTER_BOOK=true")
    assert code != 0
    assert "wrote no index.html" in log
