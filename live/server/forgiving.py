"""Passes over the odd utterance that breaks a model, and says so. A model that fails on anything is waited for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import msgspec
import numpy as np

from detectors import safety
from detectors.events import Event, Notice, RolesAssigned, Speech, Turn
from detectors.history import History
from detectors.inventory import Vector
from detectors.labels import Role
from detectors.needs import WordSpace
from detectors.session import Detectors
from live.pipeline.kit import Kit
from live.pipeline.session import PAIR
from live.protocol import RATE
from models.speech.loading import SpeechModels
from models.speech.sound import Samples, Words
from models.speech.speakers import Encoder, Voiceprint

T = TypeVar("T")

TRIES = 2  # so that a fault which clears just before the probe is not blamed on the utterance
HARMLESS_WORDS = "We talked about the week and how it had gone."
HARMLESS_SOUND = (0.05 * np.sin(np.arange(RATE) / 10)).astype(np.float32)


def probe(kit: Kit, speech: bool) -> None:
    """Raises if the models fail even on something harmless."""
    kit.sounds_like_therapist(HARMLESS_WORDS)
    detectors = Detectors(kit.text, kit.limits, History())
    for number, role in enumerate(PAIR):
        detectors.turn(Speech(number, role, role, None, None, HARMLESS_WORDS))
    if speech:
        kit.speech().encoder(HARMLESS_SOUND)
        kit.speech().transcribe([HARMLESS_SOUND])


class Forgiving:
    """One session's guard on the models."""

    def __init__(self, kit: Kit, speech: bool) -> None:
        self._bare, self._speech = kit, speech
        self.notices: list[Notice] = []  # for the writer to take
        text = replace(kit.text, space=_Space(kit.text.space, self))
        self.kit = replace(
            kit, text=text, sounds_like_therapist=self._sounds_like_therapist, speech=self._speech_models
        )

    def tried(self, work: Callable[[], T], instead: Callable[[], T], notice: str = "") -> T:
        for _ in range(TRIES):
            try:
                return work()
            except Exception:
                probe(self._bare, self._speech)
        if notice:
            self.notices.append(Notice(code="passed_over", message=notice))
        return instead()

    def _sounds_like_therapist(self, text: str) -> float:
        return self.tried(partial(self._bare.sounds_like_therapist, text), float)

    def _speech_models(self) -> SpeechModels:
        models = self._bare.speech()

        def one(sound: Samples) -> Words:
            notice = f"{len(sound) / RATE:.0f} s of speech broke the recogniser, and was not heard."
            return self.tried(lambda: models.transcribe([sound])[0], partial(Words, ""), notice)

        def transcribe(sounds: Sequence[Samples]) -> list[Words]:
            return self.tried(partial(models.transcribe, sounds), lambda: [*map(one, sounds)])

        return replace(models, transcribe=transcribe, encoder=_Encoder(models.encoder, self))


class _Space:
    """The ledger embeds every sentence of the client's, even after its turn has been recorded or passed over."""

    def __init__(self, bare: WordSpace, guard: Forgiving) -> None:
        self._bare, self._guard = bare, guard

    def embed(self, text: str) -> Vector:
        return self._guard.tried(partial(self._bare.embed, text), partial(self._bare.embed, ""))

    def distance(self, first: str, second: str) -> float | None:
        return self._bare.distance(first, second)

    def is_english(self, text: str) -> bool | None:
        return self._bare.is_english(text)


class _Encoder:
    def __init__(self, bare: Encoder, guard: Forgiving) -> None:
        self._bare, self._guard = bare, guard
        self.two_voices_below, self.stranger_below = bare.two_voices_below, bare.stranger_below

    def __call__(self, audio: Samples) -> Voiceprint:
        notice = "Some speech broke the voice model, and may be given to the wrong speaker."
        return self._guard.tried(partial(self._bare, audio), partial(self._bare, HARMLESS_SOUND), notice)


class ForgivingDetectors(Detectors):
    """A turn that cannot be scored is kept with no scores, and still meets the rule for plain risk."""

    def __init__(self, guard: Forgiving, history: History) -> None:
        super().__init__(guard.kit.text, guard.kit.limits, history)
        self._guard = guard

    def utterance(self, said: Speech) -> list[Event]:
        def plainly() -> list[Event]:
            return self._record(safety.risk_signs(self.history, said, None, 0.0))

        return self._tried(partial(super().utterance, said), plainly, _unscored(said))

    def turn(self, said: Speech) -> list[Event]:
        def unscored() -> list[Event]:
            return self._record([Turn(**msgspec.structs.asdict(said), scores={}, signals={})])

        return self._tried(partial(super().turn, said), unscored, _unscored(said))

    def assign(self, roles: dict[str, Role]) -> list[Event]:
        notice = "A turn broke a model, so the talk so far was not scored again for who is who."
        return self._tried(
            partial(super().assign, roles), lambda: self._record([RolesAssigned(roles)]), notice
        )

    def finish(self) -> list[Event]:
        return self._tried(super().finish, list, "A turn broke a model, so the session has no summary.")

    def _tried(
        self, work: Callable[[], list[Event]], instead: Callable[[], list[Event]], notice: str
    ) -> list[Event]:
        before = len(self.history.turns), self.history.roles

        def from_the_start(step: Callable[[], list[Event]]) -> list[Event]:
            if (len(self.history.turns), self.history.roles) != before:
                raise RuntimeError("half of a step was recorded, so only the store can be trusted")
            return step()

        return self._guard.tried(partial(from_the_start, work), partial(from_the_start, instead), notice)


def _unscored(said: Speech) -> str:
    return f"Turn {said.turn + 1} broke a model. It is not scored, and is checked only for plain statements of risk."
