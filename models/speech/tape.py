"""The last stretch of a stream, addressed by sample offset."""

import numpy as np

from models.speech.sound import Samples


class Tape:
    """What was never written, or is older than `length`, reads as silence."""

    def __init__(self, length: int, end: int = 0) -> None:
        self._ring, self.end = np.zeros(length, np.float32), end

    def append(self, samples: Samples) -> None:
        self.end += len(samples)
        kept = samples[-len(self._ring) :]
        self._ring[np.arange(self.end - len(kept), self.end) % len(self._ring)] = kept

    def read(self, start: int, end: int) -> Samples:
        at = np.arange(start, end)
        held = (at >= max(self.end - len(self._ring), 0)) & (at < self.end)
        return np.asarray(self._ring[at % len(self._ring)] * held, np.float32)
