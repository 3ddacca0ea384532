from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from ssl_lib import nmi, prbep


@pytest.mark.parametrize("no", [0, -1, False])
def test_prbep_by_hand(no):
    assert prbep([1, no, 1, no, 1], [5, 4, 3, 2, 1]) == pytest.approx(2 / 3)


def test_prbep_of_ties_is_the_mean_over_every_file_order(rng):
    truth, scores = rng.permutation([1, 1, 1, 0, 0, 0]), rng.integers(3, size=6)
    orders = map(list, permutations(range(6)))
    each = [truth[o][np.argsort(-scores[o], kind="stable")[:3]].mean() for o in orders]
    assert prbep(truth, scores) == pytest.approx(np.mean(each))


def test_prbep_ranks_tiny_scores():
    assert prbep([0, 1, 0], [1e-200, 1e-144, 0]) == 1


@pytest.mark.parametrize(
    ("truth", "scores", "cause"),
    [
        ([0, 0], [1, 2], "no relevant"),
        ([1, 0], [1, np.nan], "NaN in row 1"),
        ([1, 0], [1, 2, 3], "one length"),
        ([1, 2], [1, 2], "truth must hold"),
        ([1, 0, -1], [1, 2, 3], "truth must hold"),
    ],
)
def test_prbep_refuses(truth, scores, cause):
    with pytest.raises(ValueError, match=cause):
        prbep(truth, scores)


def test_nmi_agrees_with_scikit_learn(rng):
    truth, clusters = rng.choice(list("abc"), 40), rng.integers(rng.integers(1, 6), size=40)
    expected = normalized_mutual_info_score(truth, clusters, average_method="geometric")
    assert nmi(truth, clusters) == pytest.approx(expected)


def test_nmi_at_its_ends():
    assert nmi([0, 0, 1, 1], ["b", "b", "a", "a"]) == pytest.approx(1)
    assert nmi([0, 0, 1, 1], [5, 5, 5, 5]) == 0
    with pytest.raises(ValueError, match="one length"):
        nmi([0, 1], [0])
