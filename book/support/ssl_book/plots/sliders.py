"""Figures with sliders, which need no server: every setting is drawn beforehand."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from IPython.display import HTML, display
from matplotlib.figure import Figure

from ssl_book.plots.page import data_uri

# In an attribute, so that it runs wherever the HTML is put: the book, the slides or a notebook.
_ON_INPUT = (
    "const sliders = [...this.querySelectorAll('input')];"
    "for (const s of sliders) s.nextElementSibling.value = s.dataset.values.split(' ')[s.value];"
    "const chosen = sliders.map(s => s.value).join();"
    "for (const f of this.querySelectorAll('[data-frame]')) f.hidden = f.dataset.frame != chosen;"
)


def play(
    draw: Callable[..., tuple[Figure, str]],
    sliders: Mapping[str, Iterable[Any]],
    caption: str,
    start: Sequence[Any] | None = None,
) -> None:
    """Show a slider for each argument of `draw`, which gives a figure and a sentence about it."""
    values = [list(options) for options in sliders.values()]
    first = tuple(v.index(s) for v, s in zip(values, start or [v[0] for v in values], strict=True))
    parts = [
        f'<label style="margin-right: 2em">{html.escape(name)} <input type="range" '
        f'max="{len(options) - 1}" value="{at}" autocomplete="off" style="vertical-align: middle" '
        f'data-values="{" ".join(map(str, options))}"> <output>{options[at]}</output></label>'
        for name, options, at in zip(sliders, values, first, strict=True)
    ]
    for frame in product(*(range(len(options)) for options in values)):
        figure, sentence = draw(*(options[at] for options, at in zip(values, frame, strict=True)))
        parts.append(
            f'<div data-frame="{",".join(map(str, frame))}"{" hidden" * (frame != first)}>'
            f'<img src="{data_uri(figure)}" alt="{html.escape(caption.partition(". ")[0])}">'
            f"<p>{html.escape(sentence)}</p></div>"
        )
    parts.append(f"<figcaption>{html.escape(caption)}</figcaption>")
    display(HTML(f'<figure class="sliders" oninput="{_ON_INPUT}">{"".join(parts)}</figure>'))
