"""Names that `papermill -p` turns into numbers."""

from pathlib import Path

import openpyxl
import pytest

from ssl_lib import read_texts
from ssl_lib._utils.parameters import Parameters


class Reading(Parameters):
    texts: Path | None = None
    sheet: str | None = None
    text_column: str | None = None
    share: float = 0.5


@pytest.fixture
def read(tmp_path):
    book = openpyxl.Workbook()
    for name in ("2024", "01", "1", "2024.1", "2024.10"):
        page = book.create_sheet(name)
        page.append(["007", "2025", "True"])
        page.append([f"{name} a", f"{name} b", f"{name} c"])
    book.save(tmp_path / "a.xlsx")

    def texts(**given):
        options = Reading(**given).model_dump(include={"sheet", "text_column"})
        return read_texts(tmp_path / "a.xlsx", **options).texts

    return texts


def test_a_whole_number_finds_the_one_name_that_it_could_be(read):
    assert read(sheet=2024, text_column=7) == ["2024 a"]
    assert read(sheet="2024.10", text_column=2025) == ["2024.10 b"]
    assert read(sheet="01", text_column=True) == ["01 c"]


def test_a_whole_number_that_could_be_two_names(read):
    with pytest.raises(ValueError, match=r"'01' or '1'.*-r in place of -p"):
        read(sheet=1, text_column=7)


@pytest.mark.parametrize(
    ("name", "value"), [("sheet", 2024.10), ("text_column", 1e3), ("texts", 7)]
)
def test_a_number_whose_spelling_is_lost_is_refused(name, value):
    with pytest.raises(ValueError, match=f"-r {name} in place of -p {name}"):
        Reading(**{name: value})
    assert Reading(share=0.1).share == 0.1
