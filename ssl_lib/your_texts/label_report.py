"""What a round of labelling tells the person."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.answers import Answer
from ssl_lib.your_texts.audit import Audit, Interval
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.inference import Guesses, Labeller
from ssl_lib.your_texts.report import SHOWN, Section, excerpt
from ssl_lib.your_texts.spelling import OTHER, label_key
from ssl_lib.your_texts.unseen import FEWEST, SMALL, Unseen


def progress(
    documents: Documents,
    answers: Mapping[int, Answer],
    guesses: Guesses,
    unseen: Unseen | None,
    audit: Audit | None,
) -> list[str]:
    """How far the labels have come, and how good they are."""
    examples = list({documents.keys[d]: a for d, a in answers.items() if a.labels}.values())
    if not examples:
        return ["There are no labels yet."]
    newest = max(answer.round for answer in answers.values())
    classes = {label for answer in examples for label in answer.labels if label_key(label) != OTHER}
    earlier = {label for answer in examples if answer.round < newest for label in answer.labels}
    fresh = sorted(classes - earlier)
    named = f" ({excerpt('; '.join(fresh), 200)})" if fresh else ""
    lines = [
        f"Labelled examples: {len(examples):,}. Classes: {len(classes)}. New classes in the latest "
        f"round: {len(fresh)}{named}."
    ]
    if len({answer.labels for answer in examples}) < 2:
        return [*lines, "Nothing can be inferred until two documents have different labels."]
    rest = [d for d in range(documents.n_rows) if d not in answers or not answers[d].labels]
    if any(documents.texts[d] for d in rest if d not in answers):
        lines.append(_unseen_classes(unseen, audit, bool(fresh)))
    if blank := sum(not guesses.labels[d] for d in rest):
        lines.append(f"Rows left blank, being empty, boilerplate or unlike the rest: {blank:,}.")
    if audit:
        lines.append(_audited(audit))
    elif rest:
        lines.append("The accuracy is unknown. To measure it, set `audit` to 50.")
    return lines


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


def sections(
    documents: Documents,
    final: Mapping[int, Answer],
    labeller: Labeller,
    guesses: Guesses,
    audit: Audit | None,
) -> list[Section]:
    """The class sizes, the least certain documents, and the labels that look wrong."""
    if not final:
        return []
    rows, ids, texts = range(documents.n_rows), documents.ids, documents.texts
    examples = Counter(label for d in rows if d in final for label in final[d].labels)
    sizes = examples + Counter(label for d in rows if d not in final for label in guesses.labels[d])
    classes = [[label, examples[label], f"{size:,}"] for label, size in sizes.most_common()]
    heads = ["Class", "Answered", "Rows in the table"]
    advice = "The counts in the table can be several times off. An audit gives sizes to rely on."
    if audit:
        advice = "Quote the audit's sizes, with their 95% intervals, and not the table's counts."
        for row, (label, _) in zip(classes, sizes.most_common(), strict=True):
            row.append(_shown(audit.sizes[label], ",.0f") if label in audit.sizes else "")
        heads.append("Size by the audit")

    inferred = [d for d in documents.first.values() if d not in final and guesses.labels[d]]
    unsure = sorted(inferred, key=lambda d: guesses.confidence[d])[:SHOWN]
    questioned = {documents.keys[d]: (d, other) for d, other in labeller.questioned().items()}
    return [
        Section("Class sizes", advice, heads, classes, [size for _, size in sizes.most_common()]),
        Section(
            "Least certain",
            "Confidence ranks the labels. It is not the chance of being right.",
            ["Id", "Label", "Confidence", "Text"],
            [
                (
                    ids[d],
                    "; ".join(guesses.labels[d]),
                    f"{guesses.confidence[d]:.2f}",
                    excerpt(texts[d]),
                )
                for d in unsure
            ],
        ),
        Section(
            "Given labels that look wrong",
            "With its label hidden, each of these was put firmly in another class. Many will be "
            "right all the same. They stay as you gave them until you change them.",
            ["Where", "Given", "Looks like", "Text"],
            [
                (final[d].where, "; ".join(labeller.given[d]), other, excerpt(texts[d]))
                for d, other in list(questioned.values())[: 3 * SHOWN]
            ],
        ),
    ]


def flagged(unlike: Sequence[bool]) -> str:
    return (
        f"New texts unlike anything labelled: {sum(unlike):,} ({np.mean(unlike):.0%}). "
        "Among texts like the old ones, expect a little over 5%."
    )


def unlike_section(new: Texts, guesses: Guesses, unlike: Sequence[bool]) -> Section:
    order = np.argsort(guesses.confidence * guesses.cosine, kind="stable")
    rows = [row for row in order if unlike[row] and new.texts[row]][:SHOWN]
    return Section(
        f"Unlike anything labelled, in {new.table.path.name}",
        "These may belong to a class that you have not seen. The table flags them all.",
        ["Id", "Label", "Text"],
        [(new.ids[row], "; ".join(guesses.labels[row]), excerpt(new.texts[row])) for row in rows],
    )


def _shown(interval: Interval, spec: str) -> str:
    return f"{interval.value:{spec}} ({interval.low:{spec}} to {interval.high:{spec}})"
