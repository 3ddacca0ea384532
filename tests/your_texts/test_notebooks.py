"""The notebooks as a person runs them: by papermill, and by hand in a real JupyterLab."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import jupytext
import pytest
from playwright.sync_api import expect


def papermill(root, folder, name, *flags):
    command = [sys.executable, "-m", "papermill", root / f"notebooks/your_texts/{name}.ipynb"]
    return subprocess.run(
        [*command, "out.ipynb", *flags], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize(("name", "sheet"), [("label", "labels"), ("cluster", "pairs")])
def test_with_no_parameters_it_runs_on_the_sample(root, tmp_path, name, sheet):
    done = papermill(root, tmp_path, name, "--stdout-file", "-")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / f"output/sample_work/answers/{sheet}-01.xlsx").exists()
    assert f"{sheet}-01.xlsx" in done.stdout


@pytest.mark.parametrize(("name", "sheet"), [("label", "labels"), ("cluster", "pairs")])
def test_no_text_or_label_stays_once_the_outputs_are_cleared(desk, name, sheet):
    labels = ["secret one", "secret two"] + [""] * (len(desk.truth) - 2)
    desk.save([f"secret {text}" for text in desk.truth], label=labels)
    done = papermill(desk.root, desk.file.parent, name, "-p", "texts", "news.csv")
    assert desk.path(f"{sheet}-01").exists(), done.stderr
    notebook = json.loads(desk.file.with_name("out.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["outputs"] = []
    assert "secret" not in json.dumps(notebook)


def test_git_ignores_what_a_run_leaves(root, tmp_path):
    if not shutil.which("git"):
        pytest.skip("test_git_ignores_what_a_run_leaves needs git")
    shutil.copy(root / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    left = ["run.ipynb", "notebooks/run.ipynb", "data/tickets_work/answers/labels-01.xlsx"]
    ignored = subprocess.check_output(["git", "check-ignore", *left], cwd=tmp_path, text=True)
    assert ignored.split() == left


def test_a_misspelt_parameter_fails_the_run(root, tmp_path):
    done = papermill(root, tmp_path, "label", "-p", "text", "mine.csv")
    assert "Unknown parameter text." in done.stderr
    assert not (tmp_path / "output").exists()


@pytest.fixture
def server(tmp_path, tmp_path_factory):
    """The address and token of a JupyterLab on loopback."""
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
    folders = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
    ]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    )
    while not list(home.glob("jpserver-*.html")):
        assert server.poll() is None, "JupyterLab did not start"
        time.sleep(0.2)
    yield json.loads(next(home.glob("jpserver-*.json")).read_text())["url"], token
    server.terminate()
    server.wait()


@pytest.fixture
def lab(browser, server):
    """A function that opens a notebook of `tmp_path` in JupyterLab, and runs all its cells."""
    url, token = server
    page = browser.new_page(viewport={"width": 1200, "height": 2000})
    page.set_default_timeout(90_000)

    def run(name):
        page.goto(f"{url}lab/tree/{name}?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget"
            "?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        return page

    return run


# Every letter and then Enter, before the kernel has heard of the first.
TYPE_AT_ONCE = """(box, text) => {
    for (const letter of text) {
        box.value += letter;
        box.dispatchEvent(new Event("input", {bubbles: true}));
    }
    box.dispatchEvent(new KeyboardEvent("keypress", {keyCode: 13, bubbles: true}));
}"""


def copy_notebook(desk, name):
    notebook = jupytext.read(desk.root / f"notebooks/your_texts/{name}.ipynb")
    notebook.cells[1].source += "\ntexts = 'news.csv'"
    jupytext.write(notebook, desk.file.with_name(f"{name}.ipynb"))
    return f"{name}.ipynb"


def test_labelling_in_jupyterlab(desk, lab):
    trap = "<img src=x onerror='window.hacked=1'> $a$ and $b$ 返金 "
    desk.save([trap + text for text in desk.truth])
    page = lab(copy_notebook(desk, "label"))
    widget = page.locator(".ssl-lib-questions")
    expect(widget).to_contain_text("Question 1 of 20")
    texts = desk.sheet("labels-01")["text"]
    expect(widget).to_contain_text(texts[0])

    label = "=<b>é</b>"
    widget.get_by_role("textbox").evaluate(TYPE_AT_ONCE, label)
    expect(widget).to_contain_text(texts[1])
    assert desk.sheet("labels-01")["label"][0] == label
    for number, button in enumerate([label, "Skip", "Other"], 2):
        widget.get_by_role("button", name=button, exact=True).click()
        expect(widget).to_contain_text(texts[number])
    widget.get_by_role("button", name="Undo").click()
    expect(widget).to_contain_text(texts[3])
    assert desk.sheet("labels-01")["label"][:4].tolist() == [label, label, "skip", ""]
    assert page.evaluate("window.hacked") is None
    assert widget.locator("img, mjx-container").count() == 0

    widget.get_by_role("textbox").press_sequentially("late fees")
    widget.get_by_role("button", name="Save").click()
    expect(widget).to_contain_text(texts[4])
    assert desk.sheet("labels-01")["label"][3] == "late fees"

    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(widget).to_contain_text("labels-02.xlsx")
    assigned = desk.table().set_index("text")["assigned_label"]
    assert assigned[texts[[0, 1, 3]]].tolist() == [label, label, "late fees"]


def press_twice(page, button, between=lambda: None):
    """A double click, however long `between` takes."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        if count == 1:
            between()


def test_clicks_and_keys_in_jupyterlab(desk, lab):
    desk.save(desk.truth, label=["fees", "cards"] + [""] * (len(desk.truth) - 2))
    page = lab(copy_notebook(desk, "label"))
    widget, cells = page.locator(".ssl-lib-questions"), page.locator(".jp-Notebook .jp-Cell")
    fees, box = widget.get_by_role("button", name="fees"), widget.get_by_role("textbox")
    expect(widget).to_contain_text("Question 1 of 20")
    n_cells = cells.count()

    press_twice(page, fees)
    expect(widget).to_contain_text("Question 2 of 20")
    press_twice(page, fees, lambda: expect(widget).to_contain_text("Question 3 of 20"))

    # With no wait for the kernel. Outside the box, x would cut the cell, and a and b add cells.
    widget.get_by_role("button", name="cards").click()
    page.keyboard.type("taxback")
    expect(widget).to_contain_text("Question 4 of 20")
    expect(box).to_have_value("taxback")
    page.keyboard.press("Enter")
    expect(widget).to_contain_text("Question 5 of 20")
    assert cells.count() == n_cells
    assert desk.sheet("labels-01")["label"][:5].tolist() == ["fees", "fees", "cards", "taxback", ""]

    widget.get_by_role("button", name="Undo").dblclick()
    expect(widget).to_contain_text("Took back “taxback”")
    expect(widget.get_by_role("button", name="taxback")).to_have_count(0)
    page.keyboard.type("fees, cards\n")
    expect(widget).to_contain_text("is 'fees, cards' one label or several?")
    expect(widget).to_contain_text("Question 4 of 20")
    assert desk.sheet("labels-01")["label"][:4].tolist() == ["fees", "fees", "cards", ""]


def test_pairs_in_jupyterlab(desk, lab):
    page = lab(copy_notebook(desk, "cluster"))
    widget = page.locator(".ssl-lib-questions")
    for number, button in enumerate(["Same", "Skip"], 1):
        expect(widget).to_contain_text(f"Question {number} of 20")
        expect(widget).to_contain_text(desk.sheet("pairs-01")["text b"][number - 1])
        widget.get_by_role("button", name=button).dblclick()
    expect(widget).to_contain_text("Question 3 of 20")
    widget.get_by_text("Question 3 of 20").click()
    page.keyboard.type("d\n")
    expect(widget).to_contain_text("Saved “d”")
    assert desk.sheet("pairs-01")["answer"][:4].tolist() == ["same", "skip", "d", ""]
