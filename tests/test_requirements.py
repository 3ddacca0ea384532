"""What pip is asked to install."""

import tomllib

import pytest
from packaging.requirements import Requirement


def on_python(version, lines):
    """The requirements that apply there, by name."""
    python = {"python_version": version, "python_full_version": f"{version}.0"}
    wanted = [Requirement(line) for line in lines if not line.startswith("#")]
    return {each.name: each for each in wanted if not each.marker or each.marker.evaluate(python)}


@pytest.fixture
def dependencies(root):
    return tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]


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


def test_the_library_never_imports_gensim(root):
    sources = [path.read_text(encoding="utf-8") for path in root.glob("ssl_lib/**/*.py")]
    assert not any("import gensim" in code or "from gensim" in code for code in sources)
