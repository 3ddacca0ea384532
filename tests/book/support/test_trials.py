import pytest
from pandas.testing import assert_frame_equal

from ssl_book.protocols import lda
from ssl_book.protocols.paper_a.protocol import run_paper_a

NARROWER = {
    "perplexity": {"topic_counts": [6]},
    "paper_a": {"alphas": [0.5]},
    "paper_b": {"link_counts": [4], "n_link_sets": 2},
}


@pytest.mark.parametrize("name", NARROWER)
def test_a_trial_depends_on_its_seed_and_key_alone(run_experiment, tmp_path, name):
    def run(**changes):
        return run_experiment(name, **changes)[0]

    table = run()
    uncached = {"cache": tmp_path / "another"} if name == "paper_a" else {}
    assert_frame_equal(run(n_jobs=2, **uncached), table, check_exact=True)
    part = run(**NARROWER[name])
    assert len(part.merge(table)) == len(part) < len(table)
    assert not run(seed=1).equals(table)


def test_lda_fits_are_reused_until_something_they_depend_on_changes(settings, monkeypatch):
    fits, fit_topics = [], lda.lda.fit_topics
    monkeypatch.setattr(
        lda.lda, "fit_topics", lambda *a, **k: fits.append(k) or fit_topics(*a, **k)
    )
    run_paper_a(settings("paper_a"))
    run_paper_a(settings("paper_a", alphas=[0.3], ks=[5], n_sets=4))
    assert len(fits) == 2
    run_paper_a(settings("paper_a", lda_runs=3))
    assert len(fits) == 3
    run_paper_a(settings("paper_a", topic_prior=0.2))
    assert len(fits) == 5
    monkeypatch.setattr(lda.inspect, "getsource", lambda _: "edited")
    run_paper_a(settings("paper_a"))
    assert len(fits) == 7


@pytest.mark.parametrize("typed", ["0,0.5", "[0, 0.5]", " 0 , 5e-1 ", [0, "0.5"]])
def test_a_list_may_be_typed_on_the_command_line(settings, typed):
    assert settings("paper_a", alphas=typed).alphas == [0, 0.5]


@pytest.mark.parametrize(
    "changes", [{"alphas": [0, 0]}, {"alphas": []}, {"alphas": 2}, {"lams": "0"}]
)
def test_bad_parameters_are_named(settings, changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        settings("paper_a", **changes)
