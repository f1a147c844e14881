"""A session's series to plot. Only new and revised turns are measured, so a long session costs no more."""

from bisect import bisect_left
from collections import defaultdict

from detectors import labels, trends
from detectors.alliance import leaning
from detectors.history import History
from detectors.trends import Point, Series

LOOK_BACK_TURNS = 40  # enough to fill every smoothing window
SMOOTHED_OVER = 2  # of one speaker's turns: more would flatten a rupture


class Measures:
    def __init__(self) -> None:
        self._series: dict[str, Series] = defaultdict(list)
        self._done = 0  # turns

    def forget(self, turn: int) -> None:
        """That turn has changed."""
        self._done = min(self._done, turn)

    def of(self, history: History) -> dict[str, Series]:
        """By name. One that was never scored is empty."""
        if self._done < len(history.turns):
            first = (self._done,)
            for name, fresh in _measured(history, max(self._done - LOOK_BACK_TURNS, 0)).items():
                kept = self._series[name]
                kept[bisect_left(kept, first) :] = fresh[bisect_left(fresh, first) :]
            self._done = len(history.turns)
        return self._series


def _measured(history: History, start: int) -> dict[str, Series]:
    turns = history.turns[start:]
    noisy = trends.trajectory(turns)
    noisy["leaning"] = [Point(turn.turn, value) for turn in turns if (value := leaning(turn)) is not None]
    found = {name: trends.smoothed(series, SMOOTHED_OVER) for name, series in noisy.items()}
    found |= {f"{scale}_gap": trends.alliance(turns, scale)["gap"] for scale in labels.ALLIANCE}
    found |= {f"{role}_follows": series for role, series in trends.coordination(turns).items()}
    found["share"] = [Point(turn.turn, turn.timing.therapist_share) for turn in turns if turn.timing]
    rated = {turn.turn: history.ratings[turn.turn] for turn in turns if turn.turn in history.ratings}
    if history.summary:
        rated[turns[-1].turn] = history.summary.ratings
    return found | {name: [Point(at, own[name]) for at, own in rated.items()] for name in labels.RATINGS}
