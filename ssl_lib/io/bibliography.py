"""Tables from bibliographies with a tag on each line: RIS, MEDLINE, Web of Science and kin."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ssl_lib.io.table import Table, within_limit

BIBLIOGRAPHIES = (".ris", ".nbib", ".ciw", ".enw")
_TITLES = ("TI", "T1", "%T")
_ABSTRACTS = ("AB", "N2", "%X")
_OUTSIDE_RECORDS = ("FN", "VR", "ER", "EF")
_RECORD_NUMBER = re.compile(r"<\d+>|Record #\d+ of \d+")
_BIBTEX = re.compile(r"^@\w+\s*\{[^,\n]*,\s*\w+\s*=", re.MULTILINE)
_NAMED_ABSTRACT = re.compile(r"^abstract ?:", re.MULTILINE | re.IGNORECASE)
_NAMED_FIELD = re.compile(r"^(title|authors?|source|year) ?:", re.MULTILINE | re.IGNORECASE)
_HEAD = 2000  # characters within which the first record begins


@dataclass(frozen=True)
class Style:
    """`opening` finds a record's first line. `line` splits any line into its tag and value."""

    opening: str
    line: str
    names: dict[str, str] = field(default_factory=dict)  # for tags that mean an id, or seem to


_STYLES = (
    # RIS
    Style(r"TY\s+[-–]\s", r"([A-Z][A-Z\d])\s+[-–](\s.*|)"),
    # MEDLINE, Ovid and kin
    Style(r"PMID- |(VN|UI|TI|T1|AU)(  )?- ", r"([A-Z][A-Z\d]{1,3}) *-( .*|)", {"PMID": "id"}),
    # Web of Science
    Style(r"PT [A-Z] *$", r"([A-Z][A-Z\d])( .*|)", {"UT": "id", "ID": "Keywords Plus"}),
    # RefWorks
    Style(r"RT (Journal|Book|Conference|Dissertation|Report|Generic)", r"([A-Z][A-Z\d])( .*|)"),
    # EndNote
    Style(r"%0 ", r"(%\S)( .*|)"),
    # The Cochrane Library and kin
    Style(r"ID: C[DN]|TI: ", r"([A-Z]{2,3}):( .*|)"),
)
_OPENINGS = [(re.compile(f"^(?:{style.opening})", re.MULTILINE), style) for style in _STYLES]


def read_bibliography(path: Path, content: str) -> Table | None:
    """A row for each record, whose text is its title and abstract. None for any other content."""
    if not (style := _style(content)):
        _refuse_other_styles(path, content)
        return None
    records = dict(within_limit(_records(content, style), path))
    tags = list(dict.fromkeys(tag for record in records.values() for tag in record))
    rows = [[_text(record), *(record.get(tag, "") for tag in tags)] for record in records.values()]
    columns = ["text", *(style.names.get(tag, tag) for tag in tags)]
    places = [f"line {number}" for number in records]
    notes = ["It is a bibliography, so each record's title and abstract make one document."]
    return Table(path, columns, rows, places, range(len(rows)), notes)


def count_records(content: str) -> int:
    style = _style(content)
    return sum(1 for _ in _records(content, style)) if style else 0


def _style(content: str) -> Style | None:
    """The style whose opening line comes early, if most of its records have a text and more."""
    for opening, style in _OPENINGS:
        if opening.search(content, endpos=_HEAD):
            records = [record for _, record in _records(content[: 100 * _HEAD], style)]
            whole = [record for record in records if len(record) > 1 and _text(record)]
            if whole and 2 * len(whole) >= len(records):
                return style
    return None


def _refuse_other_styles(path: Path, content: str) -> None:
    """Refuse a bibliography that we cannot parse: each of its lines would become a document."""
    if _BIBTEX.search(content, endpos=_HEAD):
        kind = "BibTeX"
    elif all(len(tag.findall(content)) > 1 for tag in (_NAMED_ABSTRACT, _NAMED_FIELD)):
        kind = 'a bibliography with lines such as "Abstract: …"'
    else:
        return
    raise ValueError(
        f"{path} is {kind}, which cannot be read. Export the references as RIS or CSV. "
        'For a document on each line, set `separator` to "none"'
    )


def _text(record: dict[str, str]) -> str:
    parts = (next(filter(None, map(record.get, tags)), "") for tags in (_TITLES, _ABSTRACTS))
    return "\n".join(" ".join(part.split()) for part in parts if part)


def _records(content: str, style: Style) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record's first line, and its values by tag. The file's first tag begins every record."""
    start, record = 0, dict[str, str]()
    opening = previous = ""
    for number, tag, value in _fields(content, style):
        begins_another = tag == opening and previous != opening
        if record and (tag == "ER" or begins_another):
            yield start, record
            record = {}
        previous = tag
        if tag in _OUTSIDE_RECORDS:
            continue
        opening = opening or tag
        if not record:
            start = number
        record[tag] = f"{record[tag]}; {value}" if tag in record else value
    if record:
        yield start, record


def _fields(content: str, style: Style) -> Iterator[tuple[int, str, str]]:
    """Each tag's line, the tag, and its value, which goes on over the lines that have no tag."""
    tagged = re.compile(style.line)
    start, tag, lines = 0, "", list[str]()
    for number, line in enumerate(io.StringIO(content), 1):
        line = line.lstrip("\ufeff").rstrip()  # exports that were joined keep their marks
        if found := tagged.fullmatch(line):
            if tag:
                yield start, tag, "\n".join(lines).strip()
            start, tag, lines = number, found[1], [found[2]]
        elif not _RECORD_NUMBER.fullmatch(line):
            lines.append(line.strip())
    if tag:
        yield start, tag, "\n".join(lines).strip()
