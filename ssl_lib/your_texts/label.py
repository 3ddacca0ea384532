"""One round of labelling: read the answers so far, label every row, and ask for more."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ssl_lib.classification.active_learning import suggest_labels
from ssl_lib.graph.document_graph import build_graph
from ssl_lib.io.reading import Texts
from ssl_lib.text.encoder import TextEncoder
from ssl_lib.your_texts import label_report
from ssl_lib.your_texts.answers import Answer
from ssl_lib.your_texts.arrivals import STILL_BLANK, Arrivals, with_newcomers
from ssl_lib.your_texts.audit import judge, lottery
from ssl_lib.your_texts.boilerplate_report import boilerplate_lines, boilerplate_section
from ssl_lib.your_texts.documents import Documents, key_of
from ssl_lib.your_texts.extended import extended
from ssl_lib.your_texts.given import Given
from ssl_lib.your_texts.inference import Guesses, Labeller
from ssl_lib.your_texts.report import Section, excerpt, gone_section, opening, report
from ssl_lib.your_texts.results import Outcome, Results
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.sheets import AUDIT, LABELS, Kind, Proposal, Sheets
from ssl_lib.your_texts.source import Source
from ssl_lib.your_texts.spelling import LabelSet
from ssl_lib.your_texts.unseen import estimate_unseen


def label_round(job: LabelJob) -> Outcome:
    """Write the labelled table, the report and the next sheet. On any error, write nothing."""
    return _Round(job).run()


class _Round:
    def __init__(self, job: LabelJob) -> None:
        """Read and check all that the person has given."""
        self.job, self.corpus = job, job.read(job.source, label_column=job.label_column)
        self.new = job.read_new()
        self.separator = job.label_separator or ";"
        documents = Documents.of(self.corpus.texts, self.corpus.ids)
        source = Source(self.corpus, documents, job.work_folder)
        inputs = [texts.table.path for texts in (self.corpus, self.new) if texts]
        self.results = Results(job.work_folder, "label", source, inputs)
        memory = self.results.memory
        self.sheets = Sheets(job.work_folder, documents)
        self.given = Given(job, self.corpus, self.sheets, memory.get("asked"))
        memory["asked"] = sorted(self.given.chosen)
        self.documents = self.given.documents
        self.arrivals = Arrivals(memory, documents, self.sheets.next_number(LABELS))
        self.lines = opening(self.corpus, self.given.gone_notes) + self.given.spelling.notes

    def run(self) -> Outcome:
        job, documents, given, final = self.job, self.documents, self.given, self.given.final
        encoder = TextEncoder(job.model, keep_boilerplate=job.keep_boilerplate)
        X = encoder.fit_transform(documents.texts)
        self.lines += boilerplate_lines(encoder.boilerplate_)
        labeller = Labeller(X, build_graph(X), given.examples)
        guesses = labeller.infer()
        order = [d for d in lottery(documents.keys[: documents.n_rows]) if documents.texts[d]]
        audit = judge(order, self._drawn(order), given.examples, guesses.labels)
        unseen = estimate_unseen(given, self.arrivals)
        self.lines += label_report.progress(documents, given.answers, guesses, unseen, audit)
        sections = label_report.sections(documents, final, labeller, guesses, audit)
        if final:
            columns = self._columns(guesses, final, documents.of_row.tolist())
            self._add_table("Your table, with labels", job.source.stem, self.corpus, columns)
        if self.new:
            sections.append(self._label_new(self.new, encoder, labeller, guesses))
        to_answer = self._ask(labeller, order)

        groups = [
            "; ".join(final[d].labels if d in final else labels)
            for d, labels in enumerate(guesses.labels)
        ]
        sections += gone_section(given.gone_notes) + boilerplate_section(encoder.boilerplate_)
        title = f"Labels for {job.source.name}"
        page = report(
            title, self.lines, sections, labeller.graph, documents.texts, groups, list(final)
        )
        self.results.add_report(f"{job.source.stem}_labelled.html", page)
        lines = [*self.lines, "", *self.results.write()]
        lines += [f"Next, fill in {path}" for _, path in to_answer]
        if job.n_questions and not to_answer:
            lines.append("No document is left to ask about.")
        hint = f"A label, or several with {self.separator} between"
        return Outcome(lines, to_answer, hint, given.classes, self._review)

    def _review(self, proposal: Proposal | None) -> list[str]:
        sheets = Sheets(self.job.work_folder, self.sheets.documents, proposal)
        return Given(self.job, self.corpus, sheets, self.results.memory["asked"]).classes

    def _drawn(self, order: list[int]) -> dict[int, LabelSet]:
        """The audit's answers, less those of copies whose own turn in the lottery did not come."""
        keys, checked = self.documents.keys, self.given.checked
        rest = [d for d in order if d not in self.given.examples]
        firsts = {keys[d]: turn for turn, d in reversed(list(enumerate(rest))) if d in checked}
        drawn = rest[: max(firsts.values(), default=-1) + 1]
        return {d: checked[d].labels for d in drawn if d in checked}

    def _label_new(
        self, new: Texts, encoder: TextEncoder, labeller: Labeller, old: Guesses
    ) -> Section:
        if not labeller.model:
            raise ValueError(
                f"`new_texts` needs labels of two classes, and {self.sheets.folder} has fewer"
            )
        guesses = labeller.infer(encoder.transform(new.texts))
        final = self.given.final
        first = (self.documents.first.get(key_of(text), -1) for text in new.texts)
        repeated = {row: final[d] for row, d in enumerate(first) if d in final}
        unlike = labeller.unlike(old, guesses)
        unlike[list(repeated)] = False
        columns = self._columns(guesses, repeated, range(len(new)))
        columns["unlike_any_example"] = ["yes" if flag else "no" for flag in unlike]
        stem = new.table.path.stem
        if stem.casefold() == self.job.source.stem.casefold():
            stem += "_" + re.sub(r"[^\w.-]+", "_", self.job.new_sheet or "new")
        self._add_table("The new texts, with labels", stem, new, columns)
        self.lines += [*opening(new, []), label_report.flagged(unlike)]
        return label_report.unlike_section(new, guesses, unlike)

    def _add_table(
        self, what: str, stem: str, texts: Texts, columns: Mapping[str, list[Any]]
    ) -> None:
        form = self.job.table_format
        self.results.add_table(f"{stem}_labelled.{form}", extended(texts, columns, form), what)

    def _columns(
        self, guesses: Guesses, known: Mapping[int, Answer], order: Sequence[int]
    ) -> dict[str, list[Any]]:
        ids, texts, rows = self.documents.ids, self.documents.texts, []
        for d in order:
            labels, near = guesses.labels[d], int(guesses.nearest[d])
            sure, source = (
                (round(float(guesses.confidence[d]), 3), "inferred") if labels else ("", "")
            )
            if d in known:
                labels, sure, source = known[d].labels, 1, known[d].source
            example = ("", "", "")
            if near >= 0:
                example = ids[near], "; ".join(self.given.examples[near]), excerpt(texts[near])
            rows.append(("; ".join(labels), sure, source, *example))
        names = ["assigned_label", "confidence", "label_source"]
        names += ["nearest_example_id", "nearest_example_label", "nearest_example"]
        return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))

    def _ask(self, labeller: Labeller, order: list[int]) -> list[tuple[Kind, Path]]:
        """The sheets that await answers, new or old."""
        given = self.given
        answered = {frozenset([key]) for key in given.from_sheets}
        if sheet := self.arrivals.waiting(given.asked, answered):
            sheets = [(LABELS, sheet)]
            self.lines.append(STILL_BLANK.format(sheet.name))
        else:
            picks = self._choose(labeller)
            self.results.memory["asked"] += [self.documents.keys[d] for d in picks]
            sheets = self._new_sheet(LABELS, picks)
        blank = (e.path for e in given.audited if e.keys and e.keys[0] not in given.from_audit)
        sheets += [(AUDIT, path) for path in dict.fromkeys(blank)]
        return sheets + self._new_sheet(AUDIT, self._to_audit(order))

    def _choose(self, labeller: Labeller) -> list[int]:
        count, y = self.job.n_questions, labeller.y if labeller.given else None

        def best(skip: set[int]) -> list[int]:
            return suggest_labels(labeller.X, count, y, skip=skip, graph=labeller.graph).tolist()

        # Audited texts may be asked too. If they were barred, the hard ones would stay in the
        # audit while they left the rest, and it would no longer be a fair sample.
        answered = set(self.given.answers)
        new = set(self.arrivals.newcomers(self.given.asked).tolist()) - answered
        among_new = best(set(range(len(self.documents.keys))) - new) if new else []
        return with_newcomers(best(answered), among_new, count)

    def _to_audit(self, order: list[int]) -> list[int]:
        """What the audit lacks: to reach the size asked for, or to cover rows added since."""
        keys, examples = self.documents.keys, self.given.examples
        on_audit = {key for entry in self.given.audited for key in entry.keys}
        turns = list(
            dict.fromkeys(keys[d] for d in order if d not in examples or keys[d] in on_audit)
        )
        reached = max((turn + 1 for turn, key in enumerate(turns) if key in on_audit), default=0)
        first = self.documents.first
        drawn = [first[key] for key in turns[: max(self.job.audit, reached)] if key not in on_audit]
        return [d for d in drawn if d not in self.given.answers]  # a skip is never asked again

    def _new_sheet(self, kind: Kind, picks: list[int]) -> list[tuple[Kind, Path]]:
        if not picks:
            return []
        rows = [([self.documents.ids[d]], [d]) for d in picks]
        return [(kind, self.results.add_sheet(*self.sheets.new(kind, rows, self.separator)))]
