"""All that a person has said about labels, read and checked. It takes no model."""

from collections.abc import Collection
from dataclasses import replace

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts import markers
from ssl_lib.your_texts.answers import Answer, by_key, given_labels
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.sheets import AUDIT, LABELS, NAMES, Entry, Sheets, refuse
from ssl_lib.your_texts.spelling import OTHER, Spelling, label_key


class Given:
    """The answers, by document.

    `answers` has the skips too, and `examples` the labels that teach. The audit's are `checked`:
    they never teach, or they could not judge. `final` has those of both that stand in the table.
    `chosen` holds the keys that runs have put on labels sheets, if that is remembered.
    """

    def __init__(
        self, job: LabelJob, corpus: Texts, sheets: Sheets, chosen: Collection[str] | None
    ) -> None:
        asked, audited, names = (sheets.read(kind) for kind in (LABELS, AUDIT, NAMES))
        added = [entry.where for entry in audited if entry.by_hand]
        refuse([f"{row}: an audit is random, so add this row to a labels sheet" for row in added])
        self.spelling = spelling = _spelling(job, corpus, asked + audited, names)
        self.asked, self.audited = _blanked(asked, spelling), _blanked(audited, spelling)
        self.from_sheets = by_key(self.asked, spelling)
        self.from_audit = by_key(self.audited, spelling)

        gone, self.gone_notes = sheets.gone(self.asked + names)
        self.gone_notes += sheets.gone(self.audited)[1]
        self.documents = documents = sheets.documents.with_gone(gone)
        self.answers = given_labels(corpus, documents, self.from_sheets, names, spelling)
        self.examples = {d: answer.labels for d, answer in self.answers.items() if answer.labels}
        self.checked = {
            d: Answer(answer.labels, answer.where, 0, "audit")
            for d, answer in enumerate(map(self.from_audit.get, documents.keys))
            if answer and answer.labels
        }
        self.final = self.checked | {d: self.answers[d] for d in self.examples}
        if chosen is None:
            chosen = [key for entry in asked if not entry.by_hand for key in entry.keys]
        self.chosen = set(chosen)
        self._guard_audit()

    @property
    def classes(self) -> list[str]:
        labels = {label for answer in self.final.values() for label in answer.labels}
        return sorted(label for label in labels if label_key(label) != OTHER)

    def _guard_audit(self) -> None:
        """An audited text may teach only if a run chose it. The person would pick its misses."""
        faults = {}
        for d in self.checked.keys() & self.examples.keys():
            audit, answer, key = self.checked[d], self.answers[d], self.documents.keys[d]
            if answer.source == "named cluster":
                self.final[d] = audit
            elif key not in self.chosen:
                faults[key] = (
                    f"{answer.where} labels a text of the audit ({audit.where}), which would make "
                    "the accuracy look too high. Clear that label; or, to learn from the whole "
                    "audit and give it up, rename its sheet to begin with labels"
                )
            elif audit.labels != answer.labels:
                faults[key] = audit.against(answer)
        refuse(sorted(faults.values()))


def _spelling(job: LabelJob, corpus: Texts, entries: list[Entry], names: list[Entry]) -> Spelling:
    typed = [*filter(None, corpus.labels), *(entry.answer for entry in entries + names)]
    spelling = Spelling(typed, job.label_separator, job.missing_labels)
    if job.missing_labels is None:
        name, rows = corpus.table.path.name, zip(corpus.table.places, corpus.labels, strict=True)
        in_file = ((f"{name}, {place}", label) for place, label in rows if label)
        on_sheets = ((entry.where, entry.answer) for entry in entries)
        markers.refuse_markers(
            markers.likely_markers(on_sheets, markers.ON_A_SHEET, spelling)
            | markers.likely_markers(in_file, markers.IN_A_FILE, spelling)
        )
    return spelling


def _blanked(entries: list[Entry], spelling: Spelling) -> list[Entry]:
    return [replace(e, answer="") if spelling.is_blank(e.answer) else e for e in entries]
