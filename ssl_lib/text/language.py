"""Whether a corpus is English enough for a sentence model that knows no other language."""

from collections.abc import Callable, Container
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_lib.text.tfidf import english_stop_words
from ssl_lib.text.words import Mask, Words

TEXTS = 2 / 3  # the share of the texts that must be English
# Of English texts' letters, about 0.9 are in words that the model knows whole. French has 0.35.
KNOWN_LETTERS = 0.6
# Of English prose's words, 0.2 to 0.3 are stop words of three letters or more. Italian has 0.03.
STOP_WORDS = 0.12


def is_english(words: Words, own: Mask, lexicon: Callable[[], Container[str]]) -> bool:
    """Whether most texts are made of English words, or else have English grammar.

    The first test passes titles and keywords, and the second jargon and typing mistakes. Only a
    text's `own` words count. `lexicon` is not called for a corpus in another script.
    """
    vocabulary, stop = words.vocabulary, english_stop_words()
    letters = np.array([len(word) if any(map(str.isalpha, word)) else 0 for word in vocabulary])

    def total(per_word: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(words.text[own], per_word[words.word[own]], words.n_texts)

    n_letters, n_words = total(letters), total(np.sign(letters))
    n_stop_words = total(np.array([len(word) > 2 and word in stop for word in vocabulary], float))

    def mostly(known: Mask) -> bool:
        english = total(letters * known) >= KNOWN_LETTERS * n_letters
        english |= n_stop_words >= STOP_WORDS * n_words
        return bool(n_words.any() and english[n_words > 0].mean() >= TEXTS)

    is_ascii = np.array([word.isascii() for word in vocabulary])
    if not mostly(is_ascii):
        return False
    known_words = lexicon()
    return mostly(is_ascii & np.array([word in known_words for word in vocabulary]))
