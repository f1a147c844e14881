"""A client and a trainee over the course of therapy."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from detectors import labels
from detectors.alliance import both_spoke
from detectors.events import Flag
from detectors.history import History
from detectors.ruptures import UNFINISHED

_RUPTURE_LABELS = ("rupture", *(marker for markers in labels.MARKERS.values() for marker in markers))


@dataclass(frozen=True)
class Meeting:
    """A figure is None where the session had too little talk, or has not ended."""

    rapport: float | None
    cumulative_rapport: float | None  # the mean of the sessions up to this one
    coordination: dict[str, float | None]  # nCLiD, by who follows
    ruptures: int
    open_ruptures: list[Flag]


def course(sessions: Iterable[History]) -> list[Meeting]:
    """The oldest first."""
    meetings: list[Meeting] = []
    rapports: list[float] = []
    for history in sessions:
        summary = history.summary if both_spoke(history.turns) else None
        rapports += [summary.ratings["rapport"]] if summary else []
        followers = summary.coordination if summary else {}
        ruptures = [flag for flag in history.flags.values() if _counts_as_rupture(history, flag)]
        meetings.append(
            Meeting(
                rapports[-1] if summary else None,
                round(fmean(rapports), 2) if rapports else None,
                {role: followers.get(role, {}).get("nclid") for role in ("therapist", "client")},
                len(ruptures),
                [flag for flag in ruptures if flag.status in (*UNFINISHED, "left_open")],
            )
        )
    return meetings


def _counts_as_rupture(history: History, flag: Flag) -> bool:
    """A supervisor's verdict decides; without one, a faint sign does not count."""
    if flag.kind != "rupture":
        return False
    if verdict := history.desk.verdict(flag.id):
        return verdict.verdict == "confirmed" or verdict.label in _RUPTURE_LABELS
    return flag.level == "alert"
