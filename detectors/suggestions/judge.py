"""Which type of reply suits the moment, and why. Rules say what is allowed; a fitted model picks among that."""

from collections.abc import Collection, Mapping
from statistics import fmean
from typing import NamedTuple

from detectors import policy
from detectors.calibration import Features, Linear
from detectors.history import History
from detectors.suggestions.circumstances import IN_WORDS, LISTEN, breaks_off, circumstances
from detectors.suggestions.moment import Moment, Situation
from detectors.suggestions.proposers import PROPOSERS

Habits = Mapping[str, Linear]  # by move: its log odds of being what a good therapist does next

PRESENT = 0.5  # a weaker circumstance is not given as a reason
ALLOWED: dict[Situation, dict[str, str]] = {
    "risk": {"exploratory": "After a possible risk sign, ask about it directly before anything else."},
    "rupture": {
        "supportive": "In a rupture, validate the reaction and own your part before any advice or interpretation.",
        "exploratory": "In a rupture, invite the client to say what is wrong before any advice or interpretation.",
    },
    "interpolation": {
        "supportive": "The feeling was the therapist's word, so own that and take it back.",
        "exploratory": "The feeling was the therapist's word, so ask the client for their own.",
    },
    "collusion": {
        "supportive": "Step back from agreeing, while still taking the client seriously.",
        "exploratory": "Step back from agreeing, and look at it together without arguing.",
    },
    "premature_advice": {
        "supportive": "The fix came before the feeling was heard, so acknowledge that first.",
        "exploratory": "The fix came before the feeling was heard, so go back and ask.",
    },
}
USUALLY = {
    "supportive": "reflect or affirm",
    "directive": "inform or give direction",
    "exploratory": "ask",
    "meaning": "offer a link",
    LISTEN: "say nothing yet",
}
LEAST_RELIABLE = "Meaning-making is the least reliable type."
NOTHING_PASSED = "No suitable wording passed the checks, so use your own."


class Choice(NamedTuple):
    type: str | None  # None is "say nothing yet"
    why: str


def allowed(history: History, moment: Moment) -> tuple[str, ...]:
    """The moves that any judge may pick from."""
    if moment.situation == "ordinary":
        return (*PROPOSERS, LISTEN)
    if moment.situation == "rupture" and _reason_to_wait(history):
        return (LISTEN,)
    return tuple(ALLOWED[moment.situation])


def choose(habits: Habits, history: History, moment: Moment, offered: Collection[str]) -> Choice:
    moves, reasons = allowed(history, moment), ALLOWED.get(moment.situation, {})
    if moves == (LISTEN,):
        return Choice(None, _reason_to_wait(history))
    seen = circumstances(history.turns)
    ranked = sorted(moves, key=lambda move: -habits[move].value(seen))
    best = next((move for move in ranked if move in offered or move == LISTEN), None)
    if best is None:
        return Choice(None, f"{reasons[ranked[0]]} {NOTHING_PASSED}")
    return choice_of(best, reasons.get(best) or _habit(habits, seen, best))


def choice_of(move: str, why: str) -> Choice:
    return Choice(None if move == LISTEN else move, f"{why} {LEAST_RELIABLE}" if move == "meaning" else why)


def _reason_to_wait(history: History) -> str:
    for last in history.turns[-1:]:
        if last.role == "client" and breaks_off(last.text):
            return "The client broke off and may have more to say, so leave room before repairing."
        if last.role == "therapist" and last.signals.get("repair_invite", 0.0) >= policy.REPAIR:
            return "The therapist has just invited the client to speak, so wait for the answer."
    return ""


def _habit(habits: Habits, seen: Features, move: str) -> str:
    def pull(name: str) -> float:
        usual = fmean(habit.weights.get(name, 0.0) for habit in habits.values())
        return (habits[move].weights.get(name, 0.0) - usual) * seen[name]

    reasons = [name for name in IN_WORDS if seen.get(name, 0.0) >= PRESENT and pull(name) > 0]
    when = f"When {IN_WORDS[max(reasons, key=pull)]}, as here" if reasons else "At a moment like this"
    return f"{when}, good therapists tend to {USUALLY[move]}."
