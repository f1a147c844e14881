"""Suggestions for a moment, built in or from a language model; and that model as a kit's scorer."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache

import msgspec

from detectors import words
from detectors.calibration import Linear
from detectors.events import Candidate, Flag, Speech, Suggestion
from detectors.session import Detectors
from detectors.suggestions import judge
from detectors.suggestions.checks import failures
from detectors.suggestions.circumstances import LISTEN
from detectors.suggestions.moment import Moment, moment_of
from detectors.suggestions.proposers import PROPOSERS, propose
from live.pipeline.kit import Kit
from models.language import prompts
from models.language.endpoint import Endpoint, EndpointError, UnusableAnswer
from models.language.excerpt import MOST_TURNS
from models.language.scorer import EndpointScorer
from models.runtime import WEIGHTS


@cache
def habits() -> judge.Habits:
    return msgspec.json.decode((WEIGHTS / "judge.json").read_bytes(), type=dict[str, Linear])


def built_in(detectors: Detectors, alert: Flag | None) -> Suggestion:
    """With no alert it answers the moment as it stands, and the suggestion's `alert` is empty."""
    moment = moment_of(detectors.history, alert)
    candidates = _completed(detectors, moment, ())
    choice = judge.choose(habits(), detectors.history, moment, [one.type for one in candidates])
    return Suggestion(alert.id if alert else "", candidates, *choice, "built_in")


def from_endpoint(endpoint: Endpoint, detectors: Detectors, alert: Flag | None) -> Suggestion:
    """Blocks for up to five requests, so a live session must call it aside, with detectors of its own."""
    informed = _having_heard(detectors, alert)
    history, moment = informed.history, moment_of(informed.history, alert)
    try:
        written = _written(endpoint, informed, moment)
    except EndpointError as error:
        fallback = built_in(detectors, alert)
        return msgspec.structs.replace(fallback, why=f"{fallback.why} These are built-in moves: {error}.")
    candidates = _completed(informed, moment, written)
    offered = [one.type for one in candidates]
    choice = judge.choose(habits(), history, moment, offered)
    moves = [move for move in judge.allowed(history, moment) if move in (*offered, LISTEN)]
    if len(moves) > 1:
        with suppress(EndpointError):
            choice = judge.choice_of(*prompts.judge(endpoint, history, moment, candidates, moves))
    return Suggestion(alert.id if alert else "", candidates, *choice, "language_model")


def scored_by(endpoint: Endpoint, kit: Kit, on_miss: Callable[[str], None]) -> Kit:
    """For finished sessions only: every turn waits for the endpoint."""
    text = replace(kit.text, scorer=EndpointScorer(endpoint, kit.text.scorer, on_miss))
    return replace(kit, text=text, versions=kit.versions | {"scales": endpoint.model or "language model"})


def _completed(detectors: Detectors, moment: Moment, written: Iterable[Candidate]) -> tuple[Candidate, ...]:
    given = {one.type: one for one in written}
    return tuple(filter(None, (given.get(type) or propose(detectors, moment, type) for type in PROPOSERS)))


def _written(endpoint: Endpoint, detectors: Detectors, moment: Moment) -> list[Candidate]:
    """The model's replies that pass the checks. Raises if there is none."""
    written, trouble = [], UnusableAnswer("none of the language model's replies passed the checks")
    # A weak model hands back a line of the transcript, or one reply for every type.
    heard = {words.plain(turn.text) for turn in detectors.history.turns[-MOST_TURNS:]}
    for type in PROPOSERS:
        if (moment.situation, type) == ("risk", "exploratory"):
            continue  # no check can tell that a question about risk is direct enough, so it is always ours
        try:
            candidate = prompts.propose(endpoint, detectors.history, moment, type)
        except UnusableAnswer as error:
            trouble = error
        else:
            if words.plain(candidate.text) not in heard and not failures(detectors, candidate.text):
                written.append(candidate)
            heard.add(words.plain(candidate.text))
    if not written:
        raise trouble
    return written


def _having_heard(detectors: Detectors, alert: Flag | None) -> Detectors:
    """A risk alert can come in mid-turn, and collusion cannot be checked without the words."""
    now = len(detectors.history.turns)
    if not alert or alert.kind != "risk" or alert.turn < now:
        return detectors
    informed = detectors.before(now)
    informed.turn(Speech(now, "client", "client", None, None, " ".join(q.quote for q in alert.evidence)))
    return informed
