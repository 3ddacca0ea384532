"""What the next sheets ask: documents to label, and documents to audit."""

from collections.abc import Sequence

from ssl_lib import suggest_labels
from ssl_lib.your_texts.label.answers import Answers
from ssl_lib.your_texts.label.classifier import Labeller
from ssl_lib.your_texts.sheets.new_rows import new_rows_first


def choose_to_label(
    count: int, labeller: Labeller, answers: Answers, new_documents: set[int]
) -> list[int]:
    """The documents most worth labelling, some of them among the `new_documents`."""
    y = labeller.y if labeller.given else None
    X, graph, described = labeller.X, labeller.graph, labeller.descriptions

    def best(skip: set[int]) -> list[int]:
        return suggest_labels(X, count, y, descriptions=described, skip=skip, graph=graph).tolist()

    # Audited texts may be asked too. If they were barred, the hard ones would stay in the
    # audit while they left the rest, and it would no longer be a fair sample.
    answered = set(answers.given)
    new = new_documents - answered
    all_but_new = set(range(len(answers.documents))) - new
    best_new = best(skip=all_but_new) if new else []
    return new_rows_first(best(skip=answered), best_new, count)


def choose_to_audit(size: int, order: Sequence[int], answers: Answers) -> list[int]:
    """What the audit lacks to reach `size`, or to cover new rows that are early in `order`."""
    documents = answers.documents
    on_audit = {key for entry in answers.audit_rows for key in entry.keys}
    eligible = [d for d in order if d not in answers.examples or documents.keys[d] in on_audit]
    keys = list(dict.fromkeys(documents.keys[d] for d in eligible))
    reached = max((place for place, key in enumerate(keys, 1) if key in on_audit), default=0)
    lacking = [documents.first[key] for key in keys[: max(size, reached)] if key not in on_audit]
    return [d for d in lacking if d not in answers.given]  # a skip is never asked again
