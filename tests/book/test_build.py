"""`make book` in a copy of the checkout, on a computer with no corpus."""

import json
import re
import shutil

import pytest

from book.tools.experiments import experiments


def page(clone, name):
    return (clone / f"_build/html/book/chapters/{name}.html").read_text(encoding="utf-8")


@pytest.fixture
def clone(built, tmp_path):
    """A finished build that a test may spoil."""
    return shutil.copytree(built[0], tmp_path / "clone")


def test_the_terminal_and_the_pages_say_that_the_results_are_recorded(built):
    clone, log = built
    for text in (log, *(page(clone, name) for name in ("topics", "paper_a", "paper_b"))):
        assert "because Reuters-21578 was not available" in text
        assert "SSL_LIB_DATA" in text


def test_the_pages_load_nothing_from_outside_and_link_to_nothing_missing(built):
    pages = list(built[0].glob("_build/html/book/**/*.html"))
    assert len(pages) == (built[0] / "_toc.yml").read_text().count("book/")
    for path in pages:
        html = path.read_text(encoding="utf-8")
        assert not re.search(r'<(?:script|link|img)[^>]*(?:src|href)="(?:https?:)?//', html)
        assert str(built[0]) not in html
        for target in re.findall(r'<(?:a|script|link)\b[^>]*(?:src|href)="([^"#?:]+)["#?]', html):
            assert (path.parent / target).exists(), f"{path.name} links to {target}"


def test_a_second_build_does_nothing(make, built):
    code, log = make(built[0], "book")
    assert code == 0
    assert not re.search("Running|Rendering", log)


def test_the_readers_parameters_reach_the_pages_and_only_stale_work_is_redone(make, clone):
    small = {name: experiment.quick for name, experiment in experiments().items()}
    (clone / "mine.yaml").write_text(json.dumps(small))  # JSON is also YAML
    code, log = make(clone, "book", "PARAMS=mine.yaml")
    assert code == 0, log
    assert set(re.findall(r"the experiment (\w+)", log)) == set(small)
    assert set(re.findall(r"the chapter (\w+)", log)) == {
        "introduction",
        "topics",
        "paper_a",
        "paper_b",
        "few_labels",
        "choosing",
        "classifier",
        "comparison",
        "questions",
        "collapse",
        "clustering",
        "asking",
        "answers",
        "range",
        "audit",
        "speed",
    }
    html = page(clone, "paper_a")
    assert "fresh run" in html
    assert "recorded run" not in html
    assert "7 labelled stories in each of 3 sets" in html
    assert "not tested" in html  # this run has no α = 0.6
    assert "LinearSVC" in page(clone, "comparison").split("Parameters and versions")[1][:3000]

    (clone / "book/support/ssl_book/plots/page.py").touch()
    assert "experiment" not in make(clone, "runs")[1]
    (clone / "ssl_lib/kernel_learning/presolve.py").touch()
    assert re.findall(r"the experiment (\w+)", make(clone, "-n", "runs")[1]) == [
        "paper_b",
        "readings_b",
        "mending",
        "pairs_comparison",
        "pairs_ablation",
        "pairs_range",
        "cluster_counts",
        "benchmark",
    ]


def test_recording_keeps_the_peers_rows_unless_told_not_to(make, clone):
    small = {name: experiment.quick for name, experiment in experiments().items()}
    chosen = small["comparison"] | {"method": None, "n_seeds": 1}
    (clone / "mine.yaml").write_text(json.dumps({"comparison": chosen}))

    def record(*options):
        options += ("--assume-old=env-studies", "TABLES=comparison", "PARAMS=mine.yaml")
        code, log = make(clone, "record", *options)
        assert code == 0, log
        assert re.findall(r"the experiment (\w+)", log) == ["comparison"]
        return json.loads((clone / "book/results/comparison.json").read_text())

    first = record("KEEP=no")
    assert first["parameters"]["corpora"] == ["sample"]
    assert "kept" not in first
    assert record()["kept"]["the peers"]["finished"] == first["finished"]
    assert "kept" not in record("KEEP=no")


def test_parameters_that_cannot_be_applied_are_not_passed_over_in_silence(make, clone):
    code, log = make(clone, "book", "PARAMS=book/quick.yaml")
    assert code == 0
    assert "paper_a were NOT applied" in log


def test_a_failed_experiment_fails_the_build(make, clone):
    (clone / "mine.yaml").write_text("paper_b: {corpus: sample, per_category: 99}")
    code, log = make(clone, "book", "PARAMS=mine.yaml")
    assert code != 0
    assert "per_category is 99" in log
    assert not (clone / "_build/runs/paper_b.csv").exists()


@pytest.mark.parametrize(
    ("path", "addition", "cause"),
    [
        ("notebooks/chapters/vectors.py", "\n# %%\n1 / 0\n", "ZeroDivisionError"),
        ("book/glossary.md", "\n{doc}`nowhere`\n", "nowhere"),
    ],
)
def test_a_failed_chapter_or_a_warning_fails_the_build_every_time(
    make, clone, path, addition, cause
):
    with (clone / path).open("a") as file:
        file.write(addition)
    for _ in range(2):
        code, log = make(clone, "book")
        assert code != 0
        assert cause in log


def test_a_build_that_writes_no_html_fails(make, clone):
    shutil.rmtree(clone / "_build/html")
    code, log = make(clone, "book", "JUPYTER_BOOK=true")
    assert code != 0
    assert "wrote no index.html" in log
