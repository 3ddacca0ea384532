"""Are there classes that no example shows? Only some answers can say."""

from dataclasses import dataclass

from ssl_lib.your_texts.arrivals import Arrivals
from ssl_lib.your_texts.audit import unseen_share
from ssl_lib.your_texts.given import Given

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


def estimate_unseen(given: Given, arrivals: Arrivals) -> Unseen | None:
    """From the questions that runs chose, out of all or nearly all of the present rows.

    Examples that the person brought may come from any few classes, so they only make those known.
    Questions chosen around them lean to what they do not cover, which errs toward asking more.
    """
    examples = {given.documents.keys[d]: labels for d, labels in given.examples.items()}
    rounds = {
        key: answer.round
        for key, answer in given.from_sheets.items()
        if answer.labels and key in given.chosen and key in examples
    }
    missed = {n: len(arrivals.after(n)) / given.documents.n_rows for n in set(rounds.values())}
    if 0 not in missed.values():
        return None
    counted = [examples.pop(key) for key, number in rounds.items() if missed[number] <= SMALL]
    if len(counted) < FEWEST:
        return None
    return Unseen(unseen_share(counted, list(examples.values())), len(counted))
