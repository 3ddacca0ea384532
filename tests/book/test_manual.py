import doctest
import re
from pathlib import Path

import pytest

import ssl_lib

BOOK = Path(__file__).parents[2] / "book"
LIBRARY = (BOOK / "library.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ssl_lib.__all__)
def test_each_public_name_has_an_example_that_gives_what_it_shows(
    name, request, tmp_path, monkeypatch
):
    if name == "load_reuters":
        request.getfixturevalue("reuters")
    if name == "read_texts":
        monkeypatch.chdir(tmp_path)  # its example writes a file
    setup = re.search(r"```pycon\n(.*?)```", LIBRARY, re.S)[1]
    example = re.search(rf"\.\. auto\w+:: {name}\n(?:   .*\n)*\n(>>> (?:[^`\n].*\n)+)", LIBRARY)[1]
    assert f"ssl_lib.{name}" in example
    test = doctest.DocTestParser().get_doctest(setup + example, {}, name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_every_parameter_is_explained(root):
    for path in root.glob("notebooks/*/*.py"):
        _, _, rest = path.read_text(encoding="utf-8").partition('tags=["parameters"]\n')
        if cell := rest.partition("# %%")[0]:
            assert not re.findall(r"^\w+ = [^#\n]*$", cell, re.M), path


def test_the_first_page_has_ten_lines_of_code(root):
    page = (root / "notebooks/chapters/introduction.py").read_text(encoding="utf-8")
    assert len(page.split("# %%")[2].strip().splitlines()) == 10
