"""One session's pipeline: what was heard or typed, then turns, then roles, then the detectors' events."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime

import msgspec

from detectors.events import (
    Alert,
    Event,
    Monitoring,
    Notice,
    SessionEnded,
    SessionStarted,
    Speech,
    Suggestion,
    Utterance,
)
from detectors.history import History
from detectors.labels import Role
from detectors.roles import RoleGuess
from detectors.session import Detectors
from detectors.turns import Heard, Placed, TurnBuilder
from live.pipeline.advice import built_in
from live.pipeline.hearing import Hearing, HearingState, Quiet, Sign, Speaking
from live.pipeline.kit import Kit
from live.protocol import RATE, THIRD_VOICE, Frame, Line, Refused, Stream

PAIR: tuple[Role, ...] = ("therapist", "client")
Advise = Callable[[Detectors, Alert], Suggestion]
PAUSED = "paused"
THIRD = Notice(
    code="third_voice",
    message="A third voice was heard. It is kept apart as voice-3, and checked only for risk.",
)


class Checkpoint(msgspec.Struct):
    """With the session's log, all that is needed to carry on."""

    request: Stream
    hearing: HearingState | None = None
    turns: TurnBuilder = msgspec.field(default_factory=TurnBuilder)
    guess: RoleGuess = msgspec.field(default_factory=RoleGuess)
    last_speech: float = 0.0

    @classmethod
    def opening(cls, request: Stream) -> "Checkpoint":
        if strangers := set(request.roles) - set(request.everyone):
            raise Refused(
                "bad_message", f"no speaker is called {min(strangers)}, only {', '.join(request.everyone)}"
            )
        hearing = HearingState([0] * request.channels) if request.channels else None
        return cls(msgspec.structs.replace(request, token="", roles=_completed(request)), hearing)


def _completed(request: Stream) -> dict[str, Role]:
    """If one speaker and one role are left over, they belong together."""
    speakers = [speaker for speaker in request.everyone if speaker not in request.roles]
    roles = [role for role in PAIR if role not in request.roles.values()]
    return request.roles | ({speakers[0]: roles[0]} if len(speakers) == len(roles) == 1 else {})


class Pipeline:
    def __init__(
        self, kit: Kit, checkpoint: Checkpoint, past: Iterable[Event] = (), advise: Advise | None = built_in
    ) -> None:
        """With no adviser, suggestions are left to the caller, who may publish the alerts first."""
        self._advise = advise
        self._kit, self.request = kit, checkpoint.request
        self._turns, self._guess, self._last_speech = (
            checkpoint.turns,
            checkpoint.guess,
            checkpoint.last_speech,
        )
        self._hearing = Hearing(kit.speech(), checkpoint.hearing) if checkpoint.hearing else None
        self._history = History.of(past)
        self.detectors = Detectors(kit.text, kit.limits, self._history)

    @property
    def checkpoint(self) -> Checkpoint:
        hearing = self._hearing.state if self._hearing else None
        return Checkpoint(self.request, hearing, self._turns, self._guess, self._last_speech)

    @property
    def offsets(self) -> list[int]:
        return self._hearing.state.offsets if self._hearing else [len(self._history.turns)]

    @property
    def silent_too_long(self) -> bool:
        limit = self.request.ends_after_silence
        return bool(limit and self._hearing and min(self.offsets) / RATE - self._last_speech > limit)

    def start(self) -> Iterator[Event]:
        request = self.request
        speech = {"speech": self._kit.speech().name} if self._hearing else {}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        yield SessionStarted(
            request.room, now, request.consent, self._kit.versions | speech, request.particulars
        )
        if request.roles and set(request.roles) == set(request.everyone):
            yield from self.detectors.assign(self._best_roles())

    def hear(self, frames: Sequence[Frame], paused: bool = False) -> Iterator[Event]:
        assert self._hearing
        signs = list(self._hearing.feed(frames))
        yield from self.monitor(PAUSED if paused else self._hearing.reception.trouble)
        yield from self.notice(signs)

    def read(self, line: Line, paused: bool = False) -> Iterator[Event]:
        """A transcript's turns are taken as given."""
        yield from self.monitor(PAUSED if paused else "")
        if line.index == len(self._history.turns):
            yield from self._weigh(line.speaker, line.text)
            yield from self._utterance(line.index, line)
            yield from self._advised(self.detectors.turn(self._speech(line.index, line)))

    def assign(self, roles: dict[str, Role]) -> Iterator[Event]:
        """A person's word on who is who, which no later guess overturns."""
        known = {*self.request.everyone, *(turn.speaker for turn in self._history.turns)}
        if strangers := set(roles) - known:
            raise Refused("bad_message", f"no speaker is called {min(strangers)}")
        settled = self._history.roles | _completed(msgspec.structs.replace(self.request, roles=roles))
        self.request = msgspec.structs.replace(self.request, roles=settled)
        if self._best_roles() != self._history.roles:
            yield from self.detectors.assign(self._best_roles())

    def notice(self, signs: Iterable[Sign]) -> Iterator[Event]:
        for sign in signs:
            match sign:
                case Heard():
                    self._last_speech = sign.end
                    yield from self._weigh(sign.speaker, sign.text)
                    yield from self._place(self._turns.hear(sign))
                case Speaking():
                    yield from self._place(self._turns.speaking(sign.speaker, sign.since, sign.at_length))
                case Quiet():
                    yield from self._place(self._turns.quiet_until(sign.until))

    def finish(self, complete: bool = True) -> Iterator[Event]:
        yield from self.notice([*(self._hearing.finish() if self._hearing else ()), Quiet(math.inf)])
        if not self._history.roles and self._history.turns:
            yield from self.detectors.assign(self._best_roles())
        yield from self.detectors.finish()
        yield SessionEnded(room=self.request.room, complete=complete)

    def monitor(self, why_not: str) -> Iterator[Event]:
        if why_not != self._history.unmonitored:
            self._history.apply(event := Monitoring(monitored=not why_not, why=why_not))
            yield event

    def _place(self, placed: Iterable[Placed]) -> Iterator[Event]:
        for piece in placed:
            if piece.closes:
                yield from self._advised(self.detectors.turn(self._speech(piece.turn, piece.heard)))
            else:
                yield from self._utterance(piece.turn, piece.heard)

    def _utterance(self, turn: int, said: Heard | Line) -> Iterator[Event]:
        speech = self._speech(turn, said)
        yield Utterance(**msgspec.structs.asdict(speech))
        yield from self._advised(self.detectors.utterance(speech))

    def _advised(self, events: list[Event]) -> Iterator[Event]:
        yield from events
        for event in events:
            if (
                self._advise
                and isinstance(event, Alert)
                and event.level == "alert"
                and event.turn >= len(self._history.turns) - 2
            ):
                yield self._advise(self.detectors, event)

    def _speech(self, turn: int, said: Heard | Line) -> Speech:
        role = self._history.roles.get(said.speaker) or self._best_roles().get(said.speaker, "other")
        return Speech(
            turn=turn, speaker=said.speaker, role=role, start=said.start, end=said.end, text=said.text
        )

    def _best_roles(self) -> dict[str, Role]:
        return self._guess.best() | self.request.roles

    def _weigh(self, speaker: str, text: str) -> Iterator[Event]:
        if self._hearing and speaker == THIRD_VOICE:
            if THIRD.code not in self._history.notices:
                self._history.apply(THIRD)
                yield THIRD
        elif speaker not in self.request.roles:
            self._guess.note(speaker, self._kit.sounds_like_therapist(text))
            if self._guess.is_sure() and self._best_roles() != self._history.roles:
                yield from self._advised(self.detectors.assign(self._best_roles()))
