"""A turn's labels as a row of numbers, in the order of `HEADS`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from detectors import labels
from models.text.heads import COLUMNS, HEADS, WIDTH

Row = NDArray[np.float32]

# The heads, and calibration's answers, that a supervisor's verdict on each kind of alert speaks to.
RULED_ON = {
    "rupture": {"rupture", "marker", "clear_marker", *labels.MARKERS}
    | {f"{kind}_marker" for kind in labels.MARKERS},
    "interpolation": {"interpolation"},
    "risk": {"risk"},
    "collusion": {"missteps", "collude"},
    "premature_advice": {"missteps", "advice"},
}


def is_known(turn: dict[str, Any], name: str) -> bool:
    """A turn exported from verdicts says nothing of what nobody reviewed."""
    return "reviewed" not in turn or any(name in RULED_ON[kind] for kind in turn["reviewed"])


def salience(given: dict[str, Any], kinds: tuple[str, ...] = tuple(labels.MARKERS)) -> int:
    return int(max(given.get(kind, {}).get("salience", 0) for kind in kinds))


def _levels(level: int) -> list[float]:
    return [level >= 1, level >= 2]


def _answers(turn: dict[str, Any], ratings: dict[str, int] | None) -> dict[str, Any]:
    """A list of targets for each `flags` head and a class for each `choice`. None means unknown."""
    given = turn["labels"]
    grade = given.get("feeling", {}).get("grade", "none")
    alliance = {name: given.get("alliance", {}).get(name, 0) for name in labels.ALLIANCE}
    return {
        **turn.get("expert", {}),
        "rupture": _levels(salience(given)),
        **{kind: _levels(salience(given, (kind,))) for kind in labels.MARKERS},
        **{f"{kind}_marker": given.get(kind, {}).get("marker") for kind in labels.MARKERS},
        **{name: _levels(given.get(name, 0)) for name in ("disclosure", "empathy", "exploration")},
        **{name: _levels(given.get("emotions", {}).get(name, 0)) for name in labels.EMOTIONS},
        **{name: [sign > 0, sign < 0] for name, sign in alliance.items()},
        "mend": ["mend" in given],
        "risk": ["risk" in given, *(kind in given.get("risk", ()) for kind in labels.RISKS)],
        "type": given.get("type", "other"),
        "grade": grade,
        "interpolation": [grade in labels.INTERPOLATED_GRADES],
        "missteps": [kind in given.get("missteps", ()) for kind in labels.MISSTEPS],
        "repairs": [kind in given.get("repairs", ()) for kind in labels.REPAIRS],
        "ratings": ratings and [(ratings[name] - 1) / 6 for name in labels.RATINGS],
    }


def target_row(turn: dict[str, Any], ratings: dict[str, int] | None) -> Row:
    """NaN marks what the labels do not say."""
    row = np.full(WIDTH, np.nan, np.float32)
    answers = _answers(turn, ratings)
    for head in HEADS:
        answer = answers.get(head.name)
        if answer is not None and head.role in (turn["role"], "both") and is_known(turn, head.name):
            row[COLUMNS[head.name]] = answer if head.kind == "flags" else [c == answer for c in head.classes]
    return row


def joined_rows(longer: Row, shorter: Row) -> Row:
    """The labels of two turns spoken as one: either's flags, and the longer one's classes."""
    row = np.fmax(longer, shorter)
    for head in HEADS:
        columns = COLUMNS[head.name]
        if head.name == "grade":
            worst = max(longer[columns], shorter[columns], key=lambda grades: int(np.argmax(grades)))
            row[columns] = worst
        elif head.kind == "choice" and not np.isnan(longer[columns]).any():
            row[columns] = longer[columns]
    return row
