"""Which environment make installs into, and what it says of one that it cannot use."""

import os
import shutil
import subprocess
import sys
import venv

import pytest


@pytest.fixture
def clone(root, tmp_path):
    clone = tmp_path / "a clone"
    (clone / "ssl_lib").mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(root / name, clone)
    return clone


def make(clone, *arguments, **shell):
    shell = {"PATH": os.environ["PATH"], "PYTHON": f'"{sys.executable}"', **shell}
    command = ["make", *arguments]
    done = subprocess.run(command, cwd=clone, env=shell, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def conda(name):
    return {"CONDA_DEFAULT_ENV": name, "CONDA_PREFIX": "/conda env"}


@pytest.mark.parametrize(
    ("arguments", "shell", "chosen"),
    [
        ([], {}, ".venv"),
        ([], {"VIRTUAL_ENV": "/work"}, ".venv"),
        ([], {"VIRTUAL_ENV": "/envs/ssl_lib"}, ".venv"),
        ([], conda("base"), ".venv"),
        ([], conda("my_ssl_lib"), ".venv"),
        ([], conda("ssl_lib"), "/conda env"),
        ([], conda("/envs/ssl_lib"), "/conda env"),
        ([], {"ENV": "production"}, ".venv"),
        (["--environment-overrides"], {"ENV": "production"}, ".venv"),
        (["ENV="], {}, ".venv"),
        (["ENV=/my env"], conda("ssl_lib"), "/my env"),
    ],
)
def test_the_pins_go_only_where_they_are_wanted(clone, arguments, shell, chosen):
    code, log = make(clone, "--dry-run", "env-studies", *arguments, **shell)
    assert code == 0, log
    installs = [line for line in log.splitlines() if "pip install" in line]
    assert len(installs) == 3
    assert all(line.strip().startswith(f'"{chosen}/bin/python"') for line in installs)


@pytest.mark.slow
def test_venv_is_created_once(clone):
    assert make(clone, "interpreter") == (0, "")
    assert (clone / ".venv/pyvenv.cfg").exists()
    assert make(clone, "interpreter", PYTHON="false") == (0, "")


@pytest.mark.parametrize("lost", ["bin/python", "pyvenv.cfg"])
def test_a_damaged_venv_is_refused_and_kept(clone, lost):
    venv.create(clone / ".venv", symlinks=True)
    (clone / ".venv" / lost).unlink()
    code, log = make(clone, "interpreter")
    assert code != 0
    assert ".venv holds no working Python. Delete .venv" in log
    assert (clone / ".venv/lib").exists()


def test_a_venv_of_another_python_than_the_one_named_is_refused(clone):
    venv.create(clone / ".venv", symlinks=True)
    other = clone / "python3.99"
    other.write_text("#!/bin/sh\necho 3.99\n")
    other.chmod(0o755)
    code, log = make(clone, "interpreter", "PYTHON=./python3.99")
    assert code != 0
    assert "and not ./python3.99. Delete .venv" in log


def test_a_python_that_will_not_do_creates_nothing(clone):
    code, log = make(clone, "interpreter", "PYTHON=false")
    assert code != 0
    assert "Python 3.11 or later is needed" in log
    assert not (clone / ".venv").exists()


def test_a_misspelt_environment_is_not_created(clone):
    code, log = make(clone, "interpreter", "ENV=nowhere")
    assert code != 0
    assert "nowhere holds no working Python" in log
    assert not (clone / "nowhere").exists()
