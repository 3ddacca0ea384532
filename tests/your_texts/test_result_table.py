import io
from datetime import datetime, time

import openpyxl
import pytest

from ssl_lib import read_texts
from ssl_lib.your_texts.result_table import result_table


def returned(path, form="xlsx"):
    corpus = read_texts(path)
    content = result_table(corpus, {"new": [text.upper() for text in corpus.texts]}, form)
    if form == "csv":
        return content.decode("utf-8-sig").splitlines()
    return openpyxl.load_workbook(io.BytesIO(content)).active


def test_a_workbook_comes_back_as_it_was(tmp_path):
    book = openpyxl.Workbook()
    page = book.active
    rows = [("text", "pay", "at"), ("a", 0.25, time(9)), (), ("b", "#N/A"), (None, "#REF!")]
    for row in rows:
        page.append(row)
    page["B2"].number_format = "0%"
    page.column_dimensions.group("B", "C", hidden=True)
    book.save(tmp_path / "a.xlsx")
    back = returned(tmp_path / "a.xlsx")
    assert list(back.values)[1:] == [
        ("a", 0.25, time(9), "A"),
        (None, None, None, None),
        ("b", "#N/A", None, "B"),
        (None, "#REF!", None, None),
    ]
    assert (back["B2"].number_format, back["B4"].data_type) == ("0%", "e")
    assert [back.column_dimensions[c].hidden for c in "ABCD"] == [False, True, True, False]
    assert returned(tmp_path / "a.xlsx", "csv")[2:] == [",,,", "b,#N/A,,B", ",#REF!,,"]


def test_rows_stay_in_line_past_blank_rows_and_a_surveys_header(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n,Open-Ended Response\n\n1,"a\nb"\n,\n2,c\n')
    assert list(returned(tmp_path / "a.csv").values)[1:] == [
        (None, "Open-Ended Response", None),
        (None, None, None),
        (1, "a\nb", "A\nB"),
        (None, None, None),
        (2, "c", "C"),
    ]


def column(tmp_path, cells, separator):
    lines = [f"text{separator}x", *(f'5{separator}"{cell}"' for cell in cells)]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    page = returned(tmp_path / "a.csv")
    assert page["A2"].value == "5"
    return page["B"][1:]


@pytest.mark.parametrize(
    ("cells", "separator", "values", "shown"),
    [
        (["123456789012345", "-3", "NA"], ",", [123456789012345, -3, "NA"], "0"),
        (["12.50", "7.25", "3"], ",", [12.5, 7.25, 3], "0.00"),
        (["1.0", "0.125"], ",", [1, 0.125], "0.0"),
        (["12,5", "0,75"], ";", [12.5, 0.75], "0.0"),
        (["2026-05-01"], ",", [datetime(2026, 5, 1)], r"yyyy\-mm\-dd"),
        (["2026-05-01T09:30:05"], ",", [datetime(2026, 5, 1, 9, 30, 5)], r"yyyy\-mm\-dd\Thh:mm:ss"),
        (["01.05.2026"], ";", [datetime(2026, 5, 1)], r"dd\.mm\.yyyy"),
        (["5/13/2026 1:05 PM"], ",", [datetime(2026, 5, 13, 13, 5)], r"mm\/dd\/yyyy h:mm AM/PM"),
    ],
)
def test_numbers_and_dates_of_a_csv_file(tmp_path, cells, separator, values, shown):
    back = column(tmp_path, cells, separator)
    assert [cell.value for cell in back] == values
    assert back[0].number_format == shown


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["007", "123"], ","),
        (["4111111111111111", "1"], ","),
        (["+4712345678"], ","),
        (["1e3"], ","),
        (["1.9", "1.10"], ","),
        (["1,234"], ","),
        (["1.234"], ";"),
        (["１２"], ","),
        (["01/02/2026", "03/04/2026"], ","),
        (["2026-02-30"], ","),
        (["1850-01-01"], ","),
        (["2026-05-01T09:30:00+02:00"], ","),
    ],
)
def test_what_would_change_or_is_ambiguous_stays_text(tmp_path, cells, separator):
    assert [cell.value for cell in column(tmp_path, cells, separator)] == cells
