import jupytext
import openpyxl
import pandas as pd
import pytest

import ssl_lib
from ssl_lib.your_texts import document_map
from ssl_lib.your_texts.cluster import cluster_round
from ssl_lib.your_texts.label import label_round
from ssl_lib.your_texts.settings import ClusterJob, LabelJob


class Desk:
    """A person with a file of the sample's texts, who knows their categories."""

    def __init__(self, root, folder):
        sample = ssl_lib.load_sample()
        self.truth = {
            t: c[0] for t, c in zip(sample.texts, sample.labels, strict=True) if len(c) == 1
        }
        self.root, self.file, self.work = root, folder / "news.csv", folder / "news_work"
        self.save(self.truth)

    def save(self, texts, **columns):
        ids = [f"{number:03}" for number in range(len(texts))]
        pd.DataFrame({"id": ids, "text": list(texts), **columns}).to_csv(self.file, index=False)

    def job(self, name, **changes):
        values = {}
        exec(
            jupytext.read(self.root / f"notebooks/your_texts/{name}.py").cells[1].source, {}, values
        )
        return values | {"texts": self.file, "model": "words"} | changes

    def label(self, **changes):
        return label_round(LabelJob(**self.job("label", **changes)))

    def cluster(self, **changes):
        return cluster_round(ClusterJob(**self.job("cluster", **changes)))

    def path(self, sheet):
        return self.work / f"answers/{sheet}.xlsx"

    def sheet(self, name):
        return self.table(f"answers/{name}")

    def table(self, name="news_labelled"):
        return pd.read_excel(
            self.work / f"{name}.xlsx", dtype=str, keep_default_na=False, engine="openpyxl"
        )

    def fill(self, name, answers=None):
        """Type these answers from the top, or else the true ones."""
        if answers is None:
            shown = self.sheet(name).filter(regex="^text").map(self.truth.get)
            answers = shown.iloc[:, 0]
            if name.startswith("pairs"):
                answers = (answers == shown["text b"]).map({True: "same", False: "different"})
        self.edit(name, {f"A{row}": answer for row, answer in enumerate(answers, 2)})

    def edit(self, name, cells):
        book = openpyxl.load_workbook(self.path(name))
        for place, value in cells.items():
            book.active[place] = value
            book.active[place].data_type = "s"
        book.save(self.path(name))

    def files(self):
        return {path: path.read_bytes() for path in self.file.parent.rglob("*") if path.is_file()}


@pytest.fixture
def desk(root, tmp_path, monkeypatch):
    monkeypatch.setattr(document_map, "MAP_POINTS", 14)  # t-SNE would take most of the time
    return Desk(root, tmp_path)


@pytest.fixture
def begun(desk):
    """A desk whose first sheet of labels has been filled in."""
    desk.label()
    desk.fill("labels-01")
    return desk
