"""Work folders that version 0.1.0 wrote from 60 texts of the sample, less their reports."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

STORED = Path(__file__).with_name("format_1")


def restore(desk, notebook):
    shutil.copy(STORED / "news.csv", desk.file)
    shutil.copytree(STORED / notebook, desk.work)


def answers(desk, *sheets):
    rows = pd.concat(map(desk.sheet, sheets))
    return dict(zip(rows["text"], rows["label"], strict=True))


def test_labels_and_their_audit_open_whole(desk):
    restore(desk, "label")
    taught, audited = answers(desk, "labels-01", "labels-02"), answers(desk, "audit-01")
    taught = {text: label for text, label in taught.items() if label != "skip"}
    assert taught.keys() & audited.keys()  # allowed only because label.json says a run chose them

    told, table = str(desk.label(audit=15)), desk.table().set_index("text")
    given = table[table["label_source"] != "inferred"]
    assert given["assigned_label"].to_dict() == taught | audited
    assert set(table.index[table["label_source"] == "given"]) == taught.keys()
    assert "Labelled examples: 19. Classes: 4." in told
    assert "By the audit of 11 rows" in told
    assert not desk.path("audit-02").exists()


def test_clusters_keep_their_ids_names_and_answers(desk):
    restore(desk, "cluster")
    before = desk.table("news_clustered").set_index("text")
    assert "Clusters: 4, of which 4 have names. Answers about pairs: 10." in str(desk.cluster())
    now = desk.table("news_clustered").set_index("text")
    names = [dict(table[["cluster", "cluster_name"]].values) for table in (before, now)]
    assert names[0] == names[1]
    assert (now["cluster"] == before["cluster"]).mean() > 0.8
    for _, pair in desk.sheet("pairs-01").iterrows():
        together = now["cluster"][pair["text a"]] == now["cluster"][pair["text b"]]
        assert together == (pair["answer"] == "same")


@pytest.mark.parametrize("notebook", ["label", "cluster"])
def test_no_sheet_is_touched_and_no_table_is_taken_for_edited(desk, notebook):
    restore(desk, notebook)
    getattr(desk, notebook)()
    for sheet in (STORED / notebook).glob("answers/*"):
        assert desk.path(sheet.stem).read_bytes() == sheet.read_bytes()
    assert not list(desk.work.glob("*edited*"))


def test_a_table_that_was_edited_is_still_kept(desk):
    restore(desk, "label")
    desk.table().assign(note="mine").to_excel(desk.work / "news_labelled.xlsx")
    desk.label()
    assert set(desk.table("news_labelled_edited_1")["note"]) == {"mine"}


@pytest.mark.parametrize("notebook", ["label", "cluster"])
@pytest.mark.parametrize("run", ["label", "cluster"])
def test_it_does_not_serve_another_file_of_the_same_stem(desk, notebook, run):
    restore(desk, notebook)
    other = desk.file.with_suffix(".txt")
    other.write_text("late parcel\nlost card\n")
    with pytest.raises(ValueError, match="for other texts"):
        getattr(desk, run)(texts=other)


def test_a_blank_sheet_is_not_trusted_to_cover_the_file(desk):
    restore(desk, "label")
    added = [text for text, label in desk.truth.items() if label == "ship"]
    desk.save([*pd.read_csv(desk.file)["text"], *added])
    assert "Keep labelling" in str(desk.label())
    assert desk.sheet("labels-04")["text"].isin(added).any()
