"""Who spoke when, and where each moment lies."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from detectors.events import ScoredTurn
from detectors.moments import Moment
from live.archive.report.axis import Axis

PIN_WIDTH = 22  # in the drawings' own units
MOST_ROWS = 5


class Pin(NamedTuple):
    number: int
    moment: Moment
    x: float
    until: float  # the last sign of its episode
    row: int | None  # None where it is too crowded for a number


def pins(moments: Sequence[Moment], turns: int, axis: Axis) -> list[Pin]:
    """A risk alert can come before its turn has closed, and then has no place yet."""
    found, last_in_row = [], [-math.inf] * MOST_ROWS
    for number, moment in enumerate(moments, 1):
        if moment.turn < turns:
            x = axis.middle(moment.turn)
            row = next((row for row, last in enumerate(last_in_row) if x - last >= PIN_WIDTH), None)
            if row is not None:
                last_in_row[row] = x
            until = max((axis.middle(turn.turn) for turn in moment.said), default=x)
            found.append(Pin(number, moment, x, until, row))
    return found


def lanes(turns: Sequence[ScoredTurn], axis: Axis) -> dict[str, str]:
    """For each role, an SVG path with a stroke for each of its turns."""
    return {
        role: "".join(f"M{axis.start(t.turn)} 0H{axis.end(t.turn)}" for t in turns if t.role == role)
        for role in ("therapist", "client", "other")
        if any(turn.role == role for turn in turns)
    }
