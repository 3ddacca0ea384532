"""One round of labelling: read the answers so far, label every row, and ask for more."""

import re
from pathlib import Path
from typing import Any

from ssl_lib import TextEncoder, build_graph
from ssl_lib.io.reading import Texts
from ssl_lib.your_texts import report
from ssl_lib.your_texts.document_map import document_map
from ssl_lib.your_texts.documents import Documents, key_of
from ssl_lib.your_texts.label.answers import Answers
from ssl_lib.your_texts.label.audit import Audit, audit_order, drawn_answers, judge
from ssl_lib.your_texts.label.classifier import Labeller, Predictions
from ssl_lib.your_texts.label.codebook import Codebook
from ssl_lib.your_texts.label.columns import table_columns
from ssl_lib.your_texts.label.questions import choose_to_audit, choose_to_label
from ssl_lib.your_texts.label.report import (
    map_groups,
    report_sections,
    summary,
    unlike_section,
    unlike_summary,
)
from ssl_lib.your_texts.label.unseen_classes import estimate_unseen
from ssl_lib.your_texts.outcome import Outcome
from ssl_lib.your_texts.report import Section
from ssl_lib.your_texts.result_table import result_table
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.sheets.kinds import AUDIT, LABELS, Kind
from ssl_lib.your_texts.sheets.new_rows import STILL_BLANK, Arrivals
from ssl_lib.your_texts.sheets.reading import Proposal, Sheets
from ssl_lib.your_texts.sheets.writing import NewRow, new_sheet
from ssl_lib.your_texts.vectors import encode
from ssl_lib.your_texts.work_folder.ownership import claim_folder
from ssl_lib.your_texts.work_folder.results import Results
from ssl_lib.your_texts.work_folder.state import LabelState


def label_round(job: LabelJob) -> Outcome:
    """Write the labelled table, the report and the next sheet. On any error, write nothing."""
    return _Round(job).run()


class _Round:
    def __init__(self, job: LabelJob) -> None:
        """Read and check all that the person has given."""
        self.job = job
        self.separator = job.label_separator or ";"
        self.corpus = job.read(job.source, label_column=job.label_column)
        self.new_texts = job.read_new()
        self.codebook = Codebook.of(job)
        in_file = Documents.of(self.corpus.texts, self.corpus.ids)
        inputs = [texts.table.path for texts in (self.corpus, self.new_texts) if texts]
        if isinstance(job.codebook, Path):
            inputs.append(job.codebook.expanduser())
        self.results = Results(job.work_folder, LabelState, inputs)
        self.state = self.results.state
        self.state.source = claim_folder(job.work_folder, self.corpus, in_file)

        self.sheets = Sheets(job.work_folder, in_file)
        self.answers = Answers(job, self.corpus, self.codebook, self.sheets, self.state.asked)
        self.state.asked = sorted(self.answers.asked)
        self.documents = self.answers.documents
        self.arrivals = Arrivals(self.state.arrivals, in_file, self.sheets.next_number(LABELS))
        self.state.arrivals = self.arrivals.by_key
        self.audit_order = [d for d in audit_order(in_file.keys) if in_file.texts[d]]
        self.lines = report.reading_summary(self.corpus, self.answers.gone_notes)
        self.lines += self.answers.spelling.notes

    def run(self) -> Outcome:
        answers = self.answers
        encoded = encode(self.job, self.documents.texts, self.state)
        encoder, X = encoded.encoder, encoded.X
        self.lines.append(encoded.summary)
        self.lines += report.boilerplate_summary(encoder.boilerplate_)
        described = self.codebook.encode(answers.listed, encoder)
        self.lines += self.codebook.summary(answers.listed, described, answers.answered_classes)
        labeller = Labeller(X, build_graph(X), answers.examples, described)
        predictions = labeller.predict()
        audit = self._audit(predictions)
        self.lines += summary(answers, predictions, estimate_unseen(answers, self.arrivals), audit)
        sections = report_sections(answers, labeller, predictions, audit)

        if answers.final or labeller.model:
            order = self.documents.of_row.tolist()
            columns = table_columns(order, predictions, answers.final, answers)
            self._add_table(self.corpus, columns, self.job.source.stem, "Your table, with labels")
        if self.new_texts:
            sections.append(self._label_new(self.new_texts, encoder, labeller, predictions))
        to_answer = self._ask_labels(labeller) + self._ask_audit()
        self._add_report(sections, labeller, predictions, encoder.boilerplate_)

        lines = [*self.lines, "", *self.results.write()]
        lines += [f"Next, fill in {path}" for _, path in to_answer]
        if self.job.n_questions and not to_answer:
            lines.append("No document is left to ask about.")
        hint = f"A label, or several with {self.separator} between"
        return Outcome(lines, to_answer, hint, answers.classes, self._review)

    def _audit(self, predictions: Predictions) -> Audit | None:
        examples = self.answers.examples
        checked = {d: answer.labels for d, answer in self.answers.checked.items()}
        drawn = drawn_answers(self.audit_order, self.documents.keys, checked, examples)
        return judge(self.audit_order, drawn, examples, predictions.labels)

    def _label_new(
        self, new: Texts, encoder: TextEncoder, labeller: Labeller, old: Predictions
    ) -> Section:
        """Add a table for the later file, and flag its texts that are unlike any example."""
        if labeller.model is None:
            raise ValueError(
                f"`new_texts` needs labels of two classes, and {self.sheets.folder} has fewer"
            )
        predictions = labeller.predict(encoder.transform(new.texts))
        final = self.answers.final
        copy_of = [self.documents.first.get(key_of(text), -1) for text in new.texts]
        known = {row: final[d] for row, d in enumerate(copy_of) if d in final}
        unlike = labeller.unlike_examples(old, predictions)
        unlike[list(known)] = False

        columns = table_columns(range(len(new)), predictions, known, self.answers)
        columns["unlike_any_example"] = ["yes" if flag else "no" for flag in unlike]
        stem = new.table.path.stem
        if stem.casefold() == self.job.source.stem.casefold():
            stem += "_" + re.sub(r"[^\w.-]+", "_", self.job.new_sheet or "new")
        self._add_table(new, columns, stem, "The new texts, with labels")
        self.lines += [*report.reading_summary(new), unlike_summary(unlike)]
        return unlike_section(new, predictions, unlike)

    def _add_table(
        self, texts: Texts, columns: dict[str, list[Any]], stem: str, description: str
    ) -> None:
        form = self.job.table_format
        content = result_table(texts, columns, form)
        self.results.add_table(f"{stem}_labelled.{form}", content, description)

    def _ask_labels(self, labeller: Labeller) -> list[tuple[Kind, Path]]:
        """The labels sheet that awaits answers, old or new, if there is one."""
        answers = self.answers
        answered = {frozenset([key]) for key in answers.on_sheets}
        if sheet := self.arrivals.blank_sheet(answers.label_rows, answered):
            self.lines.append(STILL_BLANK.format(sheet.name))
            return [(LABELS, sheet)]
        new_documents = self.arrivals.new_documents(answers.label_rows)
        chosen = choose_to_label(self.job.n_questions, labeller, answers, new_documents)
        self.state.asked = sorted(answers.asked) + [self.documents.keys[d] for d in chosen]
        return self._add_sheet(LABELS, chosen)

    def _ask_audit(self) -> list[tuple[Kind, Path]]:
        """The audit's sheets that have a blank row, and a new one if it must grow."""
        answers = self.answers
        blank = [e for e in answers.audit_rows if e.keys and e.keys[0] not in answers.on_audit]
        unfinished = [(AUDIT, path) for path in dict.fromkeys(entry.path for entry in blank)]
        chosen = choose_to_audit(self.job.audit, self.audit_order, answers)
        return unfinished + self._add_sheet(AUDIT, chosen)

    def _add_sheet(self, kind: Kind, chosen: list[int]) -> list[tuple[Kind, Path]]:
        if not chosen:
            return []
        rows = [NewRow([d], facts=[self.documents.ids[d]]) for d in chosen]
        path, content = new_sheet(self.sheets, kind, rows, self.separator)
        return [(kind, self.results.add_sheet(path, content))]

    def _add_report(
        self,
        sections: list[Section],
        labeller: Labeller,
        predictions: Predictions,
        boilerplate: dict[str, int],
    ) -> None:
        answers = self.answers
        sections = sections + report.gone_section(answers.gone_notes)
        sections += report.boilerplate_section(boilerplate)
        groups = map_groups(answers, predictions)
        drawn = document_map(labeller.graph, self.documents.texts, groups, list(answers.final))
        page = report.render(f"Labels for {self.job.source.name}", self.lines, sections, drawn)
        self.results.add_report(f"{self.job.source.stem}_labelled.html", page)

    def _review(self, proposal: Proposal | None) -> list[str]:
        """See `Outcome.review`."""
        sheets = Sheets(self.job.work_folder, self.sheets.documents, proposal)
        return Answers(self.job, self.corpus, self.codebook, sheets, self.state.asked).classes
