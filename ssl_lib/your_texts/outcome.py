"""What a round returns, for the notebook to print and the widget to ask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ssl_lib.your_texts.sheets.kinds import Kind
from ssl_lib.your_texts.sheets.reading import Proposal


@dataclass(frozen=True)
class Outcome:
    """What happened, the sheets that await answers, and what may be answered.

    `review` reads the sheets as the next round would, with one more answer if it is given one. It
    raises that round's error, or returns the new `choices`.
    """

    lines: list[str]
    to_answer: list[tuple[Kind, Path]]
    hint: str  # shown in the widget's empty box
    choices: Sequence[str]  # the answers that get a button
    review: Callable[[Proposal | None], Sequence[str]]

    def __str__(self) -> str:
        return "\n".join(self.lines)
