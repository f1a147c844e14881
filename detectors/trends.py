"""How a session moved, as series to plot. Each reads `History.turns`, and skips a turn that lacks its score."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from detectors import labels
from detectors.events import ScoredTurn

SIDES: tuple[labels.Role, ...] = ("therapist", "client")
NEGATIVE = {
    "self_negative": ("sadness", "fear", "anxiety"),
    "outward_negative": ("anger", "contempt", "disgust"),
}
TRAJECTORY = (*NEGATIVE, "enjoyment", "disclosure")
GAP_TURNS = 5  # of each speaker: one turn's projection is mostly noise


class Point(NamedTuple):
    turn: int
    value: float


Series = list[Point]


class Move(NamedTuple):
    """The client's next turn less their last, around the therapist's `turn`."""

    turn: int
    change: dict[str, float]  # by the names in TRAJECTORY


def smoothed(series: Series, over: int = GAP_TURNS) -> Series:
    """A trailing mean, so that no point depends on a later turn."""
    values = [point.value for point in series]
    return [Point(at, fmean(values[max(n + 1 - over, 0) : n + 1])) for n, (at, _) in enumerate(series)]


def alliance(turns: Sequence[ScoredTurn], scale: str) -> dict[str, Series]:
    """Task, bond or goal: `therapist`, `client`, and the `gap`, which is the first less the second, smoothed."""
    sides = {role: _scored(turns, role, "inventory", scale) for role in SIDES}
    latest: dict[str, float] = {}
    gap = []
    for (turn, value), role in sorted((point, own) for own in SIDES for point in smoothed(sides[own])):
        latest[role] = value
        if len(latest) == len(SIDES):
            gap.append(Point(turn, latest["therapist"] - latest["client"]))
    return {"therapist": sides["therapist"], "client": sides["client"], "gap": gap}


def gaps(turns: Sequence[ScoredTurn]) -> dict[str, float]:
    """The therapist's mean less the client's, on each scale. Empty until both have spoken."""
    found = {}
    for scale in labels.ALLIANCE:
        therapist, client = (
            [value for _, value in _scored(turns, role, "inventory", scale)] for role in SIDES
        )
        if therapist and client:
            found[scale] = round(fmean(therapist) - fmean(client), 3)
    return found


def coordination(turns: Sequence[ScoredTurn], measure: str = "window_nclid") -> dict[str, Series]:
    """By who follows. Lower is closer. The other measures are `window_uclid`, `uclid` and `nclid`."""
    return {role: _scored(turns, role, "coordination", measure) for role in SIDES}


def trajectory(turns: Sequence[ScoredTurn]) -> dict[str, Series]:
    """The client's emotion and disclosure, by the names in TRAJECTORY. Each runs from 0 to 2."""
    found: dict[str, Series] = {name: [] for name in TRAJECTORY}
    for turn in turns:
        for name, value in _state(turn).items():
            found[name].append(Point(turn.turn, value))
    return found


def moves(turns: Sequence[ScoredTurn]) -> list[Move]:
    """One for each therapist turn that has a client turn on either side. It shows what followed, not a cause."""
    found: list[Move] = []
    before: dict[str, float] = {}
    between: list[int] = []
    for turn in turns:
        if turn.role == "therapist" and before:
            between.append(turn.turn)
        elif after := _state(turn):
            change = {name: value - before[name] for name, value in after.items() if name in before}
            found += [Move(at, change) for at in between]
            before, between = after, []
    return found


def _state(turn: ScoredTurn) -> dict[str, float]:
    state = {}
    if felt := turn.scores.get("emotions"):
        state = {name: fmean(felt[one] for one in family) for name, family in NEGATIVE.items()}
        state["enjoyment"] = felt["enjoyment"]
    return state | ({"disclosure": turn.scores["disclosure"]} if "disclosure" in turn.scores else {})


def _scored(turns: Sequence[ScoredTurn], role: str, score: str, part: str) -> Series:
    values = ((turn.turn, turn.scores.get(score, {}).get(part)) for turn in turns if turn.role == role)
    return [Point(at, value) for at, value in values if value is not None]
