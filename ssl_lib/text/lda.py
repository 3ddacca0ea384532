"""Latent Dirichlet allocation by collapsed Gibbs sampling."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, check_count
from ssl_lib.text.tfidf import Tokens, check_tokens


@dataclass(frozen=True, eq=False)
class TopicModel:
    """A fitted LDA: `topics` is documents by topics, and `words` is topics by `vocabulary`."""

    topics: Floats
    words: Floats
    vocabulary: list[str]
    _sampler: Any = field(repr=False)

    def perplexity(self, held_out: Tokens, *, iterations: int = 50) -> float:
        """Perplexity on unseen documents, by completing them.

        Every second known word gives a document's topics, and the words between are scored.
        Scoring the very words that gave the topics would favour more topics without end.
        """
        check_tokens(held_out)
        column = {word: i for i, word in enumerate(self.vocabulary)}
        known = [[word for word in document if word in column] for document in held_out]
        known = [document for document in known if len(document) > 1]
        if not known:
            raise ValueError("No held-out document has two words that the model knows")
        halves = [self._sampler.make_doc(document[::2]) for document in known]
        topics, _ = self._sampler.infer(halves, iterations, workers=1)
        likelihoods = [
            theta @ self.words[:, [column[word] for word in document[1::2]]]
            for theta, document in zip(_distributions(topics), known, strict=True)
        ]
        return float(np.exp(-np.log(np.concatenate(likelihoods)).mean()))


def fit_topics(
    tokens: Tokens,
    n_topics: int,
    *,
    iterations: int = 200,
    topic_prior: float = 0.1,
    word_prior: float = 0.01,
    min_documents: int = 2,
    random_state: int = 0,
) -> TopicModel:
    """Fit LDA with fixed symmetric priors, on the stems found in `min_documents` or more.

    A document with none of those stems gets the prior: equal shares of every topic.
    """
    import tomotopy

    check_tokens(tokens)
    check_count(n_topics, "n_topics")
    if n_topics >= 2**15:
        raise ValueError(f"n_topics may be at most {2**15 - 1:,}, the sampler's limit")
    check_count(iterations, "iterations")
    check_count(random_state, "random_state", least=0)
    if not (0 < topic_prior < np.inf and 0 < word_prior < np.inf):
        raise ValueError(f"The priors must be positive, not {topic_prior} and {word_prior}")
    frequency = Counter(word for document in tokens for word in set(document))
    kept = {word for word, count in frequency.items() if count >= min_documents}
    documents = [[word for word in document if word in kept] for document in tokens]
    rows = [row for row, document in enumerate(documents) if document]
    if not rows:
        raise ValueError(f"No word occurs in {min_documents} or more documents")

    sampler = tomotopy.LDAModel(k=n_topics, alpha=topic_prior, eta=word_prior, seed=random_state)
    sampler.optim_interval = 0  # or tomotopy would refit the prior
    for row in rows:
        sampler.add_doc(documents[row])
    with progress(None, "Topics", iterations) as bar:
        # The chain depends on the number of workers. The callback also lets Ctrl-C through.
        sampler.train(
            iterations,
            1,
            callback_interval=1,
            callback=lambda _, done, __: bar.update(done - bar.n),
        )

    topics = np.full((len(documents), n_topics), 1 / n_topics)
    topics[rows] = _distributions([document.get_topic_dist() for document in sampler.docs])
    words = _distributions([sampler.get_topic_word_dist(topic) for topic in range(n_topics)])
    return TopicModel(topics, words, list(sampler.used_vocabs), sampler)


def _distributions(rows: Any) -> Floats:
    """tomotopy's float32 rows, summing to 1 in float64."""
    values = np.array(rows, dtype=np.float64)
    return values / values.sum(axis=1, keepdims=True)
