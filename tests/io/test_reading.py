import csv
import datetime
import json

import openpyxl
import pandas as pd
import pytest

from ssl_lib import read_texts
from ssl_lib.io import reading, table

TEXTS, LABELS, IDS = (
    ["café, two\nlines", "返金", "=SUM(A1)"],
    ["007", "NA", None],
    ["01", "NA", "1e3"],
)


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, name="mine.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_texts(tmp_path / name, **options)

    return save_and_read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
        for cell in (cell for row in page for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        'id,text,label\n01,"café, two\nlines",007\nNA,返金,NA\n1e3,=SUM(A1),\n',
        '\ufeffid,text,label\r\n01,"café, two\r\nlines",007\r\nNA,返金,NA\r\n1e3,=SUM(A1),',
        'id,text,label\r01,"café, two\rlines",007\rNA,返金,NA\r1e3,=SUM(A1)\r',
        'My export, May\n\n Label ;ID;TEXT\n 007 ;01;"café, two\nlines"\n;;\n'
        "NA;NA;返金\n\n;1e3;=SUM(A1)",
        'sep=;\nid;text;label\n01;"café, two\nlines";007\nNA;返金;NA\n1e3;=SUM(A1); \n',
        "Title,,\nMade:,today,by me\n"
        'id,text,label\n01,"café, two\nlines",007\nNA,返金,NA\n1e3,=SUM(A1),',
        'id\ttext\tlabel\t\n01\t"café, two\nlines"\t007\t\nNA\t返金\tNA\t\n1e3\t=SUM(A1)\t\t\n',
        'id, text, label\n01, "café, two\nlines", "007"\nNA, 返金, NA\n1e3, =SUM(A1),\n',
    ],
)
@pytest.mark.parametrize("name", ["mine.csv", "MINE.TSV"])
def test_a_delimited_file_as_people_save_it(read, content, name):
    corpus = read(content, name)
    assert (corpus.ids, corpus.texts, corpus.labels) == (IDS, TEXTS, LABELS)


def test_excel_and_json_lines_give_the_same(read, tmp_path):
    rows = list(zip(IDS, TEXTS, LABELS, strict=True))
    lines = "\r\n\r\n".join(json.dumps({"id": i, "Text": t, "label": k}) for i, t, k in rows)
    titled = [["Export"], [], [None, "ID", "Text ", "Label"], *([None, *row] for row in rows)]
    book = workbook(tmp_path / "a.xlsx", Notes=[["read me"]], Data=titled, Empty=[])
    for corpus in (read("\ufeff" + lines, "a.jsonl"), read_texts(book)):
        assert (corpus.ids, corpus.texts, corpus.labels) == (IDS, TEXTS, LABELS)


def test_whatever_csv_writes_is_read_back(tmp_path, rng):
    letters = list("ab ,;\t|\"'\né猫\u2028")
    for separator in ",;\t":
        texts = ["x" + "".join(rng.choice(letters, 12)) + "y" for _ in range(rng.integers(1, 9))]
        for columns in (["text"], ["n", "text", "more"]):
            with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
                rows = [[text if name == "text" else "1" for name in columns] for text in texts]
                csv.writer(file, delimiter=separator).writerows([columns, *rows])
            assert read_texts(tmp_path / "a.csv", quoted=True).texts == texts


def test_excel_numbers_read_as_they_are_shown(tmp_path):
    rows = [["id", "text", "label"], [7, "a", 1.0], [datetime.date(2026, 5, 1), 12.5, True]]
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", Data=rows))
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    corpus = read_texts(tmp_path / "a.xlsx")
    assert (corpus.ids, corpus.texts) == (["007", "2026-05-01"], ["a", "12.5"])
    assert corpus.labels == ["1", "TRUE"]


def test_one_document_a_line(read):
    corpus = read('text\r\n"quoted", with\ttab\r\n\r\nsplit\u2028inside\x0c too', "a.txt")
    assert corpus.texts == ["text", '"quoted", with\ttab', "split\u2028inside\x0c too"]
    assert (corpus.ids, corpus.labels) == (["1", "2", "3"], [None] * 3)


def test_excels_unicode_text_is_a_table(read):
    content = "text\tlabel\r\ncafé\ta\r\n".encode("utf-16")
    assert read(content, "a.txt", encoding="utf-16").labels == ["a"]
    assert len(read(content, "a.txt", encoding="utf-16", separator="none")) == 2


def test_a_folder_names_what_it_passes_over(tmp_path):
    files = {"b.txt": "two", "sport/a.TXT": "one", "empty.md": "", ".DS_Store": "", "c.pdf": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    with pytest.warns(UserWarning, match=r"1, such as c\.pdf"):
        corpus = read_texts(tmp_path, label_column="folder")
    assert corpus.ids == ["b.txt", "empty.md", "sport/a.TXT"]
    assert (corpus.texts, corpus.labels) == (["two", "", "one"], [None, None, "sport"])


def test_a_row_with_no_text_is_kept(read):
    assert read("id,text\n1,\n2,b\n").texts == ["", "b"]


def test_the_text_column_is_found_by_its_words_and_not_by_a_cell_that_says_text(read):
    long = "my card has not arrived and I have waited for two weeks"
    content = f"channel,Message,link\nmail,{long},https://example.org/{'a/' * 40}\ntext,{long},x\n"
    assert read(content).texts == [long, long]


def test_a_file_with_no_header_loses_no_row(read):
    content = "3,the first story is about oil\n4,the second story is about wheat\n"
    with pytest.raises(ValueError, match="`header_row` to 0"):
        read(content)
    corpus = read(content, header_row=0, label_column=1)
    assert (corpus.texts[0], corpus.labels) == ("the first story is about oil", ["3", "4"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_can_be_set(read, encoding):
    content = "text,label\ncafé,a\n".encode(encoding)
    with pytest.raises(ValueError, match="`encoding`"):
        read(content)
    assert read(content, encoding=encoding).texts == ["café"]


def test_quotes_that_are_only_text(read):
    content = 'text\tlabel\n"Hello" she said\ta\n'
    with pytest.raises(ValueError, match=r"line 2.*`quoted`"):
        read(content, "a.tsv")
    assert read(content, "a.tsv", quoted=False).texts == ['"Hello" she said']


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", "question,reply\nhow are you,very well thanks\n", {}, "`text_column`"),
        ("a.csv", "Great service\nSlow to answer\n", {}, "`header_row`"),
        ("a.csv", "text\na\n", {"label_column": "topic"}, "`label_column` to one of 'text'"),
        ("a.csv", "text,label,label\na,b,c\n", {}, "two columns"),
        ("a.csv", "text,label\na,b\nan unquoted, comma,b\n", {}, "line 3: 3 cells"),
        ("a.csv", 'text,label\n"never closed,b\nc,d\n', {}, "line 2"),
        ("a.csv", "T-1,Thanks\nT-2,my new card has still not come to me\n", {}, "`header_row`"),
        ("a.csv", "channel,message\nmail,hello\ntext,goodbye\n", {}, "row 1 or 3.*`header_row`"),
        ("a.tsv", 'id\ttext\n1\t"Great\n2\tit is 12"\n', {}, "line 2.*`quoted`"),
        ("a.csv", "text,label\n", {}, "no documents"),
        ("a.csv", "", {}, "no documents"),
        ("a.csv", "text\na\n", {"encoding": "utf-9"}, "`encoding`"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2"),
        ("a.json", '[["a", "b"]]', {}, "item 1, is not an object"),
        ("a.xlsx", "text\na\n", {}, "not a whole Excel workbook"),
        ("a.numbers", "", {}, r"Save it as \.xlsx"),
    ],
)
def test_a_mistake_is_named(read, name, content, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, name, **options)


def test_two_sheets_that_could_be_meant(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(ValueError, match=r"`sheet`.*May.*June"):
        read_texts(path)
    assert read_texts(path, sheet="june").texts == ["b"]


def test_the_limits(read, monkeypatch, tmp_path):
    assert len(read("text\n" + "a" * reading.MAX_CHARACTERS).texts[0]) == 1_000_000
    with pytest.raises(ValueError, match=r"line 3.*limit is 1,000,000"):
        read("text\nb\n" + "a" * 1_000_001)
    monkeypatch.setattr(table, "MAX_ROWS", 5)
    pd.DataFrame({"text": ["a"] * 6}).to_excel(tmp_path / "a.xlsx")
    assert len(read("text\n" + "a\n" * 5)) == 5
    for too_many in (
        lambda: read("text\n" + "a\n" * 6),
        lambda: read("a\n" * 6, "a.txt"),
        lambda: read_texts(tmp_path / "a.xlsx"),
    ):
        with pytest.raises(ValueError, match="more than 5 documents"):
            too_many()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            'n,channel,message\n1,mail,"my card is lost\nagain"\n\n2,text,where is my money\n',
        ),
        ("a.csv", 'Survey 2024\ntext\n"my card is lost\nagain"\nwhere is my money\n'),
        (
            "a.csv",
            'Export,2024-01-01\nn,comment\n1,"my card is lost\nagain"\n2,where is my money\n',
        ),
        ("a.csv", 'Report,Weekly\nid,text\n1,"my card is lost\nagain"\n2,where is my money\n'),
        ("a.txt", 'id\ttext\n1\t"my card is lost\nagain"\n2\twhere is my money\n'),
    ],
)
def test_titles_and_data_are_not_taken_for_the_header(read, name, content):
    assert read(content, name).texts == ["my card is lost\nagain", "where is my money"]


def test_a_control_character_as_libreoffice_spells_it(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["text"], ["a_x000b_b_x000B_c_x005F_x0041_"]])
    assert read_texts(path).texts == ["a\x0bb\x0bc_x0041_"]


def test_a_japanese_column_is_found_by_its_words(read):
    content = "担当,ご意見\n佐藤,カードがまだ届いていません\n鈴木,返金はいつになりますか\n"
    assert read(content, header_row=1).text_column == "ご意見"
