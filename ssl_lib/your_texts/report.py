"""The report, in one HTML file that runs no script and fetches nothing; and its shared parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, Template

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.document_map import DocumentMap
from ssl_lib.your_texts.documents import excerpt

SHOWN = 15  # rows in a list of documents
_PRINTED = 10  # passages of boilerplate; the report lists more


@dataclass(frozen=True)
class Section:
    """A table under a heading. `bars` gives each row a bar, as a share of the longest."""

    title: str
    explanation: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    bars: Sequence[float] = ()


def render(
    title: str, lines: Sequence[str], sections: Sequence[Section], drawn: DocumentMap
) -> bytes:
    page = _template().render(title=title, lines=lines, sections=sections, map=drawn)
    return page.encode(errors="replace")


@cache
def _template() -> Template:
    pages = Environment(loader=PackageLoader("ssl_lib.your_texts", "."), autoescape=True)
    return pages.get_template("report.html")


def reading_summary(corpus: Texts, gone_notes: Sequence[str] = ()) -> list[str]:
    """What was read, and which answered texts were not found in it."""
    name = corpus.table.path.name
    lines = [f"Read {len(corpus):,} rows of {name}; the texts are in {corpus.text_column!r}."]
    if gone_notes:
        lines.append(
            f"Answers whose text is no longer in {name}: {len(gone_notes)}, first "
            f"{gone_notes[0]}. They stay on their sheets, and the report lists them."
        )
    return lines + corpus.table.notes


def gone_section(gone_notes: Sequence[str]) -> list[Section]:
    if not gone_notes:
        return []
    explanation = "These texts were changed or removed. All but an audit's still serve as examples."
    rows = [[note] for note in gone_notes]
    return [Section("Answers whose text is gone", explanation, ["Answer"], rows)]


def boilerplate_summary(passages: Mapping[str, int]) -> list[str]:
    if not passages:
        return []
    commonest = list(passages.items())[:_PRINTED]
    listed = "".join(f"\n  {count:,} × {excerpt(passage, 80)}" for passage, count in commonest)
    return [
        f"Passages set aside as boilerplate: {len(passages):,}. If they do tell your texts apart, "
        f"set `keep_boilerplate` to True. The commonest:{listed}"
    ]


def boilerplate_section(passages: Mapping[str, int]) -> list[Section]:
    if not passages:
        return []
    explanation = (
        "Many texts share these passages, whatever their subject, so they decide nothing. A text "
        "that holds nothing else is left blank."
    )
    commonest = list(passages.items())[: 3 * SHOWN]
    rows = [(excerpt(passage), f"{count:,}") for passage, count in commonest]
    return [Section("Set aside as boilerplate", explanation, ["Passage", "Times"], rows)]
