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
    """The closest fit first, and the plain reserve last."""
    for topic in moment.topics:
        fitted = []
        for move in MOVES.get(topic, {}).get(type, ()):
            with suppress(KeyError):  # it needs words that the client did not give
                fitted.append(move.format_map(moment.slots))
        yield from (fitted[(moment.rotation + n) % len(fitted)] for n in range(len(fitted)))


def propose(detectors: Detectors, moment: Moment, type: str) -> Candidate | None:
    passed = (text for text in wordings(moment, type) if not failures(detectors, text))
    return next((Candidate(type, text) for text in passed), None)
