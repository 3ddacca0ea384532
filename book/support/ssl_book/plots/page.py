"""Putting figures, tables and sentences on a page."""

import base64
import html
import io
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

# Reordered, so that the three warm colours are not among the first six together.
COLORS = [sns.color_palette("colorblind")[i] for i in (0, 1, 2, 4, 9, 7, 3, 5, 6, 8)]
GREY = "#555555"


def subplots(rows: int = 1, columns: int = 1, height: float = 3.2, **options: Any) -> Any:
    """`plt.subplots` in the book's style, as wide as its text."""
    sns.set_theme("notebook", "ticks", COLORS, font_scale=0.85)
    plt.rcParams.update(
        {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
    )
    return plt.subplots(rows, columns, figsize=(7.6, height), layout="constrained", **options)


def data_uri(figure: Figure) -> str:
    """The figure as a picture that a page can hold within itself. The figure is closed."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=150)
    plt.close(figure)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def show(figure: Figure, caption: str) -> None:
    """Show a figure above its caption. The caption's first sentence is its alt text too."""
    source = data_uri(figure)
    display(
        HTML(
            f'<figure><img src="{source}" alt="{html.escape(caption.partition(". ")[0])}">'
            f"<figcaption>{html.escape(caption)}</figcaption></figure>"
        )
    )


def show_table(table: pd.DataFrame, *, index: bool = True, digits: int = 2) -> None:
    """Show every row of a table, and every character of its cells; a newline breaks the line."""
    text = table.to_html(index=index, border=0, na_rep="–", float_format=f"{{:.{digits}f}}".format)
    text = text.replace("\\n", "<br>")  # pandas writes a newline as these two characters
    display(HTML(f'<div class="book-table">{text}</div>'))


def say(markdown: str) -> None:
    """Show prose that was computed from a result."""
    display(Markdown(markdown))
