"""A person's answers about pairs, as links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import Ints
from ssl_lib.clustering.belief_propagation import gather
from ssl_lib.clustering.graph_colouring import colour
from ssl_lib.constraints import InfeasibleError, check_links
from ssl_lib.io.table import plain
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.report import excerpt
from ssl_lib.your_texts.sheets import AnswerError, Entry, refuse

_MEANINGS = {
    "same": ("same", "s", "yes", "y", "同じ"),
    "different": ("different", "diff", "d", "no", "n", "違う"),
    "skip": ("skip",),
}
_MEANING = {word: meaning for meaning, words in _MEANINGS.items() for word in words}


@dataclass(frozen=True)
class Link:
    meaning: str
    pair: tuple[int, int]
    where: str


def read_pairs(entries: Sequence[Entry], documents: Documents) -> list[Link]:
    answered = [entry for entry in entries if entry.answer]
    refuse(
        [
            f"{entry.where}: {entry.answer!r} is not same, different or skip"
            for entry in answered
            if plain(entry.answer) not in _MEANING
        ]
    )
    first = documents.first
    return [
        Link(_MEANING[plain(e.answer)], (first[e.keys[0]], first[e.keys[1]]), e.where)
        for e in answered
    ]


def pairs_of(links: Sequence[Link], meaning: str) -> Ints:
    pairs = [link.pair for link in links if link.meaning == meaning]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def refuse_infeasible(links: Sequence[Link], documents: Documents, n_clusters: int | None) -> None:
    """Refuse answers that contradict each other, or that need more clusters. It takes no model."""
    n = len(documents.keys)
    try:
        must, cannot = check_links(pairs_of(links, "same"), pairs_of(links, "different"), n)
    except InfeasibleError as error:
        raise by_row(error, links, documents, None) from None
    if n_clusters is None:
        return
    evidence = gather(np.arange(n), must, cannot, 0)
    no_preference = np.zeros((evidence.n_units, n_clusters), np.float32)
    try:
        colour(no_preference, evidence.apart, evidence.of_row, np.random.default_rng(0))
    except InfeasibleError as error:
        raise by_row(error, links, documents, n_clusters) from None


def by_row(
    error: InfeasibleError, links: Sequence[Link], documents: Documents, n_clusters: int | None
) -> ValueError:
    """The error in terms of the sheets: which answers contradict each other."""
    involved, rows = set(error.documents), []
    for link in links:
        if link.meaning != "skip" and involved.issuperset(link.pair):
            one, other = (excerpt(documents.texts[d], 50) for d in link.pair)
            rows.append(f"{one!r} and {other!r}, in {link.where}: {link.meaning}")
    if not rows:
        return error
    if len(rows) > 30:
        rows[30:] = ["…"]
    advice = "Change one, or set `error_rate` to 0.1 to let the texts decide."
    if n_clusters:
        advice += f" Or they may need more than the {n_clusters} of `n_clusters`."
    return AnswerError(["\n".join(["These answers cannot all hold:", *rows, advice])])
