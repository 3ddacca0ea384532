"""Words and an embedding in one vector, whose products are eq. 1 of Eriguchi and Kobayashi."""

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats
from ssl_lib.text.words import Mask, Words


def concatenate(tfidf: sparse.csr_array, embeddings: Floats, alpha: float) -> sparse.csr_array:
    """The rows x = [√(1 - alpha) w, √alpha e], for unit rows w of words and e of embeddings.

    Then x_i · x_j = alpha * e_i · e_j + (1 - alpha) * w_i · w_j. That is eq. 1, with the cosine of
    two embeddings as its latent similarity.
    """
    halves = [(1 - alpha) ** 0.5 * tfidf, sparse.csr_array(alpha**0.5 * embeddings)]
    return sparse.hstack(halves, format="csr", dtype=np.float32)


def default_alpha(words: Words, own: Mask) -> float:
    """0.5 + 0.3 / (1 + (m / 60)²), where the median text has m words of its own.

    Short texts share few words, and so lean on their embeddings.
    """
    lengths = np.bincount(words.text[own])
    median = np.median(lengths[lengths > 0]) if own.any() else 0
    return float(0.5 + 0.3 / (1 + (median / 60) ** 2))
