"""The four proposers. Each offers the first of its wordings that passes the checks."""

from collections.abc import Iterator
from contextlib import suppress

from detectors.events import Candidate
from detectors.session import Detectors
from detectors.suggestions.checks import failures
from detectors.suggestions.moment import Moment
from detectors.suggestions.moves import MOVES

PROPOSERS = ("supportive", "directive", "exploratory", "meaning")


def wordings(moment: Moment, type: str) -> Iterator[str]:
    """The closest fit first, and the plain reserve last. Each moment of a kind starts one wording further on."""
    for topic in moment.topics:
        moves = MOVES.get(topic, {}).get(type, ())
        fitted = []
        for move in (move for move in moves if "{" in move):
            with suppress(KeyError):  # it needs words that the client did not give
                fitted.append(move.format_map(moment.slots))
        plain = _rotated([move for move in moves if "{" not in move], moment.seed)
        yield from _rotated(fitted + plain, moment.earlier)


def _rotated(texts: list[str], by: int) -> list[str]:
    return [texts[(by + n) % len(texts)] for n in range(len(texts))]


def propose(detectors: Detectors, moment: Moment, type: str) -> Candidate | None:
    passed = (text for text in wordings(moment, type) if not failures(detectors, text))
    return next((Candidate(type, text) for text in passed), None)
