"""Frames, then speech, then who, then words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import msgspec

from detectors import words
from detectors.turns import Heard
from live.protocol import ONE_MICROPHONE, TWO_CHANNELS, Frame, Refused
from models.speech.loading import SpeechModels
from models.speech.segments import Segment, Segmenter
from models.speech.sound import RATE, from_pcm
from models.speech.speakers import Voices

AT_LENGTH = int(1.5 * RATE)  # longer than any backchannel
DEAD_AFTER = 10 * RATE
DEAD_LEVEL = 2 / 32768  # a working microphone in a quiet room is louder than this


@dataclass(frozen=True)
class Speaking:
    """Somebody has been talking for a while, and has not finished."""

    speaker: str
    since: float


@dataclass(frozen=True)
class Quiet:
    until: float


Sign = Heard | Speaking | Quiet


class HearingState(msgspec.Struct):
    offsets: list[int]  # by source: everything before this has been handed on
    voices: Voices = msgspec.field(default_factory=Voices)


class Hearing:
    def __init__(self, models: SpeechModels, state: HearingState) -> None:
        self._models, self._voices = models, state.voices
        self._segmenters = [Segmenter(models.new_detector(), offset) for offset in state.offsets]
        self._received = list(state.offsets)
        self._last_sound = max(state.offsets)
        self._held: list[tuple[int, Segment]] = []
        self._announced = -1

    @property
    def state(self) -> HearingState:
        offsets = [
            min([segmenter.offset, *(segment.offset for own, segment in self._held if own == source)])
            for source, segmenter in enumerate(self._segmenters)
        ]
        return HearingState(offsets, self._voices)

    @property
    def is_dead(self) -> bool:
        return max(self._received) - self._last_sound > DEAD_AFTER

    def feed(self, frame: Frame) -> Iterator[Sign]:
        self._take(frame)
        quiet_until = min(segmenter.quiet_until for segmenter in self._segmenters)
        yield from self._release(quiet_until)
        yield from self._announce(quiet_until)
        yield Quiet(quiet_until / RATE)

    def finish(self) -> Iterator[Sign]:
        for source, segmenter in enumerate(self._segmenters):
            self._held += [(source, segment) for segment in segmenter.finish()]
        yield from self._release(max(self._received))

    def meet_voices(self, frame: Frame) -> None:
        """Learns the voices from this frame, and transcribes nothing."""
        self._take(frame)
        while self._held:
            self._by_speaker(*self._held.pop(0))

    def _take(self, frame: Frame) -> None:
        if frame.source >= len(self._segmenters):
            raise Refused("bad_message", f"this session has no source {frame.source}")
        expected = self._received[frame.source]
        if frame.offset > expected:
            raise Refused(
                "out_of_order", f"source {frame.source} skipped from sample {expected} to {frame.offset}"
            )
        samples = from_pcm(frame.pcm)[expected - frame.offset :]
        self._received[frame.source] += len(samples)
        if samples.size and samples.max() - samples.min() > DEAD_LEVEL:
            self._last_sound = max(self._received)
        self._held += [(frame.source, segment) for segment in self._segmenters[frame.source].feed(samples)]

    def _release(self, until: int) -> Iterator[Heard]:
        """In the order of starting, so a remark waits for the speech that it interrupted."""
        self._held.sort(key=lambda held: held[1].phrases[0])
        while self._held and self._held[0][1].phrases[0][0] <= until:
            for speaker, part in self._by_speaker(*self._held.pop(0)):
                if words.words(text := self._models.transcribe([part.audio])[0]):
                    start, end = part.phrases[0][0], part.phrases[-1][1]
                    yield Heard(speaker, round(start / RATE, 2), round(end / RATE, 2), text)

    def _by_speaker(self, source: int, segment: Segment) -> list[tuple[str, Segment]]:
        if len(self._segmenters) > 1:
            return [(TWO_CHANNELS[source], segment)]
        voices = self._voices.tell_apart(segment, self._models.voiceprint)
        runs = [list(run) for _, run in groupby(range(len(voices)), voices.__getitem__)]
        return [(ONE_MICROPHONE[voices[run[0]]], segment.part(run[0], run[-1])) for run in runs]

    def _announce(self, start: int) -> Iterator[Speaking]:
        """Lets the last speaker's turn close without waiting for the end of the reply."""
        for source, segmenter in enumerate(self._segmenters):
            segment = segmenter.open
            if not segment or segment.phrases[0][0] != start or start == self._announced:
                continue
            if segment.phrases[-1][1] - start >= AT_LENGTH:
                self._announced = start
                if len(self._segmenters) > 1:
                    yield Speaking(TWO_CHANNELS[source], start / RATE)
                elif (voice := self._voices.surely(self._models.voiceprint(segment.audio))) is not None:
                    yield Speaking(ONE_MICROPHONE[voice], start / RATE)
