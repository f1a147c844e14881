"""Tells two voices on one microphone apart as they come, by clustering their recent phrases, and notices a third."""

from dataclasses import replace
from typing import Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.speech.segments import Segment, Span
from models.speech.sound import RATE, Samples

Voiceprint = NDArray[np.float32]

THIRD = 2
LEARNT_FROM_SECONDS = 0.8
JUDGED_ALONE_SECONDS = 0.5
MOST_WEIGHT_SECONDS = 3.0
CLEAR_MARGIN = 0.4  # of the gap between the two voices
SAMPLED, CHANGE_MARGIN = int(1.2 * RATE), 0.5  # at each end of a phrase, to see whether the voice changes
KEPT_EACH = 30  # phrases
KNOWN_BY = 6  # phrases of each voice, before any can be called a stranger's
STRANGE_SECONDS = 1.5  # a shorter phrase is often unlike anybody
THIRD_BY = 3  # strangers' phrases that are like each other


class Encoder(Protocol):
    two_voices_below: float  # mean cosine between two clusters' phrases
    stranger_below: float  # a phrase's cosine with the nearer voice's centre

    def __call__(self, audio: Samples) -> Voiceprint: ...


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    length = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return np.asarray(vectors / length, np.float32)


class Phrase(msgspec.Struct, array_like=True):
    voiceprint: bytes  # float16
    weight: float
    voice: int


class Voices(msgspec.Struct):
    """Voice 0 is the first to speak. All of it is in the session's checkpoint, and goes when the session ends."""

    phrases: list[Phrase] = []
    strangers: list[bytes] = []  # voiceprints far from both voices

    def tell_apart(self, segment: Segment, encoder: Encoder) -> list[int]:
        """The voice of each phrase (0, 1 or `THIRD`), having learnt from them."""
        prints = np.stack([encoder(segment.sound(span)) for span in segment.phrases])
        seconds = np.array([end - start for start, end in segment.phrases]) / RATE
        strange = self._unlike_both(prints, encoder) & (seconds >= STRANGE_SECONDS)
        self.strangers = [*self.strangers, *(own.astype("<f2").tobytes() for own in prints[strange])][
            -KEPT_EACH:
        ]
        third = self._third(prints, encoder) & (seconds >= JUDGED_ALONE_SECONDS)
        learnt = (seconds >= LEARNT_FROM_SECONDS) & ~strange & ~third
        self._learn(prints[learnt], seconds[learnt], encoder)
        leanings = self._leanings(prints)
        clear = np.flatnonzero(
            third | (abs(leanings) >= CLEAR_MARGIN) & (seconds >= JUDGED_ALONE_SECONDS)
        ).tolist()
        if not clear:
            return [int(leanings @ seconds > 0)] * len(prints)

        def gap(first: int, second: int) -> int:
            return segment.phrases[max(first, second)][0] - segment.phrases[min(first, second)][1]

        voices = np.where(third, THIRD, leanings > 0)
        return [int(voices[min(clear, key=lambda other: gap(n, other))]) for n in range(len(prints))]

    def split_unbroken(self, segment: Segment, encoder: Encoder) -> Segment:
        """Cuts in two each phrase that starts in one voice and ends in the other, with no breath between."""

        def leaning(start: int) -> float:
            return float(self._leanings(encoder(segment.sound((start, start + SAMPLED)))[None])[0])

        phrases: list[Span] = []
        for start, end in segment.phrases:
            early, late = start, end - SAMPLED
            if (
                late - early < SAMPLED
                or abs(first := leaning(early)) < CHANGE_MARGIN
                or np.sign(first) * leaning(late) > -CHANGE_MARGIN
            ):
                phrases.append((start, end))
                continue
            while late - early > SAMPLED // 8:
                middle = (early + late) // 2
                early, late = (middle, late) if leaning(middle) * first > 0 else (early, middle)
            change = (early + late + SAMPLED) // 2
            cut = segment.quietest((change - SAMPLED // 4, change + SAMPLED // 4))
            phrases += [(start, cut), (cut, end)]
        return replace(segment, phrases=tuple(phrases))

    def surely(self, voiceprint: Voiceprint) -> int | None:
        leaning = self._leanings(voiceprint[None])[0]
        return int(leaning > 0) if abs(leaning) >= CLEAR_MARGIN else None

    def _nearness(self, prints: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray((prints @ _centres(*self._known()).T).max(1))

    def _unlike_both(self, prints: NDArray[np.float32], encoder: Encoder) -> NDArray[np.bool_]:
        if min(sum(phrase.voice == voice for phrase in self.phrases) for voice in (0, 1)) < KNOWN_BY:
            return np.zeros(len(prints), bool)
        return self._nearness(prints) < encoder.stranger_below

    def _third(self, prints: NDArray[np.float32], encoder: Encoder) -> NDArray[np.bool_]:
        """A cough or a laugh is unlike both voices too, but such sounds are not like each other."""
        if len(self.strangers) >= THIRD_BY:
            strangers = _unpacked(self.strangers)
            alike = strangers @ strangers.T >= encoder.stranger_below
            if (group := alike[alike.sum(1).argmax()]).sum() >= THIRD_BY:
                return np.asarray(prints @ unit(strangers[group].mean(0)) > self._nearness(prints))
        return np.zeros(len(prints), bool)

    def _known(self) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_]]:
        return (
            _unpacked([p.voiceprint for p in self.phrases]),
            np.array([p.weight for p in self.phrases]),
            np.array([p.voice for p in self.phrases], bool),
        )

    def _leanings(self, prints: NDArray[np.float32]) -> NDArray[np.float32]:
        """About -1 for voice 0 and 1 for voice 1. Zero while only one voice has been heard."""
        known, weights, second = self._known()
        if second.all() or not second.any():
            return np.zeros(len(prints), np.float32)
        centres = _centres(known, weights, second)
        return np.asarray(prints @ (centres[1] - centres[0]) / max(1 - centres[0] @ centres[1], 1e-6))

    def _learn(self, prints: NDArray[np.float32], seconds: NDArray[np.float64], encoder: Encoder) -> None:
        if not len(prints):
            return
        old = len(self.phrases)
        for voiceprint, length, leaning in zip(prints, seconds, self._leanings(prints), strict=True):
            weight = min(float(length), MOST_WEIGHT_SECONDS)
            self.phrases.append(Phrase(voiceprint.astype("<f2").tobytes(), weight, int(leaning > 0)))
        known, weights, before = self._known()
        second = _split(known, weights, before)
        if not second.any() or (
            not before.any() and (known[second] @ known[~second].T).mean() >= encoder.two_voices_below
        ):
            return
        # Each cluster keeps the name that most of its speech has been published under.
        past = slice(max(old, 1))
        if weights[past] @ (second != before)[past] > weights[past].sum() / 2:
            second = ~second
        for phrase, voice in zip(self.phrases, second, strict=True):
            phrase.voice = int(voice)
        self.phrases = [p for v in (0, 1) for p in [p for p in self.phrases if p.voice == v][-KEPT_EACH:]]


def _unpacked(voiceprints: list[bytes]) -> NDArray[np.float32]:
    return np.array([np.frombuffer(own, "<f2") for own in voiceprints], np.float32)


def _centres(
    prints: NDArray[np.float32], weights: NDArray[np.float64], second: NDArray[np.bool_]
) -> Voiceprint:
    return unit(np.array([weights[own] @ prints[own] for own in (~second, second)], np.float32))


def _split(
    prints: NDArray[np.float32], weights: NDArray[np.float64], before: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Two-means, from the last split and afresh, so that an early mistake does not stick."""
    centred = prints - prints.mean(0)
    afresh = np.linalg.eigh(centred @ centred.T)[1][:, -1] > 0
    best, best_fit = np.zeros(len(prints), bool), 0.0
    for second in (before, afresh):
        for _ in range(5):
            nearness = prints @ _centres(prints, weights, second).T
            second = nearness[:, 1] > nearness[:, 0]
        if 0 < second.sum() < len(second) and (fit := weights @ nearness.max(1)) > best_fit:
            best, best_fit = second, fit
    return best
