import datetime
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

from ssl_lib import read_texts
from ssl_lib.io.reading import read_table

# Excel 97's format. Its sheet "Old" is hidden. On "Data", the ids have the format 000, the label
# "card" is merged over two rows, the last label is #N/A, and the column "salary" is hidden.
XLS = Path(__file__).with_name("tickets.xls")


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [["text", "label"], ["one", "card"], ["two"], ["three"], ["four", "fee"]]:
        book.active.append(row)
    return book


@pytest.fixture
def save(tmp_path):
    def saved(book, name="a.xlsx"):
        book.save(tmp_path / name)
        return tmp_path / name

    return saved


def rewrite(path, part, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    parts[part], changes = re.subn(old, new, parts[part])
    assert changes
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_an_error_cell_is_empty_and_a_typed_marker_is_not(book, save):
    page = book.active
    page["B2"], page["B3"], page["B4"], page["A5"], page["B6"] = "#N/A", "NA", -1, "#REF!", "#N/A"
    corpus = read_texts(save(book))
    assert corpus.texts == ["one", "two", "three", ""]
    assert corpus.labels == [None, "NA", "-1", "fee"]
    assert "3, from row 2" in corpus.table.notes[0]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(book, save, state):
    shown = book.create_sheet("Shown")
    shown.append(["description"])
    shown.append(["my card is late"])
    book["Sheet"].sheet_state, book.active = state, 1
    assert read_texts(save(book)).texts == ["my card is late"]
    assert len(read_texts(save(book), sheet="Sheet")) == 4
    shown.delete_rows(1, 2)
    with pytest.raises(ValueError, match=r"`sheet`.*'Sheet' \(hidden\)"):
        read_texts(save(book))


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("xl/styles.xml", "<fill>.*?</fill>", "<fill/>"),
        ("xl/styles.xml", '<color theme="1"', '<color rgb="red"'),
        ("xl/styles.xml", '<family val="2"', '<family val="34"'),
        ("xl/worksheets/sheet1.xml", '<dimension ref="A1:B5"', '<dimension ref="A1"'),
        ("xl/worksheets/sheet1.xml", r' r="\w+"', ""),
        ("xl/worksheets/sheet1.xml", '<c r="A2"', '<c s="99" r="A2"'),
    ],
)
def test_a_workbook_as_other_programs_write_it(book, save, part, old, new):
    rewrite(path := save(book), part, old, new)
    assert read_texts(path).labels == ["card", None, None, "fee"]


def test_a_sheet_of_instructions_is_passed_over(book, save):
    book.active["A1"] = "comment"
    book.create_sheet("Read me", 0).append(["Fill in the labels"])
    assert read_texts(save(book)).table.sheet == "Sheet"


def test_a_workbook_is_known_by_its_content(book, save):
    assert len(read_texts(save(book, "a.xls"))) == 4


def test_a_long_id_and_an_early_date_are_read_as_stored(book, save):
    book.active["B2"], book.active["B3"] = 77, datetime.date(1850, 3, 4)
    book.active["B4"] = -1.5
    path = save(book)
    rewrite(path, "xl/worksheets/sheet1.xml", "<v>77<", "<v>1234567890123456789<")
    assert read_texts(path).labels == ["1234567890123456789", "1850-03-04", "-1.5", "fee"]


def test_a_merged_label_belongs_to_each_row(book, save):
    book.active.merge_cells("B2:B4")
    assert read_texts(save(book)).labels == ["card", "card", "card", "fee"]


def test_a_merged_title_or_header_is_no_document(book, save):
    book.active.insert_rows(2)
    book.active.insert_rows(1, 2)
    book.active["A1"], book.active["C3"], book.active["C4"] = "Tickets", "time", "minutes"
    for cells in ("A1:C2", "A3:A4", "B3:B4"):
        book.active.merge_cells(cells)
    assert read_texts(save(book)).texts == ["one", "two", "three", "four"]


def test_the_second_row_of_a_header_with_a_group_of_columns_is_no_document(save):
    book = openpyxl.Workbook()
    for row in [["text", "scores"], [None, "speed", "price"], ["one", 1, 2], ["two", 3, 4]]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1"):
        book.active.merge_cells(cells)
    assert read_texts(save(book)).texts == ["one", "two"]


def test_a_hidden_column_is_not_taken_for_the_texts(save):
    book = openpyxl.Workbook()
    book.active.append(["private", "comment"])
    book.active.append(["a long remark that the customer is never meant to see", "card lost"])
    book.active.column_dimensions["A"].hidden = True
    assert read_texts(save(book)).texts == ["card lost"]


def test_an_answer_sheet_keeps_rows_that_look_like_a_surveys(book, save):
    book.active["A2"], book.active["A3"] = "Open-Ended Response", '{"ImportId":"QID1"}'
    assert read_table(save(book), "text").places == ["row 2", "row 3", "row 4", "row 5"]


def ods(path):
    """What `XLS` holds."""

    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    def number(text):
        return cell(text, f'office:value-type="float" office:value="{int(text)}"')

    merged = cell("card", 'office:value-type="string" table:number-rows-spanned="2"')
    error = 'office:value-type="string" office:string-value="" calcext:value-type="error"'
    day = cell("1 May", 'office:value-type="date" office:date-value="2026-05-01"')
    rows = [
        map(cell, ["id", "text", "label", "salary", "day"]),
        [number("007"), cell("café"), merged, number("10"), day],
        [number("008"), cell("返金"), "<table:covered-table-cell/>"],
        [number("009"), cell("three"), cell("#N/A", error)],
    ]
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            '<table:table table:name="Data"><table:table-column table:number-columns-repeated="3"/>'
            f'<table:table-column table:visibility="collapse"/>{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_the_other_kinds_of_workbook(tmp_path, kind):
    corpus = read_texts(XLS if kind == "xls" else ods(tmp_path / "a.ods"))
    assert (corpus.ids, corpus.texts) == (["007", "008", "009"], ["café", "返金", "three"])
    assert corpus.labels == ["card", "card", None]
    assert corpus.table.hidden == {3}
    assert corpus.table.rows[0][4].value == datetime.date(2026, 5, 1)


@pytest.mark.parametrize("size", [0, 100, 3000])
def test_a_workbook_cut_short_is_refused(book, save, tmp_path, size):
    for whole in (save(book), XLS, ods(tmp_path / "a.ods")):
        cut = tmp_path / f"cut{whole.suffix}"
        cut.write_bytes(whole.read_bytes()[:-100][:size])
        with pytest.raises(ValueError, match=r"Save it again as \.xlsx"):
            read_texts(cut)
