"""Cuts one source's stream into stretches of speech."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.speech.sound import FRAME, RATE, Samples

STARTS_AT, GOES_ON_AT = 0.4, 0.25  # chance of speech; below Silero's 0.5 and 0.35, to keep a quiet "fine"
ENDING_PAUSE = int(0.6 * RATE)
LONG, ENDING_PAUSE_WHEN_LONG = 8 * RATE, int(0.25 * RATE)  # so that few utterances need a forced cut
BREATH = int(0.15 * RATE)  # a pause in which the speaker may have changed
MARGIN = int(0.2 * RATE)  # kept on each side, for soft consonants
SHORTEST = int(0.09 * RATE)  # anything briefer is a click
LONGEST = int(13.5 * RATE)  # fits Whisper's 15 s window, with the margins
OVERLAP = int(1.5 * RATE)  # heard on both sides of a cut in unbroken speech

Span = tuple[int, int]


@dataclass(frozen=True)
class Segment:
    """`phrases` are the runs of speech between breaths. All positions count from the source's start."""

    offset: int
    audio: Samples
    phrases: tuple[Span, ...]
    runs_on: bool = False  # it was cut in mid-speech, and the next starts `OVERLAP` before its end

    @property
    def end(self) -> int:
        return self.offset + len(self.audio)

    def sound(self, span: Span) -> Samples:
        return self.audio[span[0] - self.offset : span[1] - self.offset]

    def quietest(self, span: Span) -> int:
        def loudness(around: int) -> float:
            return float(np.abs(self.sound((around - FRAME // 2, around + FRAME // 2))).mean())

        return min(range(span[0] + FRAME, span[1], FRAME), key=loudness, default=span[1])

    def part(self, first: int, last: int) -> "Segment":
        """Phrases `first` to `last` inclusive. A pause between parts is shared out, never heard twice."""
        halfway = [(a[1] + b[0]) // 2 for a, b in pairwise(self.phrases)]
        edges = [self.offset, *halfway, self.end]
        sound = self.sound((edges[first], edges[last + 1]))
        return Segment(
            edges[first], sound, self.phrases[first : last + 1], self.runs_on and last == len(halfway)
        )


class Segmenter:
    def __init__(self, speech_chance: Callable[[Samples], float], offset: int = 0) -> None:
        self._speech_chance = speech_chance
        self.offset = offset  # nothing before this is needed again
        self.position = offset  # judged up to here
        self._audio = np.zeros(0, np.float32)
        self._phrases: list[Span] = []

    @property
    def open(self) -> Segment | None:
        """The speech that has begun and not yet ended."""
        return Segment(self.offset, self._audio, tuple(self._phrases)) if self._phrases else None

    @property
    def quiet_until(self) -> int:
        """No segment still to come starts before this."""
        return self._phrases[0][0] if self._phrases else self.position

    def feed(self, samples: Samples) -> Iterator[Segment]:
        self._audio = np.concatenate([self._audio, samples])
        while self.position + FRAME <= self.offset + len(self._audio):
            start, self.position = self.position, self.position + FRAME
            self._note(start, self._speech_chance(self._audio[start - self.offset :][:FRAME]))
            if not self._phrases:
                self._forget_before(self.position - MARGIN)
            elif self.position - self._phrases[-1][1] >= self._ending_pause():
                yield from self.finish()
            elif self.position - self._phrases[0][0] >= LONGEST:
                yield self._cut_monologue()

    def finish(self) -> Iterator[Segment]:
        phrases, self._phrases = tuple(self._phrases), []
        if sum(end - start for start, end in phrases) >= SHORTEST:
            segment = Segment(self.offset, self._audio[: phrases[-1][1] + MARGIN - self.offset], phrases)
            self._forget_before(segment.end)
            yield segment

    def cut_after(self, phrase: int) -> Segment:
        """Gives up the open speech as far as that phrase."""
        segment = Segment(self.offset, self._audio, tuple(self._phrases)).part(0, phrase)
        del self._phrases[: phrase + 1]
        self._forget_before(segment.end)
        return segment

    def _ending_pause(self) -> int:
        return ENDING_PAUSE_WHEN_LONG if self.position - self._phrases[0][0] >= LONG else ENDING_PAUSE

    def _note(self, start: int, chance: float) -> None:
        going_on = bool(self._phrases) and start - self._phrases[-1][1] < BREATH
        if going_on and chance >= GOES_ON_AT:
            self._phrases[-1] = (self._phrases[-1][0], self.position)
        elif chance >= STARTS_AT:
            self._phrases.append((start, self.position))

    def _cut_monologue(self) -> Segment:
        """Cuts at the longest breath in the later part, or failing that here, with an overlap."""
        earliest = self._phrases[0][0] + LONGEST // 3
        pauses = [(b[0] - a[1], n) for n, (a, b) in enumerate(pairwise(self._phrases)) if a[1] > earliest]
        if not pauses:
            end = self._phrases[-1][1]
            segment = Segment(
                self.offset, self._audio[: end - self.offset], tuple(self._phrases), runs_on=True
            )
            self._phrases = [(end - OVERLAP, end)]
            self._forget_before(end - OVERLAP)
            return segment
        return self.cut_after(max(pauses)[1])

    def _forget_before(self, position: int) -> None:
        if position > self.offset:
            self._audio, self.offset = self._audio[position - self.offset :], position
