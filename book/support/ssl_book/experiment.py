"""What an experiment's notebook declares of itself, in its cell tagged `declaration`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ssl_book.settings import Settings
from ssl_book.tables import SpotCheck


@dataclass(frozen=True)
class Experiment:
    """All that make, the manual and the tests need to know without running the notebook."""

    settings: type[Settings]  # checks the notebook's parameters
    key: Sequence[str]  # the columns that name a row
    tolerance: Mapping[str, float | None]  # see `SpotCheck`
    quick: Mapping[str, Any]  # parameters with which it runs on the sample in a moment
    run_by_book: bool = False  # `make book` reruns it; otherwise its recorded table is shown
    run_by_record: bool = True  # `make record` reruns it, since it measures our methods
    record_needs: Sequence[str] = ()  # packages without which its table would lack rows
    notebooks: Sequence[str] = ()  # other notebooks that it runs, such as "your_texts/label"

    def spot_check(self, **narrower: Any) -> SpotCheck:
        """`make check` recomputes the rows that these parameters leave."""
        return SpotCheck(narrower, self.key, self.tolerance)
