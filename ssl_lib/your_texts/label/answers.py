"""All that a person has said about labels: in their file, on sheets, and by naming clusters."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.label.codebook import Codebook
from ssl_lib.your_texts.label.missing_labels import refuse_likely_missing
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.sheets.errors import refuse
from ssl_lib.your_texts.sheets.kinds import AUDIT, LABELS, NAMES
from ssl_lib.your_texts.sheets.reading import Entry, Sheets
from ssl_lib.your_texts.spelling import OTHER, LabelSet, Spelling, is_name, label_key


@dataclass(frozen=True)
class Answer:
    labels: LabelSet  # empty for a skip
    where: str
    round: int = 0  # of its labels sheet, or 0 for an answer from elsewhere
    source: Literal["given", "named cluster", "audit"] = "given"


class Answers:
    """The answers, read and checked. `asked` is as in `LabelState`.

    An audit's answers never become examples: the classifier would be judged on what it had learned.
    """

    documents: Documents  # with the answered texts that have left the file
    label_rows: list[Entry]
    audit_rows: list[Entry]
    asked: set[str]
    listed: list[str]  # the class of each row of the codebook

    # By key:
    on_sheets: dict[str, Answer]  # the labels sheets
    on_audit: dict[str, Answer]

    # By document:
    given: dict[int, Answer]  # all but the audit's, with the skips
    examples: dict[int, LabelSet]  # the same less the skips: what the classifier learns from
    checked: dict[int, Answer]  # the audit's, less the skips
    final: dict[int, Answer]  # the examples and the audit's, as they stand in the table

    def __init__(
        self,
        job: LabelJob,
        corpus: Texts,
        codebook: Codebook,
        sheets: Sheets,
        asked: Collection[str] | None,
    ) -> None:
        label_rows, audit_rows, name_rows = (sheets.read(kind) for kind in (LABELS, AUDIT, NAMES))
        pasted = [entry.where for entry in audit_rows if entry.by_hand]
        refuse([f"{row}: an audit is random, so add this row to a labels sheet" for row in pasted])
        self.spelling = _spelling(job, corpus, codebook, label_rows + audit_rows, name_rows)
        self.listed = codebook.classes(self.spelling)
        self.label_rows = _without_missing(label_rows, self.spelling)
        self.audit_rows = _without_missing(audit_rows, self.spelling)
        self.on_sheets = _by_key(self.label_rows, self.spelling)
        self.on_audit = _by_key(self.audit_rows, self.spelling)
        if asked is None:
            asked = [key for entry in label_rows if not entry.by_hand for key in entry.keys]
        self.asked = set(asked)

        self.documents = sheets.documents.with_gone(sheets.gone_texts(self.label_rows + name_rows))
        self.gone_notes = sheets.gone_notes(self.label_rows + name_rows + self.audit_rows)
        self.given = self._given(corpus, name_rows)
        self.examples = {d: answer.labels for d, answer in self.given.items() if answer.labels}
        self.checked = self._checked()
        self.final = self._final()

    @property
    def classes(self) -> list[str]:
        """Those of the answers and of the codebook."""
        listed = {name for name in self.listed if label_key(name) != OTHER}
        return sorted(listed.union(self.answered_classes))

    @property
    def answered_classes(self) -> list[str]:
        labels = {label for answer in self.final.values() for label in answer.labels}
        return sorted(label for label in labels if label_key(label) != OTHER)

    def _given(self, corpus: Texts, name_rows: list[Entry]) -> dict[int, Answer]:
        """A sheet comes first, then the row's own label, then a copy's, then a cluster's name."""
        keys = self.documents.keys
        in_file = _in_file(corpus, self.documents, self.spelling)
        of_copies = {keys[d]: answer for d, answer in in_file.items()}
        of_clusters = _of_clusters(name_rows, self.spelling)
        given = {}
        for d, key in enumerate(keys):
            inherited = of_copies.get(key) or of_clusters.get(key)
            offered = [a for a in (self.on_sheets.get(key), in_file.get(d), inherited) if a]
            labelled = [answer for answer in offered if answer.labels]
            if offered:
                given[d] = labelled[0] if labelled else offered[0]
        return given

    def _checked(self) -> dict[int, Answer]:
        checked = {}
        for d, key in enumerate(self.documents.keys):
            answer = self.on_audit.get(key)
            if answer and answer.labels:
                checked[d] = Answer(answer.labels, answer.where, source="audit")
        return checked

    def _final(self) -> dict[int, Answer]:
        """An audited text may be an example too, but only if a round asked about it.

        A person would choose the audit's misses, and so leave it with too many hits.
        """
        final = self.checked | {d: self.given[d] for d in self.examples}
        faults = {}
        for d in self.checked.keys() & self.examples.keys():
            audit, answer, key = self.checked[d], self.given[d], self.documents.keys[d]
            if answer.source == "named cluster":
                final[d] = audit
            elif key not in self.asked:
                faults[key] = (
                    f"{answer.where} labels a text of the audit ({audit.where}), which would make "
                    "the accuracy look too high. Clear that label; or, to learn from the whole "
                    "audit and give it up, rename its sheet to begin with labels"
                )
            elif audit.labels != answer.labels:
                faults[key] = _disagreement(audit, answer)
        refuse(sorted(faults.values()))
        return final


def _spelling(
    job: LabelJob, corpus: Texts, codebook: Codebook, rows: list[Entry], name_rows: list[Entry]
) -> Spelling:
    typed = [label for label in corpus.labels if label]
    typed += [entry.answer for entry in rows + name_rows]
    names = [code.name for code in codebook.codes]
    spelling = Spelling(typed, job.label_separator, job.missing_labels, names)
    if job.missing_labels is None:
        refuse_likely_missing(corpus, rows, spelling)
    return spelling


def _without_missing(entries: list[Entry], spelling: Spelling) -> list[Entry]:
    """The rows, with any answer that only says "no label" cleared."""
    return [replace(e, answer="") if spelling.is_blank(e.answer) else e for e in entries]


def _by_key(entries: Iterable[Entry], spelling: Spelling) -> dict[str, Answer]:
    """Each text's answer. A label prevails over a skip, and two labels must agree."""
    answers: dict[str, Answer] = {}
    faults = []
    for entry in entries:
        if not entry.answer:
            continue
        try:
            answer = Answer(spelling.labels(entry.answer), entry.where, entry.round)
        except ValueError as error:
            faults.append(f"{entry.where}: {error}")
            continue
        for key in entry.keys:
            earlier = answers.get(key)
            if earlier is None or not earlier.labels:
                answers[key] = answer
            elif answer.labels and answer.labels != earlier.labels:
                faults.append(_disagreement(answer, earlier))
    refuse(faults)
    return answers


def _in_file(corpus: Texts, documents: Documents, spelling: Spelling) -> dict[int, Answer]:
    """The answers in the file's own column of labels, by document."""
    answers, faults = {}, []
    for label, place, d in zip(corpus.labels, corpus.table.places, documents.of_row, strict=True):
        if not label or spelling.is_blank(label):
            continue
        where = f"{corpus.table.path.name}, {place}"
        try:
            answers[int(d)] = Answer(spelling.labels(label), where)
        except ValueError as error:
            faults.append(f"{where}: {error}")
    refuse(faults)
    return answers


def _of_clusters(name_rows: Sequence[Entry], spelling: Spelling) -> dict[str, Answer]:
    """A cluster's name labels the typical texts on its row."""
    return {
        key: Answer((spelling.respelt(entry.answer),), entry.where, source="named cluster")
        for entry in name_rows
        if is_name(entry.answer)
        for key in entry.keys
    }


def _disagreement(one: Answer, other: Answer) -> str:
    return (
        f"{one.where} says {'; '.join(one.labels)!r}, but {other.where} says "
        f"{'; '.join(other.labels)!r} of the same text. Change or clear one"
    )
