"""What the dashboard knows of one session: a fold over its events, and its latest status."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from detectors.events import Event, Flag, Ratings, RolesAssigned, ScoredTurn, Speech, Summed, Utterance
from detectors.events.remarks import Corrected, Cue, Missed, Note, Paused, Verdict
from detectors.history import History
from live.protocol import Status
from tui.terminal import printable
from tui.watch.measures import Measures

UNHEARD_SECONDS = 5  # ten statuses missed
OPEN = ("open", "repair_attempted")


class Need(IntEnum):
    """For the supervisor's attention, the greatest first."""

    RISK = auto()
    HELP = auto()
    ALERT = auto()
    UNMONITORED = auto()
    OPEN_EPISODE = auto()
    NONE = auto()
    SNOOZED = auto()
    ENDED = auto()


class Tally(NamedTuple):
    flags: list[Flag]  # in the order of the talk, less any note that grew into an alert
    standing: list[Flag]  # alerts not dismissed; nor does dismissing quiet a risk alert
    ringing: list[Flag]
    unchecked: list[Flag]  # alerts other than risk with no verdict, the newest first
    unmended: int  # episodes


@dataclass(eq=False)
class Room:
    session: str
    history: History = field(default_factory=History)
    talk: list[Speech] = field(default_factory=list)  # each turn, the open one as far as it has got
    margin: dict[int, list[Note | Cue | Missed | Corrected]] = field(default_factory=dict)  # by turn
    measures: Measures = field(default_factory=Measures)
    pending: dict[str, Verdict] = field(default_factory=dict)  # given here and not yet in the log, by alert
    seq: int = 0
    paused_by: str = ""
    status: Status | None = None
    cut_off: bool = False  # the dashboard from the service
    # By `time.monotonic`.
    heard_at: float = field(default_factory=time.monotonic)
    alerted_at: float = 0.0
    snoozed_until: float = 0.0

    def apply(self, event: Event) -> None:
        self.history.apply(event)
        self.seq = event.seq
        if not isinstance(event, Speech):
            vars(self).pop("tally", None)
        match event:
            case ScoredTurn():
                self.talk[event.turn : event.turn + 1] = [event]
                self.measures.forget(event.turn)
            case Utterance() if event.turn == len(self.talk):
                self.talk.append(event)
            case Utterance() if event.speaker == self.talk[-1].speaker:  # anything else is a backchannel
                self.talk[-1] = replace(
                    self.talk[-1], text=f"{self.talk[-1].text} {event.text}", end=event.end
                )
            case RolesAssigned():
                self.talk = [
                    replace(said, role=event.roles.get(said.speaker, said.role)) for said in self.talk
                ]
            case Ratings():
                self.measures.forget(event.turn)
            case Summed():
                self.measures.forget(self.last_turn)
            case Note() | Cue() | Missed() | Corrected():
                turn = getattr(event, "turn", None)
                self.margin.setdefault(self.last_turn if turn is None else turn, []).append(event)
            case Paused():
                self.paused_by = event.by
            case Verdict():
                self.settle(event)

    def settle(self, verdict: Verdict) -> None:
        """It is stored, or has failed. A later one on the same alert stays pending."""
        if (given := self.pending.get(verdict.alert)) and (given.verdict, given.label) == (
            verdict.verdict,
            verdict.label,
        ):
            del self.pending[verdict.alert]

    @property
    def name(self) -> str:
        return printable(self.history.started.room if self.history.started else self.session)

    @property
    def started(self) -> float:
        """Unix time."""
        started = self.history.started
        return datetime.fromisoformat(started.started_at).timestamp() if started else 0.0

    @property
    def ended(self) -> bool:
        return self.history.ended

    @property
    def last_turn(self) -> int:
        return max(len(self.talk) - 1, 0)

    @property
    def seconds(self) -> float | None:
        """By the room's own clock, where it has one."""
        spoken = (self.talk[-1].end or self.talk[-1].start) if self.talk else None
        heard = max(self.status.seconds if self.status else 0, spoken or 0)
        return heard or (None if self.ended else max(time.time() - self.started, 0))

    def is_dismissed(self, flag: Flag) -> bool:
        verdict = self.history.desk.verdict(flag.id)
        return verdict is not None and verdict.verdict == "dismissed"

    @cached_property
    def tally(self) -> Tally:
        """Every pane asks at every key press, and only an alert or a remark changes it."""
        raised = [flag for flag in self.history.flags.values() if flag.status != "escalated"]
        alerts = [flag for flag in raised if flag.level == "alert"]
        ringing, verdicts = self.history.unacknowledged(), self.history.desk.verdicts
        standing = [flag for flag in alerts if not self.is_dismissed(flag) or flag in ringing]
        return Tally(
            flags=sorted(raised, key=lambda flag: flag.turn),
            standing=standing,
            ringing=ringing,
            unchecked=[flag for flag in reversed(alerts) if flag.kind != "risk" and flag.id not in verdicts],
            unmended=sum(flag.status in (*OPEN, "left_open") for flag in standing),
        )

    @property
    def wants_help(self) -> bool:
        return self.history.desk.help_wanted and not self.ended

    @property
    def snoozed(self) -> bool:
        return time.monotonic() < self.snoozed_until

    @property
    def unmonitored(self) -> str:
        """Why nobody should take this room's quiet for good news."""
        history = self.history
        if self.ended:
            return ""
        if self.cut_off:
            return "no connection to the service"
        if self.status and self.status.trouble:
            return printable(self.status.trouble)
        if history.desk.paused:
            return printable(f"paused by {self.paused_by}")
        if history.unmonitored:
            return printable(history.unmonitored)
        if time.monotonic() - self.heard_at > UNHEARD_SECONDS:
            return "no word from this room"
        latest = [turn for turn in history.turns[-2:] if turn.role != "other"]
        return "the talk cannot be understood" if latest and not any(turn.scores for turn in latest) else ""

    @property
    def need(self) -> Need:
        if self.tally.ringing:
            return Need.RISK
        if self.wants_help:
            return Need.HELP
        if self.ended:
            return Need.ENDED
        if self.snoozed:
            return Need.SNOOZED
        if any(not flag.rescored and flag.status != "mended" for flag in self.tally.unchecked):
            return Need.ALERT
        if self.unmonitored:
            return Need.UNMONITORED
        return Need.OPEN_EPISODE if self.tally.unmended else Need.NONE
