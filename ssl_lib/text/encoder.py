"""Texts in, vectors out."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Matrix
from ssl_lib.text.boilerplate import Boilerplate, find_boilerplate, own_words
from ssl_lib.text.embedding_cache import Embedder, cached_embeddings
from ssl_lib.text.minilm import MiniLM
from ssl_lib.text.phrases import Phrases
from ssl_lib.text.sentence_embeddings import SentenceModel
from ssl_lib.text.terms import weighted_terms
from ssl_lib.text.words import Mask, Words, check_texts, split_words, visible_text

_SPARE = 2048  # columns for the terms that `fit` did not see


class TextEncoder(TransformerMixin, BaseEstimator):
    """A unit vector for each text, in any language.

    By default the vectors are sparse tf-idf, and nothing is downloaded. Every word, number and
    single letter is a term, so texts that differ in one are never copies. Letter case, spacing,
    full stops and HTML tags do not count. A word's stem is a term too, which makes "fee" like
    "fees". Stop words and pairs of words count in a short text, and fade as it grows. In a script
    without spaces, the terms are runs of one to three characters.

    Boilerplate is set aside: signatures, disclaimers and other passages that five or more texts
    share, whatever their subject. After `fit`, `boilerplate_` maps each passage to the number of
    times that it was found. If such passages are what you want to classify by, set
    `keep_boilerplate`.

    With `model="auto"`, the words are blended with the embedding from a small sentence model.
    A row is [sqrt(1 - alpha) * words, sqrt(alpha) * embedding]. By default `alpha` is larger for
    shorter texts; `alpha_` holds the value used.

    Any other `model` names a sentence-transformers model, and needs the `embeddings` extra.
    Its dense vectors are kept in the folder `cache`, by default in the user's cache.

    Either way, a text that is missing, has no word, or is only boilerplate becomes a row of zeros.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        alpha: float | None = None,
        cache: str | os.PathLike[str] | None = None,
        keep_boilerplate: bool = False,
    ) -> None:
        self.model = model
        self.alpha = alpha
        self.cache = cache
        self.keep_boilerplate = keep_boilerplate

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Find the boilerplate, learn the terms and their weights, and load any model."""
        self._fit(check_texts(X))
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Matrix:
        """`fit` and `transform`, reading the texts once."""
        texts = check_texts(X)
        return self._vectors(texts, *self._fit(texts))

    def transform(self, X: Iterable[str]) -> Matrix:
        """A row for each text. With words alone, one that has no known word is zeros.

        Terms that `fit` did not see go to spare columns. If they were dropped, a text with one
        known word would look as if it were about nothing else.
        """
        check_is_fitted(self)
        texts = check_texts(X)
        words = split_words(texts)
        own = own_words(words, self._boilerplate.covers(Phrases(words)))
        tfidf = self._tfidf(words, own) if self.alpha_ < 1 else None
        return self._vectors(texts, words, own, tfidf)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The term of each column; a star marks a stem. A model's columns are numbered."""
        check_is_fitted(self)
        names = []
        if self.alpha_ < 1:
            names += [*self.vocabulary_, *(f"<unseen {i}>" for i in range(_SPARE))]
        if self.alpha_ > 0:
            names += [f"dimension{i}" for i in range(self.sentences_.width)]
        return np.array(names, dtype=object)

    def _fit(self, texts: list[str]) -> tuple[Words, Mask, sparse.csr_array | None]:
        """The texts' words, whether each is its text's own, and the tf-idf if that is used."""
        words = split_words(texts)
        if not words.vocabulary and self.model in (None, "auto"):
            raise ValueError("No text has a word in it")
        own = self._fit_boilerplate(words)
        self._fit_model(words, own)
        return words, own, self._fit_tfidf(words, own) if self.alpha_ < 1 else None

    def _fit_model(self, words: Words, own: Mask) -> None:
        self.sentences_: Embedder
        if self.model is None:
            self.alpha_ = 0.0
        elif self.model == "auto":
            self.alpha_ = _alpha_for(words, own) if self.alpha is None else self.alpha
            self.sentences_ = MiniLM()
        else:
            self.alpha_ = 1.0
            self.sentences_ = SentenceModel(self.model)

    def _fit_tfidf(self, words: Words, own: Mask) -> sparse.csr_array:
        weights, df, terms = weighted_terms(words, own)
        self.vocabulary_ = {term: column for column, term in enumerate(terms)}
        self.idf_ = 0.5 + np.log((1 + words.n_texts) / np.pad(df, (0, _SPARE)).clip(1))
        weights.resize(words.n_texts, len(self.idf_))
        return self._unit_rows(weights, words.texts_with(own))

    def _tfidf(self, words: Words, own: Mask) -> sparse.csr_array:
        weights, _, terms = weighted_terms(words, own)
        columns = np.array(list(map(self._column, terms)), np.int32)[weights.indices]
        shape = words.n_texts, len(self.idf_)
        weights = sparse.csr_array((weights.data, columns, weights.indptr), shape)
        weights.sum_duplicates()
        known = weights[:, :-_SPARE].sum(axis=1) > 0
        return self._unit_rows(weights, words.texts_with(own) & known)

    def _vectors(
        self, texts: list[str], words: Words, own: Mask, tfidf: sparse.csr_array | None
    ) -> Matrix:
        if self.alpha_ == 0:
            return tfidf
        embeddings = self._embed(texts, words, own)
        return embeddings if tfidf is None else concatenate(tfidf, embeddings, self.alpha_)

    def _fit_boilerplate(self, words: Words) -> Mask:
        """Whether each word is its text's own."""
        phrases = Phrases(words)
        self._boilerplate = Boilerplate() if self.keep_boilerplate else find_boilerplate(phrases)
        covered = self._boilerplate.covers(phrases)
        self.boilerplate_ = phrases.passages(covered)
        return own_words(words, covered)

    def _embed(self, texts: list[str], words: Words, own: Mask) -> Matrix:
        import pooch

        if not self.keep_boilerplate:
            texts = list(map(visible_text, texts))
        for row in np.flatnonzero(words.texts_with(~own)).tolist():
            positions = words.positions(row)
            texts[row] = words.typed(positions, without=positions[~own[positions]])
        cache = Path(self.cache or pooch.os_cache("ssl_lib") / "embeddings")
        return cached_embeddings(self.sentences_, texts, cache) * words.texts_with(own)[:, None]

    def _column(self, term: str) -> int:
        if term in self.vocabulary_:
            return self.vocabulary_[term]
        return len(self.vocabulary_) + zlib.crc32(term.encode()) % _SPARE

    def _unit_rows(self, weights: sparse.csr_array, kept: Mask) -> sparse.csr_array:
        """The weights times the idf, at length 1. The rows that are not `kept` become zeros."""
        weights.data *= self.idf_[weights.indices] * kept.repeat(np.diff(weights.indptr))
        weights.eliminate_zeros()
        return unit_length(weights)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def concatenate(tfidf: sparse.csr_array, embeddings: Matrix, alpha: float) -> sparse.csr_array:
    """Rows whose products are eq. 1 of Eriguchi and Kobayashi, with embeddings for the topics.

    x_i · x_j = alpha * e_i · e_j + (1 - alpha) * w_i · w_j,   for x = [√(1 - alpha) w, √alpha e].
    A row that lacks one half is the other half alone, at length 1.
    """
    halves = [(1 - alpha) ** 0.5 * tfidf, sparse.csr_array(alpha**0.5 * embeddings)]
    return unit_length(sparse.hstack(halves, format="csr", dtype=np.float32))


def _alpha_for(words: Words, own: Mask) -> float:
    """From 0.8 for the shortest texts, which share few words, down to 0.5 for long ones."""
    lengths = np.bincount(words.text[own], minlength=1)
    median = np.median(lengths[lengths > 0]) if own.any() else 0
    return float(0.5 + 0.3 / (1 + (median / 60) ** 2))
