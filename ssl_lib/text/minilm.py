"""A small English sentence model, all-MiniLM-L6-v2, quantised to 8 bits and run by onnxruntime."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.progress import bars_disabled
from ssl_lib._utils.threads import own_threads

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
SHA256 = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
PIECES = 256  # the most that the model reads of a text
_PATIENCE = 5  # seconds for the hub to answer


class ModelUnavailableError(OSError):
    """The sentence model is not on this computer, and could not be downloaded."""


class MiniLM:
    """It holds nothing itself, so it can be pickled. The model is loaded once in a process."""

    identity = f"minilm-{REVISION}-{PIECES}"
    width = 384

    def __init__(self) -> None:
        _load()

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """The mean of each text's word pieces' vectors, at length 1.

        The model scales its activations to the range of its whole input. So it gets one text at
        a time, and a text's vector does not depend on any other text.
        """
        _load()  # before the threads need it
        with own_threads() as pool:
            vectors = pool.map(piece_vectors, texts) if pool else map(piece_vectors, texts)
            return unit_length(np.array([pieces.mean(axis=0) for pieces in vectors]))


def word_pieces(text: str) -> Any:
    """The `tokens` that the model reads of a text, and their `ids`."""
    start = " ".join(text.split(maxsplit=PIECES)[:PIECES])  # a word is at least one piece
    return _tokenizer().encode(start.encode(errors="replace").decode())  # it refuses surrogates


def piece_vectors(text: str) -> NDArray[np.float32]:
    """The model's last layer: a row for each word piece of the text."""
    ids = np.array([word_pieces(text).ids], np.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    return _session().run(None, inputs)[0][0]


def lexicon() -> dict[str, int]:
    """The word pieces, among which are all the words that the model knows whole."""
    return _tokenizer().get_vocab()


def _load() -> None:
    _tokenizer()
    _session()


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(_read("tokenizer.json").decode())
    tokenizer.no_padding()
    tokenizer.enable_truncation(PIECES)
    return tokenizer


@cache
def _session() -> Any:
    model = _read("onnx/model_quantized.onnx")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the texts share the threads
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _read(name: str) -> bytes:
    """One of the model's files. The network is used only if the hub's cache lacks it."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(NAME, name, revision=REVISION)
    path = Path(cached if isinstance(cached, str) else _download(name))
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise ModelUnavailableError(f"The sentence model is damaged: delete {path.resolve()}")
    return content


def _download(name: str) -> str:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils import disable_progress_bars

    if bars_disabled():
        disable_progress_bars()  # the download's bars do not read TQDM_DISABLE
    try:
        # With no network, the download would go on trying for minutes. This asks only once.
        get_hf_file_metadata(hf_hub_url(NAME, name, revision=REVISION), timeout=_PATIENCE)
        return hf_hub_download(NAME, name, revision=REVISION)
    except Exception as error:  # their classes change with the hub's HTTP library
        raise ModelUnavailableError(
            f"The sentence model {NAME} is not on this computer, and could not be downloaded "
            f"({type(error).__name__})"
        ) from error
