"""The room's screen during a session."""

import time
from collections.abc import AsyncIterator
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from detectors.events.remarks import Cue
from detectors.problems import Problem
from detectors.wording import clock
from live.protocol import Frame, Line
from tui.room.sitting import Sitting
from tui.terminal import meter, printable
from tui.widgets.foot import Foot, KeyBar
from tui.widgets.private_app import STYLES, PrivateApp

REDRAW_SECONDS = 0.1
UNFOLDED_SECONDS = 15
ANSWERED_SECONDS = 60  # for which the room is told that its call was seen
METER_COLUMNS = 40
HELP = (
    "p  Pause: nothing is heard or kept until you press p again. Anybody may.\n"
    "m  Open a message from the supervisor. It folds away again.\n"
    "c  Ask the supervisor to come in.\n"
    "e  End the session.    t  Light or dark.    ?  Close this help.\n"
    "NOT MONITORED means that the supervisor cannot rely on this room."
)
ELSEWHERE = "If it cannot wait, reach a supervisor another way."
KEYS = [
    Binding("p", "pause", "Pause / resume"),
    Binding("m", "message", "Message"),
    Binding("c", "call", "Please come in"),
    Binding("e", "quit", "End"),
    Binding("ctrl+c", "quit", show=False),
    Binding("t", "theme", show=False),
    Binding("question_mark", "keys", "Help"),
]


class RoomScreen(PrivateApp):
    AUTO_FOCUS = None
    CSS_PATH: ClassVar = [STYLES, "room.tcss"]
    BINDINGS: ClassVar[list[BindingType]] = [*KEYS]

    def __init__(self, sitting: Sitting, content: AsyncIterator[Frame | Line]) -> None:
        super().__init__()
        self._sitting, self._content = sitting, content
        self._unfolded: list[Cue] = []
        self._parts = {name: Static(id=name) for name in ("state", "level", "watched", "cue")}
        self._keys, self._foot = Static(HELP, id="keys"), Foot()

    def compose(self) -> ComposeResult:
        yield Static(Text(printable(self._sitting.request.room)), id="heading")
        yield Vertical(*self._parts.values(), self._keys, id="middle")
        yield KeyBar(lambda: [one for one in KEYS if one.show], ["question_mark"])
        yield self._foot

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Pausing never waits for a question to be answered."""
        return not self._foot.prompt.display or action == "pause"

    def on_mount(self) -> None:
        self._send()
        self.set_interval(REDRAW_SECONDS, self._redraw)

    @work
    async def _send(self) -> None:
        try:
            await self._sitting.send(self._content)
        except Problem as problem:
            return self.give_up(problem)
        self.exit()

    def _redraw(self) -> None:
        sitting, (state, level, watched, cue) = self._sitting, self._parts.values()
        said, look = self._state()
        state.update(Text(said))
        state.set_classes(look)
        level.update(
            "\n".join(f"Level {meter(own, METER_COLUMNS)}" for _, own in sorted(sitting.tap.levels.items()))
        )
        watched.update(f"{'A' if sitting.watched else 'No'} supervisor is watching. {self._call()}".strip())
        watched.set_class(sitting.call_stuck or sitting.desk.help_wanted, "-calling")
        if self._unfolded:
            cue.update(Text("\n".join(printable(own.text) for own in self._unfolded)))
        else:
            cue.update("✉ A message is waiting: press m" if sitting.unread else "")
        cue.set_class(bool(self._unfolded or sitting.unread), "-waiting")

    def _call(self) -> str:
        """What has come of "please come in"."""
        sitting = self._sitting
        if sitting.call_stuck:
            return f"Your call has not got through; trying again.\n{ELSEWHERE}"
        if sitting.desk.help_wanted:
            return (
                "They have been asked to come in."
                if sitting.watched
                else f"Your call is waiting.\n{ELSEWHERE}"
            )
        lately = sitting.answered_at and time.monotonic() - sitting.answered_at < ANSWERED_SECONDS
        return "Your call has been seen." if lately else ""

    def _state(self) -> tuple[str, str]:
        sitting = self._sitting
        if sitting.tap.stop.is_set():
            return "Ending: storing the last words…", ""
        if sitting.tap.paused:
            return "‖ PAUSED: nothing is being heard", "-paused"
        if not sitting.ack:
            return "Connecting…", ""
        if not sitting.connected:
            return "NOT MONITORED: reconnecting. What is said will be sent later.", "-lost"
        if sitting.unmonitored and sitting.unmonitored != "paused":
            return f"NOT MONITORED: {printable(sitting.unmonitored)}", "-lost"
        return f"● Transcribing  {clock(sitting.seconds or None)}", "-live"

    @work(group="pausing", exclusive=True)
    async def action_pause(self) -> None:
        await self.attempt(self._sitting.pause(not self._sitting.tap.paused))

    @work(group="calling", exclusive=True)
    async def action_call(self) -> None:
        await self._sitting.call()

    @work
    async def action_message(self) -> None:
        sitting, unread = self._sitting, self._sitting.unread
        self._unfolded = unfolded = [] if self._unfolded and not unread else unread or sitting.desk.cues[-1:]
        if not sitting.desk.cues:
            self.say("There is no message.")
        self.set_timer(UNFOLDED_SECONDS, unfolded.clear)
        for cue in list(unread):
            await self.attempt(sitting.read(cue))

    def action_keys(self) -> None:
        self._keys.toggle_class("-shown")

    async def action_quit(self) -> None:
        def answered(answer: str) -> None:
            if answer == "end":
                self._sitting.tap.stop.set()
            elif answer == "leave":
                self.give_up(Problem("left before the last words were stored"))

        ending = self._sitting.tap.stop.is_set()
        yes = {"leave": "Leave now, and lose what is not stored"} if ending else {"end": "End it"}
        self._foot.prompt.choose("End the session?", {**yes, "no": "Carry on"}, answered)
