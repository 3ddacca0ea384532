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

    `model` names a sentence-transformers model or its folder, and needs the `embeddings` extra.
    Its dense vectors are kept in the folder `cache`, by default in the user's cache.

    Either way, a text that is missing, has no word, or is only boilerplate becomes a row of zeros.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        cache: str | os.PathLike[str] | None = None,
        keep_boilerplate: bool = False,
    ) -> None:
        self.model = model
        self.cache = cache
        self.keep_boilerplate = keep_boilerplate

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Find the boilerplate. Then learn the terms and their weights, or load the model."""
        if self.model is None:
            self.fit_transform(X)
        else:
            self._fit_boilerplate(split_words(check_texts(X)))
            self.sentences_ = SentenceModel(self.model)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Matrix:
        """`fit` and `transform`, reading the texts once."""
        texts = check_texts(X)
        if self.model is not None:
            return self.fit(texts).transform(texts)
        words = split_words(texts)
        if not words.vocabulary:
            raise ValueError("No text has a word in it")
        own = self._fit_boilerplate(words)
        weights, df, terms = weighted_terms(words, own)
        self.vocabulary_ = {term: column for column, term in enumerate(terms)}
        self.idf_ = 0.5 + np.log((1 + len(texts)) / np.pad(df, (0, _SPARE)).clip(1))
        weights.resize(len(texts), len(self.idf_))
        return self._unit_rows(weights, words.texts_with(own))

    def transform(self, X: Iterable[str]) -> Matrix:
        """A row for each text; one with no known word is zeros.

        Terms that `fit` did not see go to spare columns. If they were dropped, a text with one
        known word would look as if it were about nothing else.
        """
        check_is_fitted(self)
        texts = check_texts(X)
        words = split_words(texts)
        own = own_words(words, self._boilerplate.covers(Phrases(words)))
        if self.model is not None:
            return self._embed(texts, words, own)
        weights, _, terms = weighted_terms(words, own)
        columns = np.array(list(map(self._column, terms)), np.int32)[weights.indices]
        shape = len(texts), len(self.idf_)
        weights = sparse.csr_array((weights.data, columns, weights.indptr), shape)
        weights.sum_duplicates()
        known = weights[:, :-_SPARE].sum(axis=1) > 0
        return self._unit_rows(weights, words.texts_with(own) & known)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The term of each column; a star marks a stem. A model's columns are numbered."""
        check_is_fitted(self)
        if self.model is None:
            return np.array([*self.vocabulary_, *(f"<unseen {i}>" for i in range(_SPARE))], object)
        return np.array([f"dimension{i}" for i in range(self.sentences_.width)], dtype=object)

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
        return self.sentences_.encode(texts, cache) * words.texts_with(own)[:, None]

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
