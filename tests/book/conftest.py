"""A build of the book in a copy of the checkout, on a computer with no corpus."""

import os
import shutil
import subprocess
import sys
from itertools import count
from types import ModuleType

import jupytext
import pytest

from book.tools.experiments import FOLDER, defaults, experiments
from ssl_book.tables import read_table

SOURCES = ["Makefile", "_config.yml", "_toc.yml", "pyproject.toml", "requirements.txt"]


def run_make(clone, *arguments):
    hidden = ("SSL_LIB_DATA", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "PARAMS")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env |= {"HOME": str(clone.parent), "XDG_CACHE_HOME": str(clone.parent)}
    command = ["make", "--assume-old=env", f"ENV={sys.prefix}", "DOWNLOAD=no", "JOBS=1", *arguments]
    done = subprocess.run(command, cwd=clone, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="session")
def make():
    return run_make


def sources(clone):
    files = [
        path for folder in ("book", "notebooks", "ssl_lib") for path in (clone / folder).rglob("*")
    ]
    built = {"__pycache__", "chapters"}
    return {
        path: path.read_bytes()
        for path in files
        if path.is_file() and (path.parent.name not in built or "notebooks" in path.parts)
    }


@pytest.fixture(scope="session")
def built(root, tmp_path_factory):
    clone = tmp_path_factory.mktemp("home") / "a clone"
    for folder in ("book", "notebooks", "ssl_lib"):
        shutil.copytree(root / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.rmtree(clone / "book/chapters", ignore_errors=True)
    for name in SOURCES:
        shutil.copy(root / name, clone)
    before = sources(clone)
    code, log = run_make(clone, "book")
    assert code == 0, log
    assert "warning" not in log.lower()
    assert sources(clone) == before
    return clone, log


@pytest.fixture
def quick(tmp_path):
    """An experiment's quick parameters, with some changes."""
    numbers = count()

    def parameters(name, **changes):
        output = tmp_path / f"{name}-{next(numbers)}.csv"  # or one run would resume another
        values = defaults(name) | experiments()[name].quick | {"n_jobs": 1, "output": output}
        if "cache" in values:
            values["cache"] = tmp_path / "cache"
        return values | changes

    return parameters


@pytest.fixture
def settings(quick):
    return lambda name, **changes: experiments()[name].settings(**quick(name, **changes))


@pytest.fixture
def run_experiment(quick, monkeypatch):
    """Run a notebook's cells in this process, as a kernel would, and read its table."""

    def run(name, **changes):
        parameters, main = quick(name, **changes), ModuleType("__main__")
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "__main__", main)
            main.In = []
            for cell in jupytext.read(FOLDER / f"{name}.py").cells:
                if "parameters" in cell.metadata.get("tags", ()):
                    vars(main).update(parameters)
                elif cell.cell_type == "code":
                    main.In.append(cell.source)
                    exec(cell.source, vars(main))
        return read_table(parameters["output"])

    return run
