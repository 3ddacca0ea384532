"""What pip is asked to install."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def on_python(version, lines):
    """The requirements that apply there, by name."""
    python = {"python_version": version, "python_full_version": f"{version}.0"}
    wanted = [Requirement(line) for line in lines if not line.startswith("#")]
    applying = [each for each in wanted if not each.marker or each.marker.evaluate(python)]
    return {canonicalize_name(each.name): each for each in applying}


@pytest.fixture
def dependencies(root):
    """Those of the library, and of the extras that `make env` installs."""
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    lines = project["dependencies"]
    for extra in ("experiments", "book", "notebooks", "dev"):
        lines += project["optional-dependencies"][extra]
    return [line for line in lines if not line.startswith("ssl_lib[")]


@pytest.mark.parametrize(
    ("version", "has_gensim"), [("3.11", True), ("3.13", True), ("3.14", False)]
)
def test_each_dependency_is_pinned_and_gensim_only_where_it_builds(
    root, dependencies, version, has_gensim
):
    needed = on_python(version, dependencies)
    pinned = on_python(version, (root / "requirements.txt").read_text().splitlines())
    assert ("gensim" in needed) == ("gensim" in pinned) == has_gensim
    for name, requirement in needed.items():
        (pin,) = pinned[name].specifier
        assert pin.version in requirement.specifier


def test_the_numpy_whose_unique_differs_is_refused(dependencies):
    assert "2.0.0" not in on_python("3.11", dependencies)["numpy"].specifier


def test_the_tokenizers_whose_interface_differs_are_refused(dependencies):
    assert "1.0.1" not in on_python("3.11", dependencies)["tokenizers"].specifier
