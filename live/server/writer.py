"""Runs a session's pipeline, and commits what comes out. Its methods block, and are called one at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from detectors.events import Alert, Event, Flag, Monitoring, Remark, Suggestion
from detectors.events.remarks import Corrected
from detectors.labels import Role
from live.archive.store import Store
from live.pipeline.advice import built_in
from live.pipeline.kit import Kit
from live.pipeline.session import Checkpoint, Pipeline
from live.protocol import RATE, Frame, Line, Refused, Stream
from live.server.forgiving import Forgiving, ForgivingDetectors, probe

QUIET_COMMIT = 2 * RATE  # silence causes no event, but the sender must still be let off keeping it
STALLED = "the room has stopped sending sound"
DISCONNECTED = "the room has lost its connection"


class Spoiled(Exception):
    """An earlier step failed, and left the pipeline ahead of the store."""


class Writer:
    """Lives as long as a room is connected. The next one starts from the store, so a restart is nothing special."""

    stored: list[int]
    seq: int  # of the last event that the pipeline caused
    unadvised: list[Flag]  # stored, with no suggestion yet
    _sound: list[Frame]

    def __init__(
        self, store: Store, kit: Kit, session: str, checkpoint: Checkpoint, log: list[Event]
    ) -> None:
        self._store, self._kit, self.session = store, kit, session
        self.new_alerts: list[Alert] = []  # stored; for the caller to take
        self._stand_at(checkpoint, log)

    @classmethod
    def start(cls, store: Store, kit: Kit, request: Stream, opener: str) -> "Writer":
        writer = cls(store, kit, request.session, Checkpoint.opening(request), [])
        opening = list(writer.pipeline.start())
        checkpoint = msgspec.msgpack.encode(writer.pipeline.checkpoint)
        writer.seq = store.append(request.session, opening, checkpoint, opener=opener)
        return writer

    @classmethod
    def resume(cls, store: Store, kit: Kit, session: str) -> "Writer":
        return cls(store, kit, session, *_as_stored(store, session))

    def recover(self, trouble: str) -> None:
        """Goes back to what is stored. It raises for as long as the store or the models fail."""
        mark_unmonitored(self._store, self.session, trouble)
        probe(self._kit, bool(self.pipeline.request.channels))
        self._stand_at(*_as_stored(self._store, self.session))

    def feed(self, content: list[Frame] | Line, paused: bool = False) -> bool:
        """Whether anything was stored."""
        with self._stepping():
            if isinstance(content, Line):
                events = list(self.pipeline.read(content, paused))
            else:
                events = list(self.pipeline.hear(content, paused))
                self._sound += content
            moved = max(now - then for now, then in zip(self.pipeline.offsets, self.stored, strict=True))
        if not events and moved < QUIET_COMMIT:
            return False
        self.commit(events)
        self.unadvised += [own for own in events if isinstance(own, Alert) and self._needs_advice(own)]
        return True

    def advise(self) -> None:
        """A commit of its own, as a suggestion takes long enough to hold up its alert."""
        due, self.unadvised = self.unadvised, []
        self.commit(suggestion for alert in due for suggestion in self._suggested(alert))

    def monitor(self, why_not: str) -> None:
        self.commit(self.pipeline.monitor(why_not))

    def finish(self, complete: bool = True) -> None:
        def advised() -> Iterator[Event]:  # at once, since readers stop at the session's end
            for event in self.pipeline.finish(complete):
                yield event
                if isinstance(event, Alert) and self._needs_advice(event):
                    yield from self._suggested(event)

        self.commit(advised())

    def assign(self, roles: dict[str, Role]) -> None:
        self.commit(self.pipeline.assign(roles))

    def correct(self, remark: Corrected) -> None:
        detectors = self.pipeline.detectors
        if remark.turn >= len(detectors.history.turns):
            raise Refused("bad_message", f"turn {remark.turn} has not been said yet")
        remark = msgspec.structs.replace(remark, was=detectors.history.turns[remark.turn].text)
        with self._stepping():
            self.commit([remark, *detectors.correct(remark.turn, remark.text)])

    def commit(self, events: Iterable[Event]) -> None:
        with self._stepping():
            decided = list(events)  # before the checkpoint, which must include their effects
            decided[:0], self._guard.notices = dict.fromkeys(self._guard.notices), []
            checkpoint = msgspec.msgpack.encode(self.pipeline.checkpoint)
            last = self._store.append(self.session, decided, checkpoint, self._sound)
        self.stored, self._sound = self.pipeline.offsets, []
        self.seq = last if decided else self.seq
        self.new_alerts += [event for event in decided if isinstance(event, Alert) and event.level == "alert"]

    def _stand_at(self, checkpoint: Checkpoint, log: list[Event]) -> None:
        self._guard = Forgiving(self._kit, bool(checkpoint.hearing))
        self.pipeline = Pipeline(self._guard.kit, checkpoint, advise=None)
        history = self.pipeline.detectors.history
        for event in log:  # here, so that only the forgiving detectors read the last turns again
            history.apply(event)
        self.pipeline.detectors = ForgivingDetectors(self._guard, history)
        self.stored = self.pipeline.offsets
        self.seq = max((event.seq for event in log if not isinstance(event, Remark)), default=0)
        # The service may have stopped between an alert and its suggestion.
        self.unadvised = [
            flag
            for flag in history.flags.values()
            if flag.level == "alert" and self._is_recent(flag) and flag.id not in history.suggestions
        ]
        self._sound = []
        self._spoiled = False

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        if self._spoiled:
            raise Spoiled
        try:
            yield
        except Exception as error:
            self._spoiled = not isinstance(error, Refused)
            raise

    def _is_recent(self, alert: Flag) -> bool:
        return alert.turn >= len(self.pipeline.detectors.history.turns) - 2

    def _needs_advice(self, alert: Alert) -> bool:
        return alert.level == "alert" and (not alert.rescored or self._is_recent(alert))

    def _suggested(self, alert: Flag) -> list[Suggestion]:
        detectors = self.pipeline.detectors
        if len(detectors.history.turns) > alert.turn + 1:  # a backlog of sound is heard many turns at a time
            detectors = detectors.before(alert.turn + 1)
        return self._guard.tried(lambda: [built_in(detectors, alert)], list)


def _as_stored(store: Store, session: str) -> tuple[Checkpoint, list[Event]]:
    """An ended session has no checkpoint, and can only be scored again."""
    progress, checkpoint = store.progress(session), Checkpoint(Stream(session, session, True, 0))
    if progress and progress.checkpoint:
        checkpoint = msgspec.msgpack.decode(progress.checkpoint, type=Checkpoint)
    return checkpoint, store.log(session)


def mark_unmonitored(store: Store, session: str, why: str) -> None:
    progress = store.progress(session)
    if progress and not progress.ended and store.history(session).unmonitored != why:
        store.append(session, [Monitoring(monitored=False, why=why)])
