"""A work folder serves one set of texts. Any other would share its answers and its results."""

import json
from pathlib import Path

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.documents import Documents, digest
from ssl_lib.your_texts.work_folder.state import (
    ClusterState,
    LabelState,
    Place,
    Source,
    State,
    stored_state,
)

_STOCK_ANSWERS = 20  # so few distinct texts may be the choices that several questions offer


def claim_folder(folder: Path, corpus: Texts, documents: Documents) -> Source:
    """The record of these texts. A folder that remembers only other texts is refused."""
    keys = [documents.keys[d] for d in documents.of_row]
    place = _place_of(corpus, folder)
    states = [stored_state(folder, LabelState), stored_state(folder, ClusterState)]
    used = [state for state in states if state.source]
    if not used:
        used = [state for state in states if state.known_keys()]
    if used and not any(_same_texts(state, place, keys) for state in used):
        owner = _described(used[0].source.place) if used[0].source else "other texts"
        raise ValueError(
            f"{folder} holds the answers and results for {owner}, and not for "
            f"{_described(place)}. Set `folder` to a new one. If the answers do apply to "
            "these texts, copy the folder `answers` into it"
        )
    return Source(place=place, n_rows=len(keys), digest=_digest(keys))


def _place_of(corpus: Texts, folder: Path) -> Place:
    path = corpus.table.path.resolve()
    # A file beside its folder is known by name alone, so that the two can move together.
    file = path.name if path.parent == folder.resolve().parent else str(path)
    return Place(file=file, sheet=corpus.table.sheet, column=corpus.text_column)


def _same_texts(state: State, place: Place, keys: list[str]) -> bool:
    """Whether these are the texts of the state, though perhaps edited, added to or moved."""
    known = state.known_keys()
    n_shared = len(known.intersection(keys))
    if source := state.source:
        if source.place == place or source.digest == _digest(keys[: source.n_rows]):
            return True
        # Two questions of a survey may share most of their answers, and their results would have
        # the same file name. So more is asked of another sheet or column of the same file.
        if _stem(source.place) == _stem(place):
            return len(known) > _STOCK_ANSWERS and n_shared >= 0.9 * len(known)
    return n_shared >= 0.5 * len(known)


def _digest(keys: list[str]) -> str:
    return digest(json.dumps(sorted(keys)).encode())


def _stem(place: Place) -> str:
    return Path(place.file).stem.casefold()


def _described(place: Place) -> str:
    sheet = f"sheet {place.sheet!r}, " if place.sheet else ""
    return f"{place.file} ({sheet}column {place.column!r})"
