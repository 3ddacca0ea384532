"""The columns that a round of labelling adds to a table."""

from collections.abc import Iterable, Mapping
from typing import Any

from ssl_lib.your_texts.documents import excerpt
from ssl_lib.your_texts.label.answers import Answer, Answers
from ssl_lib.your_texts.label.classifier import Predictions
from ssl_lib.your_texts.result_table import by_column

_COLUMNS = (
    "assigned_label",
    "confidence",
    "label_source",
    "nearest_example_id",
    "nearest_example_label",
    "nearest_example",
)


def table_columns(
    order: Iterable[int], predictions: Predictions, known: Mapping[int, Answer], answers: Answers
) -> dict[str, list[Any]]:
    """A row for each of the predictions in `order`. A `known` answer replaces its prediction."""
    rows = []
    for d in order:
        nearest = int(predictions.nearest[d])
        rows.append([*_label_cells(d, predictions, known), *_example_cells(nearest, answers)])
    return by_column(_COLUMNS, rows)


def _label_cells(d: int, predictions: Predictions, known: Mapping[int, Answer]) -> list[Any]:
    if d in known:
        return ["; ".join(known[d].labels), 1, known[d].source]
    if labels := predictions.labels[d]:
        return ["; ".join(labels), round(float(predictions.confidence[d]), 3), "inferred"]
    return ["", "", ""]


def _example_cells(example: int, answers: Answers) -> list[str]:
    if example < 0:
        return ["", "", ""]
    documents, labels = answers.documents, answers.examples[example]
    return [documents.ids[example], "; ".join(labels), excerpt(documents.texts[example])]
