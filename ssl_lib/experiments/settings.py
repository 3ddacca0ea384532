"""An experiment's parameters, checked. Their defaults stand in its notebook."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from ssl_lib.text.benchmarks import CorpusName, load_corpus
from ssl_lib.text.corpus import Corpus

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    """`papermill -p` passes a number or a string, so take 0.5, "0,0.5" and "[0, 0.5]"."""
    if isinstance(value, str):
        return [item.strip(" '\"") for item in value.strip("[] ").split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(values)) < len(values):
        raise ValueError("give at least one value, and each value once")
    return values


Several: TypeAlias = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_distinct)]


class Settings(BaseModel):
    """What every experiment takes. `output` and `n_jobs` cannot change a table."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )

    seed: int
    output: Path = Field(exclude=True)
    n_jobs: int = Field(exclude=True)

    @field_validator("output")
    @classmethod
    def _csv(cls, output: Path) -> Path:
        if output.suffix.lower() != ".csv":
            raise ValueError("the name must end in .csv")
        return output

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Read a notebook's variables. Papermill only warns of a misspelt name; this refuses it."""
        injected = [cell for cell in namespace.get("In", ()) if cell.startswith("# Parameters\n")]
        names = {name for cell in injected for name in assigned_names(cell)}
        if unknown := sorted(names - cls.model_fields.keys()):
            raise ValueError(
                f"Unknown parameter {', '.join(unknown)}. "
                f"This experiment takes {', '.join(cls.model_fields)}"
            )
        return cls(**{name: namespace[name] for name in cls.model_fields})

    def corpus_names(self) -> list[CorpusName]:
        """The named corpora that the experiment reads."""
        raise NotImplementedError

    def own_files(self) -> list[Path]:
        """The reader's own files that it depends on."""
        return []


class OneCorpus(Settings):
    corpus: Literal["reuters", "sample"]

    def corpus_names(self) -> list[CorpusName]:
        return [self.corpus]

    def load_corpus(self) -> Corpus:
        return load_corpus(self.corpus)


def assigned_names(code: str) -> list[str]:
    """The variables that a cell sets."""
    names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
