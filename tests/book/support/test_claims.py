import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ssl_book.claims import estimate, judge, paired_differences


def test_the_interval_is_that_of_a_paired_t_test(rng):
    a, b = rng.normal(size=(2, 10))
    found = estimate([*(a - b), np.nan])
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(a, b).confidence_interval())


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([2, 3, 2.5], "holds"),
        ([-2, -3, -2.5], "fails"),
        ([2, -3, 2.5], "undecided"),
        ([1e-15] * 5, "undecided"),
        ([5], "undecided"),
        ([np.nan, np.nan], "undecided"),
    ],
)
def test_verdicts(values, verdict):
    assert estimate(values).verdict == verdict


def test_a_claim_is_judged_by_its_weakest_part():
    parts = {"up": [2, 2.1, 2.2], "noisy": [-90, 40, 10], "down": [-1, -1.1, -1.2]}
    row = judge("all rise", {name: pd.Series(values) for name, values in parts.items()}, "+.1f")
    assert list(row.values())[1:] == ["down (weakest of 3)", "−1.1 [−1.3,\u00a0−0.9]", "fails"]
    assert judge("all rise", {}, "+.1f")["Verdict"] == "not tested"


@pytest.mark.parametrize(("sign", "verdict"), [(1, "not tested"), (-1, "fails")])
def test_a_claim_that_was_partly_run_can_fail_but_not_hold(sign, verdict):
    row = judge("both rise", {"a": sign * pd.Series([2, 2.1, 2.2]), "b": None}, "+.1f")
    assert (row["Difference"], row["Verdict"]) == ("a (1 of 2 run)", verdict)


def test_differences_are_paired_by_seed_within_a_kind_of_features():
    ours, peer = ("suggest_labels", "GraphClassifier"), ("random", "peer")
    rows = [("TextEncoder", *ours, 0, 0.5), ("TextEncoder", *ours, 1, 0.9)]
    rows += [("sentences", *ours, 0, 0.1), ("sentences", *ours, 1, 0.1)]
    rows += [("TfidfVectorizer", *peer, 1, 0.8), ("TfidfVectorizer", *peer, 0, 0.4)]
    table = pd.DataFrame(rows, columns=["vectors", "selection", "classifier", "seed", "accuracy"])
    found = paired_differences(table.assign(corpus="c", n_labels=20)).loc[
        "c", 20, "TfidfVectorizer", *peer
    ]
    assert found.tolist() == [60, "−10.0 [−10.0,\u00a0−10.0]"]
