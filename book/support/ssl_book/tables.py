"""Result tables: a CSV file, and beside it a JSON file that says how the table was made."""

import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from ssl_book.hashes import installed_versions
from ssl_book.settings import Settings
from ssl_book.trials import PACKAGES, forget_trials

FORMAT = 1


@dataclass(frozen=True)
class SpotCheck:
    """How to recompute a few trials of a table, and how closely they must agree.

    `parameters` narrows the run to those trials, and the `key` columns name a row. A column in
    `tolerance` may differ by that much, or by any amount if that is None, as times do. Any other
    must be equal.
    """

    parameters: Mapping[str, Any]
    key: Sequence[str]
    tolerance: Mapping[str, float | None]


def write_table(
    table: pd.DataFrame, settings: Settings, check: SpotCheck, kept: Mapping[str, Any] | None = None
) -> None:
    """Write the table to `settings.output`. If the CSV file exists, both files are whole.

    `kept` describes the rows that come from earlier runs: see `Record`.
    """
    versions = {name: version for name, version in installed_versions().items() if name in PACKAGES}
    run = {
        "format": FORMAT,
        "finished": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "parameters": settings.model_dump(mode="json"),
        "versions": {"python": platform.python_version()} | dict(sorted(versions.items())),
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "processor": _processor(),
            "cores": joblib.cpu_count(),
        },
        "check": asdict(check),
    }
    if kept:
        run["kept"] = kept
    path = settings.output
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    table.to_csv(partial, index=False, float_format="%.10g", lineterminator="\n")
    path.unlink(missing_ok=True)
    path.with_suffix(".json").write_text(json.dumps(run, indent=2) + "\n", encoding="utf-8")
    partial.replace(path)
    forget_trials(settings)


def read_table(path: str | Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A table, and the description of the run that made it."""
    table = pd.read_csv(
        path, keep_default_na=False, na_values=[""], dtype={"documents": str, "corpus": str}
    )
    run = json.loads(Path(path).with_suffix(".json").read_text(encoding="utf-8"))
    if run["format"] != FORMAT:
        raise ValueError(f"{path} has format {run['format']}; this ssl_lib reads format {FORMAT}")
    return table, run


@cache
def _processor() -> str:
    """Finding its name takes a second."""
    from cpuinfo import get_cpu_info

    return get_cpu_info().get("brand_raw", "unknown processor")
