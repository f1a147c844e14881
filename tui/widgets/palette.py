"""Colours, and the marks that say the same without colour."""

from detectors.events import Flag
from detectors.labels import MARKERS

ROLES = {"therapist": "#6cb6ff", "client": "#8ddb8c", "other": "#aaaaaa"}
FAINT = "#9aa3ad"
DANGER = "#ff6b6b"
CAUTION = "#ffb454"
RULE = "#4b535c"
_KINDS = {
    "risk": ("‼", DANGER),
    "rupture": ("▲", "#ffb454"),
    "interpolation": ("◆", "#dcaaff"),
    "collusion": ("■", "#ff8fab"),
}
# Those are for a dark theme. In a light one, `PrivateApp` draws each as its counterpart here.
ON_LIGHT = {
    "#6cb6ff": "#0550ae",
    "#8ddb8c": "#116329",
    "#aaaaaa": "#555555",
    "#9aa3ad": "#535b65",
    "#ff6b6b": "#b3141f",
    "#ffb454": "#8a4600",
    "#4b535c": "#a8b0b9",
    "#dcaaff": "#6e33c4",
    "#ff8fab": "#a3246b",
}


def mark(flag: Flag) -> tuple[str, str]:
    """A symbol and its colour."""
    return _KINDS[flag.kind] if flag.level == "alert" and flag.kind in _KINDS else ("•", FAINT)


def mark_of(label: str) -> tuple[str, str]:
    """The same, for what a person called a moment."""
    is_marker = any(label in markers for markers in MARKERS.values())
    return _KINDS.get("rupture" if is_marker else label, ("•", FAINT))
