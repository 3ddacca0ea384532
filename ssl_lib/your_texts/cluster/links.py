"""A person's answers about pairs, as must-links and cannot-links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssl_lib import ConstrainedClustering, InfeasibleError
from ssl_lib._utils.validation import Ints
from ssl_lib.io.table import plain
from ssl_lib.your_texts.documents import Documents, excerpt
from ssl_lib.your_texts.sheets.errors import AnswerError, refuse
from ssl_lib.your_texts.sheets.reading import Entry

_WORDS = {
    "same": ("same", "s", "yes", "y", "同じ"),
    "different": ("different", "diff", "d", "no", "n", "違う"),
    "skip": ("skip",),
}
_MEANING = {word: meaning for meaning, words in _WORDS.items() for word in words}
_LISTED = 30  # answers in one message


@dataclass(frozen=True)
class Link:
    meaning: str  # same, different or skip
    pair: tuple[int, int]  # documents
    where: str


class Links:
    """The answers on the sheets of pairs.

    `must`, `cannot` and `skipped` have a row of two documents for each. `answered` omits the skips.
    """

    def __init__(self, entries: Sequence[Entry], documents: Documents) -> None:
        self.documents = documents
        links = _read_links(entries, documents)
        self.answered = [link for link in links if link.meaning != "skip"]
        self.must = _pairs(links, "same")
        self.cannot = _pairs(links, "different")
        self.skipped = _pairs(links, "skip")

    def overruled(self, ids: Ints) -> list[Link]:
        """The answers that these clusters do not follow."""

        def is_followed(link: Link) -> bool:
            i, j = link.pair
            return ids[i] == ids[j] if link.meaning == "same" else ids[i] != ids[j]

        return [link for link in self.answered if not is_followed(link)]

    def refuse_infeasible(self, n_clusters: int | None) -> None:
        """Refuse answers that contradict each other, or that need more clusters."""
        self._check(None)  # first with no count, so that a contradiction is not blamed on it
        if n_clusters is not None:
            self._check(n_clusters)

    def explain(self, error: InfeasibleError, n_clusters: int | None) -> ValueError:
        """The error in terms of the sheets: which answers contradict each other."""
        involved, rows = set(error.documents), []
        for link in self.answered:
            if involved.issuperset(link.pair):
                one, other = (excerpt(self.documents.texts[d], 50) for d in link.pair)
                rows.append(f"{one!r} and {other!r}, in {link.where}: {link.meaning}")
        if not rows:
            return error
        if len(rows) > _LISTED:
            rows = [*rows[:_LISTED], "…"]
        advice = "Change one, or set `error_rate` to 0.1 to let the texts decide."
        if n_clusters:
            advice += f" Or they may need more than the {n_clusters} of `n_clusters`."
        return AnswerError(["\n".join(["These answers cannot all hold:", *rows, advice])])

    def _check(self, n_clusters: int | None) -> None:
        model = ConstrainedClustering(n_clusters)
        try:
            model.check_links(len(self.documents), must_link=self.must, cannot_link=self.cannot)
        except InfeasibleError as error:
            raise self.explain(error, n_clusters) from None


def _read_links(entries: Sequence[Entry], documents: Documents) -> list[Link]:
    links, faults = [], []
    for entry in entries:
        if meaning := _MEANING.get(plain(entry.answer)):
            i, j = (documents.first[key] for key in entry.keys)
            links.append(Link(meaning, (i, j), entry.where))
        elif entry.answer:
            faults.append(f"{entry.where}: {entry.answer!r} is not same, different or skip")
    refuse(faults)
    return links


def _pairs(links: Sequence[Link], meaning: str) -> Ints:
    pairs = [link.pair for link in links if link.meaning == meaning]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)
