"""The rounds use the library as any other program would."""

import ast

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

import ssl_lib

# Files and small utilities are shared. The audit's statistics have no public name.
SHARED = ("ssl_lib.your_texts", "ssl_lib.io", "ssl_lib._utils", "ssl_lib.classification.audit")
GRAPH_ATTRIBUTES = {"node", "first_rows", "embedding"}
HEADLINES = [
    "The wheat harvest",
    "Wheat and corn harvests",
    "Corn exports",
    "Exporting oil",
    "Oil and petrol prices",
    "The price of petrol",
]


def private_uses(source):
    """What the code takes from the library that is not promised, other than for an annotation."""
    nodes = list(ast.walk(ast.parse(source)))
    annotations = [
        getattr(node, part, None) for node in nodes for part in ("annotation", "returns")
    ]
    in_annotations = {inner for node in annotations if node for inner in ast.walk(node)}
    used = {node.id for node in nodes if isinstance(node, ast.Name) and node not in in_annotations}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("ssl_lib"))
        elif isinstance(node, ast.ImportFrom) and node.module == "ssl_lib":
            yield from (alias.name for alias in node.names if alias.name not in ssl_lib.__all__)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("ssl_lib."):
            if not node.module.startswith(SHARED):
                yield from (a.name for a in node.names if (a.asname or a.name) in used)
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value).split(".")[-1]
            if owner == "graph" and node.attr not in GRAPH_ATTRIBUTES:
                yield node.attr
            if owner in ("model", "encoder") and node.attr.startswith("_"):
                yield node.attr


def test_the_rounds_use_only_what_is_promised(root):
    paths = sorted(root.glob("ssl_lib/your_texts/**/*.py"))
    assert paths
    for path in paths:
        assert list(private_uses(path.read_text(encoding="utf-8"))) == [], path


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_each_query_gets_its_nearest_row(form):
    X, queries = np.split(np.random.default_rng(0).random((30, 5)), [20])
    found, cosines = ssl_lib.knn_graph(form(X), 1, queries=queries), cosine_similarity(queries, X)
    expected = np.where(cosines == cosines.max(axis=1, keepdims=True), cosines, 0)
    np.testing.assert_allclose(found.toarray(), expected, atol=1e-6)
    with pytest.raises(ValueError, match="4 columns, but X has 5"):
        ssl_lib.knn_graph(form(X), 1, queries=queries[:, :4])


def test_links_are_checked_without_texts():
    triangle = [(0, 1), (1, 2), (0, 2)]
    ssl_lib.ConstrainedClustering(3).check_links(5, cannot_link=triangle)
    ssl_lib.ConstrainedClustering(2, error_rate=0.1).check_links(5, cannot_link=triangle)
    with pytest.raises(ssl_lib.InfeasibleError) as too_few:
        ssl_lib.ConstrainedClustering(2).check_links(5, cannot_link=triangle)
    with pytest.raises(ssl_lib.InfeasibleError) as contradiction:
        ssl_lib.ConstrainedClustering().check_links(5, must_link=triangle[:2], cannot_link=[(0, 2)])
    assert too_few.value.documents == contradiction.value.documents == [0, 1, 2]


def test_other_clusters_than_the_fitted_ones_can_be_described():
    model = ssl_lib.ConstrainedClustering(3).fit(ssl_lib.TextEncoder().fit_transform(HEADLINES))
    table = model.describe(HEADLINES[:5], n_words=1, labels=[0, 0, -1, 1, 1])
    assert table["size"].tolist() == [2, 2]
    assert table["words"].tolist() == [["wheat"], ["oil"]]
    assert list(map(sorted, table["typical"])) == [[0, 1], [3, 4]]
    with pytest.raises(ValueError, match="for each text"):
        model.describe(HEADLINES, labels=[0, 1])
