"""The vectors of the peers and the papers' methods in the studies, for English corpora.

They owe nothing to `TextEncoder`, so the rows made with them can be kept when it changes.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from ssl_lib.text.tfidf import english_stop_words

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]{2,}|\p{So}")
_MANY_TEXTS, _FEW_WORDS = 200, 25


def usual_tfidf(texts: Sequence[str]) -> sparse.csr_matrix:
    """scikit-learn's tf-idf, as one would first set it up."""
    return TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit_transform(texts)


def prefix_tfidf(texts: Sequence[str]) -> sparse.csr_array:
    """Tf-idf of words and their first five letters, with the idf 0.5 + log((1 + n) / df).

    Numbers are dropped. So are stop words, unless the texts are many and short. A text that has
    nothing else is a row of zeros.
    """
    documents = [_WORD.findall(unicodedata.normalize("NFKC", text).casefold()) for text in texts]
    stop_words = english_stop_words()
    has_content = np.array([bool(_terms(words, stop_words)) for words in documents])
    lengths = np.array([len(words) for words in documents])[has_content]
    if len(lengths) >= _MANY_TEXTS and np.median(lengths) <= _FEW_WORDS:
        stop_words = frozenset()

    counter = CountVectorizer(analyzer=lambda words: _terms(words, stop_words), dtype=np.float64)
    X = sparse.csr_array(counter.fit_transform(documents))
    idf = 0.5 + np.log((1 + len(texts)) / np.bincount(X.indices))
    X.data = (1 + np.log(X.data)) * idf[X.indices]
    return normalize(sparse.diags_array(has_content, dtype=np.float64).tocsr() @ X)


def _terms(words: list[str], stop_words: frozenset[str]) -> list[str]:
    wanted = [word for word in words if word not in stop_words and not word.isdigit()]
    return wanted + [f"{word[:5]}*" for word in wanted]
