"""A session's log, folded into the few numbers that a study needs. No words are kept."""

import math
from array import array
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec
import numpy as np
from numpy.typing import NDArray

from detectors.events import Particulars
from detectors.labels import EMOTIONS, EMOTIONS_OFF

Column = NDArray[np.float64]

THERAPIST, CLIENT, OTHER = range(3)
SCORES = ("empathy", "exploration", "disclosure", *EMOTIONS)
TURN_FIELDS = ("turn", "role", "words", *SCORES)  # a score that a turn lacks is NaN


class Envelope(msgspec.Struct):
    type: str
    session: str


class _Scores(msgspec.Struct):
    empathy: float | None = None
    exploration: float | None = None
    disclosure: float | None = None
    emotions: dict[str, float | None] | None = None


class _Turn(msgspec.Struct):
    turn: int
    role: str
    scores: _Scores
    text: str | None = None


class _About(msgspec.Struct):
    """What the events other than turns say of the whole session."""

    particulars: Particulars | None = None
    started_at: datetime | None = None
    models: dict[str, str] = {}
    ratings: dict[str, float | None] = {}


# Whole events are not decoded: an archive has millions, and most of each is of no use here.
ENVELOPE = msgspec.json.Decoder(Envelope)
_TURN = msgspec.json.Decoder(_Turn)
_ABOUT = msgspec.json.Decoder(_About)
_ROLES = {"therapist": THERAPIST, "client": CLIENT}


def moment(when: datetime) -> float:
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()


@dataclass
class Session:
    id: str
    client: str = ""  # with none, the session is its own client
    trainee: str = ""
    number: float | None = None  # its place in the client's therapy, if that was given
    started: float | None = None
    rapport: float | None = None
    scorer: str = ""
    emotions_off: bool = False
    _turns: dict[int, "array[float]"] = field(default_factory=dict)

    def apply(self, kind: str, event: str | bytes) -> None:
        """Takes one event as JSON. Raises msgspec.DecodeError if it is malformed."""
        if kind in ("turn", "turn_revised"):
            self._take_turn(_TURN.decode(event))
        elif kind in ("session_started", "reassigned", "summary", "summary_revised"):
            about = _ABOUT.decode(event)
            if about.particulars is not None:
                self.client, self.trainee = about.particulars.client, about.particulars.trainee
            if about.started_at:
                self.started = moment(about.started_at)
            self.scorer = about.models.get("scorer", self.scorer)
            self.emotions_off |= EMOTIONS_OFF.items() <= about.models.items()
            self.rapport = about.ratings.get("rapport", self.rapport)

    def turns(self) -> Column:
        """One row a turn, in order, of `TURN_FIELDS`."""
        packed = b"".join(self._turns[number] for number in sorted(self._turns))
        return np.frombuffer(packed).reshape(-1, len(TURN_FIELDS))

    def _take_turn(self, turn: _Turn) -> None:
        own = turn.scores
        scores = (own.empathy, own.exploration, own.disclosure, *map((own.emotions or {}).get, EMOTIONS))
        row = [turn.turn, _ROLES.get(turn.role, OTHER), len((turn.text or "").split())]
        self._turns[turn.turn] = array("d", row + [math.nan if score is None else score for score in scores])
