"""The figures and the look that the chapters share. This needs the `book` extra."""

from ssl_book.plots.graphs import draw_arrows, draw_graph, draw_matrix, layout
from ssl_book.plots.intervals import draw_intervals
from ssl_book.plots.page import COLORS, GREY, say, show, show_table, subplots
from ssl_book.plots.sliders import play

__all__ = [
    "COLORS",
    "GREY",
    "draw_arrows",
    "draw_graph",
    "draw_intervals",
    "draw_matrix",
    "layout",
    "play",
    "say",
    "show",
    "show_table",
    "subplots",
]
