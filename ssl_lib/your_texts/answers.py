"""What a person's labels say: from their file, their sheets, and the clusters that they named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.sheets import Entry, refuse
from ssl_lib.your_texts.spelling import SKIP, LabelSet, Spelling, label_key


@dataclass(frozen=True)
class Answer:
    labels: LabelSet
    where: str
    round: int
    source: str = "given"

    def against(self, other: "Answer") -> str:
        """The fault, if the two differ about one text."""
        return (
            f"{self.where} says {'; '.join(self.labels)!r}, but {other.where} says "
            f"{'; '.join(other.labels)!r} of the same text. Change or clear one"
        )


def by_key(entries: Iterable[Entry], spelling: Spelling) -> dict[str, Answer]:
    """Each document's answer. A label prevails over a skip, and two labels must agree."""
    answers: dict[str, Answer] = {}
    faults = []
    for entry in (entry for entry in entries if entry.answer):
        try:
            labels = spelling(entry.answer)
        except ValueError as error:
            faults.append(f"{entry.where}: {error}")
            continue
        answer = Answer(labels, entry.where, entry.round)
        for key in entry.keys:
            earlier = answers.get(key)
            if earlier is None or not earlier.labels:
                answers[key] = answer
            elif labels and labels != earlier.labels:
                faults.append(answer.against(earlier))
    refuse(faults)
    return answers


def given_labels(
    corpus: Texts,
    documents: Documents,
    from_sheets: dict[str, Answer],
    names: Sequence[Entry],
    spelling: Spelling,
) -> dict[int, Answer]:
    """The answer for each document that has one. A sheet corrects the file, and either a name."""
    found = {
        key: Answer((spelling.respelt(entry.answer),), entry.where, 0, "named cluster")
        for entry in names
        if label_key(entry.answer) not in ("", SKIP)
        for key in entry.keys
    }
    own, faults = {}, []
    for label, place, d in zip(corpus.labels, corpus.table.places, documents.of_row, strict=True):
        if not label or spelling.is_blank(label):
            continue
        where = f"{corpus.table.path.name}, {place}"
        try:
            own[int(d)] = found[documents.keys[d]] = Answer(spelling(label), where, 0)
        except ValueError as error:
            faults.append(f"{where}: {error}")
    refuse(faults)
    given = {}
    for document, key in enumerate(documents.keys):
        offered = [a for a in (from_sheets.get(key), own.get(document), found.get(key)) if a]
        if offered:
            given[document] = next((answer for answer in offered if answer.labels), offered[0])
    return given
