import numpy as np
import pytest

import ssl_lib
from ssl_book.protocols.paper_a.examples import pick, quotas
from ssl_book.protocols.paper_a.protocol import KEY, run_paper_a


def test_quotas_share_out_every_label_with_at_least_one_each(settings):
    drawn = np.array([quotas(settings("paper_a"), number) for number in range(50)])
    assert (drawn.sum(axis=1) == 7).all()
    assert drawn.min() == 1
    assert (drawn.max(axis=0) > 2).all()


def test_the_second_category_takes_its_next_story():
    orders = [np.array([5, 6, 7]), np.array([6, 8, 5, 9])]
    assert pick(orders, [2, 2], ["a", "b"]) == [[5, 6], [8, 9]]
    with pytest.raises(ValueError, match="b must give 3"):
        pick(orders, [2, 3], ["a", "b"])


def test_a_set_scores_as_the_public_functions_do(settings):
    chosen = settings("paper_a")
    table = run_paper_a(chosen).query("alpha == 0.5 and set == 1")
    corpus = ssl_lib.load_sample()
    tokens = ssl_lib.tokenize(corpus.texts)
    X, truth = ssl_lib.tfidf(tokens)[0], corpus.membership(chosen.categories)
    train, test = np.flatnonzero(corpus.train), np.flatnonzero(~corpus.train)
    fits = [
        ssl_lib.fit_topics([tokens[i] for i in train], **chosen.lda_options(5, run))
        for run in (0, 1)
    ]

    examples = []
    for group, count in zip([*truth.T, ~truth.any(axis=1)], quotas(chosen, 1), strict=True):
        pool = train[group[train]]
        blends = [ssl_lib.blend_similarity(X[pool], fit.topics[group[train]], 0.5) for fit in fits]
        order = pool[np.argsort(-sum(map(ssl_lib.topic_rank, blends)))]
        examples += [row for row in order if row not in examples][:count]

    assert len(table) == 6
    for row in table.itertuples():
        column = truth[:, chosen.categories.index(row.category)]
        y = np.r_[np.zeros(len(test)), np.where(column[examples], 1, row.negative_target)]
        f = ssl_lib.propagate(ssl_lib.knn_graph(X[np.r_[test, examples]], row.k), y, row.lam)
        assert row.prbep == pytest.approx(ssl_lib.prbep(column[test], f[: len(test)]))
        assert set(row.documents.split()) <= {corpus.ids[i] for i in examples if column[i]}


def test_scored_sets_use_the_first_best_cell_of_the_tuning_set(settings):
    table = run_paper_a(settings("paper_a")).fillna({"alpha": -1})
    assert not table.duplicated(KEY).any()
    for _, rows in table.groupby(["alpha", "negative_target", "category"]):
        grid, scored = rows[rows["set"] == 0], rows[rows["set"] > 0]
        cells = list(zip(grid["k"], grid["lam"], strict=True))
        assert cells == [(3, 1), (3, 1e-8), (66, 1), (66, 1e-8)]
        best = cells[np.argmax(grid["prbep"])]
        assert list(zip(scored["k"], scored["lam"], strict=True)) == [best] * 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"n_examples": 3}, "at least 4"), ({"categories": ["sport"]}, "category sport")],
)
def test_refusals(settings, changes, cause):
    with pytest.raises(ValueError, match=cause):
        run_paper_a(settings("paper_a", **changes))
