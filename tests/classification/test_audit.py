import pytest
from scipy import stats

from ssl_lib.classification.audit import good_turing, hypergeometric_interval


@pytest.mark.parametrize(("total", "drawn"), [(12, 5), (60, 20), (30, 30)])
def test_the_interval_covers_for_every_true_count(total, drawn):
    intervals = [hypergeometric_interval(hits, drawn, total) for hits in range(drawn + 1)]
    for count in range(total + 1):
        covering = [i.low <= count <= i.high for i in intervals]
        assert stats.hypergeom.pmf(range(drawn + 1), total, count, drawn) @ covering >= 0.95


def test_in_a_huge_file_it_is_the_interval_of_clopper_and_pearson():
    found, expected = (
        hypergeometric_interval(13, 50, 10**6),
        stats.binomtest(13, 50).proportion_ci(),
    )
    assert (found.low / 1e6, found.high / 1e6) == pytest.approx(expected, abs=1e-4)


def test_other_examples_make_a_class_known_and_do_not_dilute_the_good_turing():
    asked = [("a",), ("b",), ("c",), ("c",)]
    assert good_turing(asked) == 2 / 4
    assert good_turing(asked, [("a",)] * 100 + [("d",)]) == 1 / 4
