"""The one horizontal scale that the timeline and every plot share."""

from collections.abc import Sequence

from detectors.events import ScoredTurn
from detectors.wording import clock
from live.archive.export.spans import spans

LEFT, RIGHT = 84, 780  # in the drawings' own units, of 800
MOST_TICKS = 8
TICK_SECONDS = (5, 10, 30, 60, 120, 300, 600, 1200, 1800, 3600)
TICK_TURNS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class Axis:
    """Time; or where the transcript has none, words spoken."""

    def __init__(self, turns: Sequence[ScoredTurn]) -> None:
        self._spans = spans(turns)
        self._length = max((span.end for span in self._spans), default=1)
        self.seconds = self._length // 1000 if any(turn.start is not None for turn in turns) else None

    def start(self, turn: int) -> float:
        return self._at(self._spans[turn].start)

    def end(self, turn: int) -> float:
        return self._at(self._spans[turn].end)

    def middle(self, turn: int) -> float:
        return self._at(sum(self._spans[turn]) / 2)

    def ticks(self) -> list[tuple[float, str]]:
        if self.seconds is not None:
            return [(self._at(at * 1000), clock(at)) for at in _steps(self.seconds, TICK_SECONDS)]
        turns = _steps(len(self._spans), TICK_TURNS)[1:]
        return [(self.middle(turn - 1), str(turn)) for turn in turns]

    def _at(self, milliseconds: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * milliseconds / self._length, 1)


def _steps(last: int, round_steps: Sequence[int]) -> range:
    step = next((step for step in round_steps if last <= step * MOST_TICKS), last // MOST_TICKS)
    return range(0, last + 1, step)
