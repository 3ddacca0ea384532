"""TopicRank: eq. 3 of Eriguchi and Kobayashi."""

import numpy as np

from ssl_lib._utils.linalg import ratio
from ssl_lib._utils.validation import Floats, Matrix, check_graph
from ssl_lib.graph.laplacian import degrees, without_loops

_MAX_STEPS = 100_000


def topic_rank(S: Matrix, damping: float = 0.85) -> Floats:
    """Eq. 3 of Eriguchi and Kobayashi. The scores sum to 1.

    r(u) = d * sum_v [sim(u, v) / sum_z sim(z, v)] * r(v) + (1 - d) / N, with d = `damping`.

    The paper prints r(u) for r(v). The diagonal of S is left out, and a document that is
    similar to no other shares its score equally among all.
    """
    if not 0 <= damping < 1:
        raise ValueError(f"damping must lie in [0, 1), not {damping}")
    S = without_loops(check_graph(S, "S"))
    share = ratio(1, degrees(S))
    r = np.full(len(share), 1 / len(share))
    for _ in range(_MAX_STEPS):
        walked = damping * (S @ (share * r))
        previous, r = r, walked + (1 - walked.sum()) / len(r)
        change = np.abs(r - previous).sum()
        if change < 1e-13:
            return r
    raise RuntimeError(f"TopicRank still moves by {change:.1e} a step; lower the damping")
