import numpy as np
import pytest

import ssl_lib
from ssl_book.protocols.paper_b.protocol import run_paper_b
from ssl_book.protocols.paper_b.settings import Reading
from ssl_book.trials import trial_seed


class FixedLinks(Reading):
    def draw_pairs(self, truth, n_links, rng):
        return np.array([(0, 1), (2, 15), (12, 25), (5, 28)][:n_links])


def test_a_trial_scores_as_the_public_functions_do(settings):
    table = run_paper_b(settings("paper_b"), FixedLinks()).set_index(
        ["n_links", "link_set", "method"]
    )
    corpus = ssl_lib.load_sample()
    texts = [
        [
            text
            for text, labels in zip(corpus.texts, corpus.labels, strict=True)
            if labels == (name,)
        ]
        for name in ("acq", "earn", "money-fx")
    ]
    tokens = ssl_lib.tokenize(text for group in texts for text in group[:10])
    S = ssl_lib.cosine_similarity(ssl_lib.tfidf(tokens)[0])
    for method, options in {
        "KK-MEANS": {"link_neighbors": 0},
        "NKK-MEANS (prose)": {},
        "NKK-MEANS (printed)": {"direction": "printed"},
    }.items():
        kernel = ssl_lib.learn_kernel(S, [(0, 1)], [(2, 15), (12, 25), (5, 28)], **options)
        seeds = [trial_seed(0, "start", 2, run) for run in range(4)]
        runs = [ssl_lib.k_medoids(kernel.distances(), 3, random_state=seed) for seed in seeds]
        row = table.loc[4, 2, method]
        assert row["objective"] == pytest.approx(kernel.objective)
        assert row["nmi"] == pytest.approx(
            np.mean([ssl_lib.nmi(np.arange(30) // 10, r) for r in runs])
        )
    assert table.loc[(1, 0, "KK-MEANS"), ["status", "nmi"]].tolist() == ["all ones", 0]


def test_infeasible_sets_keep_their_rows(settings):
    table = run_paper_b(settings("paper_b", link_counts=[60], link_neighbors=3, baselines=False))
    infeasible = table["status"] == "infeasible"
    assert len(table) == 9
    assert infeasible.any()
    assert table["nmi"].isna().equals(infeasible)
    assert not infeasible[table["method"] == "KK-MEANS"].any()


@pytest.mark.parametrize(
    ("changes", "cause"), [({"per_category": 99}, "acq has 22"), ({"link_counts": [436]}, "435")]
)
def test_refusals(settings, changes, cause):
    with pytest.raises(ValueError, match=cause):
        run_paper_b(settings("paper_b", **changes))
