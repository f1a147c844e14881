"""A start and an end for every turn, for the formats that cannot do without them."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from detectors.evaluation.tally import WORDS_AN_HOUR
from detectors.events import ScoredTurn

WORD = 3_600_000 // WORDS_AN_HOUR  # milliseconds
ESTIMATED = f"Times that the transcript lacks are estimated, at {WORDS_AN_HOUR // 60} words a minute."


class Span(NamedTuple):
    """In milliseconds."""

    start: int
    end: int


def spans(turns: Sequence[ScoredTurn]) -> list[Span]:
    """None is empty, and each starts after the one before it, so that sorting keeps their order."""
    found: list[Span] = []
    for turn, following in zip_longest(turns, turns[1:]):
        last = found[-1] if found else Span(-1, 0)
        start = last.end if turn.start is None else max(round(turn.start * 1000), last.start + 1)
        end = start + WORD * max(len(turn.text.split()), 1)
        if turn.end is not None:
            end = round(turn.end * 1000)
        elif following and following.start is not None:
            end = min(end, round(following.start * 1000))
        found.append(Span(start, max(end, start + 1)))
    return found


def are_estimated(turns: Sequence[ScoredTurn]) -> bool:
    return any(turn.start is None or turn.end is None for turn in turns)
