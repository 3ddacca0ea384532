import ast
import os
import re
import subprocess
import sys
import zipfile

import pytest

import ssl_lib

LAYERS = [
    {"_utils"},
    {"metrics", "constraints"},
    {"io", "datasets"},
    {"text"},
    {"graph"},
    {"propagation", "kernel_learning"},
    {"classification", "clustering"},
    {"your_texts"},
]


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def imports(path):
    """The dotted name of each thing that a file imports, at its top or inside a function."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which make does not follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_layer_imports_only_from_those_above_it(root):
    depth = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for path in set(root.glob("ssl_lib/**/*.py")) - {root / "ssl_lib/__init__.py"}:
        own = path.relative_to(root).parts[1].removesuffix(".py")
        for package, *inner in (name.split(".") for name in imports(path)):
            if package != "ssl_lib":
                continue
            if (
                not inner or inner[0] in ssl_lib.__all__
            ):  # the last layer is a program like any other
                assert own == "your_texts", f"{path} imports from the top of ssl_lib"
            else:
                assert inner[0] == own or depth[inner[0]] < depth[own], f"{path} imports {inner}"


def test_the_library_needs_neither_the_book_nor_its_packages(root):
    of_the_book = {"book", "ssl_book", "cloudpickle", "cpuinfo", "gensim", "psutil"}
    for path in root.glob("ssl_lib/**/*.py"):
        assert not of_the_book & {name.split(".")[0] for name in imports(path)}, path


def test_importing_loads_nothing_heavy(root):
    loaded = python("-c", "import sys, ssl_lib; print(*sys.modules)", cwd=root).split()
    heavy = {"cvxpy", "gensim", "nltk", "matplotlib", "numba", "pandas", "sklearn", "tomotopy"}
    assert "ssl_lib" in loaded
    assert not heavy & set(loaded)


@pytest.fixture(scope="module")
def outside(root, tmp_path_factory):
    """Run code in a folder outside the clone, with the wheel unpacked there."""
    folder = tmp_path_factory.mktemp("installed")
    python("-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=root)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        assert all(name.startswith(("ssl_lib", "ssl_book")) for name in wheel.namelist())
        wheel.extractall(folder)
    check = f"import ssl_book, ssl_lib; assert ssl_book.__file__.startswith({str(folder)!r})\n"
    check += f"assert ssl_lib.__file__.startswith({str(folder)!r})\n"
    env = os.environ | {"PYTHONPATH": str(folder)}
    return lambda code, cwd=folder: python("-c", check + code, cwd=cwd, env=env)


def test_the_wheel_runs_the_readme_example(root, outside):
    readme = (root / "README.md").read_text(encoding="utf-8")
    example, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", readme, re.S).groups()
    assert outside(example) == printed


COUNT_ROWS = """from ssl_book.pages import published, results
print(len(results("perplexity", note=False)[0]))
"""


def test_the_wheel_brings_the_tables(root, outside):
    names = ["results/perplexity", "published/paper_a_macro"]
    rows = [len((root / f"book/{name}.csv").read_text().splitlines()) - 1 for name in names]
    printed = outside(COUNT_ROWS + "print(len(published('paper_a_macro')))")
    assert list(map(int, printed.split())) == rows


def test_in_a_clone_its_own_tables_win_and_the_staged_ones_most(root, outside, tmp_path):
    described = (root / "book/results/perplexity.json").read_bytes()
    for folder, n_rows in {"book/results": 1, "_build/tables": 2}.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "perplexity.csv").write_text("run\n" + "0\n" * n_rows)
        (tmp_path / folder / "perplexity.json").write_bytes(described)
        assert outside(COUNT_ROWS, cwd=tmp_path / "book") == f"{n_rows}\n"


def test_an_editable_install_copies_nothing_and_reads_the_clones_tables(root, tmp_path):
    python("-c", f"import hatchling.build as b; b.build_editable({str(tmp_path)!r})", cwd=root)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        (paths,) = [name for name in wheel.namelist() if ".dist-info/" not in name]
        folders = wheel.read(paths).decode().splitlines()
    assert sorted(folders) == [str(root), str(root / "book/support")]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    assert int(python("-c", COUNT_ROWS, cwd=tmp_path, env=env)) > 0
