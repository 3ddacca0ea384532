"""Nothing in a work folder is lost or mixed up: by another file, another run, or a crash."""

import os
import shutil
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest

from ssl_lib.your_texts.work_folder.results import Results


def save_workbook(desk, **sheets):
    path = desk.file.with_suffix(".xlsx")
    with pd.ExcelWriter(path) as book:
        for name, texts in sheets.items():
            pd.DataFrame({"text": list(texts)}).to_excel(book, sheet_name=name, index=False)
    return path


def assert_refused(desk, run, cause, **options):
    before = desk.files()
    with pytest.raises(ValueError, match=cause):
        run(**options)
    assert desk.files() == before


@pytest.mark.parametrize("second", ["label", "cluster"])
def test_another_file_of_the_same_stem_is_refused(desk, second):
    texts = list(desk.truth)
    desk.save(texts[:40])
    desk.label()
    other, run = save_workbook(desk, Q1=texts[40:80]), getattr(desk, second)
    assert_refused(desk, run, r"for news\.csv .* not for news\.xlsx .*`folder`", texts=other)
    assert "Read 40 rows" in str(run(texts=other, folder=desk.work.with_name("other_work")))


def test_another_sheet_or_column_is_refused_even_with_the_same_few_answers(desk):
    first, second = ["good", "bad"] * 10, ["good"] * 5 + ["bad"] * 15
    book = save_workbook(desk, Q1=first, Q2=second)
    desk.label(texts=book, sheet="Q1")
    assert_refused(desk, desk.label, "sheet 'Q1'.* not .*sheet 'Q2'", texts=book, sheet="Q2")

    shutil.rmtree(desk.work)
    desk.save(first, why=second)
    desk.label()
    assert_refused(desk, desk.label, "column 'text'.* not .*column 'why'", text_column="why")


@pytest.mark.parametrize("name", ["news.csv", "mail.csv"])
def test_a_folder_that_is_named_serves_one_file_too(begun, tmp_path, name):
    (tmp_path / "other").mkdir()
    other = tmp_path / "other" / name
    other.write_text("text\nlate parcel\nlost card\n")
    assert_refused(begun, begun.label, "not for", texts=other, folder=begun.work)
    shutil.copytree(begun.work / "answers", tmp_path / "new/answers")  # the way out that it names
    assert "Labelled examples: 20" in str(begun.label(texts=other, folder=tmp_path / "new"))


def test_the_same_texts_keep_their_folder_in_another_format_name_or_place(begun, tmp_path):
    book = save_workbook(begun, Sheet1=[*sorted(begun.truth), "Wheat harvest up"])
    assert "Labelled examples: 20" in str(begun.label(texts=book))
    begun.save(list(begun.truth)[5:])
    later = begun.file.rename(tmp_path / "later.csv")
    assert "Labelled examples: 20" in str(begun.label(texts=later, folder=begun.work))


def test_an_edit_may_come_with_a_new_format_or_name_of_column(begun):
    texts = list(begun.truth)
    pd.DataFrame({"body": ["Wheat harvest up", *texts[1:]]}).to_csv(begun.file, index=False)
    assert "Labelled examples: 20" in str(begun.label())
    assert "Labelled examples: 20" in str(begun.label(texts=save_workbook(begun, Q1=texts[3:])))


def test_each_sheet_of_new_texts_has_its_own_result(desk):
    texts = list(desk.truth)
    book = save_workbook(desk, Q1=texts[:40], Q2=texts[40:45], Q3=texts[45:52])
    desk.label(texts=book, sheet="Q1")
    desk.fill("labels-01")
    for sheet in ("Q2", "Q3"):
        desk.label(texts=book, sheet="Q1", new_texts=book, new_sheet=sheet)
    assert [len(desk.table(f"news_{sheet}_labelled")) for sheet in ("Q2", "Q3")] == [5, 7]


@pytest.mark.parametrize(("name", "sheet"), [("label", "labels-01"), ("cluster", "pairs-01")])
def test_a_run_that_another_overtakes_replaces_nothing(desk, monkeypatch, name, sheet):
    run, write, left = getattr(desk, name), Results.write, {}

    def overtaken(results):
        monkeypatch.setattr(Results, "write", write)
        run()
        desk.fill(sheet)
        left.update(desk.files())
        return write(results)

    monkeypatch.setattr(Results, "write", overtaken)
    with pytest.raises(ValueError, match=r"another run .* Run again"):
        run()
    assert desk.files() == left
    assert "-02.xlsx" in str(run())


def watch(monkeypatch, before):
    """Call `before` with the target of each step that puts a file in its place."""

    def step(real, source, target):
        before(target)
        real(source, target)

    for name in ("replace", "link"):
        monkeypatch.setattr(os, name, partial(step, getattr(os, name)))


def test_a_sheet_that_appears_at_the_last_moment_is_not_replaced(begun, monkeypatch):
    sheet = begun.path("labels-02")
    watch(monkeypatch, lambda target: target == sheet and sheet.write_bytes(b"filled"))
    with pytest.raises(ValueError, match="another run"):
        begun.label()
    assert sheet.read_bytes() == b"filled"


def test_a_drive_with_no_hard_links_will_do(desk, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    desk.label()
    assert len(desk.sheet("labels-01")) == 20


@pytest.mark.parametrize("edited", [False, True])
def test_the_next_run_completes_wherever_a_kill_falls(desk, monkeypatch, tmp_path, edited):
    desk.save(list(desk.truth)[:30])
    desk.label(n_questions=10)
    desk.fill("labels-01")
    desk.label(n_questions=0, audit=20)  # of all the rest, so every later question is in it too
    desk.fill("audit-01")
    if edited:
        desk.table().assign(note="mine").to_excel(desk.work / "news_labelled.xlsx")

    copies = []

    def copy_folder(_=None):
        copies.append(shutil.copytree(desk.work, tmp_path / f"killed {len(copies)}"))

    with monkeypatch.context() as watching:
        watch(watching, copy_folder)
        desk.label(n_questions=5)
    copy_folder()
    assert len(copies) == 5 + edited
    for folder in copies:
        desk.work = folder
        with suppress(FileNotFoundError):
            desk.fill("labels-02")
        assert "By the audit" in str(desk.label(folder=desk.work))
        assert len(list(desk.work.glob("*edited*"))) == edited


@pytest.mark.parametrize("name", ["next_labelled.xlsx", "news_labelled.xlsx", "news_labelled.html"])
def test_a_result_that_is_open_in_a_spreadsheet_stops_the_run_whole(begun, monkeypatch, name):
    new = begun.file.with_name("next.txt")
    new.write_text("Wheat harvest up\nOil price down\n")
    begun.label(new_texts=new)
    begun.fill("labels-02")
    begun.table().assign(note="mine").to_excel(begun.work / "news_labelled.xlsx")

    def lock(target):
        if target.name == name:
            raise PermissionError

    with monkeypatch.context() as locked:
        watch(locked, lock)
        assert_refused(begun, begun.label, f"{name} .* Close it and run again", new_texts=new)
    assert "kept as news_labelled_edited_1.xlsx" in str(begun.label(new_texts=new))
    assert set(begun.table("news_labelled_edited_1")["note"]) == {"mine"}


def test_a_crash_while_writing_leaves_every_file_whole(begun, monkeypatch):
    begun.label()
    begun.fill("labels-02")
    before = begun.files()
    monkeypatch.setattr(os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        begun.label()
    assert begun.files() == before


def test_litter_among_the_sheets_is_passed_over(begun):
    for name in ["labels-01.xlsx:Zone.Identifier", "Icon\r", "._labels-01.xlsx", "labels-01.xlsx~"]:
        (begun.work / "answers" / name).write_text("[ZoneTransfer]")
    assert "Labelled examples: 20" in str(begun.label())
