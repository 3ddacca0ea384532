"""When a run may advise stopping, and what it asks once the file has grown."""

import re

import pytest

STOP = "More rounds will mostly add accuracy"


def of_classes(desk, *classes):
    return [text for text, label in desk.truth.items() if label in classes]


def test_examples_from_the_file_support_no_estimate_and_dilute_none(desk):
    known = of_classes(desk, "earn", "grain")
    desk.save(desk.truth, label=[desk.truth[t] if t in known else "" for t in desk.truth])
    told = str(desk.label())
    assert "Keep labelling" in told
    assert "Estimated share" not in told

    desk.fill("labels-01", ["earn"])
    assert "Estimated share" not in str(desk.label())
    desk.fill("labels-01", ["earn", "grain", *["ship"] * 14, "a", "b", "c", "d"])
    assert "not seen yet: 20% (often less). Keep labelling" in str(desk.label())


def test_named_clusters_and_pasted_rows_support_no_estimate(desk):
    desk.cluster(n_clusters=6)
    desk.fill("names-01", ["a", "b", "c", "d"])
    assert "Estimated share" not in str(desk.label(n_questions=1))
    for row, text in enumerate(of_classes(desk, "earn")[:12], 10):
        desk.edit("labels-01", {f"A{row}": "a", f"C{row}": text})
    assert "Estimated share" not in str(desk.label())


@pytest.fixture
def finished(desk):
    """Two rounds on three of the classes, and a blank third sheet."""
    desk.save(of_classes(desk, "earn", "grain", "crude"))
    for sheet in ("labels-01", "labels-02"):
        assert STOP not in str(desk.label(n_questions=15))
        desk.fill(sheet)
    assert STOP in str(desk.label())
    return desk


def test_an_audit_that_finds_unseen_classes_overrules_the_estimate(finished):
    finished.label(audit=10)
    finished.fill("audit-01", ["weather"] * 3 + ["earn"] * 7)
    assert STOP not in str(finished.label())


@pytest.mark.parametrize("n_added", [2, 30])
def test_added_rows_are_asked_about_before_any_advice_to_stop(finished, n_added):
    desk, blank = finished, finished.path("labels-03").read_bytes()
    added = of_classes(desk, "ship", "money-fx")[:n_added]
    desk.save([*added, *of_classes(desk, "earn", "grain", "crude")])
    for _ in range(2):
        outcome = desk.label()
        assert [path for _, path in outcome.to_answer] == [desk.path("labels-04")]
        assert not re.search(f"{STOP}|Estimated share", str(outcome))
    assert desk.path("labels-03").read_bytes() == blank
    assert desk.sheet("labels-04")["text"].isin(added).sum() >= min(n_added, 5)

    desk.fill("labels-03")  # the old sheet is still read, but knew nothing of the new rows
    assert "Estimated share" not in str(desk.label(n_questions=0))
    desk.fill("labels-04")
    assert "Keep labelling" in str(desk.label())


def test_sorting_or_removing_rows_brings_no_new_sheet(finished):
    finished.save(sorted(of_classes(finished, "earn", "grain", "crude"))[1:])
    assert STOP in str(finished.label())
    assert not finished.path("labels-04").exists()


def test_added_rows_are_asked_about_in_pairs(desk):
    old, added = of_classes(desk, "earn", "grain", "crude"), of_classes(desk, "ship", "money-fx")
    desk.save(old)
    desk.cluster(n_clusters=3)
    desk.save(old + added)
    for _ in range(2):
        assert desk.cluster().to_answer[0][1] == desk.path("pairs-02")
    assert desk.sheet("pairs-02").isin(added).any(axis=1).sum() >= 5
