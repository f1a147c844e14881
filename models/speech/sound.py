"""The one audio format that the speech models share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
FRAME = 512  # samples that the speech detector judges at a time
Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Words:
    text: str
    clear: bool = True  # false where the recogniser was guessing


def to_pcm(samples: Samples) -> bytes:
    return np.clip(samples * 32768, -32768, 32767).astype("<i2").tobytes()


def from_pcm(pcm: bytes) -> Samples:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)
