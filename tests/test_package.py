import ast
import re
import subprocess
import sys
import zipfile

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


def test_a_layer_imports_only_from_those_above_it(root):
    depth = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for path in root.glob("ssl_lib/*/**/*.py"):
        own = path.relative_to(root).parts[1]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in re.findall(r"\bssl_lib\.?(\w*)", ast.unparse(node)):
                    if own == "your_texts" and not name:
                        continue  # the public names
                    assert name == own or depth.get(name, 99) < depth[own], f"{path} imports {name}"


def test_importing_loads_nothing_heavy(root):
    loaded = python("-c", "import sys, ssl_lib; print(*sys.modules)", cwd=root).split()
    heavy = {"cvxpy", "gensim", "nltk", "matplotlib", "numba", "pandas", "sklearn", "tomotopy"}
    assert "ssl_lib" in loaded
    assert not heavy & set(loaded)


def test_the_wheel_runs_the_readme_example_outside_the_checkout(root, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=root)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert all(name.startswith(("ssl_lib", "ssl_book")) for name in wheel.namelist())
        wheel.extractall(tmp_path)
    readme = (root / "README.md").read_text(encoding="utf-8")
    example, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", readme, re.S).groups()
    output = python("-c", example + "print(ssl_lib.__file__)", cwd=tmp_path)
    assert output == f"{printed}{tmp_path.resolve() / 'ssl_lib/__init__.py'}\n"
