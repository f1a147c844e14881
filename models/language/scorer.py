"""The endpoint as a scorer: it rates each turn on our scales, and the built-in scorer reads the rest."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal

from msgspec import defstruct, to_builtins

from detectors import labels
from detectors.labels import Role
from detectors.needs import Reading, Scorer
from models.language.endpoint import Endpoint, EndpointError
from models.language.excerpt import MOST_TURNS, excerpt

Chances = Mapping[str, Mapping[str, float]]

GIVE_UP_AFTER = 5  # failures in a row
DISCLOSURE = """Rate the last turn of the transcript, which is the client's. Give each scale as 0, 1 or 2.
disclosure: 0 none; 1 personal facts, habits or opinions; 2 private feelings, fears, shame or painful history."""
EMOTIONS = """
anger, contempt, disgust, enjoyment, fear, sadness, surprise, anxiety: the client's own emotion. 0 absent or denied; \
1 mild or implied; 2 plain and strong. Guilt, shame, hurt and loneliness are sadness; irritation is anger; worry and \
stress are anxiety; hope, pride and relief are enjoyment."""
THERAPIST = """Rate the last turn of the transcript, which is the therapist's.
type, its main move: "supportive" (affirms, validates, reflects), "directive" (advises, informs, instructs), \
"exploratory" (asks or invites), "meaning" (links, reframes, interprets) or "other" (greetings, logistics, mm-hmm).
empathy: 0 none; 1 warmth, a stock phrase or a plain restatement; 2 specific, accurate understanding of this client.
exploration: 0 none; 1 a factual, closed or generic question; 2 an open, specific invitation to go further."""


class _Question:
    def __init__(self, instructions: str, *scales: str) -> None:
        self.instructions, self.scales = instructions, scales
        fields = [(name, Literal[labels.TYPES] if name == "type" else Literal[0, 1, 2]) for name in scales]
        self.shape = defstruct("Rating", fields, forbid_unknown_fields=True)


_OF_THERAPIST = _Question(THERAPIST, "type", "empathy", "exploration")
_OF_CLIENT = _Question(DISCLOSURE + EMOTIONS, "disclosure", *labels.EMOTIONS)
_OF_DISCLOSURE = _Question(DISCLOSURE, "disclosure")


def _question(role: Role, built_in: Reading) -> _Question:
    """Where emotion scoring is switched off, the built-in reading has none, and none is asked for."""
    if role == "therapist":
        return _OF_THERAPIST
    return _OF_CLIENT if built_in.chances.keys() >= set(labels.EMOTIONS) else _OF_DISCLOSURE


class _OnDemand(dict[str, Mapping[str, float]]):
    """Many turns are read again only as context, and must not cost a request."""

    def __init__(self, known: Chances, rest: Callable[[], Chances]) -> None:
        super().__init__(known)
        self._rest = rest

    def __missing__(self, head: str) -> Mapping[str, float]:
        rest = self._rest()
        self.update(rest)
        return rest[head]


class EndpointScorer:
    """A turn that the endpoint fails to rate keeps its built-in scores, and `on_miss` is told why."""

    def __init__(self, endpoint: Endpoint, built_in: Scorer, on_miss: Callable[[str], None]) -> None:
        self._endpoint, self._built_in, self._on_miss = endpoint, built_in, on_miss
        self._failures = 0

    def read(self, role: Role, text: str, after: Any = None) -> Reading:
        memory, earlier = after or (None, ())
        reading, turns = self._built_in.read(role, text, memory), (*earlier, (role, text))[-MOST_TURNS:]
        question = _question(role, reading)
        known = {head: own for head, own in reading.chances.items() if head not in question.scales}
        chances = _OnDemand(known, lambda: self._rate(question, turns) or reading.chances)
        return replace(reading, chances=chances, context=(reading.context, turns))

    def _rate(self, question: _Question, turns: tuple[tuple[str, str], ...]) -> Chances:
        try:
            rating = self._endpoint.ask(question.instructions, {"transcript": excerpt(turns)}, question.shape)
        except EndpointError as error:
            self._failures += 1
            if self._failures >= GIVE_UP_AFTER:
                raise EndpointError(f"{error}; giving up after {GIVE_UP_AFTER} turns in a row") from None
            self._on_miss(f"{error}, so a turn keeps its built-in scores")
            return {}
        self._failures = 0
        return {name: _as_chances(given) for name, given in to_builtins(rating).items()}


def _as_chances(given: str | int) -> dict[str, float]:
    if isinstance(given, str):
        return {type: float(type == given) for type in labels.TYPES}
    return {"1": float(given >= 1), "2": float(given >= 2)}
