"""Frames, then speech, then who, then words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import msgspec

from detectors import words
from detectors.turns import Heard
from live.pipeline.reception import Reception
from live.protocol import ONE_MICROPHONE, THIRD_VOICE, TWO_CHANNELS, Frame
from models.speech import seams
from models.speech.crosstalk import Crosstalk
from models.speech.loading import SpeechModels
from models.speech.segments import LONGEST, OVERLAP, Segment, Segmenter
from models.speech.sound import RATE, Samples, from_pcm
from models.speech.speakers import Voices

RECOGNISABLE = int(0.5 * RATE)  # of speech, before its voice is guessed at, and between guesses
AT_LENGTH = RATE  # longer than a backchannel
LOOKED_BACK = int(1.6 * RATE)
VOICES = (*ONE_MICROPHONE, THIRD_VOICE)


@dataclass(frozen=True)
class Speaking:
    """Somebody has begun, and has not finished."""

    speaker: str
    since: float
    at_length: bool


@dataclass(frozen=True)
class Quiet:
    until: float


Sign = Heard | Speaking | Quiet


class HearingState(msgspec.Struct):
    offsets: list[int]  # by source: everything before this has been handed on
    voices: Voices = msgspec.field(default_factory=Voices)
    before_cuts: dict[int, str] = {}  # by source: the words of a segment that runs on


class Hearing:
    def __init__(self, models: SpeechModels, state: HearingState) -> None:
        self._models, self._voices, self._before_cuts = models, state.voices, dict(state.before_cuts)
        self._segmenters = [Segmenter(models.new_detector(), offset) for offset in state.offsets]
        self._crosstalk = Crosstalk(state.offsets) if len(state.offsets) > 1 else None
        self._received = list(state.offsets)
        self._held: list[tuple[int, Segment]] = []
        self._announced = (-1, 0)  # the open speech's start, and how long it must be for the next word of it
        self._compared = -1  # the start of the last phrase that was compared with those before
        self.reception = Reception(len(state.offsets), heard_before=any(state.offsets))

    @property
    def state(self) -> HearingState:
        offsets = [
            min([segmenter.offset, *(segment.offset for own, segment in self._held if own == source)])
            for source, segmenter in enumerate(self._segmenters)
        ]
        return HearingState(offsets, self._voices, self._before_cuts)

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
        if not self._crosstalk:
            self._cut_at_reply(self._segmenters[0])

    def _cut_at_reply(self, segmenter: Segmenter) -> None:
        """After a quick reply, the first speaker's words need not wait for the second's next pause."""
        segment = segmenter.open
        if not segment or len(segment.phrases) < 2:
            return
        *earlier, (start, end) = segment.phrases
        if end - start >= AT_LENGTH and start != self._compared:
            self._compared = start
            before = max(earlier[0][0], earlier[-1][1] - LOOKED_BACK), earlier[-1][1]
            if {self._voice(segment.sound(span)) for span in (before, (start, end))} == set(ONE_MICROPHONE):
                self._held.append((0, segmenter.cut_after(len(earlier) - 1)))

    def _voice(self, sound: Samples) -> str | None:
        voice = self._voices.surely(self._models.encoder(sound))
        return None if voice is None else ONE_MICROPHONE[voice]

    def _release(self, until: int) -> Iterator[Heard]:
        """In the order of starting, so a remark waits for the speech that it interrupted."""
        self._held.sort(key=lambda held: held[1].phrases[0])
        parts = []
        while self._held and self._held[0][1].phrases[0][0] <= until:
            source, segment = self._held.pop(0)
            parts += [(source, speaker, part) for speaker, part in self._by_speaker(source, segment)]
        found = self._models.transcribe([part.audio for *_, part in parts])
        for (source, speaker, part), said in zip(parts, found, strict=True):
            text, start, end = said.text, part.phrases[0][0], part.phrases[-1][1]
            if before := self._before_cuts.pop(source, ""):
                text, start = seams.after_cut(before, text), min(start + OVERLAP, end)
            if part.runs_on:
                text = self._before_cuts[source] = seams.before_cut(text)
            if words.words(text):
                self.reception.speech(source, (end - start) / RATE, said.clear)
                yield Heard(speaker, round(start / RATE, 2), round(end / RATE, 2), text)

    def _by_speaker(self, source: int, segment: Segment) -> list[tuple[str, Segment]]:
        if len(self._segmenters) > 1:
            return [(TWO_CHANNELS[source], segment)]
        segment = self._voices.split_unbroken(segment, self._models.encoder)
        voices = self._voices.tell_apart(segment, self._models.encoder)
        runs = [list(run) for _, run in groupby(range(len(voices)), voices.__getitem__)]
        return [(VOICES[voices[run[0]]], segment.part(run[0], run[-1])) for run in runs]

    def _announce(self, start: int) -> Iterator[Speaking]:
        """Lets the last speaker's turn close without waiting for the end of the reply."""
        for source, segmenter in enumerate(self._segmenters):
            segment = segmenter.open
            if not segment or segment.phrases[0][0] != start:
                continue
            end = segment.phrases[-1][1]
            if end - start >= (self._announced[1] if self._announced[0] == start else RECOGNISABLE):
                speaker = (
                    TWO_CHANNELS[source] if self._crosstalk else self._voice(segment.sound((start, end)))
                )
                at_length = end - start >= AT_LENGTH
                self._announced = start, LONGEST if speaker and at_length else end - start + RECOGNISABLE
                if speaker:
                    yield Speaking(speaker, start / RATE, at_length)
