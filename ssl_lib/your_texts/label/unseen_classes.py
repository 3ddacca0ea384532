"""The share of documents in classes that no example shows."""

from dataclasses import dataclass

from ssl_lib.classification.audit import good_turing
from ssl_lib.your_texts.label.answers import Answers
from ssl_lib.your_texts.sheets.new_rows import Arrivals

SMALL = 0.05  # a share of the rows that is not worth another round
FEWEST = 10  # answers, for an estimate


@dataclass(frozen=True)
class Unseen:
    """The estimated share of rows in classes with no example, and the answers that it rests on."""

    share: float
    n_answers: int

    @property
    def is_small(self) -> bool:
        return self.share <= SMALL and self.n_answers >= 1 / SMALL


def estimate_unseen(answers: Answers, arrivals: Arrivals) -> Unseen | None:
    """The Good–Turing estimate, or None if too few answers stand for the whole file.

    An answer does so if a round chose its question out of nearly all the present rows. Examples
    that the person brought may come from any few classes, so they only make those classes known.
    """
    documents = answers.documents
    examples = {documents.keys[d]: labels for d, labels in answers.examples.items()}
    round_of = {
        key: answer.round
        for key, answer in answers.on_sheets.items()
        if answer.labels and key in answers.asked and key in examples
    }
    added_since = {n: len(arrivals.after(n)) / documents.n_rows for n in set(round_of.values())}
    if 0 not in added_since.values():  # the newest rows may hold any class
        return None
    sampled = {key for key, number in round_of.items() if added_since[number] <= SMALL}
    if len(sampled) < FEWEST:
        return None
    sample = [labels for key, labels in examples.items() if key in sampled]
    others = [labels for key, labels in examples.items() if key not in sampled]
    return Unseen(good_turing(sample, others), len(sample))
