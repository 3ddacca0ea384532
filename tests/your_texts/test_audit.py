import numpy as np
import pytest

from ssl_lib.your_texts.label.audit import audit_order, judge


@pytest.mark.parametrize("skips_the_hard_ones", [False, True])
def test_simulated_audits_cover_although_the_given_labels_are_not_random(skips_the_hard_ones):
    truth = [("a",)] * 150 + [("b",)] * 40 + [("c",)] * 10
    inferred = [("a",)] * 110 + [("b",)] * 90
    given = {d: truth[d] for d in range(150, 170)}
    accuracy, covered = np.mean([truth[d] == inferred[d] for d in range(200) if d not in given]), []
    for salt in range(300):
        order = audit_order([f"{salt} {d}" for d in range(200)])
        drawn = [d for d in order if d not in given][:40]
        checked = {d: truth[d] for d in drawn if not (skips_the_hard_ones and 110 <= d < 140)}
        audit = judge(order, checked, given, inferred)
        held = [(audit.accuracy, accuracy), (audit.sizes["a"], 150), (audit.sizes["b"], 40)]
        covered.append([i.low - 1e-9 <= true <= i.high + 1e-9 for i, true in held])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_copies_take_separate_turns_and_added_rows_do_not_reorder_the_rest():
    keys = [*map(str, range(50)), *["copy"] * 50]
    order = audit_order(keys)
    assert 10 < sum(d >= 50 for d in order[:50]) < 40
    assert [d for d in audit_order([*keys, "new", "newer"]) if d < 100] == order
