"""Texts in, vectors out."""

import os
import warnings
import zlib
from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Matrix
from ssl_lib.text.blend import concatenate, default_alpha
from ssl_lib.text.boilerplate import Boilerplate, find_boilerplate, own_words
from ssl_lib.text.embedding_cache import Embedder, cached_embeddings
from ssl_lib.text.language import is_english
from ssl_lib.text.minilm import MiniLM, ModelUnavailableError, lexicon
from ssl_lib.text.phrases import Phrases
from ssl_lib.text.sentence_embeddings import SentenceModel
from ssl_lib.text.terms import weighted_terms
from ssl_lib.text.words import Mask, Words, check_texts, split_words, visible_text

_SPARE = 2048  # columns for the terms that `fit` did not see
_WORDS = (None, "words")
_BUILT_IN = (*_WORDS, "auto", "blend")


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

    `model="auto"` blends those words with the embedding from a small English sentence model, which
    is downloaded once (24 MB). A row is then [√(1 - alpha) words, √alpha embedding], and sparse.
    It uses words alone if under two thirds of the texts in `fit` are English, or, with a warning,
    if the model cannot be downloaded. `model="blend"` never does: it raises an `OSError` instead.

    Any other `model` names a sentence-transformers model or its folder, and needs the `embeddings`
    extra. Its rows are dense, and hold no words unless you set `alpha`. It reads `prompt` before
    each text: by default "query: " for the E5 models, or else any that the model has for
    classification or clustering.

    `alpha` is the embedding's weight, from 0 to 1. For the small model it is by default 0.8 for the
    shortest texts, and falls to 0.5 for long ones. Embeddings are kept in the folder `cache`, by
    default in the user's cache.

    After `fit`, `model_` is "words", "blend" or the model's name, and `alpha_` the weight used.
    `fallback_` says why "auto" chose words: "language" or "unavailable". Otherwise it is None.

    A text that is missing, has no word, or is only boilerplate always becomes a row of zeros.
    """

    sentences_: Embedder
    fallback_: Literal["language", "unavailable"] | None

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        alpha: float | None = None,
        prompt: str | None = None,
        cache: str | os.PathLike[str] | None = None,
        keep_boilerplate: bool = False,
    ) -> None:
        self.model = model
        self.alpha = alpha
        self.prompt = prompt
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
        self._check_parameters()
        words = split_words(texts)
        if not words.vocabulary and self.model in _BUILT_IN:
            raise ValueError("No text has a word in it")
        own = self._fit_boilerplate(words)
        self._fit_model(words, own)
        return words, own, self._fit_tfidf(words, own) if self.alpha_ < 1 else None

    def _check_parameters(self) -> None:
        if self.alpha is not None and not 0 <= self.alpha <= 1:
            raise ValueError(f"alpha must lie in [0, 1], not {self.alpha}")
        if self.alpha and self.model in _WORDS:
            raise ValueError('alpha is the weight of an embedding, so it needs model="auto"')
        if self.prompt is not None and self.model in _BUILT_IN:
            raise ValueError("prompt is for a sentence-transformers model, given by its name")

    def _fit_model(self, words: Words, own: Mask) -> None:
        """Settle `model_`, `alpha_` and `fallback_`."""
        self.model_, self.alpha_, self.fallback_ = "words", 0.0, None
        if self.model is None or self.model == "words" or self.alpha == 0:
            return
        if self.model not in _BUILT_IN:
            self.sentences_ = SentenceModel(self.model, self.prompt)
            self.model_, usual_alpha = os.fspath(self.model), 1.0
        else:
            self.fallback_ = self._why_not_blend(words, own) if self.model == "auto" else None
            if self.fallback_:
                return
            self.sentences_ = MiniLM()
            self.model_, usual_alpha = "blend", default_alpha(words, own)
        self.alpha_ = usual_alpha if self.alpha is None else float(self.alpha)

    @staticmethod
    def _why_not_blend(words: Words, own: Mask) -> Literal["language", "unavailable"] | None:
        try:
            if not is_english(words, own, lexicon):
                return "language"
            MiniLM()
        except ModelUnavailableError as error:
            warnings.warn(f"{error}. TextEncoder uses words alone", stacklevel=5)
            return "unavailable"
        return None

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
        kept = words.texts_with(own)
        if self.alpha_ == 0:
            kept &= weights[:, :-_SPARE].sum(axis=1) > 0
        return self._unit_rows(weights, kept)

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
        if not self.keep_boilerplate:
            texts = list(map(visible_text, texts))
        for row in np.flatnonzero(words.texts_with(~own)).tolist():
            positions = words.positions(row)
            texts[row] = words.typed(positions, without=positions[~own[positions]])
        embeddings = cached_embeddings(self.sentences_, texts, self.cache)
        embeddings[~words.texts_with(own)] = 0
        return embeddings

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
