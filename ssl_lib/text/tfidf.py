"""English text as stems, and stems as tf-idf vectors."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from functools import cache

from scipy import sparse

from ssl_lib._utils.progress import progress

Tokens = Sequence[Sequence[str]]

# scikit-learn's list also holds these nouns, which can be what a text is about.
_NOUNS = frozenset(
    {"amount", "bill", "bottom", "detail", "fire", "front", "interest", "mill", "mine", "name"}
    | {"part", "side", "system", "top"}
)
_WORD = re.compile(r"[^\W\d_]{2,}")


def english_stop_words() -> frozenset[str]:
    """scikit-learn's English stop words, less the nouns among them."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS - _NOUNS)


def tokenize(texts: Iterable[str], *, stop_words: Set[str] | None = None) -> list[list[str]]:
    """Each English text as the Porter stems of its words, without stop words.

    A word is a run of two or more letters, in lower case. Numbers are dropped.
    """
    from nltk.stem.porter import PorterStemmer

    if isinstance(texts, str):
        raise ValueError("texts must be a list of texts, not one string")
    stop = english_stop_words() if stop_words is None else stop_words
    stem = cache(PorterStemmer().stem)
    tokens = []
    for row, text in enumerate(progress(texts, "Stems")):
        if not isinstance(text, str):
            raise ValueError(f"texts has {text!r} in row {row}, which is not a string")
        words = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
        tokens.append([stem(word) for word in words if word not in stop])
    return tokens


def check_tokens(tokens: Tokens) -> None:
    """Refuse raw texts where stems are wanted: they would be read letter by letter."""
    if any(isinstance(document, str) for document in tokens):
        raise ValueError("tokens must hold a list of words for each document: call tokenize first")


def tfidf(tokens: Tokens) -> tuple[sparse.csr_array, list[str]]:
    """Unit-length tf-idf rows, and the stem of each column.

    The weight of stem t in document d is count(t, d) * (1 + ln(n / df(t))).
    A document with no stems is a row of zeros.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    check_tokens(tokens)
    vectorizer = TfidfVectorizer(analyzer=list, smooth_idf=False)
    X = sparse.csr_array(vectorizer.fit_transform(tokens))
    return X, list(vectorizer.get_feature_names_out())
