"""Running a protocol once for each reading of its paper."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

OURS = "our reading"


def run_readings(
    protocol: Callable[[Any, Any], pd.DataFrame],
    settings: Any,
    readings: Mapping[str, Callable[[], Any]],
) -> pd.DataFrame:
    """The protocol's tables, stacked under a `reading` column. Ours is always among them.

    `settings` are the protocol's, with the names of the chosen `readings`.
    """
    names = list(readings) if settings.readings == ["all"] else settings.readings
    if unknown := [name for name in names if name not in readings]:
        raise ValueError(f"Unknown reading {unknown[0]!r}. Choose from: {', '.join(readings)}")
    tables = {}
    for name in dict.fromkeys([OURS, *names]):
        print(name, file=sys.stderr)
        tables[name] = protocol(settings, readings[name]())
    return pd.concat(tables, names=["reading"]).reset_index("reading").reset_index(drop=True)
