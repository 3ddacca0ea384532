"""The students' archive: the chapters and assignments with no solutions, and what they need."""

import ast
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from book.tools.files import write_if_changed
from book.tools.plain import ROOT, chapters, plain_markdown, plain_references

FOLDER = "few-labels"
READ_ME = """# Learning from Few Labels on Text: the notebooks

You need Python 3.11 or later. In this folder, in a new virtual environment:

    pip install -r requirements.txt
    jupyter lab

Work through `chapters/` in order. In a code exercise, replace each `...` with your answer, and run
the check below it, which is silent when you are right. If a figure's sliders do nothing, run its
cell again.

`assignments/` holds the work to hand in, and `your_texts/` labels or clusters a file of your own.
"""


def handout(source: Path) -> NotebookNode:
    """A notebook in which each solution is a blank for the names that its check reads."""
    notebook = jupytext.read(source)
    cells = notebook.cells
    for number, cell in enumerate(cells):
        cell.id, tags = f"cell-{number}", cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            cell.source = plain_markdown(cell.source)
        elif {"hide-input", "remove-input"} & set(tags):
            cell.source = plain_references(cell.source)
            cell.metadata["jupyter"] = {"source_hidden": True}
        elif "solution" in tags:
            check = cells[number + 1]
            names = _asked_for(cell.source, check.source, cells[number - 1].source)
            cell.source, cell.metadata.tags = (
                "\n".join(f"{name} = ..." for name in names),
                ["blank"],
            )
            guards = [f'assert {n} is not ..., "Set {n} in the cell above."\n' for n in names]
            check.source = "".join(guards) + check.source
            check.metadata.tags.append("raises-exception")  # so that "Run All" goes on
    notebook.cells = [cell for cell in cells if cell.source]
    notebook.metadata.pop("jupytext", None)
    return notebook


def _asked_for(solution: str, check: str, question: str) -> list[str]:
    def names(code: str, use: type) -> list[str]:
        found = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
        return [node.id for node in found if isinstance(node.ctx, use)]

    shared = (name for name in names(solution, ast.Store) if name in names(check, ast.Load))
    if asked := [name for name in dict.fromkeys(shared) if f"`{name}`" in question]:
        return asked
    raise ValueError(
        f"This exercise names nothing that its solution sets and its check reads:\n{question}"
    )


def contents() -> dict[str, bytes]:
    """The archive's files, by name."""
    sources = {f"chapters/{i:02}_{name}": f"chapters/{name}" for i, name in enumerate(chapters())}
    for path in [*ROOT.glob("notebooks/assignments/*.py"), *ROOT.glob("notebooks/your_texts/*.py")]:
        sources[f"{path.parent.name}/{path.stem}"] = f"{path.parent.name}/{path.stem}"
    files = {
        f"{name}.ipynb": nbformat.writes(handout(ROOT / f"notebooks/{source}.py")).encode()
        for name, source in sources.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
        subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
        wheel = next(Path(folder).glob("*.whl"))
        files[wheel.name] = wheel.read_bytes()
    wanted = f"--only-binary :all:\n--constraint versions.txt\n./{wheel.name}[notebooks]\n"
    files["versions.txt"] = (ROOT / "requirements.txt").read_bytes()
    return files | {"requirements.txt": wanted.encode(), "README.md": READ_ME.encode()}


def write_archive(path: Path) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(contents().items()):
            archive.writestr(f"{FOLDER}/{name}", content)
    write_if_changed(path, packed.getvalue())


if __name__ == "__main__":
    write_archive(Path(sys.argv[1]))
    print(f"The students' archive is at {sys.argv[1]}")
