"""Similarity between documents: eq. 1 and 2 of Eriguchi and Kobayashi."""

import numpy as np
from scipy.special import entr

from ssl_lib._utils.linalg import blocks, dense_product, unit_length
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Matrix, check_dense_size, check_matrix, dense

_SCALES = "knn_graph gives a sparse graph for any number of documents."


def cosine_similarity(X: Matrix, name: str = "X") -> Floats:
    """The cosine between every two rows. A negative cosine counts as 0."""
    X = unit_length(check_matrix(X, name))
    check_dense_size(X.shape[0], _SCALES)
    S = dense_product(X, X.T)
    return np.clip(S, 0, 1, out=S)


def topic_similarity(topics: Matrix) -> Floats:
    """Eq. 2 of Eriguchi and Kobayashi: sim_JS(P, Q) = 1 - D_JS(P, Q), for every two rows.

    D_JS = H((P + Q) / 2) - (H(P) + H(Q)) / 2 is in bits, so the result lies in [0, 1].
    """
    P = dense(check_matrix(topics, "topics", nonnegative=True))
    check_dense_size(len(P), _SCALES)
    totals = P.sum(axis=1, keepdims=True)
    if (wrong := np.flatnonzero(abs(totals - 1) > 1e-3)).size:
        raise ValueError(f"Row {wrong[0]} of topics sums to {totals[wrong[0], 0]:g}, not 1")
    P = np.maximum(P / totals, 1e-300)  # so that 0 log 0 comes out as 0
    half, half_entropy = P / 2, entr(P).sum(axis=1) / 2
    S = np.empty((len(P), len(P)))

    def fill(some: slice) -> None:
        """Some rows from the diagonal on, and their mirror image."""
        onward = slice(some.start, None)
        mixture = half[some, None] + half[onward]
        entropy = -np.vecdot(mixture, np.log(mixture))
        divergence = (entropy - half_entropy[some, None] - half_entropy[onward]) / np.log(2)
        S[some, onward] = np.clip(1 - divergence, 0, 1)
        S[some, some] = np.maximum(S[some, some], S[some, some].T)  # equal but for rounding
        S[onward, some] = S[some, onward].T

    in_threads(fill, blocks(len(P), P.size, 125_000), "Similarities")
    return S


def blend(cosine: Floats, latent: Floats, alpha: float) -> Floats:
    """Eq. 1 of Eriguchi and Kobayashi: sim = alpha * sim_JS + (1 - alpha) * sim_cos."""
    return alpha * latent + (1 - alpha) * cosine


def blend_similarity(tfidf: Matrix, topics: Matrix, alpha: float) -> Floats:
    """Eq. 1 and 2 of Eriguchi and Kobayashi for every two documents: dense, n by n, in [0, 1].

    `tfidf` and `topics` have a row for each document; each row of `topics` sums to 1.
    `alpha` is the weight of the topics: 0 gives the cosines alone.
    """
    if not 0 <= alpha <= 1:
        raise ValueError(f"alpha must lie in [0, 1], not {alpha}")
    tfidf, topics = check_matrix(tfidf, "tfidf"), check_matrix(topics, "topics")
    if tfidf.shape[0] != topics.shape[0]:
        raise ValueError(f"tfidf has {tfidf.shape[0]} rows but topics has {topics.shape[0]}")
    return blend(cosine_similarity(tfidf, "tfidf"), topic_similarity(topics), alpha)
