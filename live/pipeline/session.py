"""One session's pipeline: what was heard or typed, then turns, then roles, then the detectors' events."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from detectors.events import Event, Monitoring, SessionEnded, SessionStarted, Speech, Utterance
from detectors.history import History
from detectors.labels import Role
from detectors.roles import RoleGuess
from detectors.session import Detectors
from detectors.turns import Heard, Placed, TurnBuilder
from live.pipeline.hearing import Hearing, HearingState, Quiet, Sign, Speaking
from live.pipeline.kit import Kit
from live.protocol import Frame, Line, Refused, Stream

PAIR: tuple[Role, ...] = ("therapist", "client")
NO_SIGNAL = "no signal from the microphone"


class Checkpoint(msgspec.Struct):
    """With the session's log, all that is needed to carry on."""

    request: Stream
    hearing: HearingState | None = None
    turns: TurnBuilder = msgspec.field(default_factory=TurnBuilder)
    guess: RoleGuess = msgspec.field(default_factory=RoleGuess)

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
    def __init__(self, kit: Kit, checkpoint: Checkpoint, past: Iterable[Event] = ()) -> None:
        self._kit, self._request = kit, checkpoint.request
        self._turns, self._guess = checkpoint.turns, checkpoint.guess
        self._hearing = Hearing(kit.speech(), checkpoint.hearing) if checkpoint.hearing else None
        self._detectors = Detectors(kit.text, kit.limits, History.of(past))
        self._history = self._detectors.history

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(
            self._request, self._hearing.state if self._hearing else None, self._turns, self._guess
        )

    @property
    def offsets(self) -> list[int]:
        return self._hearing.state.offsets if self._hearing else [len(self._history.turns)]

    def start(self) -> Iterator[Event]:
        request = self._request
        speech = {"speech": Path(self._kit.speech().name).name} if self._hearing else {}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        yield SessionStarted(
            room=request.room, started_at=now, consent=request.consent, models=self._kit.versions | speech
        )
        if request.roles and set(request.roles) == set(request.everyone):
            yield from self._detectors.assign(request.roles)

    def feed(self, content: Frame | Line) -> Iterator[Event]:
        if isinstance(content, Frame) and self._hearing:
            yield from self.monitor(NO_SIGNAL if self._hearing.is_dead else "")
            yield from self.notice(self._hearing.feed(content))
        elif isinstance(content, Line) and not self._hearing:
            yield from self.monitor("")
            yield from self._line(content)
        else:
            raise Refused(
                "bad_message", "a session takes either audio frames or lines, as its `channels` said"
            )

    def notice(self, signs: Iterable[Sign]) -> Iterator[Event]:
        for sign in signs:
            match sign:
                case Heard():
                    yield from self._weigh(sign.speaker, sign.text)
                    yield from self._place(self._turns.hear(sign))
                case Speaking():
                    yield from self._place(self._turns.speaking(sign.speaker, sign.since))
                case Quiet():
                    yield from self._place(self._turns.quiet_until(sign.until))

    def finish(self, complete: bool = True) -> Iterator[Event]:
        yield from self.notice([*(self._hearing.finish() if self._hearing else ()), Quiet(math.inf)])
        if not self._history.roles and self._history.turns:
            yield from self._detectors.assign(self._best_roles())
        yield from self._detectors.finish()
        yield SessionEnded(room=self._request.room, complete=complete)

    def monitor(self, why_not: str) -> Iterator[Event]:
        if why_not != self._history.unmonitored:
            self._history.apply(event := Monitoring(monitored=not why_not, why=why_not))
            yield event

    def _line(self, line: Line) -> Iterator[Event]:
        """A transcript's turns are taken as given."""
        expected = len(self._history.turns)
        if line.index > expected:
            raise Refused("out_of_order", f"line {line.index} came when line {expected} was due")
        if line.speaker not in self._request.speakers:
            raise Refused(
                "bad_message", f"line {line.index} is by somebody who is not among the session's `speakers`"
            )
        if line.index == expected:
            yield from self._weigh(line.speaker, line.text)
            yield from self._utterance(line.index, line)
            yield from self._detectors.turn(self._speech(line.index, line))

    def _place(self, placed: Iterable[Placed]) -> Iterator[Event]:
        for piece in placed:
            if piece.closes:
                yield from self._detectors.turn(self._speech(piece.turn, piece.heard))
            else:
                yield from self._utterance(piece.turn, piece.heard)

    def _utterance(self, turn: int, said: Heard | Line) -> Iterator[Event]:
        speech = self._speech(turn, said)
        yield Utterance(**msgspec.structs.asdict(speech))
        yield from self._detectors.utterance(speech)

    def _speech(self, turn: int, said: Heard | Line) -> Speech:
        role = self._history.roles.get(said.speaker) or self._best_roles()[said.speaker]
        return Speech(
            turn=turn, speaker=said.speaker, role=role, start=said.start, end=said.end, text=said.text
        )

    def _best_roles(self) -> dict[str, Role]:
        return self._guess.best() | self._request.roles

    def _weigh(self, speaker: str, text: str) -> Iterator[Event]:
        if speaker not in self._request.roles:
            self._guess.note(speaker, self._kit.sounds_like_therapist(text))
            if self._guess.is_sure() and self._best_roles() != self._history.roles:
                yield from self._detectors.assign(self._best_roles())
