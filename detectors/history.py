"""A session so far, as a fold over its events. Detectors decide from it, and screens draw it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from detectors.desk import Desk
from detectors.events import (
    AlertRetracted,
    Escalated,
    Event,
    Flag,
    Monitoring,
    Notice,
    Particulars,
    Quote,
    Ratings,
    RolesAssigned,
    ScoredTurn,
    SessionEnded,
    SessionStarted,
    Suggestion,
    Summed,
    updated,
)
from detectors.events.remarks import Reassigned, Remarked
from detectors.labels import Kind, Role


@dataclass
class History:
    turns: list[ScoredTurn] = field(default_factory=list)
    flags: dict[str, Flag] = field(default_factory=dict)  # in the order raised
    roles: dict[str, Role] = field(default_factory=dict)  # empty until they are settled
    retracted: set[str] = field(default_factory=set)
    escalated: set[str] = field(default_factory=set)
    suggestions: dict[str, Suggestion] = field(default_factory=dict)  # by alert
    ratings: dict[int, dict[str, float]] = field(default_factory=dict)  # by turn
    notices: dict[str, str] = field(default_factory=dict)  # messages, by code
    unmonitored: str = ""  # why, while the room cannot be heard
    started: SessionStarted | None = None
    particulars: Particulars = field(default_factory=Particulars)
    summary: Summed | None = None
    ended: bool = False
    desk: Desk = field(default_factory=Desk)

    @classmethod
    def of(cls, events: Iterable[Event]) -> "History":
        history = cls()
        for event in events:
            history.apply(event)
        return history

    def apply(self, event: Event) -> None:
        match event:
            case ScoredTurn():
                self.turns[event.turn : event.turn + 1] = [event]
            case Flag():
                self.flags[event.id] = event
            case AlertRetracted():
                self.retracted.add(event.id)
                if event.id not in self.desk.verdicts:  # a supervisor's verdict outranks the machine's
                    self.flags.pop(event.id, None)
            case Escalated():
                self.escalated.add(event.alert)
            case Suggestion():
                self.suggestions[event.alert] = event
            case Ratings():
                self.ratings[event.turn] = event.ratings
            case RolesAssigned():
                self.roles = event.roles
            case Notice():
                self.notices[event.code] = event.message
            case Monitoring():
                self.unmonitored = event.why
            case SessionStarted():
                self.started, self.particulars = event, event.particulars
            case Reassigned():
                self.particulars = event.particulars
            case Summed():
                self.summary = event
            case SessionEnded():
                self.ended = True
            case Remarked():
                self.desk.apply(event)

    def before(self, turn: int) -> "History":
        """What the detectors knew as that turn began, as nearly as the present state tells."""
        flags: dict[str, Flag] = {}
        for id, flag in self.flags.items():
            if flag.turn < turn:
                still_open = flag.kind == "rupture" and turn < len(self.turns) and turn - flag.turn <= 2
                signs = tuple(sign for sign in flag.signs if sign < turn)
                flags[id] = updated(
                    flag, signs=signs, **({"status": "open", "repairs": ()} if still_open else {})
                )
        return History(self.turns[:turn], flags, self.roles, notices=dict(self.notices), desk=self.desk)

    def unacknowledged(self) -> list[Flag]:
        """The risk alerts that still ring."""
        return [f for f in self.flags.values() if f.kind == "risk" and f.id not in self.desk.acknowledged]

    def latest(self, kind: Kind) -> Flag | None:
        return next((flag for flag in reversed(self.flags.values()) if flag.kind == kind), None)

    def recent(self, role: Role, within: int) -> list[ScoredTurn]:
        """That role's scored turns among the last `within`, oldest first."""
        return [turn for turn in self.turns[-within:] if turn.role == role and turn.scores]

    def lead_up(self, role: Role) -> tuple[Quote, ...]:
        """What that role said just before, as evidence."""
        return tuple(quote(turn) for turn in self.recent(role, 2)[-1:] if turn.text.strip())


QUOTE_CHARACTERS = 400


def quote(turn: ScoredTurn) -> Quote:
    """Of a long turn, its end: that is what the other person answered."""
    text = turn.text.strip()
    if len(text) > QUOTE_CHARACTERS:
        text = text[-QUOTE_CHARACTERS:].split(maxsplit=1)[-1]
    return Quote(turn.turn, text)
