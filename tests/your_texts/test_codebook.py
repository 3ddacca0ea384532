"""Labelling that starts from a list of classes."""

import pytest

CODEBOOK = """class,description
acq,"company buys a stake; merger, takeover bid"
crude,oil barrels and refineries
earn,quarterly net profit
earn,dividend
grain,wheat and corn harvest
money-fx,"currency, dollar and central bank"
ship,vessels and ports
"""


@pytest.fixture
def codebook(desk):
    (path := desk.file.with_name("classes.csv")).write_text(CODEBOOK)
    return path


def accuracy(desk):
    table = desk.table()
    return (table["assigned_label"] == table["text"].map(desk.truth)).mean()


def test_with_no_label_every_row_is_classified_and_can_be_audited(desk, codebook):
    outcome = desk.label(codebook=codebook, audit=20)
    assert "from the codebook alone" in str(outcome)
    assert outcome.choices == outcome.review(None) == sorted(set(desk.truth.values()))
    assert set(desk.table()["label_source"]) == {"inferred"}
    assert accuracy(desk) > 0.8  # chance is a sixth
    desk.fill("audit-01")
    assert "By the audit of 20 rows" in str(desk.label(codebook=codebook, audit=20))


def test_the_first_questions_go_where_the_codebook_is_silent(desk, codebook):
    def classes_asked(folder, **options):
        desk.work = desk.work.with_name(folder)
        desk.label(folder=desk.work, n_questions=6, **options)
        return desk.sheet("labels-01")["text"].map(desk.truth).tolist()

    last = classes_asked("without")[-1]
    lines = [line for line in CODEBOOK.splitlines() if not line.startswith(last)]
    codebook.write_text("\n".join(lines))
    assert last in classes_asked("with", codebook=codebook)[:2]


def test_labels_outweigh_a_wrong_description(desk, codebook):
    swapped = CODEBOOK.replace("acq,", "x,").replace("earn,", "acq,").replace('x,"c', 'earn,"c', 1)
    codebook.write_text(swapped)
    desk.label(codebook=codebook, n_questions=40)
    misled = accuracy(desk)
    desk.fill("labels-01")
    desk.label(codebook=codebook)
    assert accuracy(desk) > misled + 0.1


def test_its_spelling_wins_and_other_labels_are_pointed_out(desk, codebook):
    desk.label(codebook=codebook)
    desk.fill("labels-01", ["SHIP", "SHIP", "grian", "Crude; ship"])
    told = str(desk.label(codebook=codebook))
    assert "not in the codebook, and count too: grian." in told
    assigned = desk.table().set_index("text")["assigned_label"]
    asked = desk.sheet("labels-01")["text"]
    assert assigned[asked[:4]].tolist() == ["ship", "ship", "grian", "crude; ship"]
    assert {"acq", "earn"} <= set(assigned)


def test_names_are_read_as_words_and_those_that_say_nothing_get_no_text(desk):
    told = str(desk.label(codebook=["crude_oil", "wheatHarvest", "zebras", "other", "1"]))
    assert "none gets them yet: zebras; 1." in told
    assert set(desk.table()["assigned_label"]) == {"crude_oil", "wheatHarvest"}


def test_new_texts_need_no_label(desk, codebook):
    (new := desk.file.with_name("new.txt")).write_text("Oil refineries need barrels\nZebras yawn")
    desk.label(codebook=codebook, new_texts=new)
    table = desk.table("new_labelled")
    assert table["assigned_label"].tolist() == ["crude", ""]
    assert table["unlike_any_example"].tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["oil", "Oil"], "at least two classes"),
        (["oil", "skip"], "item 2: 'skip' cannot be one class"),
        (["oil; gas", "wheat"], "item 1: 'oil; gas' cannot be one class"),
        (["oil", "wheat", " "], "item 3: '' holds no label"),
    ],
)
def test_a_bad_codebook_writes_nothing(desk, names, message):
    with pytest.raises(ValueError, match=message):
        desk.label(codebook=names)
    assert not desk.work.exists()


def test_the_texts_encoding_does_not_garble_the_codebook(desk, codebook):
    codebook.write_text("class,description\nblé,wheat\npétrole,oil\n", encoding="utf-8-sig")
    assert desk.label(codebook=codebook, encoding="cp1252").choices == ["blé", "pétrole"]
    codebook.write_text("class,description\nblé,wheat\npétrole,oil\n", encoding="cp1252")
    with pytest.raises(ValueError, match=r"Save it as UTF-8\. A codebook"):
        desk.label(codebook=codebook, encoding="cp1252")
