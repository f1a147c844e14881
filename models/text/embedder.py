"""A turn's meaning as one vector, from an int8 sentence encoder."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from detectors.inventory import Vector
from detectors.words import words
from models.runtime import onnx_session
from models.text.heads import spelled

END_TOKENS = 32  # of a long turn, this many from each end: all of it would overrun a turn's time


class SentenceEmbedder:
    def __init__(self, folder: Path) -> None:
        self._network = onnx_session(folder / "embedder.onnx")
        self._tokenizer = Tokenizer.from_file(str(folder / "embedder-tokenizer.json"))

    def __call__(self, text: str) -> Vector:
        ids = self._tokenizer.encode(spelled(text)).ids
        read = np.array([ids[:END_TOKENS] + ids[END_TOKENS:][-END_TOKENS:]])
        inputs = {"input_ids": read, "attention_mask": np.ones_like(read), "token_type_ids": 0 * read}
        mean = self._network.run(None, inputs)[0][0].mean(0)
        return np.asarray(mean / np.linalg.norm(mean) * bool(words(text)), np.float32)
