"""A small English sentence model, all-MiniLM-L6-v2, quantised to 8 bits and run by onnxruntime."""

import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.progress import bars_disabled
from ssl_lib._utils.threads import in_threads

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
PIECES = 256  # the most that the model reads of a text


class MiniLM:
    """It holds nothing itself, so it can be pickled. The model is loaded once in a process."""

    identity = f"minilm-{REVISION}-{PIECES}"
    width = 384

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """The mean of each text's word pieces' vectors, at length 1.

        The model scales its activations to the range of its whole input. So it gets one text at
        a time, and a text's vector does not depend on any other text.
        """
        tokenizer(), session()  # loaded before the threads need them
        means = in_threads(lambda text: piece_vectors(text).mean(axis=0), texts, "Texts")
        return unit_length(np.array(means))


def piece_vectors(text: str) -> NDArray[np.float32]:
    """The model's last layer: a row for each word piece of the text."""
    ids = np.array([tokenizer().encode(text).ids], np.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    return session().run(None, inputs)[0][0]


@cache
def tokenizer() -> Any:
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(_file("tokenizer.json"))
    loaded.no_padding()
    loaded.enable_truncation(PIECES)
    return loaded


@cache
def session() -> Any:
    path = _file("onnx/model_quantized.onnx")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the texts share the threads
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _file(name: str) -> str:
    """The path of one of the model's files, which is downloaded only if it is not in the cache."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    path = try_to_load_from_cache(NAME, name, revision=REVISION)
    if isinstance(path, str):
        return path
    if bars_disabled():
        disable_progress_bars()  # the download's bars do not read TQDM_DISABLE
    return hf_hub_download(NAME, name, revision=REVISION)
