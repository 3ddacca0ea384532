"""Running notebooks in this process, which is far quicker than starting a kernel for each."""

import sys
from itertools import count
from types import ModuleType

import jupytext
import pytest

from book.tools.experiments import FOLDER, defaults, experiments
from ssl_book.tables import read_table


@pytest.fixture(scope="session")
def run_cells():
    """Run code cells as a kernel does: as the module `__main__`, with their history in `In`."""

    def run(cells, **variables):
        main = ModuleType("__main__")
        vars(main).update(variables, In=[])
        with pytest.MonkeyPatch.context() as context:
            context.setitem(sys.modules, "__main__", main)
            for source in cells:
                main.In.append(source)
                exec(source, vars(main))
        return main

    return run


@pytest.fixture(scope="session")
def run_notebook(run_cells):
    """Run a notebook, with a cell of parameters put in as papermill puts it."""

    def run(path, **parameters):
        cells = []
        for cell in jupytext.read(path).cells:
            if cell.cell_type == "code":
                cells.append(cell.source)
            if "parameters" in cell.metadata.get("tags", ()):
                lines = [f"{name} = given[{name!r}]" for name in parameters]
                cells.append("\n".join(["# Parameters", *lines]))
        return run_cells(cells, given=parameters)

    return run


@pytest.fixture
def quick(tmp_path):
    """An experiment's quick parameters, with some changes."""
    numbers = count()

    def parameters(name, **changes):
        output = tmp_path / f"{name}-{next(numbers)}.csv"  # or one run would resume another
        values = defaults(name) | experiments()[name].quick | {"n_jobs": 1, "output": output}
        if "cache" in values:
            values["cache"] = tmp_path / "cache"
        return values | changes

    return parameters


@pytest.fixture
def settings(quick):
    return lambda name, **changes: experiments()[name].settings(**quick(name, **changes))


@pytest.fixture
def run_experiment(run_notebook, quick):
    """Run an experiment with its quick parameters, and give its table and its description."""

    def run(name, **changes):
        parameters = quick(name, **changes)
        run_notebook(FOLDER / f"{name}.py", **parameters)
        return read_table(parameters["output"])

    return run
