"""Colours, and the marks that say the same without colour."""

from detectors.events import Flag

ROLES = {"therapist": "#6cb6ff", "client": "#8ddb8c", "other": "#aaaaaa"}
FAINT = "#9aa3ad"
DANGER = "#ff6b6b"
_KINDS = {
    "risk": ("‼", DANGER),
    "rupture": ("▲", "#ffb454"),
    "interpolation": ("◆", "#dcaaff"),
    "collusion": ("■", "#ff8fab"),
}


def mark(flag: Flag) -> tuple[str, str]:
    """A symbol and its colour."""
    return _KINDS[flag.kind] if flag.level == "alert" and flag.kind in _KINDS else ("•", FAINT)
