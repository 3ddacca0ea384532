"""Active learning for the clustering: the pairs to ask a person about next."""

from typing import Any

import numpy as np

from ssl_lib._utils.validation import Ints, Matrix, check_count, check_not_texts
from ssl_lib.clustering.checks import check_n_clusters, check_number, checked_links, checked_start
from ssl_lib.clustering.cluster_count import choose_counts
from ssl_lib.clustering.consensus import find_consensus
from ssl_lib.clustering.factor_graph import build_factor_graph
from ssl_lib.clustering.graph_colouring import colour
from ssl_lib.clustering.hyperparameters import DEFAULTS
from ssl_lib.clustering.pair_selection import Criteria, OpenQuestions, ranked_pairs
from ssl_lib.constraints import groups, read_pairs
from ssl_lib.graph.document_graph import Graph, graph_for


@np.errstate(under="ignore")  # tiny beliefs round to 0, even where a package has made that an error
def suggest_pairs(
    X: Matrix,
    n_clusters: int | None,
    n_queries: int,
    must_link: Any = (),
    cannot_link: Any = (),
    random_state: int | None = 0,
    *,
    error_rate: float = 0.0,
    skip: Any = (),
    start: Any = None,
    graph: Graph | None = None,
    committee_weight: float = 0.4,
    density_power: float = 0.35,
    diversity: float = 0.9,
) -> Ints:
    """The pairs of rows most worth a "same or different?" question next, the most useful first.

    The result is `n_queries` by 2. Most pairs set a document in doubt against a typical member of
    a cluster. `skip` holds pairs never to ask. The other arguments are those of
    `ConstrainedClustering`, but for three from 0 to 1, which are there to measure their worth:

    - `committee_weight`: the share of the separate runs, beside their consensus, in the
      probability of an answer. A pair on which the runs disagree is then in doubt.
    - `density_power`: how much more a question counts among other documents in doubt.
    - `diversity`: how much a question lowers the worth of those in its batch about like documents.

    No pair lies within a group that must-links join, or between two groups that a cannot-link
    parts, and no two pairs ask the same of two groups. Copies count as one document, and an empty
    one is never offered. So there are fewer than `n_queries` if the open questions run out.
    """
    check_count(n_queries, "n_queries", least=0)
    check_number(committee_weight, "committee_weight", most=1)
    check_number(density_power, "density_power", most=1)
    check_number(diversity, "diversity", most=1)
    check_not_texts(X)
    n_rows = np.shape(X)[0]
    check_n_clusters(n_clusters, n_rows)
    must, cannot = checked_links(must_link, cannot_link, n_rows, error_rate)
    closed = np.vstack([cannot, read_pairs(skip, "skip", n_rows)])

    graph = graph_for(X, graph)
    rng = np.random.default_rng(random_state)
    links = build_factor_graph(graph.node, must, cannot, error_rate)
    k = choose_counts(graph, links, n_clusters, rng).chosen
    consensus = find_consensus(graph, links, k, DEFAULTS, rng, checked_start(start, graph, k))
    # Links that no clustering can honour are refused here, as they are by `fit`.
    colour(consensus.logits, links.hard_cannot_links, links.variable_of_row, rng)
    if k == 1:
        return np.empty((0, 2), dtype=np.intp)

    # A node is asked about by the row that stands for it, so that answers meet on one copy.
    rows = links.row_of_node
    group = _groups_of_rows(graph.node, rows, must)
    questions = OpenQuestions(group[rows], group[closed])
    criteria = Criteria(float(committee_weight), float(density_power), float(diversity))
    logits = consensus.logits[links.variable_of_node]
    offers = ranked_pairs(graph, logits, consensus.embedding, questions, n_queries, criteria)
    pairs = questions.take(offers, n_queries)
    return rows[pairs]


def _groups_of_rows(node: Ints, row_of_node: Ints, must: Ints) -> Ints:
    """A number for each row, shared by copies and by rows that must-links join."""
    rows = np.flatnonzero(node >= 0)
    copies = np.column_stack([rows, row_of_node[node[rows]]])
    return groups(np.vstack([must, copies]), len(node))
