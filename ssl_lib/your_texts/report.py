"""A report in one HTML file, which runs no script and fetches nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.document_graph import Graph
from ssl_lib.io.reading import Texts

MAP_POINTS = 700
SHOWN = 15  # rows in a list of documents
_COLORS = ["#0173b2", "#de8f05", "#029e73", "#cc78bc", "#56b4e9", "#d55e00", "#ca9161", "#b0a500"]


@dataclass(frozen=True)
class Section:
    """A table under a heading. `bars` gives each row a bar, as a share of the longest."""

    title: str
    explanation: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    bars: Sequence[float] = ()


def excerpt(text: str, length: int = 300) -> str:
    spaced = " ".join(text[: 4 * length].split())
    return spaced if len(spaced) <= length else spaced[: length - 1] + "…"


def opening(corpus: Texts, gone: Sequence[str]) -> list[str]:
    """What was read, and what was not found."""
    name = corpus.table.path.name
    lines = [f"Read {len(corpus):,} rows of {name}; the texts are in {corpus.text_column!r}."]
    if gone:
        lines.append(
            f"Answers whose text is no longer in {name}: {len(gone)}, first {gone[0]}. They stay "
            "on their sheets, and the report lists them."
        )
    return lines + corpus.table.notes


def gone_section(gone: Sequence[str]) -> list[Section]:
    explanation = "These texts were changed or removed. All but an audit's still serve as examples."
    rows = [[note] for note in gone]
    return [Section("Answers whose text is gone", explanation, ["Answer"], rows)] if gone else []


def report(
    title: str,
    lines: Sequence[str],
    sections: Sequence[Section],
    graph: Graph,
    texts: Sequence[str],
    groups: Sequence[str],
    marked: Sequence[int],
) -> bytes:
    """`groups` names each document's class or cluster, or is "". The map rings those `marked`."""
    rng, rows = np.random.default_rng(0), graph.first_rows
    answered = np.isin(graph.node[rows], graph.node[list(marked)])
    early, late = np.split(rng.permutation(rows[answered]), [MAP_POINTS // 7])
    rest = rng.permutation(np.concatenate([late, rows[~answered]]))
    shown, ringed = np.concatenate([early, rest])[:MAP_POINTS][::-1], set(rows[answered])
    places = _layout(graph, shown) * [700, 440] + 30
    common = [name for name, _ in Counter(filter(None, groups)).most_common(len(_COLORS))]
    color = dict(zip(common, _COLORS, strict=False))
    points = [
        {"x": x, "y": y, "color": color.get(groups[d], "#999999"), "ringed": d in ringed}
        | {"tip": ": ".join(filter(None, [groups[d], excerpt(texts[d], 200)]))}
        for d, (x, y) in zip(shown, places.round(1).tolist(), strict=True)
    ]
    pages = Environment(loader=PackageLoader("ssl_lib.your_texts", "."), autoescape=True)
    page = pages.get_template("report.html").render(
        title=title,
        lines=lines,
        sections=sections,
        points=points,
        n_distinct=len(rows),
        legend={excerpt(name, 40): value for name, value in color.items()},
        others=len(set(groups) - {""}) > len(color),
    )
    return page.encode(errors="replace")


def _layout(graph: Graph, documents: Ints) -> Floats:
    """Places in the unit square, by t-SNE. For the eye only."""
    from sklearn.manifold import TSNE

    places = np.random.default_rng(0).normal(0, 1e-4, (len(documents), 2))
    H = graph.points.H[graph.node[documents]]
    if len(H) > 4 and H.shape[1] > 1 and H.any():
        perplexity = min(20, len(H) / 4)
        places = TSNE(
            perplexity=perplexity, max_iter=400, init=places, random_state=0
        ).fit_transform(H)
    return (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-12)
