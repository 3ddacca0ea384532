"""What a chapter reads: the staged tables, the papers' own figures, and the corpus if at hand."""

from pathlib import Path
from typing import Any

import pandas as pd

from ssl_book.tables import read_table
from ssl_lib.datasets.corpus import Corpus
from ssl_lib.datasets.download import CorpusUnavailableError
from ssl_lib.datasets.reuters import REUTERS, load_reuters

STAGED = Path("_build/tables")
ORIGINS = {
    "fresh": "a fresh run, made on the computer that built this book.",
    "no corpus": "the recorded run in book/results/, because Reuters-21578 was not available.",
    "long study": "the recorded run in book/results/. `make experiments` reruns this long study.",
    "not built": "the recorded run in book/results/.",
}


def _book_folder() -> Path:
    """The book/ of the clone that holds the working folder, or else this package's own tables."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "book/results").is_dir():
            return folder / "book"
    package = Path(__file__).parent
    if (package / "data").is_dir():  # installed from a wheel
        return package / "data"
    return package.parents[1]  # running from a clone's book/support/


def results(name: str, *, note: bool = True) -> tuple[pd.DataFrame, dict[str, Any]]:
    """An experiment's table and parameters, after a note on the page that says which run it is."""
    book = _book_folder()
    staged = book.parent / STAGED / f"{name}.csv"
    table, run = read_table(staged if staged.exists() else book / f"results/{name}.csv")
    if note:
        _show_note(name, run)
    return table, run["parameters"]


def _show_note(name: str, run: dict[str, Any]) -> None:
    from IPython.display import Markdown, display

    origin, parameters = run.get("origin", "not built"), run["parameters"]
    note = f"**The `{name}` results on this page come from {ORIGINS[origin]}**"
    if origin == "no corpus":
        note += f" With a network, `make book` downloads it. By hand: {REUTERS.advice()}"
    if origin == "long study":
        note += " It looks for its corpora in SSL_LIB_DATA, and otherwise downloads them."
    if "sample" in parameters.get("corpora", [parameters.get("corpus")]):
        note += " **It used the synthetic sample corpus, which is no evidence about real texts.**"
    note += f"\n\nFinished {_when_and_where(run)}."
    details = parameters | run["versions"]
    for part, source in run.get("kept", {}).items():
        note += f" Its {source['n_rows']:,} rows for *{part}* are kept from the run that finished"
        note += f" {_when_and_where(source)}."
        versions = [f"{name} {version}" for name, version in source["versions"].items()]
        details[f"versions for {part}"] = ", ".join(versions)
    listed = "\n".join(f"{key}: {value}" for key, value in details.items())
    display(
        Markdown(
            f'<div class="run-note">\n\n{note}\n\n<details><summary>Parameters and versions'
            f"</summary>\n\n```yaml\n{listed}\n```\n\n</details></div>"
        )
    )


def _when_and_where(run: dict[str, Any]) -> str:
    hardware = run["hardware"]
    return (
        f"{run['finished']} on {hardware['cores']} cores "
        f"({hardware['processor']}, {hardware['system']})"
    )


def published(name: str) -> pd.DataFrame:
    """Figures that one of the papers reports."""
    return pd.read_csv(_book_folder() / f"published/{name}.csv")


def reuters_at_hand() -> Corpus | None:
    """The corpus, if it is already on this computer."""
    try:
        return load_reuters(download=False)
    except CorpusUnavailableError:
        return None
