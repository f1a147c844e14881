"""Silences each of two channels while it holds only a fainter copy of the other.

Loudness alone would silence a quiet person who talks over a loud one, so the spectra must match too.
"""

from collections.abc import Iterator

import numpy as np

from models.speech.sound import RATE, Samples
from models.speech.tape import Tape

HOP = 256
BLOCK = 6 * HOP  # decided at a time: about a tenth of a second
COMPARED_HOPS = 20
LATEST_HOPS = 20  # a third of a second, which covers a loudspeaker's echo in a video call
BAND = slice(4, 128)  # 125 Hz to 4 kHz
LOUDER = 1.4
ALIKE = 0.6  # correlation; two people at once stay below it, and a reverberant copy above
MOST_APART = 100 * RATE  # more than a sender may have unacknowledged

_TAPER = np.hanning(2 * HOP).astype(np.float32)


class Crosstalk:
    def __init__(self, offsets: list[int]) -> None:
        self._tapes = [Tape(MOST_APART, offset) for offset in offsets]
        self._done = list(offsets)

    def feed(self, source: int, samples: Samples) -> Iterator[tuple[int, Samples]]:
        """Sound comes out once both channels have reached it."""
        self._tapes[source].append(samples)
        both = min(tape.end for tape in self._tapes)
        for own in (0, 1):
            while self._done[own] + BLOCK <= both:
                yield own, self._next(own, BLOCK)

    def finish(self) -> Iterator[tuple[int, Samples]]:
        for own, tape in enumerate(self._tapes):
            while left := tape.end - self._done[own]:
                yield own, self._next(own, min(left, BLOCK))

    def _next(self, own: int, length: int) -> Samples:
        self._done[own] = end = self._done[own] + length
        block = self._tapes[own].read(end - length, end)
        return block * 0 if block.any() and self._is_copy(own, end) else block

    def _is_copy(self, own: int, end: int) -> bool:
        here = _spectra(self._tapes[own], end, COMPARED_HOPS)
        there = _spectra(self._tapes[1 - own], end, COMPARED_HOPS + LATEST_HOPS)
        delayed = np.stack([there[at : at + COMPARED_HOPS] for at in range(LATEST_HOPS + 1)])
        # A copy rings on after its source, so the source's level is taken over a longer stretch.
        now = BLOCK // HOP
        louder = (delayed[:, -2 * now :] ** 2).sum(2).max(1) > LOUDER**2 * (here[-now:] ** 2).sum(1).max()
        return bool(louder.any() and (_shape(delayed[louder]) @ _shape(here[None])[0]).max() >= ALIKE)


def _spectra(tape: Tape, end: int, hops: int) -> Samples:
    frames = np.lib.stride_tricks.sliding_window_view(tape.read(end - (hops + 1) * HOP, end), 2 * HOP)[::HOP]
    return np.asarray(np.abs(np.fft.rfft(frames * _TAPER))[:, BAND], np.float32)


def _shape(spectra: Samples) -> Samples:
    flat = spectra.reshape(len(spectra), -1)
    flat = flat - flat.mean(1, keepdims=True)
    return np.asarray(flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-9))
