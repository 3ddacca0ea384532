"""The parameters of the two notebooks."""

from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from ssl_lib._utils.parameters import Parameters
from ssl_lib.io.reading import Texts, read_texts

MAX_QUESTIONS = 1000  # on one sheet


class Job(Parameters):
    texts: Path | None
    folder: Path | None
    text_column: str | None
    id_column: str | None
    encoding: str
    separator: str | None
    quoted: bool | None
    sheet: str | None
    header_row: NonNegativeInt | None
    n_questions: int = Field(ge=0, le=MAX_QUESTIONS)
    model: str | None
    keep_boilerplate: bool = False
    table_format: Literal["xlsx", "csv"]

    @property
    def source(self) -> Path:
        """The file or folder of texts; by default, the sample."""
        if self.texts is None:
            return Path(str(files("ssl_lib.datasets") / "sample.csv"))
        return self.texts.expanduser()

    @property
    def work_folder(self) -> Path:
        """Where the sheets and the results go. By default it stands beside the texts."""
        if self.folder:
            return self.folder.expanduser()
        if self.texts is None:
            return Path("output/sample_work")
        source = self.source.resolve() if self.source.name in ("", "..") else self.source
        name = source.name if source.is_dir() else source.stem
        return source.with_name(f"{name}_work")

    def read(self, path: Path, **changes: Any) -> Texts:
        if path.is_dir() and self.work_folder.resolve().is_relative_to(path.resolve()):
            raise ValueError(f"`folder` must lie outside {path}, which is never changed")
        options = self.model_dump(
            include={"id_column", "encoding", "separator", "quoted", "sheet", "header_row"}
        )
        return read_texts(path, self.text_column, **options | changes)


class LabelJob(Job):
    label_column: str | None
    label_separator: str | None = Field(min_length=1)
    missing_labels: str | None = None
    codebook: Path | list[str] | None = None
    audit: int = Field(ge=0, le=MAX_QUESTIONS)
    new_texts: Path | None
    new_sheet: str | None

    def read_new(self) -> Texts | None:
        if self.new_texts is None:
            return None
        try:
            return self.read(self.new_texts.expanduser(), sheet=self.new_sheet)
        except ValueError as error:
            raise ValueError(str(error).replace("`sheet`", "`new_sheet`")) from None


class ClusterJob(Job):
    n_clusters: PositiveInt | None
    error_rate: float = Field(ge=0, lt=0.5)
