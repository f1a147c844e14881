"""Speaks lines with two piper voices (`pip install piper-tts`), as one microphone would hear them.

Both voices were trained on public-domain recordings: LJ Speech, and John's readings for LibriVox.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

VOICES = {"therapist": "ljspeech", "client": "john"}
RATE = 22_050  # of both voices
BETWEEN_SENTENCES, BETWEEN_TURNS = 0.35, 1.0  # seconds
STYLE = SynthesisConfig(length_scale=1.1, volume=0.6)
BITS_A_SECOND = 20_000


@cache
def _voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json"))
    )


def voice(lines: Iterable[tuple[str, str]], path: Path) -> list[float]:
    """Writes roles' lines as Opus. Returns the second at which each starts."""
    parts: list[np.typing.NDArray[np.floating]] = []
    starts = []
    for role, text in lines:
        starts.append(sum(map(len, parts)) / RATE)
        for sentence in _voice(VOICES[role]).synthesize(text, STYLE):
            parts += [sentence.audio_float_array, np.zeros(int(BETWEEN_SENTENCES * RATE))]
        parts.append(np.zeros(int((BETWEEN_TURNS - BETWEEN_SENTENCES) * RATE)))
    sound = np.concatenate(parts)
    sound += np.random.default_rng(0).normal(0, 3e-4, len(sound))  # no room is ever quite silent
    frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), format="flt", layout="mono")
    frame.sample_rate = RATE
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libopus", rate=24_000, layout="mono", bit_rate=BITS_A_SECOND)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return starts
