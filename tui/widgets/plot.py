"""Measures over a session, one above another. Scales are fixed, so that noise looks like noise."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from detectors.trends import Series
from tui.widgets import palette
from tui.widgets.lines import Lines

LABEL_COLUMNS = 10
TALLEST_LANE = 4  # rows
MOST_AVERAGED = 8  # points to a dot, so that a long session draws as quickly as a short one
BRAILLE = 0x2800
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row from the top, then by column


class Lane(NamedTuple):
    """`low` is drawn at the bottom and `high` at the top. A scale that spans zero has a rule there."""

    name: str
    points: Series
    low: float
    high: float
    colour: str
    reading: str = "{:.1f}"  # how the latest value is written


class Plot(Lines):
    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(id)
        self.caption(title)
        self.add_class("-framed")
        self._lanes: Sequence[Lane] = ()
        self._turns = self._showings = 0

    def show(self, lanes: Sequence[Lane], turns: int) -> None:
        """The width stands for that many turns. A lane with no points is left out."""
        self._lanes, self._turns = [lane for lane in lanes if lane.points], turns
        self._showings += 1
        self.redraw()

    def subject(self) -> Hashable:
        return self._showings

    def lines(self, width: int, height: int) -> list[Content]:
        if not self._lanes or width <= LABEL_COLUMNS:
            return [Content.styled("Not enough talk yet.", palette.FAINT)]
        rows = min(max(height // len(self._lanes), 1), TALLEST_LANE)
        return [line for lane in self._lanes for line in labelled(lane, self._turns, width, rows)]


def labelled(lane: Lane, turns: int, width: int, rows: int) -> Iterator[Content]:
    """The name and the latest value, then the curve from column LABEL_COLUMNS."""
    reading = lane.reading.format(lane.points[-1].value) if lane.points else ""
    labels = [(lane.name, lane.colour), (reading, palette.FAINT), *[("", "")] * rows]
    for (label, colour), line in zip(labels, curve(lane, turns, width - LABEL_COLUMNS, rows), strict=False):
        yield Content.assemble((f"{label:{LABEL_COLUMNS}}", colour), line)


def curve(lane: Lane, turns: int, columns: int, rows: int) -> list[Content]:
    cells = [[0] * columns for _ in range(rows)]
    last = None
    for x, value in enumerate(_resampled(lane.points, turns, 2 * columns)):
        if value is not None:
            y = _depth(value, lane, 4 * rows)
            # The dots between this one and the last keep a steep line unbroken.
            for dot in (y,) if last is None else (y, *range(min(y, last) + 1, max(y, last))):
                cells[dot // 4][x // 2] |= DOTS[dot % 4][x % 2]
            last = y
    lines = ["".join(chr(BRAILLE + cell) if cell else " " for cell in row) for row in cells]
    if lane.low < 0 < lane.high:
        row, dot = divmod(_depth(0, lane, 4 * rows), 4)
        ruled = Content.styled(lines[row].replace(" ", chr(BRAILLE + DOTS[dot][0])), palette.RULE)
        drawn = [Content.styled(line, lane.colour) for line in lines]
        drawn[row] = ruled.add_spans(Content(lines[row]).highlight_regex(r"\S+", style=lane.colour).spans)
        return drawn
    return [Content.styled(line, lane.colour) for line in lines]


def sparkline(values: Sequence[float], low: float, high: float) -> str:
    """A character for each value. It stops short of the line above."""
    return "".join("▁▂▃▄▅▆"[min(max(int(6 * (value - low) / (high - low)), 0), 5)] for value in values)


def _depth(value: float, lane: Lane, dots: int) -> int:
    return min(max(int(dots * (lane.high - value) / (lane.high - lane.low)), 0), dots - 1)


def _resampled(points: Series, turns: int, count: int) -> Iterator[float | None]:
    """The mean of the points under each dot, or else the line between its neighbours. None before the first."""
    step, start = max(turns, 1) / max(count, 1), 0
    for x in range(count):
        edge = (x + 1) * step - 0.5  # a turn's point lies in the middle of its share of the width
        end = bisect_left(points, (edge,), start)
        if under := points[start : end : 1 + (end - start) // MOST_AVERAGED]:
            yield sum([point.value for point in under]) / len(under)
        elif 0 < start < len(points):
            (left, before), (right, after) = points[start - 1 : start + 1]
            yield before + (after - before) * (edge - left) / (right - left)
        else:
            yield None
        start = end
