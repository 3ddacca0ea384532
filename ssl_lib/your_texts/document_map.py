"""The report's map: a sample of the documents, placed by t-SNE and coloured by group."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.manifold import TSNE

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.graph.document_graph import Graph
from ssl_lib.your_texts.documents import excerpt

MAP_POINTS = 700
_SIZE, _MARGIN = (700, 440), 30  # in pixels
_COLORS = ["#0173b2", "#de8f05", "#029e73", "#cc78bc", "#56b4e9", "#d55e00", "#ca9161", "#b0a500"]
_GREY = "#999999"


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    color: str
    ringed: bool
    tip: str


@dataclass(frozen=True)
class DocumentMap:
    points: list[Point]
    n_distinct: int  # documents, of which the points are a sample
    legend: dict[str, str]  # the colours of the largest groups
    has_grey_groups: bool


def document_map(
    graph: Graph, texts: Sequence[str], groups: Sequence[str], answered: Sequence[int]
) -> DocumentMap:
    """`groups` names each document's class or cluster, or is "". Those `answered` are ringed."""
    distinct = graph.first_rows
    is_answered = np.isin(graph.node[distinct], graph.node[list(answered)])
    shown = _sample(distinct[is_answered], distinct[~is_answered])
    ringed = set(distinct[is_answered])
    places = _layout(graph.embedding[graph.node[shown]]) * _SIZE + _MARGIN

    sizes = Counter(group for group in groups if group)
    largest = [group for group, _ in sizes.most_common(len(_COLORS))]
    colors = dict(zip(largest, _COLORS, strict=False))
    points = []
    for d, (x, y) in zip(shown, places.round(1).tolist(), strict=True):
        tip = ": ".join(part for part in (groups[d], excerpt(texts[d], 200)) if part)
        points.append(Point(x, y, colors.get(groups[d], _GREY), d in ringed, tip))
    legend = {excerpt(group, 40): color for group, color in colors.items()}
    return DocumentMap(points, len(distinct), legend, len(sizes) > len(colors))


def _sample(answered: Ints, others: Ints) -> Ints:
    """A seventh of the places is reserved for answered documents, which come last, to be on top."""
    rng = np.random.default_rng(0)
    reserved, unreserved = np.split(rng.permutation(answered), [MAP_POINTS // 7])
    rest = rng.permutation(np.concatenate([unreserved, others]))
    return np.concatenate([reserved, rest])[:MAP_POINTS][::-1]


def _layout(vectors: Floats) -> Floats:
    """Places in the unit square. They are for the eye, and decide nothing."""
    places = np.random.default_rng(0).normal(0, 1e-4, (len(vectors), 2))
    if len(vectors) > 4 and vectors.shape[1] > 1 and vectors.any():
        perplexity = min(20, len(vectors) / 4)
        tsne = TSNE(perplexity=perplexity, max_iter=400, init=places, random_state=0)
        places = tsne.fit_transform(vectors)
    return (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-12)
