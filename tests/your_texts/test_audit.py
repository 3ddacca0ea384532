import numpy as np
import pytest
from scipy import stats

from ssl_lib.your_texts.audit import count_interval, judge, lottery, unseen_share


@pytest.mark.parametrize(("total", "drawn"), [(12, 5), (60, 20), (30, 30)])
def test_the_interval_covers_for_every_true_count(total, drawn):
    intervals = [count_interval(hits, 0, drawn, total) for hits in range(drawn + 1)]
    for count in range(total + 1):
        covering = [i.low <= count <= i.high for i in intervals]
        assert stats.hypergeom.pmf(range(drawn + 1), total, count, drawn) @ covering >= 0.95


def test_in_a_huge_file_it_is_the_interval_of_clopper_and_pearson():
    found, expected = count_interval(13, 0, 50, 10**6), stats.binomtest(13, 50).proportion_ci()
    assert (found.low / 1e6, found.high / 1e6) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("skips_the_hard_ones", [False, True])
def test_simulated_audits_cover_although_the_given_labels_are_not_random(skips_the_hard_ones):
    truth = [("a",)] * 150 + [("b",)] * 40 + [("c",)] * 10
    inferred = [("a",)] * 110 + [("b",)] * 90
    given = {d: truth[d] for d in range(150, 170)}
    accuracy, covered = np.mean([truth[d] == inferred[d] for d in range(200) if d not in given]), []
    for salt in range(300):
        order = lottery([f"{salt} {d}" for d in range(200)])
        drawn = [d for d in order if d not in given][:40]
        checked = {d: truth[d] for d in drawn if not (skips_the_hard_ones and 110 <= d < 140)}
        audit = judge(order, checked, given, inferred)
        held = [(audit.accuracy, accuracy), (audit.sizes["a"], 150), (audit.sizes["b"], 40)]
        covered.append([i.low - 1e-9 <= true <= i.high + 1e-9 for i, true in held])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_copies_take_separate_turns_and_added_rows_do_not_reorder_the_rest():
    keys = [*map(str, range(50)), *["copy"] * 50]
    order = lottery(keys)
    assert 10 < sum(d >= 50 for d in order[:50]) < 40
    assert [d for d in lottery([*keys, "new", "newer"]) if d < 100] == order


def test_other_examples_make_a_class_known_and_do_not_dilute_the_unseen_share():
    asked = [("a",), ("b",), ("c",), ("c",)]
    assert unseen_share(asked) == 2 / 4
    assert unseen_share(asked, [("a",)] * 100 + [("d",)]) == 1 / 4
