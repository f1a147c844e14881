"""Keeps the board up to date with the service."""

import asyncio
import gc
import time
from collections.abc import Callable

import msgspec

from detectors.events import parse
from detectors.problems import Problem
from live.client import Unreachable, asking
from live.client.following import follow
from live.client.link import RETRY_SECONDS
from live.home import Address
from live.protocol import Refused, Status, Subscribe
from tui.watch.board import Board
from tui.watch.room import Room

ROLL_CALL_SECONDS = 10
LISTED = 500  # sessions, the newest first


class Feed:
    def __init__(
        self, address: Address, board: Board, on_change: Callable[[], None], on_gone: Callable[[Room], None]
    ) -> None:
        self._address, self._board, self._on_change, self._on_gone = address, board, on_change, on_gone
        self._folded: dict[str, int] = {}  # the last `seq`, even of a session that the board has let go

    async def follow(self) -> None:
        listed = await asking.sessions(self._address, most=LISTED)
        if listed.you.role not in ("supervisor", "administrator"):
            raise Problem(f"the dashboard is for supervisors, and this is a {listed.you.role}'s token")
        self._board.you, self._board.people = listed.you.name, (await asking.people(self._address)).people
        earlier = {session.id for session in listed.sessions}
        for running in (session for session in listed.sessions if session.ended is None):
            await self._catch_up(running.id)  # first, so that the screen never says that no room is live
        if not self._board.steered:
            self._board.enter(next(iter(self._board.ordered()), None))
        async for fields in follow(self._address, Subscribe(recent=True, status=True), self._on_link):
            session, seq = fields["session"], fields.get("seq")
            if seq is not None and seq <= self._folded.get(session, 0):
                continue
            room = self._board.rooms.get(session)
            if fields["type"] == "gone":
                self._drop(session)
            elif seq is None and room:
                room.status, room.heard_at = msgspec.convert(fields, Status), time.monotonic()
            elif (room and seq == self._folded[session] + 1) or (seq == 1 and session not in earlier):
                self._folded[session] = seq
                if event := parse(fields):
                    self._board.take(event, fresh=True)
                self._on_change()
            else:
                await self._catch_up(session)

    async def call_roll(self) -> None:
        """For a session that went while the feed was cut, and for people who have been added."""
        while True:
            await asyncio.sleep(ROLL_CALL_SECONDS)
            shown = list(self._board.rooms.values())
            try:
                listed = (await asking.sessions(self._address, most=LISTED)).sessions
                self._board.people = (await asking.people(self._address)).people
            except Unreachable:
                continue
            ours, oldest = (
                {session.id for session in listed},
                listed[-1].started if listed[LISTED - 1 :] else 0,
            )
            for room in shown:
                if room.session not in ours and room.started > oldest:
                    self._drop(room.session)

    def _drop(self, session: str) -> None:
        self._folded.pop(session, None)  # if it becomes ours again, it is read from the start
        if room := self._board.rooms.get(session):
            self._on_gone(room)

    async def _catch_up(self, session: str) -> None:
        """Fetches a session that began before it was ours to see. What is past rings no bell."""
        while True:
            try:
                events = await asking.stored(self._address, session)
                break
            except Unreachable:
                self._on_link(False)
                await asyncio.sleep(RETRY_SECONDS)
            except Refused:  # erased or reassigned a moment ago
                return
        room = self._board.rooms.get(session)
        for event in events:
            if not room or event.seq > room.seq:
                self._board.take(event, fresh=False)
        self._folded[session] = events[-1].seq if events else 0
        gc.freeze()  # or each full collection would walk every turn, and might hold up an alert
        self._on_link(True)

    def _on_link(self, up: bool) -> None:
        self._board.link(up)
        self._on_change()
