"""Turns speech into a vector that lies near others of the same voice (Resemblyzer's GE2E encoder)."""

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view

from models.runtime import WEIGHTS, onnx_session
from models.speech.sound import RATE, Samples
from models.speech.speakers import Voiceprint, unit

# The encoder's own training conditions.
WINDOW, HOP, BANDS, FRAMES = 400, 160, 40, 160
LEVEL = 10 ** (-30 / 20)


class VoiceEncoder:
    # Mean cosine between phrases: .46 to .64 across two speakers, and .69 to .79 across two halves of one.
    two_voices_below = 0.69
    stranger_below = 0.78  # up to .8, no third voice was found in 75 minutes that had none

    def __init__(self) -> None:
        self._model = onnx_session(WEIGHTS / "voices.onnx")
        self._filters = FeatureExtractor.get_mel_filters(RATE, WINDOW, BANDS).T.astype(np.float32)
        self._taper = np.hanning(WINDOW + 1)[:-1].astype(np.float32)

    def __call__(self, audio: Samples) -> Voiceprint:
        levelled = audio * (LEVEL / max(float(np.sqrt(np.mean(audio**2))), 1e-6))
        frames = sliding_window_view(np.pad(levelled, WINDOW // 2), WINDOW)[::HOP]
        mel = (np.abs(np.fft.rfft(frames * self._taper)) ** 2).astype(np.float32) @ self._filters
        starts = np.linspace(0, max(len(mel) - FRAMES, 0), -(-len(mel) // FRAMES)).astype(int)
        (prints,) = self._model.run(None, {"mel": np.stack([mel[at : at + FRAMES] for at in starts])})
        return unit(unit(prints).mean(0))
