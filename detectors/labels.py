"""The names that labels, scores and events share. docs/events.md defines them."""

from typing import Literal

Role = Literal["therapist", "client", "other"]
Kind = Literal["rupture", "interpolation", "risk", "collusion", "premature_advice"]
Marker = Literal[
    "minimal", "denial", "giveup", "avoid", "appease", "therapist", "method", "pushback", "control"
]
Label = Literal[Kind, Marker]  # what a person may call a moment
Use = Literal["listening", "audio", "research"]  # each needs its own consent

EMOTIONS = ("anger", "contempt", "disgust", "enjoyment", "fear", "sadness", "surprise", "anxiety")
EMOTIONS_OFF = {"emotions": "off"}  # among the `models` of `session_started`
ALLIANCE = ("task", "bond", "goal")
RATINGS = ("rapport", *ALLIANCE)
MARKERS = {
    "withdrawal": ("minimal", "denial", "giveup", "avoid", "appease"),
    "confrontation": ("therapist", "method", "pushback", "control"),
}
RISKS = ("self", "other", "abuse", "reality")
MISSTEPS = ("advice", "dismiss", "judge", "collude", "risk")
REPAIRS = ("invite", "validate", "own", "explain", "adjust")
TYPES = ("supportive", "directive", "exploratory", "meaning", "other")
SOUND_GRADES = ("stated", "implied", "asked")
INTERPOLATED_GRADES = ("unsupported", "imposed")
