"""Names for all that a trial's result depends on: its parameters, its data and its code.

Two equal things may get different names, which costs only a rerun.
"""

import ast
import dis
import hashlib
import importlib.util
import inspect
import pickle
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from ssl_book.settings import Settings

_WRAPPERS = staticmethod, classmethod, type(cache(len))
# What pickling leaves on a class, and what Python 3.14 keeps there to evaluate annotations later.
_BOOKKEEPING = {"__slotnames__", "__annotate_func__", "__annotations_cache__"}


def code_of(package: str) -> str:
    """A hash of its source as it is on disk, and of the reader's other code that it imports."""
    if not importlib.util.find_spec(package):
        raise ValueError(f"The package {package} is not installed")
    sources: dict[str, list[bytes]] = {}
    waiting = {package}
    while waiting:
        name = waiting.pop()
        files = [path for path in _files(name) if name == package or not _installed_file(path)]
        sources[name] = [path.read_bytes().replace(b"\r\n", b"\n") for path in files]
        if name not in ("ssl_lib", "ssl_book") and not any(map(_installed_file, files)):
            waiting |= {
                found for code in sources[name] for found in _imports(code)
            } - sources.keys()
    return fingerprint(sorted(item for item in sources.items() if item[1]))


def _files(package: str) -> list[Path]:
    found = None if package in sys.stdlib_module_names else importlib.util.find_spec(package)
    if found and (folders := found.submodule_search_locations):
        return sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    return [Path(found.origin or "")] if found and found.has_location else []


def _installed_file(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"}.intersection(path.parts))


def _imports(source: bytes) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # such a file cannot be one that is run
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.append(node.module or "")
    return {name.partition(".")[0] for name in names} - {"__main__"}


def installed() -> dict[str, str]:
    """The version of each installed package. Where there are two, the one that Python finds."""
    found = [package.metadata for package in distributions()]
    return {about["Name"]: about["Version"] for about in reversed(found) if "Name" in about}


def fingerprint(value: Any) -> str:
    """A hash that is the same in any process. A notebook's functions count with all they use."""
    found = hashlib.sha256()
    _Pickler(SimpleNamespace(write=found.update)).dump(value)
    return found.hexdigest()


class _Pickler(pickle.Pickler):
    """Its output is only hashed. It shows content, and neither addresses nor cells' file names."""

    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=4)
        self.fast = True  # or it would matter which equal objects are one object
        self.seen: dict[int, tuple[int, Any]] = {}

    def persistent_id(self, value: Any) -> Any:
        return sorted(map(fingerprint, value)) if type(value) in (set, frozenset) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Settings):
            return tuple, (value.model_dump(mode="json"),)
        if isinstance(value, ModuleType):
            return tuple, (value.__name__,)
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars
            return tuple, (value.co_code, value.co_consts, value.co_exceptiontable, names)
        if isinstance(value, MappingProxyType):
            return tuple, (dict(value),)
        if isinstance(value, property):
            return tuple, (value.fget, value.fset)
        if type(value) in _WRAPPERS:
            return tuple, (type(value).__name__, value.__wrapped__)
        if not isinstance(value, FunctionType | type) or _importable(value):
            return NotImplemented
        if id(value) in self.seen:
            return tuple, (self.seen[id(value)][0],)
        self.seen[id(value)] = len(self.seen), value
        if isinstance(value, type):
            own = {
                name: member
                for name, member in vars(value).items()
                if name not in _BOOKKEEPING and not inspect.isgetsetdescriptor(member)
            }
            return tuple, (value.__name__, value.__bases__, own)
        used = {name: value.__globals__.get(name) for name in _globals(value.__code__)}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return tuple, (value.__code__, value.__defaults__, value.__kwdefaults__, cells, used)


def _importable(value: Any) -> bool:
    """Whether its name is enough, since the source or the version of its package is hashed too."""
    module = value.__module__
    return module != "__main__" and module in sys.modules and "<" not in value.__qualname__


def _globals(code: CodeType) -> list[str]:
    steps = dis.get_instructions(code)
    names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    inner = (part for part in code.co_consts if isinstance(part, CodeType))
    return names + [name for part in inner for name in _globals(part)]
