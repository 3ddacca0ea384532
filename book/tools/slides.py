"""A deck of slides for each chapter, from the chapter as it ran. It uses the site's MathJax."""

import html
from collections.abc import Iterator
from pathlib import Path

import nbformat
from jinja2 import Template
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from book.tools.files import write_if_changed
from book.tools.plain import chapters, plain_markdown, title

_MARKDOWN = (
    MarkdownIt()
    .enable("table")
    .use(
        dollarmath_plugin,
        renderer=lambda tex, how: (
            (r"\[%s\]" if how["display_mode"] else r"\(%s\)") % html.escape(tex)
        ),
    )
)
_FULL = 750  # characters of points on one slide


def slides(chapter: Path) -> Iterator[tuple[str, str]]:
    """Each slide's heading and HTML: the question, points, equations, figures and exercises."""
    heading = ""
    points: list[str] = []
    for kind, content in [*_pieces(chapter), ("heading", "")]:
        if points and (kind != "point" or len("".join([*points, content])) > _FULL):
            yield heading, _MARKDOWN.render("\n".join(f"- {point}" for point in points))
            points = []
        if kind == "heading":
            heading = content
        elif kind == "point":
            points.append(content)
        else:
            yield heading, content if kind == "html" else _MARKDOWN.render(content)


def _pieces(chapter: Path) -> Iterator[tuple[str, str]]:
    heading = ""
    for cell in nbformat.read(chapter, 4).cells:
        for output in cell.get("outputs", ()):
            shown = output.get("data", {}).get("text/html", "")
            if shown.startswith("<figure") or (heading.startswith("The claims") and shown):
                yield "html", shown
        blocks = plain_markdown(cell.source).split("\n\n") if cell.cell_type == "markdown" else []
        if blocks and blocks[0].startswith("# "):
            yield from [("heading", blocks[0][2:]), ("text", "\n\n".join(blocks[1:3]))]
            continue
        for before, block, after in zip(["", *blocks], blocks, [*blocks[1:], ""], strict=False):
            if block.startswith("#"):
                yield "heading", (heading := block.lstrip("# "))
            elif block.startswith("$$"):
                rest_of_sentence = after if after[:1].islower() else ""
                yield "text", "\n\n".join([before, block, rest_of_sentence])
            elif heading == "Exercises" or block.startswith(("- ", "1. ")):
                yield "text", block
            elif _is_point(block, heading) and not after.startswith("$$"):
                yield "point", " ".join(block.split())


def _is_point(block: str, heading: str) -> bool:
    """Emphasis marks a paragraph that defines a term, or that has a heading of its own."""
    paragraph = not (block[:1].islower() or block.startswith(("|", "```", ">")))
    return paragraph and ("*" in block or heading.startswith("Where"))


def write_decks() -> None:
    """The decks, for Sphinx to copy to the site, and a list of them for the teacher's page."""
    page = Template(
        (Path(__file__).parent / "slides.html").read_text(encoding="utf-8"), autoescape=True
    )
    for name in chapters():
        deck = page.render(
            title=title(name), name=name, slides=slides(Path(f"book/chapters/{name}.ipynb"))
        )
        write_if_changed(Path(f"_build/extra/slides/{name}.html"), deck.encode())
    items = (
        f'<li><a href="../slides/{n}.html">{html.escape(title(n))}</a></li>' for n in chapters()
    )
    write_if_changed(Path("book/chapters/slides.html"), f"<ul>{''.join(items)}</ul>".encode())


if __name__ == "__main__":
    write_decks()
