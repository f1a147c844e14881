"""The events that the pipeline and the service write."""

from typing import Any, ClassVar, Literal

import msgspec

from detectors.events.logged import Logged
from detectors.labels import Kind, Role, Use


class Particulars(msgspec.Struct, frozen=True, omit_defaults=True):
    """Whose session it is, and what they agreed to beyond its analysis. Anybody unnamed is unassigned."""

    trainee: str = ""
    client: str = ""  # a code, never a name
    supervisor: str = ""
    consent_to: tuple[Use, ...] = ()
    consent_by: str = ""  # who recorded it
    consent_form: str = ""


class SessionStarted(Logged, frozen=True, tag="session_started"):
    audience = "everyone"
    text_fields = ("particulars",)

    room: str
    started_at: str
    consent: bool
    models: dict[str, str]
    particulars: Particulars = Particulars()


class SessionEnded(Logged, frozen=True, tag="session_ended"):
    audience = "everyone"

    room: str
    complete: bool  # false if the room vanished and the service ended it


class Speech(Logged, frozen=True):
    text_fields: ClassVar[tuple[str, ...]] = ("text",)

    turn: int
    speaker: str
    role: Role
    start: float | None
    end: float | None
    text: str


class Utterance(Speech, frozen=True, tag="utterance"):
    pass


class Timing(msgspec.Struct, frozen=True, omit_defaults=True):
    therapist_share: float  # of the recent words
    pause: float | None = None  # seconds since the other person stopped
    interrupts: bool = False


class ScoredTurn(Speech, frozen=True):
    text_fields = ("text", "attribution")

    scores: dict[str, Any]
    signals: dict[str, float]  # what later turns need from this one; not public
    attribution: dict[str, str] | None = None
    timing: Timing | None = None


class Turn(ScoredTurn, frozen=True, tag="turn"):
    pass


class TurnRevised(ScoredTurn, frozen=True, tag="turn_revised"):
    pass


class Quote(msgspec.Struct, frozen=True):
    turn: int
    quote: str


class Flag(Logged, frozen=True):
    audience = "alerts"
    text_fields = ("why", "evidence", "attributed")

    id: str
    kind: Kind
    level: Literal["alert", "note"]
    turn: int
    confidence: float
    why: str
    evidence: tuple[Quote, ...]
    subtype: str | None = None
    marker: str | None = None
    status: str | None = None
    signs: tuple[int, ...] = ()  # every turn of the episode that showed a sign
    trigger: int | None = None
    repairs: tuple[str, ...] = ()
    attributed: str | None = None
    speaker_uncertain: bool = False
    rescored: bool = False  # found by scoring past turns again, so it need not interrupt


class Alert(Flag, frozen=True, tag="alert"):
    pass


class AlertUpdated(Flag, frozen=True, tag="alert_updated"):
    """The whole alert, as it now stands."""


class AlertRetracted(Logged, frozen=True, tag="alert_retracted"):
    audience = "alerts"

    id: str


class Escalated(Logged, frozen=True, tag="escalated"):
    """Nobody has acknowledged this risk alert, so it goes to every supervisor."""

    audience = "supervisors"

    alert: str


class Candidate(msgspec.Struct, frozen=True):
    type: str
    text: str


class Suggestion(Logged, frozen=True, tag="suggestion"):
    """A later one for the same alert replaces the earlier."""

    audience = "supervisors"
    text_fields = ("candidates", "why")

    alert: str
    candidates: tuple[Candidate, ...]
    chosen: str | None  # None is "say nothing yet"
    why: str
    source: Literal["built_in", "language_model"]


class RolesAssigned(Logged, frozen=True, tag="roles_assigned"):
    roles: dict[str, Role]


class Monitoring(Logged, frozen=True, tag="monitoring"):
    """`why` is empty when the room is monitored."""

    audience = "everyone"

    monitored: bool
    why: str


class Notice(Logged, frozen=True, tag="notice"):
    audience = "everyone"

    code: str
    message: str


class Ratings(Logged, frozen=True, tag="ratings"):
    """The session so far, as of this turn."""

    audience = "supervisors"

    turn: int
    ratings: dict[str, float]


class Summed(Logged, frozen=True):
    audience = "supervisors"

    ratings: dict[str, float]
    coordination: dict[str, Any]
    gaps: dict[str, float] = msgspec.field(default_factory=dict)  # the therapist's side less the client's


class Summary(Summed, frozen=True, tag="summary"):
    pass


class SummaryRevised(Summed, frozen=True, tag="summary_revised"):
    pass
