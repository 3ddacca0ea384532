"""Any sentence-transformers model, which needs PyTorch."""

import hashlib
import os
import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.progress import bars_disabled

# Their cards ask for "query: " before a text whose embedding serves as features.
_E5 = re.compile(r"\be5-(small|base|large)(?!-instruct)", re.IGNORECASE)


class SentenceModel:
    """A sentence-transformers model."""

    def __init__(self, model: str | os.PathLike[str], prompt: str | None = None) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            from huggingface_hub.utils import disable_progress_bars
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError(
                'A sentence encoder needs the embeddings extra: pip install ".[embeddings]"'
            ) from error
        if bars_disabled():
            disable_progress_bars()  # the download's bars do not read TQDM_DISABLE
        self.model = SentenceTransformer(os.fspath(model))
        self.prompt = prompt
        if prompt is None:
            self.prompt = usual_prompt(os.fspath(model), self.model.prompts)
        # A name or a folder can come to hold another model, so the cache goes by the model itself.
        identity = hashlib.sha256(f"{self.model} {self.model.max_seq_length}".encode())
        if self.prompt is not None:
            identity.update(f"prompt: {self.prompt}".encode())
        for weights in self.model.state_dict().values():
            identity.update(weights.cpu().float().contiguous().numpy())
        self.identity = identity.hexdigest()
        self.width = len(self.model.encode("a text", show_progress_bar=False))

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """A unit row for each text."""
        return self.model.encode(
            texts, prompt=self.prompt, normalize_embeddings=True, show_progress_bar=False
        )


def usual_prompt(name: str, prompts: Mapping[str, str]) -> str | None:
    """What the model wants before a text to be classified. None means its own default."""
    by_task = {task.casefold(): prompt for task, prompt in prompts.items()}
    own = by_task.get("classification") or by_task.get("clustering")
    return own or ("query: " if _E5.search(name) else None)
