"""The experiments, as the notebooks in notebooks/experiments/ declare themselves."""

from functools import cache
from pathlib import Path
from typing import Any

import jupytext

from ssl_book.experiment import Experiment

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "notebooks/experiments"


@cache
def experiments() -> dict[str, Experiment]:
    """Each experiment by its name, which is its notebook's."""
    found = {}
    for path in sorted(FOLDER.glob("*.py")):
        variables = _run_cell(path, "declaration")
        if not isinstance(variables.get("experiment"), Experiment):
            raise ValueError(f"{path}: the declaration must set `experiment = Experiment(...)`")
        found[path.stem] = variables["experiment"]
    return found


def defaults(name: str) -> dict[str, Any]:
    """The values in an experiment's parameters cell."""
    variables = _run_cell(FOLDER / f"{name}.py", "parameters")
    return {key: value for key, value in variables.items() if not key.startswith("__")}


def record_path(name: str) -> Path:
    """Where an experiment's recorded table is, or will be. make works in the clone's folder."""
    return Path(f"book/results/{name}.csv")


def _run_cell(notebook: Path, tag: str) -> dict[str, Any]:
    """The variables that one cell sets, when it is run alone."""
    for cell in jupytext.read(notebook).cells:
        if tag in cell.metadata.get("tags", ()):
            variables: dict[str, Any] = {"__name__": notebook.stem}
            exec(compile(cell.source, f"{notebook}, cell `{tag}`", "exec"), variables)
            return variables
    raise ValueError(f"{notebook} has no cell tagged `{tag}`")
