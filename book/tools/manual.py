"""The parts of the manual that come from the notebooks: their parameters and tolerances."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import jupytext

from book.tools.experiments import ROOT, experiments
from book.tools.files import write_if_changed

HEADINGS = {
    "your_texts": "Your own texts",
    "experiments": "Experiments",
    "assignments": "Assignments",
}


def parameter_cells() -> Iterator[str]:
    """Markdown with the parameters cell of each notebook."""
    for folder, heading in HEADINGS.items():
        yield f"## {heading}\n"
        for path in sorted(ROOT.glob(f"notebooks/{folder}/*.py")):
            for cell in jupytext.read(path).cells:
                if "parameters" in cell.metadata.get("tags", ()):
                    yield f"### {path.stem}\n\n```python\n{cell.source}\n```\n"


def experiment_table() -> Iterator[str]:
    """A Markdown table with what each experiment declares."""
    yield "| Experiment | Rerun by | The columns that name a row | A recomputed row must agree to |"
    yield "|---|---|---|---|"
    for name, experiment in experiments().items():
        targets = ["`make book`" if experiment.run_by_book else "`make experiments`"]
        if experiment.run_by_record:
            targets.append("`make record`")
        key = ", ".join(experiment.key)
        yield f"| `{name}` | {', '.join(targets)} | {key} | {_in_words(experiment.tolerance)} |"


def _in_words(tolerance: Mapping[str, float | None]) -> str:
    columns: dict[float | None, list[str]] = {}
    for column, amount in tolerance.items():
        columns.setdefault(amount, []).append(column)
    phrases = []
    for amount, names in columns.items():
        allowed = "any amount" if amount is None else f"{amount:g}"
        phrases.append(f"{allowed} in {', '.join(names)}")
    return "; ".join(phrases)


if __name__ == "__main__":
    for name, lines in {"parameters": parameter_cells(), "experiments": experiment_table()}.items():
        write_if_changed(Path(f"_build/manual/{name}.md"), "\n".join([*lines, ""]).encode())
