"""Runs a session's pipeline, and commits what comes out. Its methods block, and are called one at a time."""

from collections.abc import Iterable

import msgspec

from detectors.events import Alert, Event, Monitoring, Remark
from detectors.events.remarks import Corrected
from detectors.labels import Role
from live.archive.store import Store
from live.pipeline.kit import Kit
from live.pipeline.session import Checkpoint, Pipeline
from live.protocol import RATE, Frame, Line, Refused, Stream

QUIET_COMMIT = 2 * RATE  # silence causes no event, but the sender must still be let off keeping it
STALLED = "the room has stopped sending sound"
DISCONNECTED = "the room has lost its connection"


class Writer:
    """Lives as long as a room is connected. The next one starts from the store, so a restart is nothing special."""

    def __init__(self, store: Store, session: str, pipeline: Pipeline, seq: int) -> None:
        self._store, self._session, self.pipeline = store, session, pipeline
        self.stored = pipeline.offsets
        self.seq = seq  # of the last event that the pipeline caused
        self.new_alerts: list[Alert] = []  # stored; for the caller to take
        self._sound: list[Frame] = []

    @classmethod
    def start(cls, store: Store, kit: Kit, request: Stream, opener: str) -> "Writer":
        pipeline = Pipeline(kit, Checkpoint.opening(request))
        opening = list(pipeline.start())
        seq = store.append(
            request.session, opening, msgspec.msgpack.encode(pipeline.checkpoint), opener=opener
        )
        return cls(store, request.session, pipeline, seq)

    @classmethod
    def resume(cls, store: Store, kit: Kit, session: str) -> "Writer":
        """An ended session has no checkpoint, and can only be scored again."""
        progress, checkpoint = store.progress(session), Checkpoint(Stream(session, session, True, 0))
        if progress and progress.checkpoint:
            checkpoint = msgspec.msgpack.decode(progress.checkpoint, type=Checkpoint)
        log = store.log(session)
        seq = max((event.seq for event in log if not isinstance(event, Remark)), default=0)
        return cls(store, session, Pipeline(kit, checkpoint, log), seq)

    def feed(self, content: list[Frame] | Line, paused: bool = False) -> bool:
        """Whether anything was stored."""
        if isinstance(content, Line):
            events = list(self.pipeline.read(content, paused))
        else:
            events = list(self.pipeline.hear(content, paused))
            self._sound += content
        moved = max(now - then for now, then in zip(self.pipeline.offsets, self.stored, strict=True))
        if not events and moved < QUIET_COMMIT:
            return False
        self.commit(events)
        return True

    def stall(self) -> None:
        self.commit(self.pipeline.monitor(STALLED))

    def finish(self, complete: bool = True) -> None:
        self.commit(self.pipeline.finish(complete))

    def assign(self, roles: dict[str, Role]) -> None:
        self.commit(self.pipeline.assign(roles))

    def correct(self, remark: Corrected) -> None:
        detectors = self.pipeline.detectors
        if remark.turn >= len(detectors.history.turns):
            raise Refused("bad_message", f"turn {remark.turn} has not been said yet")
        remark = msgspec.structs.replace(remark, was=detectors.history.turns[remark.turn].text)
        self.commit([remark, *detectors.correct(remark.turn, remark.text)])

    def commit(self, events: Iterable[Event]) -> None:
        decided = list(events)  # before the checkpoint, which must include their effects
        kept = self._sound and "audio" in self._store.existing(self._session).particulars.consent_to
        checkpoint = msgspec.msgpack.encode(self.pipeline.checkpoint)
        last = self._store.append(self._session, decided, checkpoint, self._sound if kept else ())
        self.stored, self._sound = self.pipeline.offsets, []
        self.seq = last if decided else self.seq
        self.new_alerts += [event for event in decided if isinstance(event, Alert) and event.level == "alert"]


def mark_unmonitored(store: Store, session: str, why: str) -> None:
    progress = store.progress(session)
    if progress and not progress.ended and store.history(session).unmonitored != why:
        store.append(session, [Monitoring(monitored=False, why=why)])
