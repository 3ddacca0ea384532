"""The assignments' key: each student's answers, from the solutions in the notebooks."""

import sys
from pathlib import Path
from typing import Any

import jupytext
import pandas as pd

from book.tools.files import write_if_changed
from book.tools.plain import ROOT
from ssl_lib import read_texts
from ssl_lib.io.writing import table_bytes


def solved(assignment: Path, student: str) -> dict[str, Any]:
    """The notebook's variables after it has run, with its solutions, for one student."""
    variables: dict[str, Any] = {"print": lambda *_: None}
    for cell in jupytext.read(assignment).cells:
        if "parameters" in cell.metadata.get("tags", ()):
            variables["student"] = student
        elif cell.cell_type == "code":
            exec(cell.source, variables)
    return variables


def key(students: list[str]) -> pd.DataFrame:
    assignments = sorted(ROOT.glob("notebooks/assignments/*.py"))
    rows = [
        (student, path.stem, name, round(float(value), 4))
        for student in students
        for path in assignments
        for name, value in solved(path, student)["answers"].items()
    ]
    return pd.DataFrame(rows, columns=["student", "assignment", "name", "answer"])


if __name__ == "__main__":
    source, output = map(Path, sys.argv[1:])
    try:
        table = key(read_texts(source, separator="none").texts)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    write_if_changed(output, table_bytes(list(table), table.to_numpy().tolist(), "xlsx"))
    print(f"The key is at {output}. Keep it to yourself")
