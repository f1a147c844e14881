"""The events that people add to a session, during it or afterwards."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from detectors.events.logged import Logged
from detectors.events.talk import Particulars
from detectors.labels import Label

Words = Annotated[str, Meta(max_length=10_000)]
TurnNumber = Annotated[int, Meta(ge=0)]

HELP = "help"  # stands for an alert's id, to acknowledge the room's call


class Remarked(Logged, frozen=True, kw_only=True):
    """The service fills in `by` and `at`."""

    author: ClassVar[tuple[str, ...]] = ("supervisor",)  # the roles that may write one

    by: str = ""
    at: str = ""


class Verdict(Remarked, frozen=True, tag="verdict"):
    audience = "alerts"

    alert: str
    verdict: Literal["confirmed", "dismissed", "relabelled"]
    label: Label | None = None  # what it really was, if relabelled


class Acknowledged(Remarked, frozen=True, tag="acknowledged"):
    audience = "supervisors"
    text_fields = ("action",)

    alert: str
    action: Words


class Released(Remarked, frozen=True, tag="released"):
    """The trainee may now see this risk or collusion flag."""

    alert: str


class Missed(Remarked, frozen=True, tag="missed"):
    turn: TurnNumber
    label: Label


class Note(Remarked, frozen=True, tag="note"):
    text_fields = ("text",)

    turn: TurnNumber | None
    text: Words
    shared: bool  # with the trainee


class SuggestionRated(Remarked, frozen=True, tag="suggestion_rated"):
    audience = "supervisors"

    alert: str
    proposer: Literal["supportive", "directive", "exploratory", "meaning"]
    helpful: bool


class Reassigned(Remarked, frozen=True, tag="reassigned"):
    text_fields = ("particulars",)

    particulars: Particulars


class Cue(Remarked, frozen=True, tag="cue"):
    audience = "room"
    text_fields = ("text",)

    text: Annotated[str, Meta(min_length=1, max_length=300)]


class CueRead(Remarked, frozen=True, tag="cue_read"):
    audience = "room"
    author = ("room",)

    cue: int  # its `seq`


class HelpWanted(Remarked, frozen=True, tag="help_wanted"):
    audience = "room"
    author = ("room",)


class Paused(Remarked, frozen=True, tag="paused"):
    audience = "room"
    author = ("supervisor", "room")

    paused: bool


class Noticed(Remarked, frozen=True, tag="noticed"):
    """The trainee's own mark. With no label, it is taken back."""

    author = ("trainee",)

    turn: TurnNumber
    label: Label | None


class Reflection(Remarked, frozen=True, tag="reflection"):
    author = ("trainee",)
    text_fields = ("text",)

    turn: TurnNumber | None
    text: Words


class Disagreed(Remarked, frozen=True, tag="disagreed"):
    author = ("trainee",)
    text_fields = ("text",)

    alert: str
    text: Words


class Starred(Remarked, frozen=True, tag="starred"):
    author = ("trainee", "supervisor")

    turn: TurnNumber
    starred: bool


class Corrected(Remarked, frozen=True, tag="corrected"):
    """A misheard line. The service fills in `was`, and scores the line again."""

    author = ("trainee", "supervisor")
    text_fields = ("text", "was")

    turn: TurnNumber
    text: str
    was: str = ""


Remark = (
    Verdict
    | Acknowledged
    | Released
    | Missed
    | Note
    | SuggestionRated
    | Reassigned
    | Cue
    | CueRead
    | HelpWanted
    | Paused
    | Noticed
    | Reflection
    | Disagreed
    | Starred
    | Corrected
)
