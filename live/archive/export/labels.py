"""Supervisors' verdicts as a labelled conversation, in the format of docs/evaluating.md."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from detectors import labels
from detectors.events import Flag, ScoredTurn
from detectors.history import History
from detectors.labels import Label, Role

SOURCE = "verdicts"
FAMILY = {marker: family for family, markers in labels.MARKERS.items() for marker in markers}
MISSTEPS = {"collusion": "collude", "premature_advice": "advice"}


class Ruling(NamedTuple):
    turn: int
    label: str  # a kind of alert, or a rupture's marker
    holds: bool
    flag: Flag | None = None

    @property
    def kind(self) -> str:
        return _kind(self.label)


def as_labelled(session: str, history: History) -> dict[str, Any] | None:
    """None if no supervisor has ruled on any of it. `reviewed` names the kinds ruled on in each turn."""
    # Training reads only the two roles, and nothing scores a third person's turns.
    turns: dict[int, dict[str, Any]] = {
        turn.turn: {"role": turn.role, "text": turn.text, "labels": {}, "reviewed": []}
        | ({} if turn.start is None else {"start": turn.start})
        for turn in history.turns
        if turn.role != "other"
    }
    for ruling in _rulings(history):
        turn = turns.get(ruling.turn)
        if turn and turn["role"] == _role(ruling.kind):  # not so, if the speakers were swapped since
            turn["reviewed"] = sorted({*turn["reviewed"], ruling.kind})
            if ruling.holds:
                turn["labels"] |= _labels(ruling, history.turns[ruling.turn], turn["labels"])
    if not any(turn["reviewed"] for turn in turns.values()):
        return None
    return {"id": session, "source": SOURCE, "turns": list(turns.values())}


def _rulings(history: History) -> Iterator[Ruling]:
    """A name that a person chose comes last, so that it replaces the machine's."""
    ruled = [(flag, verdict) for flag in history.flags.values() if (verdict := history.desk.verdict(flag.id))]
    for flag, verdict in ruled:
        label = flag.marker if flag.kind == "rupture" and flag.marker in FAMILY else flag.kind
        yield Ruling(flag.turn, label or flag.kind, verdict.verdict == "confirmed", flag)
    for flag, verdict in ruled:
        if verdict.verdict == "relabelled" and verdict.label:
            yield Ruling(_bearer(history, flag.turn, verdict.label), verdict.label, True, flag)
    for mark in history.desk.missed.values():
        yield Ruling(_bearer(history, mark.turn, mark.label), mark.label, True)


def _kind(label: str) -> str:
    return "rupture" if label in FAMILY else label


def _role(kind: str) -> Role:
    return "client" if kind in ("rupture", "risk") else "therapist"


def _bearer(history: History, at: int, label: Label) -> int:
    """A mark on the other person's turn is about that exchange: the client's reply, or what they answered."""
    role = _role(_kind(label))
    own = [turn.turn for turn in history.turns if turn.role == role]
    return min(own, key=lambda turn: (abs(turn - at), -turn if role == "client" else turn), default=at)


def _labels(ruling: Ruling, turn: ScoredTurn, so_far: dict[str, Any]) -> dict[str, Any]:
    flag = ruling.flag
    subtype = flag.subtype if flag and flag.kind == ruling.kind else None
    match ruling.kind:
        case "rupture":
            family = FAMILY.get(ruling.label) or max(
                labels.MARKERS, key=lambda name: turn.scores.get(name, 0)
            )
            marker = {"marker": ruling.label} if ruling.label in FAMILY else {}
            return {family: marker | {"salience": 1 if flag and flag.level == "note" else 2}}
        case "interpolation":
            words = (turn.attribution or {}).get("words", "")
            return {"feeling": {"grade": subtype or "unsupported", "words": words}}
        case "risk":
            return {"risk": [subtype or "unspecified"]}
    return {"missteps": sorted({*so_far.get("missteps", ()), MISSTEPS[ruling.kind]})}
