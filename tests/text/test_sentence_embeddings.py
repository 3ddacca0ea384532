"""The bars of a sentence model. tqdm reads TQDM_DISABLE on import, so each run is a process."""

import os
import subprocess
import sys

import pytest

# A stand-in for the model, with the real one's habit of drawing a bar unless told not to.
PROGRAM = """
import sys, types, pathlib, numpy, tqdm, huggingface_hub.utils
from ssl_lib._utils import progress
from ssl_lib.text.embedding_cache import cached_embeddings
from ssl_lib.text.sentence_embeddings import SentenceModel

class Model:
    max_seq_length = 8
    state_dict = dict
    prompts = {}
    def __init__(self, name):
        list(huggingface_hub.utils.tqdm([1], desc="Download", disable=False))
    def encode(self, texts, show_progress_bar=True, **options):
        list(tqdm.tqdm([1], "Batches", disable=not show_progress_bar))
        return numpy.ones(2 if isinstance(texts, str) else (len(texts), 2))

sys.modules["sentence_transformers"] = types.SimpleNamespace(SentenceTransformer=Model)
model = SentenceModel("name")
progress.PATIENCE = 0
cached_embeddings(model, ["wheat", "oil"], pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize(("disable", "bars"), [("1", set()), ("", {"Download", "Encoding"})])
def test_tqdm_disable_hides_every_bar(root, tmp_path, disable, bars):
    env = os.environ | {"TQDM_DISABLE": disable}
    env.pop("HF_HUB_DISABLE_PROGRESS_BARS", None)
    command = [sys.executable, "-c", PROGRAM, tmp_path]
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {line.partition(":")[0] for line in done.stderr.splitlines() if line.strip()} == bars
