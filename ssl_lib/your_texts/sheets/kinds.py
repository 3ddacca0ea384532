"""The four kinds of sheet. A sheet's file is named for its kind and round, as labels-01.xlsx."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A sheet's columns: the answer, some facts, the texts, and the key of each text."""

    name: str
    answer_column: str
    fact_columns: tuple[str, ...]
    text_columns: tuple[str, ...]
    key_columns: tuple[str, ...]
    advice: str  # for the page "How to answer"


_HOW_TO_LABEL = """Type a label in the first column, beside each text. Then save, and run again.
For several labels, put {separator} between them. For none of your classes, type: other
To pass over a text for good, type: skip
You may sort whole rows, and change an earlier answer. Leave the text and the key as they are."""

_HOW_TO_PAIR = """\
Do the two texts belong in one group? Type same or different. Then save, and run again.
To pass over a pair for good, type: skip
You may sort whole rows, and change an earlier answer. Leave the texts and the keys as they are."""

_HOW_TO_NAME = """Type a name for each cluster that you recognise. Then save, and run again.
Clusters with the same name are merged.
The label notebook takes the texts of a named row as examples. Clear a text that does not fit."""

LABELS = Kind(
    name="labels",
    answer_column="label",
    fact_columns=("id",),
    text_columns=("text",),
    key_columns=("key",),
    advice=f"{_HOW_TO_LABEL}\nTo label any other text, paste it into a new row.",
)
AUDIT = Kind(
    name="audit",
    answer_column="label",
    fact_columns=("id",),
    text_columns=("text",),
    key_columns=("key",),
    advice=(
        f"{_HOW_TO_LABEL}\nThese texts are a random sample. Work from the top, and leave none out."
    ),
)
PAIRS = Kind(
    name="pairs",
    answer_column="answer",
    fact_columns=(),
    text_columns=("text a", "text b"),
    key_columns=("key a", "key b"),
    advice=_HOW_TO_PAIR,
)
NAMES = Kind(
    name="names",
    answer_column="name",
    fact_columns=("cluster", "size", "words"),
    text_columns=("text 1", "text 2", "text 3"),
    key_columns=("key 1", "key 2", "key 3"),
    advice=_HOW_TO_NAME,
)
KINDS = (LABELS, AUDIT, PAIRS, NAMES)
