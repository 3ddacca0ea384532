"""The classes that the person has listed, and the texts that stand for them until labels come."""

import re
from dataclasses import dataclass

import numpy as np

from ssl_lib import TextEncoder
from ssl_lib._utils.validation import Matrix
from ssl_lib.io.codebook import Code, read_codebook
from ssl_lib.your_texts.documents import excerpt
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.sheets.errors import refuse
from ssl_lib.your_texts.spelling import OTHER, Spelling, label_key


@dataclass(frozen=True, eq=False)
class Descriptions:
    """A vector for each description, and its class."""

    X: Matrix
    classes: list[str]


@dataclass(frozen=True)
class Codebook:
    """It has no `codes` if the person gave none."""

    codes: list[Code]
    notes: list[str]

    @classmethod
    def of(cls, job: LabelJob) -> "Codebook":
        if job.codebook is None:
            return cls([], [])
        if isinstance(job.codebook, list):
            named = enumerate(map(str.strip, job.codebook), 1)
            codebook = cls([Code(name, "", f"`codebook`, item {n}") for n, name in named], [])
        else:
            codebook = cls(*read_codebook(job.codebook.expanduser()))
        if len({label_key(code.name) for code in codebook.codes}) < 2:
            raise ValueError("`codebook` must list at least two classes, each on a row of its own")
        return codebook

    def classes(self, spelling: Spelling) -> list[str]:
        """The class of each code. A name that could not be typed as one label is refused."""
        faults = []
        for code in self.codes:
            try:
                if len(spelling.labels(code.name)) != 1:
                    faults.append(f"{code.where}: {code.name!r} cannot be one class. Rename it")
            except ValueError as error:
                faults.append(f"{code.where}: {error}")
        refuse(faults)
        return [spelling.labels(code.name)[0] for code in self.codes]

    def encode(self, classes: list[str], encoder: TextEncoder) -> Descriptions | None:
        """The descriptions of which the encoder can make something, if there are any."""
        if not self.codes:
            return None
        X = encoder.transform([_as_text(code) for code in self.codes])
        usable = np.flatnonzero(abs(X).sum(axis=1))
        return Descriptions(X[usable], [classes[i] for i in usable]) if len(usable) else None

    def summary(
        self, classes: list[str], described: Descriptions | None, answered: list[str]
    ) -> list[str]:
        """What was read, which classes can get no text yet, and which labels are not listed."""
        if not self.codes:
            return []
        listed = list(dict.fromkeys(classes))
        lines = [f"Classes in the codebook: {len(listed)} ({_shown(listed)}).", *self.notes]
        known = {*answered, *(described.classes if described else ())}
        if lost := [name for name in listed if name not in known and label_key(name) != OTHER]:
            lines.append(
                f"Nothing in the texts matches these, so none gets them yet: {_shown(lost)}. "
                "Describe them in the texts' words, or label an example."
            )
        if others := [name for name in answered if name not in listed]:
            lines.append(f"Labels that are not in the codebook, and count too: {_shown(others)}.")
        return lines


def _as_text(code: Code) -> str:
    """The name as words, and the description. "other" and "A1" say nothing about their classes."""
    name = re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", code.name)
    if label_key(name) == OTHER or re.fullmatch(r"[A-Za-z]?[\d. -]*", name):
        return code.description
    return f"{name}: {code.description}" if code.description else name


def _shown(names: list[str]) -> str:
    return excerpt("; ".join(names), 200)
