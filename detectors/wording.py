"""Alerts and times in plain words, for every screen and page."""

from detectors.events import Flag, Quote
from detectors.labels import Label

# What a person may call a moment, and what each name means.
LABELS: dict[Label, str] = {
    "rupture": "client and therapist stop working together",
    "minimal": "withdrawal: a clipped reply where more was invited",
    "denial": "withdrawal: denying a feeling to close the subject",
    "giveup": "withdrawal: giving up on the work",
    "avoid": "withdrawal: leaving the subject",
    "appease": "withdrawal: agreeing without meaning it",
    "therapist": "confrontation: a complaint about the therapist",
    "method": "confrontation: a complaint about the work",
    "pushback": "confrontation: rejecting what was said, with an edge",
    "control": "confrontation: pressing or directing the therapist",
    "interpolation": "giving the client a feeling that they never expressed",
    "risk": "a sign of danger to the client or to somebody else",
    "collusion": "going along with a harmful plan or a distorted belief",
    "premature_advice": "answering a feeling with a fix",
}
STATUS = {
    "open": "open",
    "repair_attempted": "repair attempted",
    "mended": "mended",
    "left_open": "left open",
    "escalated": "grew into an alert",
    "awaiting_reply": "the client has not replied yet",
    "corrected": "the client corrected it",
    "went_along": "the client went along with it",
    "not_answered": "the client did not answer it",
    "awaiting_therapist": "the therapist has not replied yet",
    "taken_up": "the therapist took it up",
    "not_taken_up": "the therapist may not have taken it up",
}
REPAIRS = {
    "invite": "invited",
    "validate": "validated",
    "own": "owned their part",
    "explain": "explained",
    "adjust": "changed course",
}


def clock(seconds: float | None) -> str:
    return "" if seconds is None else f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def title(flag: Flag) -> str:
    name = flag.kind.replace("_", " ")
    shown = name.upper() if flag.level == "alert" else f"note: {name}"
    return f"{shown} ({flag.subtype})" if flag.subtype else shown


def aside(flag: Flag, said: Quote) -> str:
    """Why a quote from before the flagged turn is there, where that is not obvious."""
    if said.turn == flag.trigger:
        return " (may have set it off)"
    return " (nearest own words)" if flag.kind == "interpolation" and said.turn < flag.turn else ""


def outcome(flag: Flag) -> str:
    status = STATUS.get(flag.status or "", "")
    repairs = ", ".join(REPAIRS.get(move, move) for move in flag.repairs)
    return f"{status} (therapist {repairs})" if repairs else status
