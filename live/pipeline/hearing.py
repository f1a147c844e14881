"""Frames, then speech, then who, then words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import msgspec

from detectors import words
from detectors.turns import Heard
from live.pipeline.reception import Reception
from live.protocol import ONE_MICROPHONE, THIRD_VOICE, TWO_CHANNELS, Frame
from models.speech.crosstalk import Crosstalk
from models.speech.loading import SpeechModels
from models.speech.segments import Segment, Segmenter
from models.speech.sound import RATE, Samples, from_pcm
from models.speech.speakers import Voices

AT_LENGTH = int(1.5 * RATE)  # longer than any backchannel
VOICES = (*ONE_MICROPHONE, THIRD_VOICE)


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
        self._crosstalk = Crosstalk(state.offsets) if len(state.offsets) > 1 else None
        self._received = list(state.offsets)
        self._held: list[tuple[int, Segment]] = []
        self._announced = -1
        self.reception = Reception(len(state.offsets), heard_before=any(state.offsets))

    @property
    def state(self) -> HearingState:
        offsets = [
            min([segmenter.offset, *(segment.offset for own, segment in self._held if own == source)])
            for source, segmenter in enumerate(self._segmenters)
        ]
        return HearingState(offsets, self._voices)

    def feed(self, frames: Iterable[Frame]) -> Iterator[Sign]:
        """Frames may overlap what came before, but leave no gap. The more at once, the more is batched."""
        for frame in frames:
            self._take(frame)
        quiet_until = min(segmenter.quiet_until for segmenter in self._segmenters)
        yield from self._release(quiet_until)
        yield from self._announce(quiet_until)
        yield Quiet(quiet_until / RATE)

    def finish(self) -> Iterator[Sign]:
        self._segment(self._crosstalk.finish() if self._crosstalk else ())
        for source, segmenter in enumerate(self._segmenters):
            self._held += [(source, segment) for segment in segmenter.finish()]
        yield from self._release(max(self._received))

    def meet_voices(self, frame: Frame) -> None:
        """Learns the voices from this frame, and transcribes nothing."""
        self._take(frame)
        while self._held:
            self._by_speaker(*self._held.pop(0))

    def _take(self, frame: Frame) -> None:
        samples = from_pcm(frame.pcm)[self._received[frame.source] - frame.offset :]
        self._received[frame.source] += len(samples)
        self.reception.sound(frame.source, samples)
        self._segment(self._crosstalk.feed(frame.source, samples) if self._crosstalk else [(0, samples)])

    def _segment(self, sound: Iterable[tuple[int, Samples]]) -> None:
        for source, samples in sound:
            self._held += [(source, segment) for segment in self._segmenters[source].feed(samples)]

    def _release(self, until: int) -> Iterator[Heard]:
        """In the order of starting, so a remark waits for the speech that it interrupted."""
        self._held.sort(key=lambda held: held[1].phrases[0])
        parts = []
        while self._held and self._held[0][1].phrases[0][0] <= until:
            source, segment = self._held.pop(0)
            parts += [(source, speaker, part) for speaker, part in self._by_speaker(source, segment)]
        found = self._models.transcribe([part.audio for *_, part in parts])
        for (source, speaker, part), said in zip(parts, found, strict=True):
            if words.words(said.text):
                start, end = round(part.phrases[0][0] / RATE, 2), round(part.phrases[-1][1] / RATE, 2)
                self.reception.speech(source, end - start, said.clear)
                yield Heard(speaker, start, end, said.text)

    def _by_speaker(self, source: int, segment: Segment) -> list[tuple[str, Segment]]:
        if len(self._segmenters) > 1:
            return [(TWO_CHANNELS[source], segment)]
        voices = self._voices.tell_apart(segment, self._models.encoder)
        runs = [list(run) for _, run in groupby(range(len(voices)), voices.__getitem__)]
        return [(VOICES[voices[run[0]]], segment.part(run[0], run[-1])) for run in runs]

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
                elif (voice := self._voices.surely(self._models.encoder(segment.audio))) is not None:
                    yield Speaking(ONE_MICROPHONE[voice], start / RATE)
