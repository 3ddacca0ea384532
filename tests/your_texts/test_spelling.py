import re

import pytest

from ssl_lib import read_texts
from ssl_lib.your_texts.spelling import Spelling


def read(cell, *others, separator=None):
    return Spelling([*others, cell], separator, None).labels(cell)


@pytest.mark.parametrize(
    ("usual", "variant"),
    [
        ("1", "1.0"),
        ("-2.0", "-2"),
        ("0.00", "0"),
        ("iade", "İade"),
        ("kayıt", "KAYIT"),
        ("Straße", "STRASSE"),
        ("R&D", "R&amp;D"),
        ("R&D", "R&amp;amp;D"),
        ("can't pay", "can&#39;t&nbsp;pay"),
        ("can't pay", "can’t  pay"),
        ("top-up", "top–up"),
        ("refund", "\ufeffre\u00adfund\u200b"),
        ("café", "cafe\u0301"),
    ],
)
def test_two_spellings_are_one_label(usual, variant):
    assert read(variant, usual, usual) == (usual,)


@pytest.mark.parametrize(
    ("one", "other"), [("1.1", "1.10"), ("007", "7"), ("10", "1"), ("C", "C#")]
)
def test_codes_that_differ_are_two_labels(one, other):
    assert read(other, one, one) == (other,)


@pytest.mark.parametrize(
    ("cell", "separator"),
    [
        *((f"parcel{mark}refund", mark) for mark in ["#", "|", "/", "+", "&", "\n", "、", " and "]),
        ("parcel:refund", ":"),
        ("Parcel , refund", ","),
        ('{"choices": ["parcel", "refund"]}', ","),
        ('["\\u0070arcel","refund"]', ","),
        ("['parcel', 'refund']", ","),
        ('c("parcel", "refund")', ","),
        ("{parcel,refund}", ","),
    ],
)
def test_a_cell_that_may_be_several_labels_is_queried_and_can_be_settled(cell, separator):
    with pytest.raises(ValueError, match=r"one label or several.*`label_separator`"):
        read(cell, "parcel", "refund")
    assert read(cell, "parcel", "refund", separator=separator) == ("parcel", "refund")
    assert len(read(cell, "parcel", "refund", separator=";")) == 1


@pytest.mark.parametrize(
    "cell", ["parcel/late", "terms and conditions", "[urgent]", "(1)", "a, b", "(0, 10]"]
)
def test_an_ordinary_name_is_not_queried(cell):
    assert read(cell, "parcel", "terms") == (cell,)


def test_quotes_do_not_hide_that_a_cell_lists_labels():
    with pytest.raises(ValueError, match="one label or several"):
        read('"parcel", "refund"', "parcel", "refund")


def test_a_semicolon_parts_labels_unless_it_ends_an_escape_or_another_separator_is_set():
    assert read("R&amp;D; ideas&notes; Q&A") == ("Q&A", "R&D", "ideas&notes")
    with pytest.raises(ValueError, match="Put ',' between labels"):
        read("parcel; refund", "parcel", separator=",")


def with_labels(desk, filling, rename=str):
    """The first 30 texts have their labels, and the rest have the filling."""
    labels = [rename(c) if i < 30 else filling for i, c in enumerate(desk.truth.values())]
    desk.save(desk.truth, label=labels)


@pytest.mark.parametrize(
    "marker", ["NA", "-1", "-1.0", "#N/A", "#WERT!", "null", "NaN", "None", "?", "\\N"]
)
def test_a_likely_marker_is_refused(desk, marker):
    with_labels(desk, marker)
    assert read_texts(desk.file).labels[30] == marker
    with pytest.raises(ValueError, match=re.escape(f"line 32: is {marker!r} a class")):
        desk.label()
    assert not desk.work.exists()


@pytest.mark.parametrize(
    ("missing", "source"), [("na", "inferred"), ("?; NA", "inferred"), ("", "given")]
)
def test_one_parameter_says_whether_a_marker_is_a_class(desk, missing, source):
    with_labels(desk, "NA")
    desk.label(missing_labels=missing)
    table = desk.table().query("label == 'NA'")
    assert set(table["label_source"]) == {source}
    assert ("NA" in set(table["assigned_label"])) == (source == "given")


def test_one_marker_may_be_a_class_beside_another_that_is_not(desk):
    with_labels(desk, "-99", lambda label: "1" if label == "earn" else "-1")
    desk.label(missing_labels=-99)  # as papermill passes it
    assert set(desk.table()["assigned_label"]) - {""} == {"1", "-1"}


def test_a_sheet_whose_blanks_came_back_as_markers(begun):
    begun.fill("labels-01", ["NA"] * 5)
    with pytest.raises(ValueError, match=r"labels-01\.xlsx, row 2: is 'NA' a class"):
        begun.label()
    assert "Labelled examples: 15." in str(begun.label(missing_labels="NA"))


def test_numbers_from_pandas_and_from_a_sheet_are_the_same_classes(desk):
    with_labels(desk, None, lambda label: float(label == "earn"))
    desk.label()
    desk.fill("labels-01", ["1", "0"])
    assert "Classes: 2." in str(desk.label())


def test_two_spellings_of_a_name_merge_clusters(desk):
    desk.cluster(n_clusters=3)
    desk.fill("names-01", ["İade", "iade"])
    assert "Clusters: 2," in str(desk.cluster())
