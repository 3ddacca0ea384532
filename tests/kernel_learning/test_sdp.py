import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import laplacian

from ssl_lib import InfeasibleError, cosine_similarity
from ssl_lib.kernel_learning.sdp import kernel_problem

# Twins 0-1, 2-3 and 4-5; after its twin, a document is nearest to the highest number.
S = np.kron(np.eye(3), np.ones((2, 2))) / 2 + np.add.outer(range(6), range(6)) / 100


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_bounds_by_hand(form):
    prose = kernel_problem(form(S), [(0, 2)], [(2, 4)])
    assert prose.at_least.tolist() == [[0, 3], [1, 2]]
    assert prose.at_most.tolist() == [[2, 5], [3, 4]]
    printed = kernel_problem(form(S), [(0, 2)], [(2, 4)], direction="printed")
    assert printed.at_most.tolist() == prose.at_least.tolist()
    assert printed.at_least.tolist() == prose.at_most.tolist()
    assert kernel_problem(form(S), [(0, 2)], [], 2).at_least.tolist() == [
        [0, 3],
        [0, 5],
        [1, 2],
        [2, 5],
    ]


def test_no_bound_for_a_partner_a_linked_pair_or_a_stranger():
    assert kernel_problem(S, [(0, 1)]).at_least.size == 0
    assert kernel_problem(S, [(0, 2)], [(1, 2)]).at_least.tolist() == [[0, 3]]
    assert kernel_problem(np.eye(4), [(0, 1)], [], 3).at_least.size == 0


def test_the_laplacian_agrees_with_scipy(rng):
    S = cosine_similarity(rng.random((7, 3)))
    assert_allclose(np.eye(7) - kernel_problem(S).similarity, laplacian(S, normed=True))


def test_repeated_reversed_and_self_links_count_once():
    problem = kernel_problem(S, [(2, 0), (0, 2), (4, 4)], np.array([[5, 1], [1, 5]]))
    assert problem.must_link.tolist() == [[0, 2]]
    assert problem.cannot_link.tolist() == [[1, 5]]


def test_contradictory_links_name_the_chain():
    with pytest.raises(InfeasibleError, match=r"\(0, 2\).*0 - 1 - 2"):
        kernel_problem(S, [(0, 1), (2, 1)], [(0, 2)])
    with pytest.raises(InfeasibleError, match=r"\(3, 3\)"):
        kernel_problem(S, [], [(3, 3)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"must_link": [(0, 6)]}, r"\(0, 6\)"),
        ({"cannot_link": [(-1, 2)]}, r"\(-1, 2\)"),
        ({"must_link": (0, 1)}, "pairs"),
        ({"must_link": [(0.5, 1)]}, "pairs"),
        ({"must_link": [(0, 1, 2)]}, "pairs"),
        ({"link_neighbors": -1}, "link_neighbors"),
        ({"direction": "up"}, "direction"),
        ({"d_must": 0, "d_cannot": 1}, "d_cannot < d_must"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        kernel_problem(S, **options)
