"""A notebook's parameters, checked. Their defaults stand in the notebook."""

import ast
from collections.abc import Callable, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from ssl_lib._utils.numerals import Numeral


class Parameters(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _name_given_as_number(
        cls, value: Any, validate: Callable[[Any], Any], info: ValidationInfo
    ) -> Any:
        """`papermill -p` turns 2024.10 into 2024.1, and 007 into 7, so the spelling is lost."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        kinds = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
        is_name = all(kind in (str, Path, NoneType) for kind in kinds)
        if not (is_name and isinstance(value, int | float)):
            return validate(value)
        if isinstance(value, bool):
            return validate(str(value))
        if isinstance(value, int) and Path not in kinds:
            return Numeral(validate(str(value)))
        raise ValueError(
            f"`{info.field_name}` came as the number {value}, which may not be how it was typed. "
            f"With papermill, write -r {info.field_name} in place of -p {info.field_name}; in a "
            "notebook, put quotes round it"
        )

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Read a notebook's variables. Papermill only warns of a misspelt name; this refuses it."""
        injected = [cell for cell in namespace.get("In", ()) if cell.startswith("# Parameters\n")]
        names = {name for cell in injected for name in assigned_names(cell)}
        if unknown := sorted(names - cls.model_fields.keys()):
            raise ValueError(
                f"Unknown parameter {', '.join(unknown)}. "
                f"This notebook takes {', '.join(cls.model_fields)}"
            )
        return cls(**{name: namespace[name] for name in cls.model_fields if name in namespace})


def assigned_names(code: str) -> list[str]:
    """The variables that a cell sets."""
    names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
