"""The widget's side in the kernel. test_notebooks.py has its side in the browser."""

import html

import openpyxl
import pytest

from ssl_lib.your_texts.widget import Questionnaire


def offered(widget):
    return [button.description for button in widget.known.children]


def refusal(widget):
    assert "Not saved" in widget.status.value
    return html.unescape(widget.refusal.value)


def test_it_overwrites_no_answer_given_elsewhere(desk):
    widget = Questionnaire(desk.label())
    desk.edit("labels-01", {"A2": "theirs", "F1": "notes", "F3": "=kept"})
    widget.answer("mine")
    assert "changed elsewhere" in widget.status.value
    widget.answer("mine")
    desk.edit("labels-01", {"A3": "corrected"})
    widget.undo()
    sheet = desk.sheet("labels-01")
    assert sheet["label"][:3].tolist() == ["theirs", "corrected", ""]
    assert sheet["notes"][1] == "=kept"


def test_a_late_click_does_not_answer_the_next_question(desk):
    widget = Questionnaire(desk.label())
    widget.answer("grain")
    (button,) = widget.known.children
    button.click()
    button.click()
    assert desk.sheet("labels-01")["label"][:3].tolist() == ["grain", "grain", ""]


def test_a_label_has_one_button_for_as_long_as_it_is_in_use(desk):
    widget = Questionnaire(desk.label())
    for label in ("grain", "Grain", "grian; ship"):
        widget.answer(label)
    assert offered(widget) == ["grain", "grian", "ship"]
    for _ in range(2):
        widget.undo()
        assert offered(widget) == ["grain"]


@pytest.mark.parametrize(
    ("earlier", "typed", "cause"),
    [
        ("grain", "grain, ship", "row 3: is 'grain, ship' one label or several? 'grain' is a"),
        ("grain, ship", "grain", "row 2: is 'grain, ship' one label or several? 'grain' is a"),
        ("grain", "?", "row 3: is '?' a class, or no label?"),
        ("grain", "skip; grain", "stand alone"),
    ],
)
def test_what_the_next_run_would_refuse_is_not_saved(desk, earlier, typed, cause):
    widget = Questionnaire(desk.label())
    widget.answer(earlier)
    widget.answer(typed)
    assert cause in refusal(widget)
    assert desk.sheet("labels-01")["label"][:2].tolist() == [earlier, ""]


def test_one_text_cannot_be_answered_in_two_ways(desk):
    desk.save(list(desk.truth)[:3])
    widget = Questionnaire(desk.label(audit=3))
    for label in ("grain", "grain", "grain", "ship"):
        widget.answer(label)
    assert "audit-01.xlsx, row 2 says 'ship', but labels-01.xlsx" in refusal(widget)
    assert "says 'grain'" in refusal(widget)
    widget.answer("grain")
    assert "Labelled examples: 3" in str(desk.label())


def test_the_separator_is_the_one_that_was_set(desk):
    widget = Questionnaire(desk.label(label_separator=","))
    assert widget.typed.placeholder == "A label, or several with , between"
    advice = openpyxl.load_workbook(desk.path("labels-01"))["How to answer"]["A2"].value
    assert "put , between" in advice
    widget.answer("grain, ship")
    assert offered(widget) == ["grain", "ship"]


@pytest.mark.parametrize(
    ("options", "answers", "refused"),
    [
        ({}, ["same", "same", "different"], True),
        ({}, ["same", "different", "same"], True),
        ({"n_clusters": 2}, ["different"] * 3, True),
        ({}, ["different"] * 3, False),
        ({"error_rate": 0.1}, ["same", "same", "different"], False),
    ],
)
def test_a_pair_that_contradicts_earlier_ones_is_not_saved(desk, options, answers, refused):
    outcome = desk.cluster(n_questions=1, **options)
    a, b, c = list(desk.truth)[:3]
    for row, (one, other) in enumerate([(a, b), (b, c), (a, c)], 2):
        desk.edit("pairs-01", {f"B{row}": one, f"C{row}": other, f"D{row}": "", f"E{row}": ""})
    widget = Questionnaire(outcome)
    for answer in answers:
        widget.answer(answer)
    assert desk.sheet("pairs-01")["answer"][2] == ("" if refused else answers[2])
    if refused:
        assert all(f"row {row}: {said}" in refusal(widget) for row, said in enumerate(answers, 2))
        assert b[:30] in refusal(widget)
    assert "Answers about pairs" in str(desk.cluster(**options))
