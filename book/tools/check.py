"""Recompute a few trials of each recorded table, and fail if they disagree with the record."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from book.tools.execute import execute
from book.tools.experiments import experiments, record_path
from ssl_book.tables import read_table


def disagreements(
    fresh: pd.DataFrame, recorded: pd.DataFrame, key: Sequence[str], tolerance: Mapping[str, Any]
) -> list[str]:
    """A line for each way in which the fresh rows differ from the recorded rows of the same key."""
    if fresh.empty or list(fresh.columns) != list(recorded.columns):
        return [f"The fresh table has {len(fresh)} rows, and the columns {list(fresh.columns)}"]
    both = fresh.merge(recorded, "left", list(key), suffixes=("", " recorded"), indicator=True)
    missing = both["_merge"] == "left_only"
    faults = [f"{row} is not in the record" for row in both.loc[missing, key].to_dict("records")]
    both = both[~missing]
    for column in fresh.columns.drop([*key, *(c for c in tolerance if tolerance[c] is None)]):
        new, old = both[column], both[f"{column} recorded"]
        if column in tolerance:
            agree = np.isclose(new, old, rtol=0, atol=tolerance[column], equal_nan=True)
        else:
            agree = (new == old) | (new.isna() & old.isna())
        rows = both.loc[~agree, [*key, column, f"{column} recorded"]]
        faults += map(str, rows.to_dict("records"))
    return faults


def check(path: Path, scratch: Path) -> bool:
    recorded, run = read_table(path)
    spot, output = run["check"], scratch / path.name
    parameters = run["parameters"] | spot["parameters"] | {"output": str(output)}
    execute(Path(f"notebooks/experiments/{path.stem}.py"), output.with_suffix(".ipynb"), parameters)
    fresh = read_table(output)[0]
    faults = disagreements(fresh, recorded, spot["key"], spot["tolerance"])
    print(
        f"{path}: {len(fresh)} rows recomputed, {len(faults)} disagreements",
        *faults[:10],
        sep="\n  ",
    )
    return not faults


if __name__ == "__main__":
    recorded = [path for path in map(record_path, experiments()) if path.exists()]
    agreed = [check(path, Path("_build/check")) for path in recorded]
    if not all(agreed):
        sys.exit(
            "The record differs from what the code gives. If that is meant, run `make record`.\n"
            "For rows of the peers, the papers or the benchmark, add `TABLES=name KEEP=no`"
        )
