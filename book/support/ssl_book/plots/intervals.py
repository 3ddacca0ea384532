"""Drawing estimates with their intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ssl_book.plots.page import GREY


def draw_intervals(
    ax: Axes, estimates: Mapping[str, Any], *, zero: bool = True, shift: float = 0, **style: Any
) -> None:
    """A row for each estimate, from the top down. Each has a `mean` and a `high` end."""
    means, margins = np.array([(e.mean, e.high - e.mean) for e in estimates.values()]).T
    rows = np.arange(len(means))
    ax.errorbar(means, rows + shift, xerr=margins, fmt="o", markersize=4, **style)
    ax.set_yticks(rows, list(estimates))
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.grid(True, axis="y", color="0.92")
    if zero:
        ax.axvline(0, color=GREY, linewidth=0.8)
