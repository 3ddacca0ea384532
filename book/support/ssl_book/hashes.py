"""Hashes of what a result depends on: its corpus, the reader's own files, and code."""

import ast
import hashlib
import importlib.util
import json
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import ssl_lib
from ssl_book.settings import Settings
from ssl_lib.datasets.corpora import CORPORA, CorpusName
from ssl_lib.datasets.download import locate

OUR_PACKAGES = ("ssl_lib", "ssl_book")


def hash_json(value: Any) -> str:
    """A hash of plain data that is the same in every process and on every computer."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@cache
def hash_corpus(name: CorpusName) -> str | None:
    """A hash of the corpus's files, or None if they are not on this computer."""
    if name == "sample":
        return _hash_files([Path(ssl_lib.__file__).parent / "datasets/sample.csv"])
    try:
        paths = [locate(source, download=False) for source in CORPORA[name][1]]
    except ssl_lib.CorpusUnavailableError:
        return None
    files: list[Path] = []
    for path in paths:
        files += sorted(path.glob("*.sgm")) if path.is_dir() else [path]
    return _hash_files(files)


def hash_inputs(settings: Settings) -> str:
    """A hash of the corpora, and the reader's own files and code, that the parameters name."""
    corpora = [hash_corpus(name) for name in settings.corpus_names()]
    packages = [hash_source(package) for package in settings.own_packages()]
    return hash_json([corpora, _hash_files(settings.own_files()), packages])


def hash_source(package: str) -> str:
    """A hash of a package's source on disk, and of the reader's other code that it imports.

    Imports from installed packages are not followed, since their versions stand for them.
    """
    if not importlib.util.find_spec(package):
        raise ValueError(f"The package {package} is not installed")
    files = _source_files(package)
    if package in OUR_PACKAGES:
        return _hash_files(files)
    seen = {package}
    waiting = [path for path in files if not _is_installed(path)]
    while waiting:
        for name in sorted(_imported_packages(waiting.pop()) - seen):
            seen.add(name)
            own = [path for path in _source_files(name) if not _is_installed(path)]
            files += own
            if name not in OUR_PACKAGES:
                waiting += own
    return _hash_files(files)


def notebook_source() -> list[str]:
    """The cells that this kernel has run, or else the text of the script that Python is running.

    A cell that was run twice counts at its last place. Papermill's cell of parameters is left out,
    since it may differ in those that change no result.
    """
    main = sys.modules["__main__"]
    if hasattr(main, "In"):
        latest_first = dict.fromkeys(reversed(main.In))
        return [cell for cell in latest_first if not cell.startswith("# Parameters\n")]
    script = Path(getattr(main, "__file__", ""))
    return [_hash_files([script])] if script.is_file() else []


def installed_versions() -> dict[str, str]:
    """The version of each installed package. Where there are two, the one that Python finds."""
    found = [package.metadata for package in distributions()]
    return {about["Name"]: about["Version"] for about in reversed(found) if "Name" in about}


def _hash_files(paths: Iterable[Path]) -> str:
    """Line endings do not count, since git may change them on a worker."""
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hash_json([hashlib.sha256(content).hexdigest() for content in contents])


def _source_files(package: str) -> list[Path]:
    if package in sys.stdlib_module_names or package == "__main__":
        return []
    spec = importlib.util.find_spec(package)
    if spec and spec.submodule_search_locations:
        folders = map(Path, spec.submodule_search_locations)
        return sorted(path for folder in folders for path in folder.rglob("*.py"))
    if spec and spec.origin and spec.has_location:
        return [Path(spec.origin)]
    return []


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or "dist-packages" in path.parts


def _imported_packages(path: Path) -> set[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # such a file cannot be one that is run
        return set()
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}
