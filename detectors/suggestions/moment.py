"""What a reply must answer: the state of the session, and the words that a move may borrow."""

import zlib
from dataclasses import dataclass
from typing import Literal

from detectors import labels, policy, ruptures, words
from detectors.events import Flag
from detectors.history import History
from detectors.suggestions import echo

Situation = Literal[labels.Kind, "ordinary"]

LIKELY_RISK = (
    0.5  # more likely than not; a fainter sign has its own suggestion, and takes over no other alert's
)
MISSTEP_FRESH_TURNS = 2  # the misstep, and the client's answer to it
# Which sentence of a longer turn is worth repeating. Of a risk sign, a wrong one would be worse than none.
TELLING = {
    "confrontation": r"^(you|you're|this|these|that's not|i never|i didn't)\b",
    "withdrawal": r"\b(doesn't matter|no point|the point|fine|whatever|forget it|never mind|if you say so)\b",
    "ordinary": r"^(i|i'm|i've|i'd|my)( \S+){3}",
}


@dataclass(frozen=True)
class Moment:
    situation: Situation
    flag: Flag | None
    topics: tuple[str, ...]  # where in `MOVES` to look, the closest fit first
    slots: dict[str, str]  # only those that can be filled
    seed: int  # the same throughout a session
    earlier: int  # how many such moments it has had


def moment_of(history: History, alert: Flag | None) -> Moment:
    # In practice the flagged turn may be the very one that is being tried again.
    if alert and alert.kind != "risk" and alert.turn >= len(history.turns):
        alert = None
    flag, risk = alert or _unfinished(history), _open_risk(history)
    if risk and (not alert or (alert.kind != "risk" and risk.confidence >= LIKELY_RISK)):
        flag = risk
    topics = _topics(history, flag)
    last = "".join(turn.text for turn in history.recent("client", 2)[-1:])
    signs = [said.quote for said in flag.evidence if said.turn == _last_sign(flag)] if flag else []
    borrowed = "".join(signs[-1:]) if flag and flag.kind in ("risk", "rupture") else last
    slots = {
        "words": echo.sentence(borrowed, next((TELLING[t] for t in topics if t in TELLING), "")),
        "feeling": echo.feeling(last),
        "attributed": echo.sentence(flag.attributed or "", "") if flag else "",
    }
    filled = {name: text for name, text in slots.items() if text}
    seed = zlib.crc32("".join(turn.text for turn in history.turns[:1]).encode(errors="replace"))
    return Moment(flag.kind if flag else "ordinary", flag, topics, filled, seed, _earlier(history, flag))


def _last_sign(flag: Flag) -> int:
    return max((flag.turn, *flag.signs))


def _unanswered(history: History, flag: Flag) -> bool:
    """From the turns, since in review a flag's status tells what came later."""
    since = history.turns[_last_sign(flag) + 1 :]
    return all(turn.role != "therapist" or words.sounds_like_listening(turn.text) for turn in since)


def _recent(history: History, kind: labels.Kind, within: int) -> Flag | None:
    flag = history.latest(kind)
    if not flag or len(history.turns) - _last_sign(flag) > within:
        return None
    verdict = history.desk.verdict(flag.id)
    return None if verdict and verdict.verdict == "dismissed" else flag


def _open_risk(history: History) -> Flag | None:
    flag = _recent(history, "risk", policy.RISK_TAKE_UP_TURNS)
    return flag if flag and (flag.status == "not_taken_up" or _unanswered(history, flag)) else None


def _unfinished(history: History) -> Flag | None:
    flag = _recent(history, "rupture", policy.RUPTURE_EPISODE_TURNS)
    if flag and (
        _unanswered(history, flag) or (flag.level == "alert" and flag.status in ruptures.UNFINISHED)
    ):
        return flag
    missteps: tuple[labels.Kind, ...] = ("collusion", "interpolation", "premature_advice")
    return next(filter(None, (_recent(history, kind, MISSTEP_FRESH_TURNS) for kind in missteps)), None)


def _topics(history: History, flag: Flag | None) -> tuple[str, ...]:
    if not flag:
        return ("ordinary", "plain")
    if flag.kind == "risk":
        return (f"risk {flag.subtype}", "risk")
    if flag.kind != "rupture":
        return (flag.kind, "plain")
    # `marker` describes the turn that raised the alert, and talk may have moved on since.
    fitted = [
        (marker, family)
        for family, markers in labels.MARKERS.items()
        for marker in markers
        if marker == flag.marker and _unanswered(history, flag)
    ]
    return (*(fitted[0] if fitted else ()), "rupture", "plain")


def _earlier(history: History, flag: Flag | None) -> int:
    if not flag:
        return max(len(history.turns) // 2 - 1, 0)
    alike = (own for own in history.flags.values() if (own.kind, own.level) == (flag.kind, flag.level))
    return sum(own.turn < flag.turn for own in alike)
