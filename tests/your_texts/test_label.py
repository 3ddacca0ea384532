import datetime
import re
from html.parser import HTMLParser
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from ssl_lib import read_texts

HOSTILE = [
    "=SUM(A1) wheat harvest",
    "<script>alert(1)</script> oil $x$ barrel",
    "+33 café crème, 返金してください 😀 wheat",
    "#N/A",
    "bell\x07 and _x000D_ oil",
    "@cmd wheat " + "long text 😀 " * 4000 + "end",
]


def test_two_rounds_return_the_table_with_labels(desk):
    desk.save(desk.truth, confidence="mine")
    original = desk.file.read_bytes()
    assert desk.label().to_answer[0][1] == desk.path("labels-01")
    desk.fill("labels-01")
    answered = desk.path("labels-01").read_bytes()
    outcome, table, first = desk.label(), desk.table(), desk.sheet("labels-01")

    assert table.iloc[:, :3].equals(pd.read_csv(desk.file, dtype=str))
    assert set(table["text"][table["label_source"] == "given"]) == set(first["text"])
    assert (table["assigned_label"] == table["text"].map(desk.truth)).mean() > 0.85
    assert table["confidence 2"].astype(float).between(0, 1).all()
    nearest = table.set_index("id").loc[table["nearest_example_id"]]
    assert set(nearest["label_source"]) == {"given"}
    assert nearest["assigned_label"].tolist() == table["nearest_example_label"].tolist()
    assert len(set(desk.sheet("labels-02")["text"]) - set(first["text"])) == 20
    assert f"latest round: {first['label'].nunique()} (" in str(outcome)
    assert (desk.file.read_bytes(), desk.path("labels-01").read_bytes()) == (original, answered)

    desk.fill("labels-02", ["weather"])
    assert "latest round: 1 (weather)" in str(desk.label())


def test_a_rerun_asks_nothing_new_until_something_is_answered(begun):
    for _ in range(2):
        begun.label()
    assert len(list(begun.work.glob("answers/*"))) == 2
    assert not list(begun.work.glob("*edited*"))


def test_answers_follow_their_texts_through_sorting_and_another_format(begun):
    begun.label()
    before = begun.table().set_index("text")["assigned_label"]
    sheet = begun.sheet("labels-01").sort_values("label").rename(columns=str.upper)
    sheet.to_csv(begun.work / "answers/labels-01 (1).csv", sep=";", encoding="utf-8-sig")
    begun.path("labels-01").unlink()
    begun.save(sorted(begun.truth))
    begun.label()
    assert begun.table().set_index("text")["assigned_label"].to_dict() == before.to_dict()


def test_added_rows_and_copies_are_labelled_and_a_lost_text_is_reported(begun):
    lost, copied = begun.sheet("labels-01")["text"][:2]
    begun.save([f" {copied}", "", "Wheat harvest up", *(t for t in begun.truth if t != lost)])
    assert "no longer in news.csv: 1, first labels-01.xlsx, row 2" in str(begun.label())
    table = begun.table()
    assert table["label_source"][:3].tolist() == ["given", "", "inferred"]
    assert table["assigned_label"][:3].tolist() == [begun.truth[copied], "", "grain"]
    assert len(table) == len(begun.truth) + 2


def test_several_labels_other_skip_and_letter_case(begun):
    begun.fill("labels-01", ["grain ; ship", "OTHER", "Skip", "007", "GRAIN"])
    outcome, first = begun.label(n_questions=1000), begun.sheet("labels-01")["text"]
    table = begun.table().set_index("text").loc[first[:5]]
    assert table["assigned_label"].drop(first[2]).tolist() == [
        "grain; ship",
        "OTHER",
        "007",
        "grain",
    ]
    assert table["label_source"][first[2]] == "inferred"
    assert "'GRAIN' was read as 'grain'" in str(outcome)
    assert set(begun.sheet("labels-02")["text"]) == set(begun.truth) - set(first)


def test_labels_in_the_file_count_and_a_sheet_corrects_them(desk):
    texts = list(desk.truth)
    desk.save(texts, Label=[desk.truth[t] if i < 30 else "" for i, t in enumerate(texts)])
    desk.label()
    assert not set(desk.sheet("labels-01")["text"]) & set(texts[:30])
    desk.edit("labels-01", {"A30": "mine", "C30": texts[0]})
    desk.label()
    assert desk.table()["assigned_label"][:2].tolist() == ["mine", desk.truth[texts[1]]]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"A3": "grain, ship", "A4": "grain"}, "row 3: is 'grain, ship' one label or several"),
        ({"A5": "skip; grain"}, "row 5: .*stand alone"),
        ({"A6": ";"}, "row 6: ';' holds no label"),
        ({"C7": "Some other text"}, "row 7: the text does not belong to the key"),
        ({"A40": "grain"}, "row 40: its text is missing"),
        ({"A1": "category"}, "no column called 'label'"),
    ],
)
def test_a_mistake_is_refused_by_row_and_nothing_is_written(begun, cells, cause):
    begun.edit("labels-01", cells)
    before = begun.files()
    with pytest.raises(ValueError, match=f"labels-01.xlsx.*{cause}"):
        begun.label()
    assert begun.files() == before


def test_two_answers_for_one_text_must_agree(begun):
    begun.label()
    begun.edit("labels-02", {"A30": "weather", "C30": begun.sheet("labels-01")["text"][0]})
    with pytest.raises(ValueError, match=r"labels-02.xlsx, row 30 .* labels-01.xlsx, row 2"):
        begun.label()


@pytest.mark.parametrize(
    ("name", "cause"), [("labels-01.ods", "xlsx"), ("Copy of labels.xlsx", "not be read")]
)
def test_answers_that_cannot_be_read_are_not_passed_over(begun, name, cause):
    (begun.work / "answers/~$labels-01.xlsx").touch()  # Excel's lock, which is no sheet
    begun.label()
    (begun.work / "answers" / name).touch()
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        begun.label()


def test_hostile_text_stays_text_and_survives_the_round_trip(desk):
    desk.save(HOSTILE)
    desk.label()
    labels = ["=1+1", "<img src=x onerror=alert(1)>", "$é$", "返金", "-1", "x"]
    desk.fill("labels-01", labels[: len(desk.sheet("labels-01"))])
    assert "no longer" not in str(desk.label(new_texts=desk.file))
    for path in desk.work.rglob("*.xlsx"):
        kinds = {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row}
        assert kinds <= {"s", "n", "inlineStr"}
    path = desk.work / "news_labelled.xlsx"
    parts = read_texts(path, "text").table, read_texts(path, "text (part 2)").table
    assert [row[1] + row[-1] for row in parts[0].rows] == HOSTILE
    assert set(desk.table()["assigned_label"]) >= set(labels[:5])

    tags, page = set(), (desk.work / "news_labelled.html").read_text(encoding="utf-8")
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.feed(page)
    assert "circle" in tags
    assert not tags & {"script", "img", "src", "href", "onerror"}
    assert "&lt;script&gt;" in page

    desk.label(table_format="csv")
    cells = pd.read_csv(desk.work / "news_labelled.csv", dtype=str, keep_default_na=False)
    assert not cells.map(lambda cell: cell != "-1" and cell.startswith(tuple("=+-@"))).any(
        axis=None
    )
    assert cells["text"].str.removeprefix("'").tolist() == HOSTILE


def test_an_excel_table_keeps_its_dates_numbers_and_blank_cells(desk):
    given = pd.DataFrame(
        {"text": list(desk.truth), "when": datetime.datetime(2026, 5, 1, 9), "sum": 1.5}
    )
    given.loc[3, "sum"], given["label"] = None, ["a", "b"] + [None] * (len(given) - 2)
    given.to_excel(desk.file.with_suffix(".xlsx"), index=False)
    desk.label(texts=desk.file.with_suffix(".xlsx"))
    back = pd.read_excel(desk.work / "news_labelled.xlsx", engine="openpyxl").iloc[:, :4]
    given = pd.read_excel(desk.file.with_suffix(".xlsx"), engine="openpyxl")
    pd.testing.assert_frame_equal(back, given)


def test_next_weeks_file_is_labelled_and_the_strange_is_flagged(begun, tmp_path):
    known = begun.sheet("labels-01")["text"][0]
    news = ["The wheat and corn harvest rose, farmers said, and grain exports too", known]
    (tmp_path / "next.txt").write_text(
        "\n".join([*news, "Violin concerto thrills", "A sonnet on price"])
    )
    begun.label(new_texts=tmp_path / "next.txt")
    table = begun.table("next_labelled")
    assert table["assigned_label"][:2].tolist() == ["grain", begun.truth[known]]
    assert table["label_source"][:2].tolist() == ["inferred", "given"]
    assert table["unlike_any_example"].tolist() == ["no", "no", "yes", "yes"]


def test_a_planted_wrong_label_is_listed(desk):
    labels = list(desk.truth.values())
    row = labels.index("earn")
    desk.save(desk.truth, label=[*labels[:row], "grain", *labels[row + 1 :]])
    assert "No document is left" in str(desk.label())
    page = (desk.work / "news_labelled.html").read_text(encoding="utf-8")
    assert f"<td>news.csv, line {row + 2}</td><td>grain</td><td>earn</td>" in page


def test_an_audit_judges_but_never_teaches(begun):
    begun.label(audit=40)
    before = begun.table().set_index("text")["assigned_label"]
    audited = begun.sheet("audit-01")["text"]
    assert not set(audited) & set(begun.sheet("labels-01")["text"])
    begun.fill("audit-01", ["weather"] * 10 + before[audited[10:]].tolist())
    assert re.search(r"audit of 40 rows.* right for 75% .* 25% \(", str(begun.label()))
    after = begun.table().set_index("text")
    assert set(after["label_source"][audited]) == {"audit"}
    assert after["assigned_label"].drop(audited[:10]).equals(before.drop(audited[:10]))


def test_an_audit_grows_to_cover_added_rows(begun):
    begun.label(audit=30)
    begun.fill("audit-01")
    begun.save([*begun.truth, *(f"{text} Again." for text in begun.truth)])
    assert "They allow for" in str(begun.label())
    assert begun.sheet("audit-02")["text"].str.endswith("Again.").all()
    begun.fill("audit-02", ["grain"] * len(begun.sheet("audit-02")))
    assert "They allow for" not in str(begun.label())
    assert not begun.path("audit-03").exists()


def test_a_folder_of_texts_is_never_written_to(desk, tmp_path, monkeypatch):
    (tmp_path / "mail").mkdir()
    for number, text in enumerate(list(desk.truth)[:5]):
        (tmp_path / f"mail/{number}.txt").write_text(text)
    monkeypatch.chdir(tmp_path / "mail")
    desk.label(texts=Path())
    assert (tmp_path / "mail_work/answers/labels-01.xlsx").exists()
    with pytest.raises(ValueError, match="outside"):
        desk.label(texts=Path(), folder=Path("work"))


def test_copies_do_not_stretch_an_audit(begun):
    begun.save([*begun.truth, *begun.truth])
    begun.label(audit=10)
    begun.fill("audit-01")
    told = str(begun.label())
    assert 10 <= int(re.search(r"audit of (\d+) rows", told)[1]) <= 12
    assert "They allow for" not in told


def test_an_audit_has_no_say_in_which_texts_are_asked(begun):
    begun.label()
    without = begun.sheet("labels-02")
    begun.path("labels-02").unlink()
    begun.label(audit=60)
    assert begun.sheet("labels-02").equals(without)
    begun.fill("audit-01")
    begun.fill("labels-02")
    left = set(begun.sheet("audit-01")["text"]) - set(without["text"])
    assert f"audit of {len(left)} rows" in str(begun.label())


def test_an_audit_teaches_whole_or_not_at_all(begun):
    begun.label(audit=10, n_questions=0)
    begun.fill("audit-01")
    label, _, text, key = begun.sheet("audit-01").iloc[0]
    begun.edit("labels-01", {"A30": label, "C30": text, "D30": key})
    with pytest.raises(ValueError, match="row 30 labels a text of the audit"):
        begun.label()
    begun.path("audit-01").rename(begun.path("labels-from-audit"))
    assert "Labelled examples: 30." in str(begun.label())
