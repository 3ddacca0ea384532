"""Drawing graphs, matrices and kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy import sparse

from ssl_book.plots.page import COLORS, GREY
from ssl_lib._utils.validation import Floats, Matrix


def layout(X: Matrix) -> Floats:
    """A place in the plane for each document, by t-SNE. For the eye only."""
    from sklearn.manifold import TSNE

    return TSNE(metric="cosine", perplexity=15, init="random", random_state=0).fit_transform(X)


def draw_graph(
    ax: Axes, W: Matrix, positions: Floats, names: Sequence[str] = (), **dots: Any
) -> Any:
    """Edges as thick as their weights; with `names`, both are written out. `dots` go to scatter."""
    edges = sparse.triu(W, 1, format="coo")
    ends = np.stack([positions[edges.row], positions[edges.col]], axis=1)
    ax.add_collection(LineCollection(list(ends), linewidths=4 * edges.data, color="0.75", zorder=0))
    if names:
        for (x, y), weight in zip(ends.mean(axis=1), edges.data, strict=True):
            ax.text(x, y, f"{weight:.2f}", ha="center", va="center", backgroundcolor="white")
        for (x, y), name in zip(positions, names, strict=True):
            up = y > positions[:, 1].mean()
            offset, side = ((0, 13), "bottom") if up else ((0, -13), "top")
            ax.annotate(name, (x, y), offset, textcoords="offset points", ha="center", va=side)
        ax.margins(0.13, 0.55)
    ax.set_axis_off()
    dots = {"s": 260 if names else 28, "edgecolors": GREY, "linewidths": 0.5} | dots
    return ax.scatter(positions[:, 0], positions[:, 1], **dots)


def draw_matrix(
    ax: Axes, matrix: Floats, groups: Sequence[str], title: str, **options: Any
) -> None:
    """A documents by documents matrix, with its rows and columns sorted by group."""
    order = np.argsort(groups, kind="stable")
    names, counts = np.unique(groups, return_counts=True)
    options = {"cmap": "mako_r", "square": True, "cbar_kws": {"shrink": 0.6}} | options
    sns.heatmap(matrix[np.ix_(order, order)], ax=ax, **options)
    ax.set_xticks(counts.cumsum() - counts / 2, names, rotation=90)
    ax.set_yticks(counts.cumsum() - counts / 2, names, rotation=0)
    ax.tick_params(length=0)
    ax.set_title(title)


def draw_arrows(ax: Axes, factor: Floats, title: str) -> None:
    """A factor's rows on its two principal axes, numbered, with row 0 to the right."""
    plane = factor @ np.linalg.svd(factor, full_matrices=False)[2][:2].T
    points = plane @ np.array([1, 1j])[: plane.shape[1]]
    points = points * np.exp(-1j * np.angle(points[0]))
    points = points.conj() if points.imag.sum() < 0 else points
    tips, slot = np.unique(points.round(2), return_inverse=True)
    for number, tip in enumerate(tips):
        arrow = {"arrowstyle": "-|>", "color": COLORS[0], "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", (tip.real, tip.imag), (0, 0), arrowprops=arrow)
        rows = ", ".join(map(str, np.flatnonzero(slot == number)))
        ax.text(1.05 * tip.real, 1.05 * tip.imag, rows, ha="left", va="bottom")
    arc = np.exp(1j * np.linspace(0, np.pi / 2))
    ax.plot(arc.real, arc.imag, color="0.85", zorder=0)
    ax.set(xlim=(-0.15, 1.45), ylim=(-0.1, 1.2), aspect="equal", title=title)
    ax.set_axis_off()
