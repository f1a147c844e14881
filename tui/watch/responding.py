"""The keys that reach the service. Each fixes on its room and alert when pressed, whatever arrives afterwards."""

import asyncio
import time
from collections.abc import Callable, Sequence
from textwrap import shorten
from typing import Any, Literal, cast

from msgspec.structs import replace
from textual.worker import Worker

from detectors import wording
from detectors.events import Flag, Remark
from detectors.events.remarks import (
    HELP,
    Acknowledged,
    Cue,
    Missed,
    Note,
    Paused,
    Reassigned,
    Released,
    SuggestionRated,
    Verdict,
)
from detectors.labels import Label, Role
from detectors.problems import Problem
from live.client import asking
from live.home import Address
from live.protocol import Listen
from tui import loudspeaker
from tui.watch.alert_card import is_held, offered
from tui.watch.board import Board
from tui.watch.room import Need, Room
from tui.watch.strips import call_in_words
from tui.widgets.foot import Foot
from tui.widgets.private_app import PrivateApp
from tui.widgets.prompt import MOST_CHARACTERS

SNOOZE_MINUTES = 10
CUE_CHARACTERS, NAME_CHARACTERS = 300, 200  # the protocol's limits
CUES = (
    "Slow down, and leave some silence.",
    "Ask how that landed.",
    "Check your guess with them.",
    "Stay with the feeling; hold the advice.",
    "Ask directly about safety.",
    "That was good. Keep going.",
    "I am coming in.",
)
ACTIONS = (
    "Went into the room.",
    "Cued the trainee.",
    "Listened; the trainee is handling it.",
    "Began the clinic's risk procedure.",
    "Checked, and found no danger.",
)
PARTS = {"trainee": "trainee", "client": "client's code (never a name)", "supervisor": "supervisor"}
SOUNDS = {False: "listening live", True: "replaying the last minute"}
OPPOSITE: dict[Role, Role] = {"therapist": "client", "client": "therapist"}


class Responding(PrivateApp):
    """An action with nothing to act on raises a `Problem`, which the dashboard shows."""

    def __init__(self, address: Address) -> None:
        super().__init__()
        self.address, self.board, self.foot = address, Board(), Foot(writes=True)
        self.prompt = self.foot.prompt
        self._in_order = (
            asyncio.Lock()
        )  # each remark has its own connection, and the last word must stay last
        self.drafts: dict[tuple[object, ...], str] = {}  # typed and not yet stored, by room and purpose
        self.stale = True
        self._swapping: set[Room] = set()
        self._sound: Worker[None] | None = None

    def let_go(self, room: Room) -> None:
        """Leaves nothing of a session that has been erased, or is no longer this supervisor's."""
        board = self.board
        if self.prompt.display and (room is board.room or room.need <= Need.HELP):  # it may quote the room
            self.prompt.action_put_aside()
        self.drafts = {purpose: text for purpose, text in self.drafts.items() if purpose[0] is not room}
        del board.rooms[room.session]
        if room is board.room:
            self.say("The session on show was erased, or is no longer yours.")
        board.tidy()
        self.redraw()

    def action_judge(self, verdict: Literal["confirmed", "dismissed"]) -> None:
        room, flag = self._alert()
        self._judge(room, flag, Verdict(flag.id, verdict))

    def action_relabel(self) -> None:
        room, flag = self._alert()
        self._label(
            f"{room.name}, {wording.title(flag)}: what was it really?",
            lambda label: self._judge(room, flag, Verdict(flag.id, "relabelled", label)),
        )

    def action_missed(self) -> None:
        room, turn = self._room(), self.board.turn
        if turn is None:
            raise Problem("Nothing has been said yet.")
        self._label(
            f"What was missed at {_excerpt(room, turn)}?",
            lambda label: self._add(room, Missed(turn, label), "marking the moment"),
        )

    def action_release(self) -> None:
        room, flag = self._alert()
        if not is_held(room, flag):
            raise Problem("This flag is not waiting for release.")
        self._add(room, Released(flag.id), "releasing the flag")

    def action_acknowledge(self) -> None:
        if not (call := self.board.call):
            raise Problem("Nothing is ringing.")
        room, flag = call
        about = flag.id if flag else HELP
        if flag and flag is self.board.alert:  # or the verdict that follows would fall on a later alert
            self.board.picked = flag.id
        self._write(
            (room, "acknowledge", about),
            f"What did you do? {call_in_words(call)}",
            lambda text: Acknowledged(about, text),
            ready_made=ACTIONS,
        )

    def action_note(self, shared: bool) -> None:
        room, turn = self._room(), self.board.turn
        whose = "Note that the trainee will see" if shared else "Private note"
        about = room.name if turn is None else _excerpt(room, turn)
        self._write((room, "note", shared), f"{whose}, on {about}", lambda text: Note(turn, text, shared))

    def action_cue(self) -> None:
        self._cue(self._live_room(), "", CUES)

    def action_suggest(self, number: int) -> None:
        candidates = offered(*self._alert())
        if number > len(candidates):
            raise Problem(f"There is no suggestion {number} here.")
        self._cue(self._live_room(), candidates[number - 1].text, ())

    def action_rate(self, helpful: bool, number: int = 0) -> None:
        room, flag = self._alert()
        if not (texts := {own.type: own.text for own in offered(room, flag)}):
            raise Problem("There are no suggestions here.")

        def rate(proposer: Any) -> None:
            self._add(room, SuggestionRated(flag.id, proposer, helpful), "rating the suggestion")

        if number:
            return rate(list(texts)[number - 1])
        numbered = {type: f"{n} {text}" for n, (type, text) in enumerate(texts.items(), 1)}
        self.prompt.choose(f"Which suggestion was {'' if helpful else 'not '}helpful?", numbered, rate)

    def action_pause(self) -> None:
        room = self._live_room()
        paused = room.history.desk.paused
        self._add(room, Paused(not paused), "resuming" if paused else "pausing")

    def action_snooze(self) -> None:
        room = self._live_room()
        room.snoozed_until = 0 if room.snoozed else time.monotonic() + 60 * SNOOZE_MINUTES

    def action_swap(self) -> None:
        room = self._room()
        if not (roles := {said.speaker: OPPOSITE[said.role] for said in room.talk if said.role in OPPOSITE}):
            raise Problem("Nothing has been said yet.")
        if room in self._swapping:
            raise Problem(f"{room.name} is still being scored again.")

        async def swap() -> None:
            if await self.attempt(asking.assign(self.address, room.session, roles)):
                self.say(f"{room.name}: therapist and client are swapped. x swaps them back.")
            self._swapping.remove(room)

        self._swapping.add(room)
        self.run_worker(swap())
        self.say(f"Scoring {room.name} again…")

    def action_reassign(self) -> None:
        room = self._room()

        def mend(part: str) -> None:
            self._write(
                (room, "reassign", part),
                f"{room.name}: the {PARTS[part]}",
                lambda text: Reassigned(replace(room.history.particulars, **cast(Any, {part: text}))),
                most=NAME_CHARACTERS,
                ready_made=[person.name for person in self.board.people if person.role == part],
            )

        now = {part: f"{part}: {getattr(room.history.particulars, part) or 'unassigned'}" for part in PARTS}
        self.prompt.choose(f"{room.name}: which is wrong?", now, mend)

    def action_listen(self, replay: bool) -> None:
        playing = self.board.listening
        self.action_hush()
        if playing == SOUNDS[replay]:
            return
        room = self._live_room()

        async def listen() -> None:
            await self.attempt(loudspeaker.play(asking.sound(self.address, Listen(room.session, replay))))
            self._sound, self.board.listening, self.stale = None, "", True

        self.board.listening = SOUNDS[replay]
        self._sound = self.run_worker(listen())

    def action_hush(self) -> None:
        if self._sound:
            self._sound.cancel()
        self._sound, self.board.listening = None, ""

    def _room(self) -> Room:
        if not self.board.room:
            raise Problem("No room is live.")
        return self.board.room

    def _live_room(self) -> Room:
        if (room := self._room()).ended:
            raise Problem("This session has ended.")
        return room

    def _alert(self) -> tuple[Room, Flag]:
        if not (flag := self.board.alert):
            raise Problem("There is no alert here.")
        return self._room(), flag

    async def _store(self, room: Room, remark: Remark) -> None:
        async with self._in_order:
            await asking.add(self.address, room.session, remark)

    def _add(self, room: Room, remark: Remark, doing: str) -> None:
        async def send() -> None:
            try:
                await self._store(room, remark)
            except Problem as problem:
                self.say(f"{room.name}: {doing} failed: {problem}", trouble=True)
            else:
                self.foot.said.take_back(under_way)

        self.say(under_way := f"{room.name}: {doing}…")
        self.run_worker(send())

    def _judge(self, room: Room, flag: Flag, verdict: Verdict) -> None:
        """The card shows it as pending until the feed brings it back."""

        async def send() -> None:
            try:
                await self._store(room, verdict)
            except Problem as problem:
                room.settle(verdict)
                self.say(f"Not stored: your verdict on {wording.title(flag)} in {room.name}: {problem}", True)
                self.stale = True

        room.pending[flag.id], self.stale = verdict, True
        self.run_worker(send())

    def _label(self, question: str, then: Callable[[Label], None]) -> None:
        choices = {
            label: f"{label:17}{meaning}".replace("_", " ") for label, meaning in wording.LABELS.items()
        }
        self.prompt.choose(question, choices, then)

    def _cue(self, room: Room, start: str, ready_made: Sequence[str]) -> None:
        question = f"Cue for the trainee in {room.name}. It stays folded until they open it."
        self._write((room, "cue", start), question, Cue, start, CUE_CHARACTERS, ready_made)

    def _write(
        self,
        purpose: tuple[Room, str, object],
        question: str,
        remark: Callable[[str], Remark],
        start: str = "",
        most: int = MOST_CHARACTERS,
        ready_made: Sequence[str] = (),
    ) -> None:
        """The words stay in `drafts`, and come back with the same key, until the service has stored them."""

        async def send(text: str) -> None:
            try:
                await self._store(purpose[0], remark(text))
            except Problem as problem:
                self.say(f"Not stored: {problem}. Your words are kept; press the same key.", trouble=True)
            else:
                if self.drafts.get(purpose) == text:
                    del self.drafts[purpose]

        def take(text: str, done: bool) -> None:
            self.drafts.pop(purpose, None)
            if text and (done or text != start):
                self.drafts[purpose] = text
                if done:
                    self.run_worker(send(text))

        self.prompt.write(question, take, most, self.drafts.get(purpose, start), ready_made)


def _excerpt(room: Room, turn: int) -> str:
    return f"“{shorten(room.talk[turn].text, 80, placeholder='…')}” in {room.name}"
