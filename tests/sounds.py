"""Scripted sound, and models that hear it."""

import numpy as np

from live.protocol import RATE, Frame
from models.speech.loading import SpeechModels
from models.speech.sound import Words

# Scripted sound: each line is a steady level, and its sign is the voice.
SPOKEN = [
    "How was your week?",
    "I went to work as usual.",
    "Mm-hmm.",
    "What was that like?",
    "Fine.",
    "You are furious.",
    "I got that wrong.",
    "Thanks, it was hard.",
    "I have given the dog away.",
]


def sound(*parts):
    """Each part is seconds of silence, or (voice, line, seconds)."""
    pieces = [
        np.full(int(part[2] * RATE), (1 - 2 * part[0]) * 1000 * (SPOKEN.index(part[1]) + 1))
        if isinstance(part, tuple)
        else np.resize([4, -4], int(part * RATE))
        for part in parts
    ]
    return np.concatenate(pieces).astype("<i2")


def frames(*channels):
    for at in range(0, len(channels[0]), 1600):
        for source, samples in enumerate(channels):
            yield Frame(source, at, samples[at : at + 1600].tobytes())


def _level(audio):
    return np.median(audio[np.abs(audio) > 0.01]) * 32.768


class Encoder:
    two_voices_below = stranger_below = 0.5

    def __call__(self, audio):
        return np.array([_level(audio) > 0, _level(audio) < 0], np.float32)


def speech():
    return SpeechModels(
        "scripted",
        "cpu",
        new_detector=lambda: lambda frame: float(np.abs(frame).mean() > 0.01),
        encoder=Encoder(),
        transcribe=lambda many: [Words(SPOKEN[round(abs(_level(audio))) - 1]) for audio in many],
    )


SCENE = sound(
    *(0.5, (0, "How was your week?", 2), 1, (1, "I went to work as usual.", 2), 1),
    *((0, "What was that like?", 2), 1, (1, "I went to work as usual.", 2), 1),
    *((0, "You are furious.", 2), 1, (1, "Fine.", 1), 1, (0, "I got that wrong.", 2), 1),
    (1, "Thanks, it was hard.", 2),
)
