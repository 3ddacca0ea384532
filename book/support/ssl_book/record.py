"""Keeping the rows of a recorded table that a change to our methods cannot affect."""

import sys
from collections.abc import Callable, Collection
from typing import Any

import pandas as pd

from ssl_book.settings import KeepingSettings
from ssl_book.tables import read_table


class Record:
    """The table that `settings.keep` names, if any.

    `kept` is for `write_table`. For each part that was kept, it holds the query that selects its
    rows, their number, and the run that computed them.
    """

    def __init__(self, settings: KeepingSettings) -> None:
        self.settings = settings
        self.kept: dict[str, dict[str, Any]] = {}
        self.table, self.run = read_table(settings.keep) if settings.keep else (pd.DataFrame(), {})

    def keep_or_compute(
        self,
        part: str,
        query: str,
        compute: Callable[[], pd.DataFrame],
        unused: Collection[str] = (),
    ) -> pd.DataFrame:
        """The recorded rows that `query` selects, or else the same rows from `compute`.

        `unused` names parameters on which this part does not depend, and which may differ.
        """
        if not self.settings.keep:
            return compute()
        if obstacle := self._obstacle(query, unused):
            print(f"{part}: not kept, because {obstacle}", file=sys.stderr)
            return compute()
        rows = self.table.query(query)
        source = self.run.get("kept", {}).get(part, self.run)  # the record may have kept it too
        self.kept[part] = {"rows": query, "n_rows": len(rows)}
        self.kept[part] |= {name: source[name] for name in ("finished", "versions", "hardware")}
        print(f"{part}: {len(rows):,} rows kept from {source['finished']}", file=sys.stderr)
        return rows

    def _obstacle(self, query: str, unused: Collection[str]) -> str | None:
        if self.settings.is_own():
            return "your own file or method may have changed"
        parameters, recorded = self.settings.model_dump(mode="json"), self.run["parameters"]
        names = sorted((parameters.keys() | recorded.keys()) - set(unused))
        if changed := [name for name in names if parameters.get(name) != recorded.get(name)]:
            return f"the record differs in {', '.join(changed)}"
        if self.table.query(query).empty:
            return "the record has no such rows"
        return None
