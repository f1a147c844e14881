"""The whole transcript, with a cursor on one turn. Drawn line by line, so that a long session stays quick."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from detectors.events import ScoredTurn
from detectors.history import History
from tui.review.cards import faint, speech, when

MARGIN = 9  # columns, for the cursor and the time

Asides = dict[int, list[Text]]  # what is written under each turn


class TurnList(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("home", "go_to(0)", show=False),
        Binding("end", "go_to(-1)", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__(id="transcript")
        self.turn, self._opening = 0, False
        self._history = History()
        self._asides: Asides = {}
        self._wrapped: dict[int, tuple[tuple[ScoredTurn, list[Text], int], list[Text]]] = {}
        self._tops = [0]  # each turn's first line, then the end

    def show(self, history: History, asides: Asides) -> None:
        self._history, self._asides = history, asides
        self.on_resize()

    def on_show(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        width = self.scrollable_content_region.width - MARGIN
        if width > 0:  # not while it is hidden
            self._tops = [0, *accumulate(len(self._wrap(turn, width)) for turn in self._history.turns)]
            self.virtual_size = Size(width + MARGIN, self._tops[-1])
            self.call_after_refresh(self._settle)

    def open_at(self, turn: int) -> None:
        """For when it is next shown: that turn, with what led up to it above."""
        self.turn, self._opening = turn, True

    def _settle(self) -> None:
        if self._opening and self.turn < len(self._tops):
            self._opening = False
            self.scroll_to(y=self._tops[self.turn] - self.size.height // 3, animate=False, immediate=True)
        self.action_go_to(self.turn)

    def action_go_to(self, turn: int) -> None:
        if count := len(self._history.turns):
            self.turn = min(turn, count - 1) % count
        if self.turn + 1 < len(self._tops):  # a key may come before the first layout
            top, end = self._tops[self.turn : self.turn + 2]
            height = min(end - top, self.scrollable_content_region.height)
            self.scroll_to_region(Region(0, top, 1, height), animate=False, immediate=True)
            self.refresh()
            self.post_message(self.Moved())

    def action_step(self, by: int) -> None:
        end = self._tops[min(self.turn + 1, len(self._tops) - 1)]
        if by > 0 and self.size.height and end > self.scroll_offset.y + self.size.height:
            self.scroll_relative(y=self.size.height // 2, animate=False, immediate=True)  # more of this turn
        else:
            self.action_go_to(max(self.turn + by, 0))

    def leaf(self, by: int) -> None:
        """A page on, or back."""
        self.scroll_relative(y=by * self.size.height, animate=False, immediate=True)
        at_end = by > 0 and self.scroll_offset.y >= self.max_scroll_y
        self.action_go_to(-1 if at_end else bisect_right(self._tops, self.scroll_offset.y - 1))

    def on_click(self, click: events.Click) -> None:
        if offset := click.get_content_offset(self):
            self.action_go_to(bisect_right(self._tops, self.scroll_offset.y + offset.y) - 1)

    def render_line(self, y: int) -> Strip:
        at, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        if at >= self._tops[-1]:
            return Strip.blank(width, self.rich_style)
        turn = bisect_right(self._tops, at) - 1
        line = at - self._tops[turn]
        time = f"{'' if line else when(self._history, turn):>{MARGIN - 2}}"
        margin = Text.assemble((time, "reverse"), "▌ ") if turn == self.turn else faint(f"{time}  ")
        text = Text.assemble(margin, self._wrapped[turn][1][line])
        return Strip(text.render(self.app.console)).crop_extend(0, width, None).apply_style(self.rich_style)

    def _wrap(self, turn: ScoredTurn, width: int) -> list[Text]:
        look = turn, self._asides.get(turn.turn, []), width
        if turn.turn not in self._wrapped or self._wrapped[turn.turn][0] != look:
            texts: Iterable[Text] = (speech(turn), *look[1])
            self._wrapped[turn.turn] = (
                look,
                [line for one in texts for line in one.wrap(self.app.console, width)],
            )
        return self._wrapped[turn.turn][1]
