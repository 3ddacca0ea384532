import numpy as np
import pytest

from ssl_lib import nmi
from ssl_lib.your_texts.cluster.ids import lasting_ids


def clusters(desk):
    return desk.table("news_clustered").set_index("text")["cluster"]


def test_answers_are_honoured_and_the_ids_last(desk):
    desk.cluster(n_clusters=6)
    first = clusters(desk)
    for sheet in ("pairs-01", "pairs-02"):
        desk.fill(sheet)
        desk.cluster()
    now = clusters(desk)
    assert now.index.tolist() == list(desk.truth)
    assert now.nunique() == 6
    assert (now == first).mean() > 0.75
    assert nmi(list(desk.truth.values()), now) > nmi(list(desk.truth.values()), first)
    for _, row in desk.sheet("pairs-01").iterrows():
        assert (now[row["text a"]] == now[row["text b"]]) == (row["answer"] == "same")
    table = desk.table("news_clustered")
    assert table[table["typical"] == "yes"].groupby("cluster").size().tolist() == [3] * 6
    assert any("wheat" in words for words in table["cluster_words"])


def test_a_rerun_or_a_sorted_file_changes_nothing(desk):
    assert "is a proposal" in str(desk.cluster())
    desk.fill("pairs-01")
    desk.cluster()
    before, sheets = clusters(desk), set(desk.work.glob("answers/*"))
    desk.save(sorted(desk.truth))
    desk.cluster()
    assert clusters(desk).to_dict() == before.to_dict()
    assert set(desk.work.glob("answers/*")) == sheets


def test_ids_follow_the_documents_and_are_not_used_twice():
    before = np.array([4, 4, 4, 9, 9, 9, 2, 0, 0])
    assert lasting_ids(np.array([1, 1, 0, 0, 0, 0, -1, 2, 2]), before, 11).tolist() == [9, 4, 12]


def test_one_name_merges_two_clusters_and_names_start_the_labelling(desk):
    desk.cluster(n_clusters=6)
    before, sheet = clusters(desk), desk.sheet("names-01")
    desk.fill("names-01", ["Money", "goods", "money "])
    desk.cluster()
    one, two, three = sheet["cluster"][:3]
    assert clusters(desk).equals(before.replace(three, one))
    names = desk.table("news_clustered").groupby("cluster")["cluster_name"].first()
    assert names[names != ""].to_dict() == {one: "Money", two: "goods"}
    assert not desk.path("names-02").exists()

    desk.edit("names-01", {"E3": ""})  # the first text of "goods" does not fit
    desk.label()
    table = desk.table().query("label_source == 'named cluster'")
    assert table["assigned_label"].value_counts().to_dict() == {"Money": 6, "goods": 2}


def test_a_skipped_pair_is_never_asked_again(desk):
    desk.cluster(n_clusters=6)
    desk.fill("pairs-01", ["skip"] * 20)
    desk.cluster()
    asked = [
        set(map(frozenset, desk.sheet(f"pairs-0{n}")[["key a", "key b"]].values)) for n in (1, 2)
    ]
    assert len(asked[0] | asked[1]) == 40


def add_pairs(desk, *rows):
    texts = list(desk.truth)
    desk.cluster(n_clusters=2)
    for row, (answer, i, j) in enumerate(rows, 30):
        desk.edit("pairs-01", {f"A{row}": answer, f"B{row}": texts[i], f"C{row}": texts[j]})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("maybe", 0, 1)], "row 30: 'maybe' is not same"),
        ([("same", 0, 0)], "row 30: its two texts are the same"),
        (
            [("S", 0, 1), ("yes", 5, 6), ("same", 1, 2), ("d", 0, 2)],
            "row 30: same\n.*row 32: same\n.*row 33: different",
        ),
        ([("d", 0, 1), ("d", 1, 2), ("d", 0, 2)], "row 32: different\n.*`n_clusters`"),
    ],
)
def test_answers_that_cannot_stand_are_refused_by_row(desk, rows, cause):
    add_pairs(desk, *rows)
    before = desk.files()
    with pytest.raises(ValueError, match=cause):
        desk.cluster(n_clusters=2)
    assert desk.files() == before


def test_with_an_error_rate_a_contradiction_is_overruled_and_listed(desk):
    add_pairs(desk, ("same", 0, 1), ("different", 1, 0))
    assert "overruled, and that the report lists: 1" in str(desk.cluster(error_rate=0.1))
    assert "pairs-01.xlsx, row 3" in (desk.work / "news_clustered.html").read_text(encoding="utf-8")


def test_a_count_that_was_not_given_again_yields_to_the_answers(desk):
    add_pairs(desk, ("d", 0, 1), ("d", 1, 2), ("d", 0, 2))
    desk.cluster()
    assert clusters(desk).iloc[:3].nunique() == 3


@pytest.mark.parametrize("texts", [["wheat"], ["wheat", ""], ["wheat", "oil"], ["oil gas"] * 4])
def test_tiny_files(desk, texts):
    desk.save(texts)
    desk.label()
    desk.fill("labels-01", ["a"])
    desk.label()
    desk.cluster()
    assert (clusters(desk) != "").tolist() == list(map(bool, texts))


def test_a_merge_by_name_outlasts_later_answers(desk):
    desk.cluster(n_clusters=10)
    desk.fill("names-01")
    desk.cluster(n_clusters=10)
    count = desk.sheet("names-01")["name"].nunique()
    assert clusters(desk).nunique() == count < 10
    for sheet in ("pairs-01", "pairs-02"):
        desk.fill(sheet)
        desk.cluster(n_clusters=10)
        assert clusters(desk).nunique() == count
    assert clusters(desk).value_counts().min() > 5


def test_a_name_may_merge_clusters_that_an_answer_parted(desk):
    add_pairs(desk, ("d", 0, 1), ("d", 1, 2), ("d", 0, 2))
    desk.path("names-01").unlink()
    desk.cluster(n_clusters=3)
    desk.fill("names-01", ["a", "a", "b"])
    desk.fill("pairs-02", ["skip"])
    assert "overruled, and that the report lists: 1" in str(desk.cluster())
    assert clusters(desk).nunique() == 2
