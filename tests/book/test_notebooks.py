import subprocess
import sys
from pathlib import Path

import jupytext
import pandas as pd
import pytest

from book.tools.experiments import defaults, experiments
from ssl_book.tables import read_table
from ssl_lib import load_sample

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
PAIRS = sorted({p.with_suffix("") for end in ("py", "ipynb") for p in NOTEBOOKS.glob(f"*/*.{end}")})


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair.parent.name}/{pair.name}")
def test_the_pair_is_in_sync_and_has_no_outputs(pair):
    script, notebook = (jupytext.read(pair.with_suffix(end)) for end in (".py", ".ipynb"))

    def content(nb):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in nb.cells]

    assert content(script) == content(notebook), "Run `make sync`"
    assert notebook.metadata.kernelspec.name == "python3"
    assert not any(cell.get("outputs") for cell in notebook.cells)


@pytest.mark.parametrize("name", experiments())
def test_a_quick_run_names_each_row_once_and_has_its_declared_columns(run_experiment, name):
    table, run = run_experiment(name)
    assert len(table) > 0
    assert not table.duplicated(run["check"]["key"]).any()
    assert set(run["check"]["tolerance"]) <= set(table)


@pytest.mark.parametrize("name", experiments())
def test_the_record_was_made_with_the_default_parameters(root, name):
    table, run = read_table(root / f"book/results/{name}.csv")
    assert run["parameters"] == experiments()[name].settings(**defaults(name)).model_dump(
        mode="json"
    )
    assert not table.duplicated(run["check"]["key"]).any()


@pytest.mark.parametrize("name", ["paper_a", "readings_a"])
def test_the_number_of_topics_is_the_one_with_the_lowest_perplexity(root, name):
    sweep, run = read_table(root / "book/results/perplexity.csv")
    chosen = defaults(name)
    assert chosen["n_topics"] == sweep.groupby("n_topics")["perplexity"].mean().idxmin()
    for shared in ("topic_prior", "word_prior", "lda_iterations"):
        assert chosen[shared] == run["parameters"][shared]


def papermill(folder, name, **parameters):
    flags = [word for item in parameters.items() for word in ("-p", *map(str, item))]
    notebook = NOTEBOOKS / f"experiments/{name}.ipynb"
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_an_experiment_runs_alone_in_any_folder(tmp_path):
    small = {"corpus": "sample", "per_category": 8, "n_link_sets": 2, "n_runs": 2, "n_jobs": 1}
    done = papermill(tmp_path, "paper_b", link_counts="2,5", **small)
    assert done.returncode == 0, done.stderr
    assert set(read_table(tmp_path / "output/paper_b.csv")[0]["n_links"]) == {0, 2, 5}


@pytest.mark.parametrize("name", experiments())
def test_a_misspelt_parameter_fails_the_run(tmp_path, name):
    done = papermill(tmp_path, name, sead=1)
    assert done.returncode != 0
    assert "Unknown parameter sead" in done.stderr
    assert not (tmp_path / "output").exists()


def test_the_comparison_takes_a_researchers_file_and_estimator(tmp_path):
    sample = load_sample()
    rows = {"Body": sample.texts, "Topic": [labels[0] for labels in sample.labels]}
    pd.DataFrame(rows).to_csv(tmp_path / "mine.csv", sep=";", encoding="utf-8-sig")
    method = "sklearn.dummy:DummyClassifier"
    columns = {"text_column": "body", "label_column": "topic"}
    small = {"features": "words", "peers": False, "budgets": 1, "n_seeds": 2, "n_jobs": 1}
    done = papermill(tmp_path, "comparison", file="mine.csv", method=method, **columns, **small)
    assert done.returncode == 0, done.stderr
    table = read_table(tmp_path / "output/comparison.csv")[0].query("corpus == 'mine'")
    accuracy = table.groupby("classifier")["accuracy"].mean()
    assert 0.1 < accuracy[method] < 0.25 < 0.7 < accuracy["GraphClassifier"]
    assert method in jupytext.read(tmp_path / "out.ipynb").cells[-1].outputs[0].text


def test_the_comparison_of_clusterings_takes_a_file_and_passes_on_the_links(tmp_path):
    sample = load_sample()
    rows = {"text": sample.texts, "label": [labels[0] for labels in sample.labels]}
    pd.DataFrame(rows).to_excel(tmp_path / "mine.xlsx")
    method = "ssl_lib:ConstrainedClustering"
    small = {"peers": False, "budgets": 100, "batch": 25, "n_seeds": 1, "n_jobs": 1}
    done = papermill(tmp_path, "pairs_comparison", file="mine.xlsx", method=method, **small)
    assert done.returncode == 0, done.stderr
    table = read_table(tmp_path / "output/pairs_comparison.csv")[0]
    nmi = table[table["clustering"] == method].set_index(["corpus", "questions", "budget"])["nmi"]
    assert nmi["mine", "suggest_pairs", 100] > nmi["mine", "random", 0] + 0.05
    assert method in jupytext.read(tmp_path / "out.ipynb").cells[-1].outputs[0].text
