"""Boilerplate: wording that many texts share, and that says nothing of their subject.

A phrase, which is a short line or a few words in a row, is boilerplate if

- at least REPEATS distinct texts have it;
- those texts have words of their own besides, as texts filled into a template do not; and
- without it they are not much more alike than any two texts, as those with one subject line are.

A *placeholder* is a whole text that stands in for a missing one: "[No abstract available]".
"""

import re
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import ratio, with_entries
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.text.phrases import Hashes, Phrases
from ssl_lib.text.words import Mask, Words, ranges

REPEATS = 5
ALIKE, LUCK = 1.4, 15  # m texts share a subject if ALIKE + LUCK / m times as alike as any two
COMMON_ENDING = 0.05  # of the texts; fewer may end alike by chance, as in "what can I do?"
RARE = 0.02  # the share of the texts that have a rare word, at most
OPENING = 60  # of its own words, by which a text's subject is judged
SENTENCE = 3  # words; anything shorter that stands alone is an answer, such as "no"

_FIELD = "(description|text|content|body|message|post|comment|transcript)"
_PLACEHOLDER = re.compile(
    r"^[\[(<{].*[\])>}]\.?$|\b(abstract|summary|résumé|resumen|zusammenfassung)\b|抄録|摘要"
    rf"|^no {_FIELD} (is |was )?(available|provided|given)|^({_FIELD} )?(not |un)available\W*$"
    rf"|^this {_FIELD} (has no content|(was|has been) (deleted|removed))",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Boilerplate:
    """The hashes of the phrases and of the placeholders that a corpus was found to have."""

    phrases: Hashes = field(default_factory=lambda: np.empty(0, np.uint64))
    placeholders: Hashes = field(default_factory=lambda: np.empty(0, np.uint64))

    def covers(self, phrases: Phrases) -> Mask:
        """Whether each word is boilerplate."""
        words = phrases.words
        found = np.flatnonzero(_positions(phrases.hashes, self.phrases) >= 0)
        found = found[words.lengths[words.text[phrases.starts[found]]] >= SENTENCE]
        placeholder = np.isin(phrases.text_hashes, self.placeholders)
        return phrases.words_in(found) | placeholder[words.text]


def find_boilerplate(phrases: Phrases) -> Boilerplate:
    _, distinct, copies = np.unique(phrases.text_hashes, return_index=True, return_counts=True)
    filled = phrases.words.lengths[distinct] > 0
    distinct, copies = distinct[filled], copies[filled]
    hashes, holders, covered = _repeated_phrases(phrases, distinct)
    if len(hashes):
        hashes = hashes[_says_nothing(phrases, holders, covered, distinct)]
    return Boilerplate(hashes, phrases.text_hashes[_placeholders(phrases, distinct, copies)])


def _repeated_phrases(phrases: Phrases, distinct: Ints) -> tuple[Hashes, sparse.csr_array, Mask]:
    """Their hashes, the matrix of phrases by the texts that have them, and the words covered."""
    ordered = np.sort(phrases.hashes)
    earlier, later = ordered[: 1 - REPEATS], ordered[REPEATS - 1 :]
    hashes = np.unique(later[earlier == later])
    phrase = _positions(phrases.hashes, hashes)
    found = np.flatnonzero(phrase >= 0)
    phrase, starts, ends = phrase[found], phrases.starts[found], phrases.ends[found]

    shape = len(hashes), phrases.words.n_texts
    holders = sparse.csr_array((np.ones(len(phrase)), (phrase, phrases.words.text[starts])), shape)
    holders = (holders[:, distinct] > 0).astype(np.float32)
    frequency = np.diff(holders.indptr)[phrase]

    # A phrase that overlaps a far commoner one is that one and a word more: the last word of some
    # tickets before a signature, or the 404 in a standard message. That word is to stay.
    lengths, at_word = ends - starts, np.zeros(len(phrases.words.word), frequency.dtype)
    positions = ranges(starts, lengths)
    np.maximum.at(at_word, positions, frequency.repeat(lengths))
    commonest = np.maximum.reduceat(at_word[positions], lengths.cumsum() - lengths)
    needed = np.maximum(REPEATS, phrases.is_ending[found] * COMMON_ENDING * len(distinct))
    repeated = (frequency >= needed) & (2 * frequency > commonest)
    kept = np.unique(phrase[repeated])
    return hashes[kept], holders[kept], phrases.words_in(found[repeated])


def _says_nothing(
    phrases: Phrases, holders: sparse.csr_array, covered: Mask, distinct: Ints
) -> Mask:
    """For each phrase, whether its texts have words of their own, on no one subject."""
    words = phrases.words
    own = ~covered & ~phrases.is_variable[words.word]
    before = np.append(0, own.cumsum())
    own &= before[:-1] < (before[words.starts[:-1]] + OPENING).repeat(words.lengths)
    has = words.counts(own)[distinct]
    has.eliminate_zeros()
    has = (has > 0).astype(np.float32)
    df = has.sum(axis=0)
    idf = np.log(len(distinct) / df.clip(1))
    everyone = sparse.csr_array(df[None, :])

    # The phrases of one passage have the same texts, and need only one test.
    signature = holders @ np.random.default_rng(0).random(len(distinct))
    _, first, group = np.unique(signature, return_index=True, return_inverse=True)
    counts, sizes = holders[first] @ has, np.diff(holders.indptr)[first]
    varying = counts @ (df <= len(distinct) / 2) / sizes
    rare = counts @ (df <= max(2, RARE * len(distinct))) / sizes
    # What is filled into a template is a word or two, or comes from a short list.
    free_text = (varying >= SENTENCE) & (rare >= 1 / 3)
    usual = _likeness(everyone, np.array([len(distinct)]), idf)
    by_chance = usual * (ALIKE + LUCK / sizes)
    return (free_text & (_likeness(counts, sizes, idf) <= by_chance))[group]


def _likeness(counts: sparse.csr_array, sizes: Ints, idf: Floats) -> Floats:
    """For each group of texts, the share of one text's words that another has too, by idf².

    `counts` says how many of a group's texts have each word. A word that nearly all have is left
    out, since it is most likely more of the boilerplate.
    """
    size, count = sizes.repeat(np.diff(counts.indptr)), counts.data
    present = count * (count <= 0.8 * size)
    shared = present * ratio(count - 1.0, size - 1.0)
    return ratio(with_entries(counts, shared) @ idf**2, with_entries(counts, present) @ idf**2)


def _placeholders(phrases: Phrases, distinct: Ints, copies: Ints) -> list[int]:
    """Texts with many copies that are unusually short, and worded as a placeholder is.

    Shortness alone would not do, since "Cancel my subscription" may be the commonest ticket.
    """
    words, lengths = phrases.words, phrases.words.lengths[distinct]
    if not (copies >= REPEATS).any():
        return []
    short = distinct[(copies >= REPEATS) & (lengths < np.median(lengths) / 2)].tolist()
    return [text for text in short if _PLACEHOLDER.search(words.typed(words.positions(text)))]


def own_words(words: Words, covered: Mask) -> Mask:
    """The words that are not covered, less the names within boilerplate, as in "Dear Ann,".

    A name is a few words after boilerplate that begin a line, or that more boilerplate follows. A
    text always keeps its longest run of uncovered words.
    """
    starts, ends = words.runs(~covered)
    lengths, text = ends - starts, words.text[starts]
    longest = np.zeros(words.n_texts, lengths.dtype)
    np.maximum.at(longest, text, lengths)
    after, before = starts > words.starts[text], ends < words.starts[text + 1]
    begins_line = words.line[starts] != words.line[starts - 1]
    is_name = after & (begins_line | before) & (lengths <= SENTENCE) & (lengths < longest[text])
    own = ~covered
    own[ranges(starts[is_name], lengths[is_name])] = False
    return own


def _positions(hashes: Hashes, among: Hashes) -> Ints:
    """Where each hash stands `among` the others, or -1."""
    import pandas as pd

    return pd.Index(among).get_indexer(hashes)
