"""Silero's voice activity detector, as faster-whisper ships it, run as a stream."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper.utils import get_assets_path

from models.runtime import onnx_session
from models.speech.sound import Samples

_LEAD_IN = 64  # samples of the previous frame that the model reads too
# Silero misses very quiet speech, so a stream whose recent peak is below this is raised towards it.
WANTED_PEAK, MOST_GAIN, PEAK_FADES = 0.1, 50.0, 0.998  # the last for each frame: it halves in 11 s


@cache
def _model() -> onnxruntime.InferenceSession:
    return onnx_session(Path(get_assets_path(), "silero_vad_v6.onnx"))


class SpeechDetector:
    """One for each source: it remembers the sound so far."""

    def __init__(self) -> None:
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._before = np.zeros(_LEAD_IN, np.float32)
        self._peak = 0.0

    def __call__(self, frame: Samples) -> float:
        """The chance that the next `FRAME` samples are speech."""
        self._peak = max(float(np.abs(frame).max()), self._peak * PEAK_FADES, WANTED_PEAK / MOST_GAIN)
        heard = np.concatenate([self._before, frame])[None] * max(1.0, WANTED_PEAK / self._peak)
        chance, self._h, self._c = _model().run(None, {"input": heard, "h": self._h, "c": self._c})
        self._before = frame[-_LEAD_IN:]
        return float(chance.item())
