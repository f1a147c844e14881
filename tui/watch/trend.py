"""A small chart of one measure over the session, on a fixed scale so that noise looks like noise."""

from collections.abc import Sequence
from statistics import fmean

from rich.text import Text
from textual.widget import Widget

from tui.widgets import palette

EIGHTHS = " ▁▂▃▄▅▆▇█"
WIDEST_BAR = 4
CARRY = 0.4  # of the last point, into the next


class Trend(Widget):
    """`low` is drawn at the bottom and `high` at the top."""

    def __init__(self, title: str, low: float, high: float, colour: str) -> None:
        super().__init__()
        self.border_title = title
        self._low, self._high, self._colour = low, high, colour
        self._levels: list[float] = []

    def show(self, values: Sequence[float]) -> None:
        self._levels = []
        for value in values:
            level = min(max((value - self._low) / (self._high - self._low), 0.0), 1.0)
            self._levels.append(CARRY * self._levels[-1] + (1 - CARRY) * level if self._levels else level)
        self.refresh()

    def render(self) -> Text:
        (width, height), count = self.content_size, len(self._levels)
        if not count or not width:
            return Text("Not enough talk yet.", palette.FAINT)
        columns = min(width, count * WIDEST_BAR)
        spans = ((n * count // columns, (n + 1) * count // columns) for n in range(columns))
        tops = [1 + round(fmean(self._levels[a : max(b, a + 1)]) * (8 * height - 1)) for a, b in spans]
        rows = (
            "".join(EIGHTHS[min(max(top - 8 * row, 0), 8)] for top in tops) for row in reversed(range(height))
        )
        return Text("\n".join(rows), self._colour, no_wrap=True)
