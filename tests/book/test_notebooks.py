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
def test_the_record_was_made_with_the_default_parameters(root, name):
    path = root / f"book/results/{name}.csv"
    assert path.exists(), f"Run `make record TABLES={name}`"
    table, run = read_table(path)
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


@pytest.mark.slow
def test_an_experiment_runs_alone_in_any_folder(tmp_path):
    small = {"corpus": "sample", "per_category": 8, "n_link_sets": 2, "n_runs": 2, "n_jobs": 1}
    done = papermill(tmp_path, "paper_b", link_counts="2,5", **small)
    assert done.returncode == 0, done.stderr
    assert set(read_table(tmp_path / "output/paper_b.csv")[0]["n_links"]) == {0, 2, 5}
    assert "Unknown parameter sead" in papermill(tmp_path, "paper_b", sead=1).stderr


@pytest.mark.parametrize("name", experiments())
def test_a_misspelt_parameter_fails_the_run(run_experiment, tmp_path, name):
    with pytest.raises(ValueError, match="Unknown parameter sead"):
        run_experiment(name, sead=1)
    assert not list(tmp_path.iterdir())


def test_the_comparison_takes_a_researchers_file_and_estimator(run_experiment, tmp_path, capsys):
    sample, file = load_sample(), tmp_path / "mine.csv"
    rows = {"Body": sample.texts, "Topic": [labels[0] for labels in sample.labels]}
    pd.DataFrame(rows).to_csv(file, sep=";", encoding="utf-8-sig")
    method = "sklearn.dummy:DummyClassifier"
    columns = {"text_column": "body", "label_column": "topic"}
    table, _ = run_experiment("comparison", file=file, method=method, budgets=1, **columns)
    accuracy = table.query("corpus == 'mine'").groupby("classifier")["accuracy"].mean()
    assert 0.1 < accuracy[method] < 0.25 < 0.7 < accuracy["GraphClassifier"]
    assert method in capsys.readouterr().out


def test_the_comparison_of_clusterings_takes_a_file_and_passes_on_the_links(
    run_experiment, tmp_path, capsys
):
    sample, file = load_sample(), tmp_path / "mine.xlsx"
    rows = {"text": sample.texts, "label": [labels[0] for labels in sample.labels]}
    pd.DataFrame(rows).to_excel(file)
    method = "ssl_lib:ConstrainedClustering"
    small = {"budgets": 100, "batch": 25, "n_seeds": 1}
    table, _ = run_experiment("pairs_comparison", file=file, method=method, **small)
    nmi = table[table["clustering"] == method].set_index(["corpus", "questions", "budget"])["nmi"]
    assert nmi["mine", "suggest_pairs", 100] > nmi["mine", "random", 0] + 0.05
    assert method in capsys.readouterr().out
