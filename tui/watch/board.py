"""Every room, and where among them the supervisor is looking. The panes draw it, and keys change it."""

import re
import time
from dataclasses import dataclass, field

from detectors.events import Alert, Event, Flag, SessionStarted
from live.protocol import Person
from tui.watch.room import Need, Room

KEPT_ENDED = 12  # sessions

Call = tuple[Room, Flag | None]  # with no flag, it is the room's "please come in"


@dataclass
class Board:
    rooms: dict[str, Room] = field(default_factory=dict)  # by session
    you: str = ""
    people: list[Person] = field(default_factory=list)  # trainees and supervisors
    connected: bool | None = None  # None until the first answer
    news: bool = False  # an alert has come that has not yet rung
    room: Room | None = None
    steered: bool = False  # until the first key or click, the room that needs attention is shown
    cursor: int | None = None  # a turn; None follows the talk
    picked: str = ""  # an alert's id; with none, the latest is shown
    visited: set[tuple[str, str]] = field(default_factory=set)  # by `attend`: sessions and alerts
    search: str = ""
    listening: str = ""  # to what, in words

    def take(self, event: Event, fresh: bool) -> None:
        """Only what is `fresh` may interrupt."""
        if not (room := self.rooms.get(event.session)):
            room = self.rooms[event.session] = Room(event.session)
        room.apply(event)
        if isinstance(event, SessionStarted) and self.room and self.room.ended and self.cursor is None:
            self.steered = False  # whatever they chose to watch is over
        if not (fresh and isinstance(event, Alert) and event.level == "alert"):
            return
        if event.kind == "risk" or not (event.rescored or room.snoozed):
            self.news, room.alerted_at = True, time.monotonic()
            desk = room.history.desk
            dealt_with = self.picked in desk.verdicts or self.picked in desk.acknowledged
            if room is self.room and (event.kind == "risk" or dealt_with):
                self.picked = ""

    @property
    def moment(self) -> tuple[Room | None, int]:
        """It changes whenever the room on show does."""
        return self.room, self.room.seq if self.room else 0

    def link(self, up: bool) -> None:
        self.connected = up
        for room in self.rooms.values():
            room.cut_off, room.heard_at = not up, time.monotonic()

    def ordered(self) -> list[Room]:
        return sorted(self.rooms.values(), key=_rank)

    def tidy(self) -> None:
        """Lets old sessions go, and keeps a room on show."""
        rooms = self.ordered()
        for old in [room for room in rooms if room.need is Need.ENDED and room is not self.room][KEPT_ENDED:]:
            del self.rooms[old.session]
        if self.room not in rooms:
            self.enter(rooms[0] if rooms else None)
        elif self.room and not self.steered and rooms[0].need < self.room.need:
            self.enter(rooms[0])

    def enter(self, room: Room | None) -> None:
        if room is not self.room:
            self.room, self.cursor, self.picked, self.search = room, None, "", ""

    def pick(self, flag: Flag) -> None:
        self.picked, self.cursor = flag.id, flag.turn

    @property
    def turn(self) -> int | None:
        """The one that a note or a mark would be about."""
        if not self.room or not self.room.talk:
            return None
        return self.room.last_turn if self.cursor is None else min(self.cursor, self.room.last_turn)

    @property
    def alert(self) -> Flag | None:
        if not self.room:
            return None
        if picked := self.room.history.flags.get(self.picked):
            return picked
        newest_first = self.room.tally.ringing or self.room.tally.flags[::-1]
        live = (flag for flag in newest_first if flag.level == "alert" and not flag.rescored)
        return next(live, None) or min(newest_first, key=lambda flag: flag.level != "alert", default=None)

    def calls(self) -> list[Call]:
        """What rings until it is acknowledged."""
        rooms = self.rooms.values()
        risks: list[Call] = [(room, flag) for room in rooms for flag in room.tally.ringing]
        return risks + [(room, None) for room in rooms if room.wants_help]

    @property
    def call(self) -> Call | None:
        """The one to answer first: risk, and of those the one in view."""
        return min(
            self.calls(), key=lambda c: (not c[1], c[0] is not self.room, c[1] != self.alert), default=None
        )

    def attend(self) -> bool:
        """Goes to what waits, the unvisited first and then each in turn. False if nothing does."""
        calls = self.calls() or self.unchecked()
        waiting = {(room.session, flag.id if flag else ""): (room, flag) for room, flag in calls}
        if not (places := list(waiting)):
            return False
        here = (self.room.session if self.room else "", self.picked)
        following = places[(places.index(here) + 1) % len(places) if here in places else 0]
        place = next((own for own in places if own not in self.visited), following)
        self.visited.add(place)
        room, flag = waiting[place]
        self.enter(room)
        self.picked, self.cursor = (flag.id, flag.turn) if flag else ("", None)
        return True

    def unchecked(self) -> list[Call]:
        return [(room, flag) for room in self.ordered() if not room.snoozed for flag in room.tally.unchecked]

    @property
    def pattern(self) -> str:
        """The search, in any letter case and with either apostrophe."""
        return "(?i)" + re.sub("['\u2019]", "['\u2019]", re.escape(self.search))


def _rank(room: Room) -> tuple[Need, float, str]:
    need = room.need
    lately = {Need.ALERT: room.alerted_at, Need.ENDED: room.started}.get(need, 0.0)
    return need, -lately, re.sub(r"\d+", lambda number: number[0].zfill(9), room.name.casefold())
