"""Boilerplate and answers with several labels, as a round meets them."""

import pytest

PLACEHOLDER = "[No abstract available]"
SIGNATURE = "Sent from my <phone> & tablet"


@pytest.mark.parametrize(("job", "result"), [("label", "labelled"), ("cluster", "clustered")])
def test_a_round_says_what_it_set_aside(desk, job, result):
    texts = [f"{text}\n{SIGNATURE}" for text in desk.truth]
    labels = [*desk.truth.values()][:30]
    desk.save([*texts, *[PLACEHOLDER] * 30], label=labels + [""] * len(texts))
    said = str(getattr(desk, job)())
    assert f"{len(texts)} × {SIGNATURE}" in said
    assert f"30 × {PLACEHOLDER}" in said
    assert "my &lt;phone&gt;" in (desk.work / f"news_{result}.html").read_text(encoding="utf-8")
    answers = desk.table(f"news_{result}")["assigned_label" if job == "label" else "cluster"]
    assert (answers == "").tolist() == [False] * len(texts) + [True] * 30
    assert "set aside" not in str(getattr(desk, job)(keep_boilerplate=True))


def test_other_stands_alone_among_several_labels(desk):
    names = {"grain": "grain; food", "crude": "Other", "ship": "Other"}
    labels = [names.get(c, c) * (i % 3 == 0) for i, c in enumerate(desk.truth.values())]
    labels[3::12] = ["earn; acq"] * len(labels[3::12])
    desk.save(desk.truth, label=labels)
    desk.label()
    inferred = desk.table().query("label_source == 'inferred'")["assigned_label"]
    assert "food; grain" in set(inferred)
    assert set(inferred[inferred.str.contains("Other")]) == {"Other"}
