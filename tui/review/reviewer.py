"""Who is reviewing, and a session as they may see it."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from detectors.events import Event, Flag, updated
from detectors.events.remarks import Corrected, Released, Starred, Verdict
from detectors.history import History
from detectors.moments import Moment, moments
from detectors.problems import Problem
from live import access
from live.client import asking
from live.home import Address
from live.protocol import Listing, Person
from tui.review.expiry import has_expired

MOST_SESSIONS = 10_000  # the protocol's limit on one listing


@dataclass
class Reviewer:
    address: Address
    person: Person
    supervising: bool
    unsent: dict[str, str] = field(default_factory=dict)  # typed but not stored, by what it was for

    @classmethod
    async def at(cls, address: Address, as_supervisor: bool = False) -> "Reviewer":
        """The folder's owner starts in the trainee's view: on a clinic's one computer, that is who it may be."""
        person = (await asking.sessions(address, most=1)).you
        reviewer = cls(address, person, as_supervisor or person.role == "supervisor")
        if as_supervisor and not reviewer.may_supervise:
            raise Problem(f"a {person.role}'s token does not open the supervisor's view")
        return reviewer

    @property
    def may_supervise(self) -> bool:
        return self.person.role in ("supervisor", "administrator")

    @property
    def is_trainee(self) -> bool:
        """A supervisor may look at the trainee's view, but not write as the trainee."""
        return not self.supervising and self.person.role in ("trainee", "administrator")

    def seen(self, events: Iterable[Event]) -> History:
        return History.of(events if self.supervising else access.for_trainee(events))

    async def finished(self) -> list[Listing]:
        """The newest first."""
        listed = await asking.sessions(self.address, most=MOST_SESSIONS)
        return [listing for listing in listed.sessions if listing.ended]

    async def find(self, session: str) -> Listing:
        for listing in await self.finished():
            if listing.id == session:
                return listing
        await asking.stored(self.address, session)  # the service says why not, if it has a reason
        raise Problem(f"session {session} has not ended; `rupturewatch watch` shows it live")


class Record:
    def __init__(self, reviewer: Reviewer, listing: Listing) -> None:
        self.reviewer, self.listing = reviewer, listing
        self.events: list[Event] = []
        self.history = History()
        self.moments: list[Moment] = []
        self.saving = 0  # remarks that are given, and not yet shown
        self._reading = asyncio.Lock()
        self.writing = asyncio.Lock()  # each remark has its own connection, and the last word must stay last

    async def read(self, afresh: bool = False) -> None:
        stored = partial(asking.stored, self.reviewer.address, self.listing.id)
        async with self._reading:
            known = [] if afresh else self.events
            new = await stored(known[-1].seq if known else 0)
            # The service leaves out what a trainee may not see, and these change which earlier flags those are.
            changes = any(isinstance(event, Corrected | Released | Verdict) for event in new)
            self.events = (
                await stored(0) if known and changes and not self.reviewer.may_supervise else known + new
            )
            await self._fold()

    async def fold(self) -> None:
        async with self._reading:
            await self._fold()

    async def _fold(self) -> None:
        """In a thread, as a long session takes many times longer than a key press may."""
        reviewer, events = replace(self.reviewer), self.events

        def folded() -> tuple[History, list[Moment]]:
            history = reviewer.seen(events)
            return history, [] if has_expired(history) else moments(history)

        found = await asyncio.to_thread(folded)
        if reviewer.supervising == self.reviewer.supervising:
            self.history, self.moments = found

    def blank(self) -> None:
        """Until the next fold."""
        self.history, self.moments = History(), []

    def expect(self, star: Starred) -> None:
        """Shows it before it is stored. The next fold tells the truth."""
        self.history.desk.apply(star)
        self.moments = [
            replace(one, starred=star.starred) if one.turn == star.turn else one for one in self.moments
        ]


def is_hidden(history: History, flag: Flag) -> bool:
    """From the trainee: dismissed, or waiting to be released."""
    return not any(access.for_trainee([updated(flag)], as_of=history))
