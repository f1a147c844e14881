"""A user's own speaker model, as WeSpeaker exports it to ONNX: Kaldi filter banks in, an embedding out."""

from pathlib import Path

import kaldi_native_fbank
import numpy as np

from models.runtime import ModelError, onnx_session
from models.speech.sound import RATE, Samples
from models.speech.speakers import Voiceprint, unit

BANDS = 80
SHORTEST = RATE // 2  # less is repeated, as its pooling needs several frames


class WeSpeaker:
    # Set by judgement: such models put one speaker's short phrases near .5, and two speakers' near .1.
    two_voices_below, stranger_below = 0.3, 0.25

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ModelError(f"{path}: no such file")
        self._options = kaldi_native_fbank.FbankOptions()
        self._options.frame_opts.dither, self._options.frame_opts.window_type = 0, "hamming"
        self._options.mel_opts.num_bins = BANDS
        try:
            self._model = onnx_session(path)
            self(np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32))
        except Exception:  # ONNX Runtime's errors share no base class
            raise ModelError(
                f"{path}: not a WeSpeaker ONNX model, which takes {BANDS} filter banks"
            ) from None

    def __call__(self, audio: Samples) -> Voiceprint:
        banks = kaldi_native_fbank.OnlineFbank(self._options)
        banks.accept_waveform(RATE, (np.resize(audio, max(len(audio), SHORTEST)) * 32768).tolist())
        features = np.array([banks.get_frame(n) for n in range(banks.num_frames_ready)], np.float32)
        inputs = {self._model.get_inputs()[0].name: (features - features.mean(0))[None]}
        return unit(self._model.run(None, inputs)[-1].ravel())
