"""Whether a room's quiet can be trusted: a dead microphone looks just like a silent client."""

import numpy as np

from live.protocol import TWO_CHANNELS
from models.speech.sound import RATE, Samples

DEAD_LEVEL = 2 / 32768  # a working microphone in a quiet room is louder than this
DEAD_SECONDS = 10
# A call's output and a meeting's own tracks are digitally silent whenever that person is, so two channels wait longer.
BOTH_DEAD_SECONDS = 60
NEVER_HEARD_SECONDS, GONE_DEAD_SECONDS = 30, 120  # of the other side's speech
LOUD = 0.02  # root mean square; about that of speech
WORDLESS_SECONDS = 30  # of loud sound: twice the longest utterance

NO_SIGNAL = "no signal from the microphone; it may be muted or unplugged"
NO_WORDS = "there is sound, but no words can be made out; check the microphone, sample rate and sample type"
ONE_SIDE = "only one side is heard; nothing comes from the {} channel"


class Reception:
    def __init__(self, sources: int, heard_before: bool) -> None:
        self._dead = [0.0] * sources  # seconds
        self._alone = [0.0] * sources  # seconds that the other has spoken since this one gave a sign of life
        self._heard = [heard_before] * sources
        self._wordless = 0.0

    def sound(self, source: int, samples: Samples) -> None:
        seconds = len(samples) / RATE
        if not seconds or np.ptp(samples) <= DEAD_LEVEL:
            self._dead[source] += seconds
            return
        self._dead[source] = 0.0
        if self._heard[source]:
            self._alone[source] = 0.0
        if samples.std() >= LOUD:
            self._wordless += seconds / len(self._dead)

    def speech(self, source: int, seconds: float, clear: bool) -> None:
        self._alone = [0.0 if own == source else alone + seconds for own, alone in enumerate(self._alone)]
        self._heard[source] = True
        if clear:
            self._wordless = 0.0

    @property
    def trouble(self) -> str:
        if min(self._dead) > (DEAD_SECONDS if len(self._dead) == 1 else BOTH_DEAD_SECONDS):
            return NO_SIGNAL
        if self._wordless > WORDLESS_SECONDS:
            return NO_WORDS
        for name, alone, heard in zip(TWO_CHANNELS, self._alone, self._heard, strict=False):
            if alone > (GONE_DEAD_SECONDS if heard else NEVER_HEARD_SECONDS):
                return ONE_SIDE.format(name)
        return ""
