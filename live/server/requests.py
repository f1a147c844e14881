"""Answers each kind of request, once `access` has allowed it."""

import asyncio
import math
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from msgspec import Struct
from websockets.asyncio.server import ServerConnection

from detectors.events import Remark
from detectors.events.remarks import Corrected, Paused
from detectors.history import History
from detectors.session import Detectors
from live import access
from live.archive.database import StoreError
from live.archive.store import Store, signed
from live.pipeline.checking import practised
from live.pipeline.kit import Kit
from live.protocol import (
    Add,
    Assign,
    Checked,
    Done,
    Listen,
    Listing,
    ListPeople,
    ListSessions,
    People,
    Person,
    Play,
    Practise,
    Refused,
    Request,
    Sessions,
    Stream,
    Subscribe,
    Subscribed,
    encode,
)
from live.server import sound
from live.server.feeds import Feeds
from live.server.lookout import Who
from live.server.manners import Allowances, drop_if_stalled
from live.server.rooms import Rooms

AUDIT_RETRY_SECONDS = 2

_ACTIONS: dict[type, access.Action] = {
    Stream: "stream",
    Subscribe: "read",
    ListSessions: "list",
    ListPeople: "people",
    Assign: "assign",
    Practise: "practise",
    Listen: "listen",
    Play: "play",
}
_AUDITED = {
    "stream": "streamed",
    "stream_text": "streamed",
    "watch": "watched the live rooms",
    "read": "viewed",
    "assign": "changed who is who",
    "listen": "listened",
    "play": "played audio",
    "practise": "practised",
}


@dataclass(frozen=True)
class Requests:
    store: Store
    kit: Kit
    rooms: Rooms
    feeds: Feeds
    _allowances: Allowances = field(default_factory=Allowances)
    _audits_owed: set[asyncio.Task[None]] = field(default_factory=set)

    async def answer(self, socket: ServerConnection, request: Request, who: Who) -> Struct:
        """Returns the connection's last message."""
        self._allowances.spend(request.token)
        with ExitStack() as tasks:
            _aside(tasks, drop_if_stalled(socket))
            await self._admit(who(), request)
            return await self._answer(socket, request, who)

    async def _admit(self, person: Person, request: Request) -> None:
        did, is_live = await asyncio.to_thread(self._permit, person, request)
        entry = person.name, did, getattr(request, "session", None) or ""
        try:
            if did:
                await asyncio.to_thread(self.store.audit, *entry)
        except StoreError:
            # A full disk must not shut out the supervisor who has to be told of it.
            if not is_live:
                raise
            self._audits_owed.add(owed := asyncio.create_task(self._audit_later(*entry)))
            owed.add_done_callback(self._audits_owed.remove)

    async def _audit_later(self, who: str, did: str, session: str) -> None:
        while True:
            await asyncio.sleep(AUDIT_RETRY_SECONDS)
            with suppress(StoreError):
                return await asyncio.to_thread(self.store.audit, who, did, session)

    async def _answer(self, socket: ServerConnection, request: Request, who: Who) -> Struct:
        person = who()
        match request:
            case Stream():
                await self._stream(socket, request, who)
            case Subscribe():
                await self._subscribe(socket, request, who)
            case ListSessions():
                return await asyncio.to_thread(self._sessions, person, request)
            case ListPeople():
                everybody = await asyncio.to_thread(self.store.roll.everybody)
                return People(person, [one for one in everybody if one.role in ("trainee", "supervisor")])
            case Add():
                await self._add(request.session, request.remark, person)
            case Assign():
                await self.rooms.rewrite(request.session, lambda writer: writer.assign(request.roles))
            case Practise():
                return await self.rooms.in_thread(partial(self._practise, request, person))
            case Listen():
                await sound.listen(socket, request, who, self.store, self.rooms)
            case Play():
                await sound.play(socket, request, self.store)
        return Done()

    def _permit(self, person: Person, request: Request) -> tuple[str, bool]:
        """Returns what to put in the audit log, and whether it is the sending or watching of a live room."""
        id = getattr(request, "session", None)
        action = request.remark if isinstance(request, Add) else _ACTIONS[type(request)]
        if action == "read" and id is None:
            action = "watch"
        if isinstance(request, Stream) and not request.channels:
            action = "stream_text"
        if not access.may(person, action):
            raise Refused("forbidden", f"a {person.role}'s token does not allow this")
        is_new = isinstance(request, Stream) and not self.store.progress(request.session)
        session = None if id is None or is_new else self.store.existing(id)
        if session and not access.may(person, action, session):
            whose = "is not yours, or has not ended" if person.role == "trainee" else "is not yours"
            raise Refused("forbidden", f"session {id} {whose}")
        _check_consent(request, session)
        did = _AUDITED.get(action) if isinstance(action, str) else _as_audited(action)
        if action == "read" and person.role == "room":
            did = "followed its cues"  # it gets none of the words, so it is not listed as holding a copy
        is_open = session.ended is None if session else not is_new
        return did or "", is_open and isinstance(request, Stream | Subscribe | Listen)

    async def _stream(self, socket: ServerConnection, request: Stream, who: Who) -> None:
        following: list[asyncio.Task[None]] = []
        with ExitStack() as tasks:

            def opened() -> None:
                if request.after is not None:
                    events = self.feeds.one_session(socket, who, request.session, request.after)
                    following.append(_aside(tasks, events))

            await self.rooms.take(socket, request, who(), opened)
            await asyncio.gather(*following)

    async def _subscribe(self, socket: ServerConnection, request: Subscribe, who: Who) -> None:
        with ExitStack() as tasks:
            if request.status:
                _aside(tasks, self.feeds.statuses(socket, who, request.session, self.rooms))
            if request.session is None:
                return await self.feeds.all_rooms(socket, who, request)
            await socket.send(encode(Subscribed(None)))
            await self.feeds.one_session(socket, who, request.session, request.after, request.wait)

    def _sessions(self, person: Person, request: ListSessions) -> Sessions:
        before = math.inf if request.before is None else request.before
        found: list[Listing] = []
        while len(found) < request.most and (page := self.store.newest(before, request.most, of=person)):
            found += [access.listed(person, one) for one in page if access.may(person, "read", one)]
            before = page[-1].started
        return Sessions(person, found[: request.most])

    async def _add(self, session: str, remark: Remark, person: Person) -> None:
        if isinstance(remark, Corrected):
            return await self.rooms.rewrite(
                session, lambda writer: writer.correct(signed(remark, person.name))
            )
        await asyncio.to_thread(self.store.remark, session, remark, person.name)
        if isinstance(remark, Paused) and (room := self.rooms.connected.get(session)):
            room.intake.paused = remark.paused
        self.feeds.wake(session)

    def _practise(self, request: Practise, person: Person) -> Checked:
        history = History.of(log := self.store.log(request.session))
        if person.role == "trainee":  # or the suggestions would give away a flag that is held back
            history.flags = History.of(access.for_trainee(log, history)).flags
        if request.turn > len(history.turns):
            raise Refused("bad_message", f"this session has only {len(history.turns)} turns")
        return practised(
            Detectors(self.kit.text, self.kit.limits, history.before(request.turn)), request.text
        )


def _check_consent(request: Request, session: Listing | None) -> None:
    """Before the audit entry, which must not say that somebody heard what they were refused."""
    uses = session.particulars.consent_to if session else ()
    if isinstance(request, Stream) and not request.consent:
        raise Refused("no_consent", "a session cannot start until consent is recorded")
    if isinstance(request, Listen) and "listening" not in uses:
        raise Refused("no_consent", sound.NO_LISTENING)
    if isinstance(request, Play) and "audio" not in uses:
        raise Refused("no_sound", sound.NONE_KEPT)


def _as_audited(remark: Remark) -> str:
    tag = str(remark.__struct_config__.tag)
    return f"added a {tag}" if tag in ("verdict", "note", "cue", "reflection") else tag.replace("_", " ")


def _aside(tasks: ExitStack, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """Runs beside the request, and no longer. If it fails, the connection is failing too."""
    task = asyncio.create_task(work)

    @tasks.callback
    def stop() -> None:
        if not task.cancel():
            with suppress(BaseException):
                task.result()

    return task
