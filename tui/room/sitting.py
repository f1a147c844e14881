"""One session being sent, and what the room knows of it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from detectors.desk import Desk
from detectors.events import Monitoring, Remark, parse
from detectors.events.remarks import HELP, Acknowledged, Cue, CueRead, HelpWanted, Paused
from detectors.problems import Problem
from live.client import asking
from live.client.following import follow
from live.client.sending import send_session
from live.home import Address
from live.protocol import RATE, Ack, Frame, Line, Stream, Subscribe
from tui.pacing import Tap

RETRY_SECONDS = 1.0


@dataclass
class Sitting:
    address: Address
    request: Stream
    tap: Tap = field(default_factory=Tap)
    on_change: Callable[[], None] = lambda: None
    desk: Desk = field(default_factory=Desk)
    ack: Ack | None = None  # the latest; None until the session is open
    connected: bool = False
    watched: bool = False
    seconds: float = 0.0  # of sound sent
    sent_all: bool = False
    call_stuck: bool = False  # "please come in" has not reached the service
    answered_at: float | None = None  # when a supervisor acknowledged it, by `time.monotonic`
    _pausing: bool = False  # here, and not yet in the log
    _unheard: str = ""  # as the log has it
    _trouble: str = ""  # the service's own, which it may be unable to log

    @property
    def unmonitored(self) -> str:
        return self._trouble or self._unheard

    async def send(self, content: AsyncIterator[Frame | Line]) -> None:
        """Returns once the session has ended and is stored."""
        following: list[asyncio.Task[None]] = []

        def on_ack(ack: Ack) -> None:
            if not following:
                following.append(asyncio.create_task(self._follow()))
            self.ack = ack
            self.on_change()

        def on_link(up: bool) -> None:
            self.connected, self.watched = up, self.watched and up
            self.on_change()

        async def all_of_it() -> AsyncIterator[Frame | Line]:
            async for piece in content:
                self.seconds = piece.end / RATE if isinstance(piece, Frame) else 0.0
                yield piece
            self.sent_all = True

        try:
            await send_session(self.address, self.request, all_of_it(), on_ack, on_link)
        finally:
            for task in following:
                task.cancel()
        if not self.ack:
            raise Problem(f"session {self.request.session} has already ended, so nothing was sent")

    async def pause(self, paused: bool) -> None:
        """Pausing works at once, service or no service. Sound flows again only when the log says so."""
        if not paused:
            self._pausing = False
            return await asking.add(self.address, self.request.session, Paused(False))
        self.tap.paused = self._pausing = True
        while self._pausing:
            try:
                return await asking.add(self.address, self.request.session, Paused(True))
            except Problem:
                await asyncio.sleep(RETRY_SECONDS)

    @property
    def unread(self) -> list[Cue]:
        return [cue for cue in self.desk.cues if cue.seq not in self.desk.cues_read]

    async def read(self, cue: Cue) -> None:
        await asking.add(self.address, self.request.session, CueRead(cue.seq))

    async def call(self) -> None:
        """Asks for a supervisor, until that gets through."""
        self.answered_at = None
        while True:
            try:
                await asking.add(self.address, self.request.session, HelpWanted())
            except Problem:
                self.call_stuck = True
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self.call_stuck = False
                return

    async def _follow(self) -> None:
        with suppress(Problem):  # the sending connection reports it
            async for fields in follow(self.address, Subscribe(self.request.session, status=True)):
                if fields["type"] == "status":
                    self.watched, self._trouble = fields["watched"], fields.get("trouble", "")
                elif isinstance(event := parse(fields), Monitoring):
                    self._unheard = event.why
                elif isinstance(event, Remark):
                    self.desk.apply(event)
                    if isinstance(event, Acknowledged) and event.alert == HELP:
                        self.answered_at = time.monotonic()
                    elif isinstance(event, Paused):
                        self._pausing = self._pausing and not event.paused
                        self.tap.paused = event.paused or self._pausing
                self.on_change()
