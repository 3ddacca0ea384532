"""What each notebook depends on, read from its source: our modules, and the tables."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from book.tools.experiments import FOLDER, ROOT, experiments
from ssl_book.pages import STAGED

CHAPTERS = ROOT / "notebooks/chapters"
_PACKAGE_FOLDERS = {"ssl_lib": ROOT, "ssl_book": ROOT / "book/support"}
_PUBLIC_NAMES = ROOT / "ssl_lib/__init__.py"


def make_rules() -> Iterator[str]:
    """A line for make about each experiment's table, and about each chapter."""
    for name in experiments():
        yield _rule(f"_build/runs/{name}.csv", experiment_inputs(name))
    for chapter in sorted(CHAPTERS.glob("*.py")):
        yield _rule(f"book/chapters/{chapter.stem}.ipynb", chapter_inputs(chapter))


def experiment_inputs(name: str) -> set[Path]:
    """The files of its own code, and of any notebooks that it runs."""
    others = [ROOT / f"notebooks/{other}.py" for other in experiments()[name].notebooks]
    return files_used([FOLDER / f"{name}.py", *others])


def chapter_inputs(chapter: Path) -> set[Path]:
    """The files of its code, the staged tables that it reads, and the papers' own figures."""
    files = files_used([chapter])
    for name in tables_read(chapter, "results"):
        files |= {ROOT / STAGED / f"{name}.csv", ROOT / STAGED / f"{name}.json"}
    for name in tables_read(chapter, "published"):
        files.add(ROOT / f"book/published/{name}.csv")
    return files


def tables_read(chapter: Path, function: str) -> set[str]:
    """The names that a chapter gives to `results`, or to `published`."""
    names = set()
    for node in _nodes(chapter):
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == function:
            if not node.args or not isinstance(node.args[0], ast.Constant):
                raise ValueError(
                    f"{chapter}, line {node.lineno}: give `{function}` the table's name in quotes, "
                    "so that make can tell when the chapter is stale"
                )
            names.add(str(node.args[0].value))
    return names


def files_used(notebooks: Iterable[Path]) -> set[Path]:
    """The notebooks, every module of ours that they can reach, and the data beside those."""
    found = set(notebooks)
    waiting = list(found)
    data: set[Path] = set()
    while waiting:
        for module in _imported_files(waiting.pop()) - found:
            found.add(module)
            data |= _data_files(module.parent)
            if module != _PUBLIC_NAMES:  # it imports everything, but only what is named is run
                waiting.append(module)
    return found | data


@cache
def _data_files(folder: Path) -> set[Path]:
    return {path for path in folder.glob("[!.]*.*") if path.suffix != ".py"}


@cache
def _imported_files(source: Path) -> set[Path]:
    """The modules that a file imports, at its top or inside a function."""
    names = []
    for node in _nodes(source):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    names += [f"ssl_lib.{name}" for name in _attributes_of_ssl_lib(source)]
    return {path for name in names for path in _files_behind(name)}


def _attributes_of_ssl_lib(source: Path) -> set[str]:
    """Each `name` in `ssl_lib.name`; or all the public names, if the module is passed around."""
    nodes = _nodes(source)
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == "ssl_lib"]
    named = [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.value in uses]
    renamed = any(isinstance(n, ast.alias) and n.name == "ssl_lib" and n.asname for n in nodes)
    if renamed or len(named) < len(uses):
        return set(_public_modules())
    return set(named)


def _files_behind(name: str) -> Iterator[Path]:
    """The modules and packages along a dotted name. A public name leads to its own module."""
    parts = _public_modules().get(name.removeprefix("ssl_lib."), name).split(".")
    if parts[0] not in _PACKAGE_FOLDERS:
        return
    path = _PACKAGE_FOLDERS[parts[0]]
    for part in parts:
        path /= part
        yield from filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")])


@cache
def _public_modules() -> dict[str, str]:
    """The module that defines each public name."""
    imports = [node for node in _nodes(_PUBLIC_NAMES) if isinstance(node, ast.ImportFrom)]
    return {alias.name: str(node.module) for node in imports for alias in node.names}


@cache
def _nodes(source: Path) -> list[ast.AST]:
    return list(ast.walk(ast.parse(source.read_bytes(), source)))


def _rule(target: str, inputs: set[Path]) -> str:
    return f"{target}: " + " ".join(sorted(path.relative_to(ROOT).as_posix() for path in inputs))
