"""What a round of labelling tells the person."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ssl_lib.classification.audit import Interval
from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.documents import excerpt
from ssl_lib.your_texts.label.answers import Answer, Answers
from ssl_lib.your_texts.label.audit import Audit
from ssl_lib.your_texts.label.classifier import Labeller, Predictions
from ssl_lib.your_texts.label.unseen_classes import FEWEST, SMALL, Unseen
from ssl_lib.your_texts.report import SHOWN, Section
from ssl_lib.your_texts.spelling import OTHER, label_key


def summary(
    answers: Answers, predictions: Predictions, unseen: Unseen | None, audit: Audit | None
) -> list[str]:
    """How far the labels have come, and how good they are."""
    documents, given = answers.documents, answers.given
    by_key = {documents.keys[d]: given[d] for d in answers.examples}  # copies count once
    examples = list(by_key.values())
    rest = [d for d in range(documents.n_rows) if d not in answers.examples]
    can_infer = any(predictions.labels) or len({answer.labels for answer in examples}) > 1
    if not examples:
        if not can_infer:
            return ["There are no labels yet."]
        lines = ["There are no labels yet, so the classes come from the codebook alone."]
    else:
        new_classes = _new_classes(examples, max(answer.round for answer in given.values()))
        lines = [_counted(examples, new_classes)]
        if not can_infer:
            return [*lines, "Nothing can be inferred until two documents have different labels."]
        if any(documents.texts[d] for d in rest if d not in given):
            lines.append(_unseen_classes(unseen, audit, found_new=bool(new_classes)))
    if n_blank := sum(not predictions.labels[d] for d in rest):
        lines.append(f"Rows left blank, being empty, boilerplate or unlike the rest: {n_blank:,}.")
    if audit:
        lines.append(_audited(audit))
    elif rest:
        lines.append("The accuracy is unknown. To measure it, set `audit` to 50.")
    return lines


def _classes(examples: list[Answer]) -> set[str]:
    return {label for answer in examples for label in answer.labels if label_key(label) != OTHER}


def _new_classes(examples: list[Answer], latest_round: int) -> set[str]:
    earlier = [answer for answer in examples if answer.round < latest_round]
    return _classes(examples) - _classes(earlier)


def _counted(examples: list[Answer], new_classes: set[str]) -> str:
    listed = f" ({excerpt('; '.join(sorted(new_classes)), 200)})" if new_classes else ""
    return (
        f"Labelled examples: {len(examples):,}. Classes: {len(_classes(examples))}. New classes in "
        f"the latest round: {len(new_classes)}{listed}."
    )


def _unseen_classes(unseen: Unseen | None, audit: Audit | None, found_new: bool) -> str:
    if unseen is None:
        return (
            f"There may be classes not seen yet. An estimate takes {FEWEST} answers to questions "
            "chosen from the file as it now is. Keep labelling."
        )
    estimate = f"Estimated share of documents in classes not seen yet: {unseen.share:.0%}"
    if found_new or not unseen.is_small or (audit and audit.unseen.value > SMALL):
        return f"{estimate} (often less). Keep labelling."
    return f"{estimate} (often less). More rounds will mostly add accuracy."


def _audited(audit: Audit) -> str:
    line = (
        f"By the audit of {audit.n_checked} rows, the inferred labels are right for "
        f"{_shown(audit.accuracy, '.0%')} of rows, and {_shown(audit.unseen, '.0%')} are in "
        "classes with no example. The ranges are 95% intervals."
    )
    if audit.n_unanswered:
        line += f" They allow for the skipped or blank rows of the audit: {audit.n_unanswered}."
    return line


def map_groups(answers: Answers, predictions: Predictions) -> list[str]:
    """Each document's labels, as the table shows them."""
    groups = ["; ".join(labels) for labels in predictions.labels]
    for d, answer in answers.final.items():
        groups[d] = "; ".join(answer.labels)
    return groups


def report_sections(
    answers: Answers, labeller: Labeller, predictions: Predictions, audit: Audit | None
) -> list[Section]:
    if not answers.final and labeller.model is None:
        return []
    return [
        _class_sizes(answers, predictions, audit),
        _least_certain(answers, predictions),
        _questioned(answers, labeller),
    ]


def _class_sizes(answers: Answers, predictions: Predictions, audit: Audit | None) -> Section:
    final, in_file = answers.final, range(answers.documents.n_rows)
    answered = Counter(label for d in in_file if d in final for label in final[d].labels)
    inferred = Counter(label for d in in_file if d not in final for label in predictions.labels[d])
    sizes = dict((answered + inferred).most_common())
    columns = ["Class", "Answered", "Rows in the table"]
    rows = [[label, answered[label], f"{size:,}"] for label, size in sizes.items()]
    advice = "The counts in the table can be several times off. An audit gives sizes to rely on."
    if audit:
        advice = "Quote the audit's sizes, with their 95% intervals, and not the table's counts."
        columns.append("Size by the audit")
        for row, label in zip(rows, sizes, strict=True):
            row.append(_shown(audit.sizes[label], ",.0f") if label in audit.sizes else "")
    return Section("Class sizes", advice, columns, rows, bars=list(sizes.values()))


def _least_certain(answers: Answers, predictions: Predictions) -> Section:
    documents, labels, confidence = answers.documents, predictions.labels, predictions.confidence
    inferred = [d for d in documents.first.values() if d not in answers.final and labels[d]]
    rows = [
        (
            documents.ids[d],
            "; ".join(labels[d]),
            f"{confidence[d]:.2f}",
            excerpt(documents.texts[d]),
        )
        for d in sorted(inferred, key=lambda d: confidence[d])[:SHOWN]
    ]
    return Section(
        "Least certain",
        "Confidence ranks the labels. It is not the chance of being right.",
        ["Id", "Label", "Confidence", "Text"],
        rows,
    )


def _questioned(answers: Answers, labeller: Labeller) -> Section:
    documents = answers.documents
    by_key = {documents.keys[d]: (d, rival) for d, rival in labeller.questioned().items()}
    rows = [
        (answers.final[d].where, "; ".join(labeller.given[d]), rival, excerpt(documents.texts[d]))
        for d, rival in list(by_key.values())[: 3 * SHOWN]
    ]
    return Section(
        "Given labels that look wrong",
        "With its label hidden, each of these was put firmly in another class. Many will be "
        "right all the same. They stay as you gave them until you change them.",
        ["Where", "Given", "Looks like", "Text"],
        rows,
    )


def unlike_summary(unlike: NDArray[np.bool_]) -> str:
    return (
        f"New texts unlike anything labelled: {unlike.sum():,} ({unlike.mean():.0%}). "
        "Among texts like the old ones, expect a little over 5%."
    )


def unlike_section(new: Texts, predictions: Predictions, unlike: NDArray[np.bool_]) -> Section:
    order = np.argsort(predictions.familiarity, kind="stable")
    shown = [row for row in order if unlike[row] and new.texts[row]][:SHOWN]
    return Section(
        f"Unlike anything labelled, in {new.table.path.name}",
        "These may belong to a class that you have not seen. The table flags them all.",
        ["Id", "Label", "Text"],
        [(new.ids[i], "; ".join(predictions.labels[i]), excerpt(new.texts[i])) for i in shown],
    )


def _shown(interval: Interval, spec: str) -> str:
    return f"{interval.value:{spec}} ({interval.low:{spec}} to {interval.high:{spec}})"
