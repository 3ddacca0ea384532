"""What the sentence model makes of a few texts and of the sample, stored so that it reads offline.

`python -m ssl_book.embedded` computes it again, and downloads the model if need be.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_lib import TextEncoder, load_sample
from ssl_lib.text.minilm import piece_vectors, word_pieces

STORED = Path(__file__).with_suffix(".npz")

# Three pairs with one subject each. Only texts of different pairs share a word.
NEWS = (
    "Crude output rises",
    "Petroleum production climbs",
    "Bank lifts rates",
    "Lender makes borrowing dearer",
    "River bursts bank",
    "Floodwater rises overnight",
)
TRAPS = {
    "a paraphrase": ("The refund has arrived", "I got my money back"),
    "negation": ("The refund has arrived", "The refund has not arrived"),
    "word order": ("Move money from savings to my card", "Move money from my card to savings"),
    "a code": ("The printer shows error E41", "The printer shows error E47"),
    "German, one subject": ("Die Erstattung ist angekommen", "Ich habe mein Geld zurück"),
    "German, two subjects": ("Die Erstattung ist angekommen", "Der Drucker hat kein Papier"),
}


def sample_texts() -> dict[str, list[str]]:
    """The sample's stories, and their headlines alone."""
    stories = list(load_sample().texts)
    return {"headlines": [story.partition(". ")[0] for story in stories], "stories": stories}


def stored() -> dict[str, NDArray[Any]]:
    """The result of `compute`, with its vectors in double precision."""
    with np.load(STORED) as file:
        return {name: _as_type(array, np.float64) for name, array in file.items()}


def compute() -> dict[str, NDArray[Any]]:
    """The embeddings of each group of texts; and for `NEWS`, its pieces and its blend."""
    groups = {"news": NEWS, "traps": [text for pair in TRAPS.values() for text in pair]}
    alone = TextEncoder("blend", alpha=1)
    arrays = {name: alone.fit_transform(texts) for name, texts in (groups | sample_texts()).items()}
    for row, text in enumerate(NEWS):
        arrays[f"pieces {row}"] = np.array(word_pieces(text).tokens)
        arrays[f"piece vectors {row}"] = piece_vectors(text)
    encoder = TextEncoder("auto")
    X = encoder.fit_transform(NEWS)
    return arrays | {"alpha": np.array(encoder.alpha_), "products": (X @ X.T).toarray()}


def _as_type(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    return array.astype(dtype) if array.dtype.kind == "f" else array


if __name__ == "__main__":
    halved: dict[str, Any] = {name: _as_type(a, np.float16) for name, a in compute().items()}
    np.savez_compressed(STORED, **halved)
