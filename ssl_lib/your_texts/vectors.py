"""The encoder that a work folder uses, and what the person is told about it."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from ssl_lib import TextEncoder
from ssl_lib._utils.validation import Matrix
from ssl_lib.your_texts.settings import Job
from ssl_lib.your_texts.work_folder.state import ClusterState, LabelState, State, stored_state

_DESCRIBED = {
    "words": "by their words alone",
    "blend": "by their words and by a small sentence model, which runs on this computer",
}
_FALLBACKS = {
    "language": "The sentence model knows only English.",
    "unavailable": "The sentence model could not be downloaded. Once you are online, set `model` "
    'to "blend" to use it.',
}


@dataclass(frozen=True, eq=False)
class Encoded:
    encoder: TextEncoder
    X: Matrix
    summary: str


def encode(job: Job, texts: list[str], state: State) -> Encoded:
    """The texts' vectors. The `state` is set to remember their encoder.

    Where the job says "auto", a folder that has been used keeps the encoder that it has.
    """
    before = _remembered(job.work_folder, type(state))
    is_kept = job.model == "auto" and before is not None
    encoder = TextEncoder(before if is_kept else job.model, keep_boilerplate=job.keep_boilerplate)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*uses words alone")  # the summary says so
            X = encoder.fit_transform(texts)
    except (OSError, ImportError) as error:
        if encoder.model in (None, "words", "auto"):
            raise
        subject = f"{job.work_folder} uses" if is_kept else "`model` asks for"
        raise ValueError(
            f"{subject} a sentence model that cannot be loaded. {str(error).rstrip('.')}. Nothing "
            'was changed. Run again once it can be, or set `model` to "words" to go on without '
            "it: your answers count either way"
        ) from None

    used = encoder.model_
    if used not in _DESCRIBED and Path(used).is_dir():
        used = str(Path(used).resolve())  # the next round may be run from elsewhere
    state.encoder = used
    summary = f"Texts are compared {_DESCRIBED.get(used, f'by the sentence model {used}')}."
    if encoder.fallback_:
        summary += f" {_FALLBACKS[encoder.fallback_]}"
    elif before not in (None, used):
        summary += " This folder will keep to that."
    elif is_kept and used == "words":
        summary += ' This folder keeps to that. For English texts, try setting `model` to "blend".'
    return Encoded(encoder, X, summary)


def _remembered(folder: Path, own: type[State]) -> str | None:
    """This notebook's last encoder in the folder, or else the other notebook's."""
    for kind in (own, LabelState, ClusterState):
        if (folder / kind.file_name).exists():
            return stored_state(folder, kind).encoder
    return None
