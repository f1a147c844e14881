"""The messages on the websocket, other than events. docs/protocol.md describes them for programs."""

import re
import struct
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from detectors.events import Alert, Particulars, Remark, Suggestion, Turn
from detectors.events.remarks import Corrected, Reassigned
from detectors.labels import Role
from detectors.problems import Problem
from live import limits

RATE = 16_000  # of mono, signed 16-bit, little-endian PCM
MOST_MESSAGE_BYTES = limits.MOST_MESSAGE_BYTES
REPLAY_SECONDS = 60
MOST_SECONDS = 2**31
ONE_MICROPHONE = ("voice-1", "voice-2")  # in the order in which they first speak
THIRD_VOICE = "voice-3"
TWO_CHANNELS = ("left", "right")

SessionId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}\Z")]
Name = Annotated[str, Meta(min_length=1, max_length=limits.MOST_NAME_CHARACTERS)]
Said = Annotated[str, Meta(max_length=limits.MOST_TURN_CHARACTERS)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Seconds = Annotated[float, Meta(ge=0, le=MOST_SECONDS)]
Post = Literal["administrator", "supervisor", "trainee", "room", "consumer", "program"]


class Refused(Problem):
    """The service will not do this."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def too_big(what: str, most: int, unit: str) -> Refused:
    return Refused("too_big", f"{what} is longer than the limit of {most:,} {unit}")


class Person(Struct, frozen=True):
    """Or a room's computer, or a program."""

    name: str
    role: Post
    supervisor: str = ""  # a trainee's own
    covers: tuple[str, ...] = ()  # the supervisors whom this one stands in for
    quotes: bool = False  # whether a consumer gets alerts' words


class Listing(Struct, frozen=True):
    """A stored session. Times are Unix times."""

    id: str
    room: str
    started: float
    ended: float | None
    particulars: Particulars
    opener: str
    escalated: bool
    expires: float | None = None  # when its words will be erased, once that is near


# A connection's first message is one request.


class Asked(Struct, frozen=True, kw_only=True):
    token: str = ""


class Stream(Asked, frozen=True, tag="stream"):
    """Opens a session, or resumes the one with this id."""

    session: SessionId
    room: Name
    consent: bool
    channels: Literal[0, 1, 2]  # none for a transcript
    roles: dict[Name, Role] = {}  # by speaker; the rest are worked out from their words
    speakers: Annotated[tuple[Name, ...], Meta(max_length=limits.MOST_SPEAKERS)] = ()  # of a transcript
    particulars: Particulars = Particulars()
    source: Literal[0, 1] | None = None  # this connection sends only that one of two channels
    after: Count | None = None  # also send the session's events after this `seq`
    ends_after_silence: Seconds | None = None

    @property
    def everyone(self) -> tuple[str, ...]:
        return (self.speakers, ONE_MICROPHONE, TWO_CHANNELS)[self.channels]


class Subscribe(Asked, frozen=True, tag="subscribe"):
    """One session after `after`, or every room after `cursor`."""

    session: SessionId | None = None
    after: Count = 0
    cursor: str | None = None
    recent: bool = False
    status: bool = False  # also send `Status` messages
    wait: bool = True  # false: `Done` comes as soon as what is stored has been sent
    showing: tuple[SessionId, ...] = ()  # on resuming the feed: those to send `Gone` for, if they have gone


class ListSessions(Asked, frozen=True, tag="list_sessions"):
    """The newest first."""

    before: float | None = None
    most: Annotated[int, Meta(ge=1, le=10_000)] = 500


class ListPeople(Asked, frozen=True, tag="list_people"):
    pass


class Add(Asked, frozen=True, tag="add"):
    session: SessionId
    remark: Remark


class Assign(Asked, frozen=True, tag="assign"):
    session: SessionId
    roles: dict[Name, Role]


class Practise(Asked, frozen=True, tag="practise"):
    """What if the therapist had said this as that turn?"""

    session: SessionId
    turn: Count
    text: Said


class Listen(Asked, frozen=True, tag="listen"):
    """The room's sound from now on, or else its last minute."""

    session: SessionId
    replay: bool = False


class Play(Asked, frozen=True, tag="play"):
    session: SessionId
    start: Seconds
    end: Seconds


Request = Stream | Subscribe | ListSessions | ListPeople | Add | Assign | Practise | Listen | Play


# What follows a `Stream`.


class Frame(Struct, frozen=True):
    source: int
    offset: int  # in samples
    pcm: bytes

    @property
    def end(self) -> int:
        return self.offset + len(self.pcm) // 2


class Line(Struct, frozen=True, tag="line"):
    index: Count  # from 0; it makes a resent line harmless
    speaker: Name
    text: Said
    start: Seconds | None = None
    end: Seconds | None = None


class Check(Struct, frozen=True, tag="check"):
    """Scores a draft of the therapist's next turn, and stores nothing."""

    text: Said
    id: Count = 0


class End(Struct, frozen=True, tag="end"):
    pass


# The service's answers.


class Ack(Struct, frozen=True, tag="ack"):
    """For each source, everything before this sample or line is stored, with the events that it caused."""

    offsets: list[int]
    received: list[int]  # stored or not
    seq: int  # of the last event that they caused


class Done(Struct, frozen=True, tag="done"):
    pass


class Subscribed(Struct, frozen=True, tag="subscribed"):
    cursor: str | None


class Status(Struct, frozen=True, tag="status"):
    """How a room is doing right now. It is not stored."""

    session: str
    seconds: float  # of sound received
    level: float | None  # decibels below full scale; None for text
    lag: float  # seconds of sound that wait to be heard
    watched: bool
    trouble: str = ""  # why it is not monitored, if the service cannot process or store what it sends


class Gone(Struct, frozen=True, tag="gone"):
    """The session was erased, or is no longer this reader's: show none of it. It is not stored."""

    session: str


class Sessions(Struct, frozen=True, tag="sessions"):
    you: Person
    sessions: list[Listing]


class People(Struct, frozen=True, tag="people"):
    you: Person
    people: list[Person]  # trainees and supervisors


class Checked(Struct, frozen=True, tag="checked"):
    id: int
    turn: Turn
    alerts: list[Alert]
    repairs: list[str]  # the repair moves that it makes
    suggestion: Suggestion | None = None  # in practice only


class Error(Struct, frozen=True, tag="error"):
    code: str
    message: str


Answer = Ack | Done | Subscribed | Status | Gone | Sessions | People | Checked | Error

_HEADER = struct.Struct("<BQ")
_QUOTING = re.compile(r"(?s)^(Invalid (?:enum )?value) .*?( - at `[\w$.\[\]]+`)?\Z")  # msgspec's wording


def is_stored(piece: Frame | Line, offsets: list[int]) -> bool:
    """By the `offsets` of an `Ack`."""
    return piece.index < offsets[0] if isinstance(piece, Line) else piece.end <= offsets[piece.source]


def encode(message: Struct | dict[str, Any]) -> str | bytes:
    if isinstance(message, Frame):
        return _HEADER.pack(message.source, message.offset) + message.pcm
    return msgspec.json.encode(message).decode()


def decode_request(message: str | bytes) -> Request:
    request: Request = _decode(message, Request)
    # An event's own type must take whatever has been stored, so these are bounded here.
    match request:
        case Stream(particulars=particulars) | Add(remark=Reassigned(particulars=particulars)):
            if max(map(len, msgspec.structs.astuple(particulars))) > limits.MOST_NAME_CHARACTERS:
                raise too_big("one of the `particulars`", limits.MOST_NAME_CHARACTERS, "characters")
        case Add(remark=Corrected(text=text)) if len(text) > limits.MOST_TURN_CHARACTERS:
            raise too_big("a turn", limits.MOST_TURN_CHARACTERS, "characters")
    return request


def decode_content(message: str | bytes) -> Frame | Line | Check | End:
    if isinstance(message, str):
        content: Line | Check | End = _decode(message, Line | Check | End)
        return content
    if len(message) < _HEADER.size or (len(message) - _HEADER.size) % 2:
        raise Refused("bad_message", "an audio frame is a 9-byte header followed by whole 16-bit samples")
    source, offset = _HEADER.unpack_from(message)
    return Frame(source, offset, message[_HEADER.size :])


def _decode(message: str | bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(message, type=kind)
    except (UnicodeError, RecursionError):
        raise Refused("bad_message", "the message is not UTF-8, or is nested too deeply") from None
    except msgspec.DecodeError as error:
        why = _QUOTING.sub(r"\1\2", str(error))
        if long := re.match(r"Expected `(str|array)` of length <= (\d+) - at (.*)", why):
            raise too_big(long[3], int(long[2]), "characters" if long[1] == "str" else "items") from None
        raise Refused("bad_message", f"not a message that fits here: {why}") from None
