"""One round of labelling: read the answers so far, label every row, and ask for more."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ssl_lib.estimators.encoder import TextEncoder
from ssl_lib.estimators.suggest import suggest_labels
from ssl_lib.graph.documents import build_graph
from ssl_lib.text.reading import Texts
from ssl_lib.your_texts import label_report
from ssl_lib.your_texts.answers import Answer, LabelSet, Spelling, by_key, given_labels
from ssl_lib.your_texts.audit import judge, lottery
from ssl_lib.your_texts.documents import Documents, key_of
from ssl_lib.your_texts.extended import extended
from ssl_lib.your_texts.inference import Guesses, Labeller
from ssl_lib.your_texts.report import Section, excerpt, gone_section, opening, report
from ssl_lib.your_texts.results import Outcome, Results
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.sheets import (
    AUDIT,
    LABELS,
    NAMES,
    STILL_BLANK,
    Kind,
    Sheets,
    refuse,
    waiting,
)


def label_round(job: LabelJob) -> Outcome:
    """Write the labelled table, the report and the next sheet. On any error, write nothing."""
    return _Round(job).run()


class _Round:
    def __init__(self, job: LabelJob) -> None:
        """Read and check all that the person has given."""
        self.job, self.corpus = job, job.read(job.source, label_column=job.label_column)
        self.new = job.read_new()
        documents = Documents.of(self.corpus.texts, self.corpus.ids)
        self.sheets = sheets = Sheets(job.work_folder, documents)
        self.asked, self.audited, names = (sheets.read(kind) for kind in (LABELS, AUDIT, NAMES))
        added = [entry.where for entry in self.audited if entry.by_hand]
        refuse(
            [f"{where}: an audit is random, so add this row to a labels sheet" for where in added]
        )

        typed = [entry.answer for entry in self.asked + self.audited + names]
        spelling = Spelling([*filter(None, self.corpus.labels), *typed], job.label_separator)
        self.from_sheets, self.from_audit = (
            by_key(self.asked, spelling),
            by_key(self.audited, spelling),
        )
        gone, self.gone_notes = sheets.gone(self.asked + names)
        self.gone_notes += sheets.gone(self.audited)[1]
        self.documents = documents = documents.with_gone(gone)
        self.answers = given_labels(self.corpus, documents, self.from_sheets, names, spelling)
        self.given = {d: answer.labels for d, answer in self.answers.items() if answer.labels}
        # An audit's answers stand in the table, but never teach: they could not then judge.
        self.checked = {
            d: Answer(answer.labels, answer.where, 0, "audit")
            for d, answer in enumerate(map(self.from_audit.get, documents.keys))
            if answer and answer.labels
        }
        self.final = self.checked | {d: self.answers[d] for d in self.given}

        inputs = [texts.table.path for texts in (self.corpus, self.new) if texts]
        self.results = Results(job.work_folder, "label", inputs)
        self.lines = opening(self.corpus, self.gone_notes) + spelling.notes
        self._guard_audit()

    def _guard_audit(self) -> None:
        """An audited text may teach only if a run chose it. The person would pick its misses."""
        on_sheets = [key for entry in self.asked if not entry.by_hand for key in entry.keys]
        chosen, faults = set(self.results.memory.setdefault("asked", on_sheets)), {}
        for d in self.checked.keys() & self.given.keys():
            audit, answer, key = self.checked[d], self.answers[d], self.documents.keys[d]
            if answer.source == "named cluster":
                self.final[d] = audit
            elif key not in chosen:
                faults[key] = (
                    f"{answer.where} labels a text of the audit ({audit.where}), which would make "
                    "the accuracy look too high. Clear that label; or, to learn from the whole "
                    "audit and give it up, rename its sheet to begin with labels"
                )
            elif audit.labels != answer.labels:
                faults[key] = f"{answer.where} and {audit.where} disagree about one text"
        refuse(sorted(faults.values()))

    def run(self) -> Outcome:
        job, documents, final = self.job, self.documents, self.final
        encoder = TextEncoder(job.model)
        X = encoder.fit_transform(documents.texts)
        labeller = Labeller(X, build_graph(X), self.given)
        guesses = labeller.infer()
        order = [d for d in lottery(documents.keys[: documents.n_rows]) if documents.texts[d]]
        audit = judge(order, self._drawn(order), self.given, guesses.labels)
        self.lines += label_report.progress(documents, self.answers, guesses, audit)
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
        sections += gone_section(self.gone_notes)
        title = f"Labels for {job.source.name}"
        page = report(
            title, self.lines, sections, labeller.graph, documents.texts, groups, list(final)
        )
        self.results.add(job.work_folder / f"{job.source.stem}_labelled.html", page, "The report")
        lines = [*self.lines, "", *self.results.write()]
        lines += [f"Next, fill in {path}" for _, path in to_answer]
        if job.n_questions and not to_answer:
            lines.append("No document is left to ask about.")
        return Outcome(lines, to_answer, labeller.classes)

    def _drawn(self, order: list[int]) -> dict[int, LabelSet]:
        """The audit's answers, less those of copies whose own turn in the lottery did not come."""
        keys, rest = self.documents.keys, [d for d in order if d not in self.given]
        firsts = {keys[d]: turn for turn, d in reversed(list(enumerate(rest))) if d in self.checked}
        drawn = rest[: max(firsts.values(), default=-1) + 1]
        return {d: self.checked[d].labels for d in drawn if d in self.checked}

    def _label_new(
        self, new: Texts, encoder: TextEncoder, labeller: Labeller, old: Guesses
    ) -> Section:
        if not labeller.model:
            raise ValueError(
                f"`new_texts` needs labels of two classes, and {self.sheets.folder} has fewer"
            )
        guesses = labeller.infer(encoder.transform(new.texts))
        first = (self.documents.first.get(key_of(text), -1) for text in new.texts)
        repeated = {row: self.final[d] for row, d in enumerate(first) if d in self.final}
        unlike = labeller.unlike(old, guesses)
        unlike[list(repeated)] = False
        columns = self._columns(guesses, repeated, range(len(new)))
        columns["unlike_any_example"] = ["yes" if flag else "no" for flag in unlike]
        stem = new.table.path.stem
        stem += "_new" * (stem.casefold() == self.job.source.stem.casefold())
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
                example = ids[near], "; ".join(self.given[near]), excerpt(texts[near])
            rows.append(("; ".join(labels), sure, source, *example))
        names = ["assigned_label", "confidence", "label_source"]
        names += ["nearest_example_id", "nearest_example_label", "nearest_example"]
        return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))

    def _ask(self, labeller: Labeller, order: list[int]) -> list[tuple[Kind, Path]]:
        """The sheets that await answers, new or old."""
        keys, sheets = self.documents.keys, []
        on_audit = {key for entry in self.audited for key in entry.keys}
        to_audit = self._to_audit(order, on_audit)
        answered = {frozenset([key]) for key in self.from_sheets}
        if sheet := waiting(self.asked, answered, self.documents.first):
            sheets.append((LABELS, sheet))
            self.lines.append(STILL_BLANK.format(sheet.name))
        else:
            # Audited texts may be asked too. If they were barred, the hard ones would stay in
            # the audit while they left the rest, and it would no longer be a fair sample.
            skip = list(self.answers)
            y = labeller.y if labeller.given else None
            picks = suggest_labels(
                labeller.X, self.job.n_questions, y, skip=skip, graph=labeller.graph
            )
            self.results.memory["asked"] += [keys[d] for d in picks]
            sheets += self._new_sheet(LABELS, picks.tolist())
        blank = (e.path for e in self.audited if e.keys and e.keys[0] not in self.from_audit)
        sheets += [(AUDIT, path) for path in dict.fromkeys(blank)]
        return sheets + self._new_sheet(AUDIT, to_audit)

    def _to_audit(self, order: list[int], on_audit: set[str]) -> list[int]:
        """What the audit lacks: to reach the size asked for, or to cover rows added since."""
        keys = self.documents.keys
        turns = list(
            dict.fromkeys(keys[d] for d in order if d not in self.given or keys[d] in on_audit)
        )
        reached = max((turn + 1 for turn, key in enumerate(turns) if key in on_audit), default=0)
        first = self.documents.first
        drawn = [first[key] for key in turns[: max(self.job.audit, reached)] if key not in on_audit]
        return [d for d in drawn if d not in self.answers]  # a skipped one is never asked again

    def _new_sheet(self, kind: Kind, picks: list[int]) -> list[tuple[Kind, Path]]:
        rows = [([self.documents.ids[d]], [d]) for d in picks]
        return [(kind, self.results.add(*self.sheets.new(kind, rows)))] if rows else []
