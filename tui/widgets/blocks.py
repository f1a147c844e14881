"""Columns to scroll through. Only what is in view is ever laid out, so a long one is as quick as a short one."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice

from textual import events
from textual.content import Content

from tui.widgets.lines import Lines
from tui.widgets.text import button, dotted, fitted, wrapped

Place = tuple[int, int]  # a block, and a line of it
LayOut = Callable[[int, int], list[Content]]  # a block's lines, from its number and the width
WHEEL_LINES = 3
WIDEST_SHEET = 110  # columns; a longer line is hard to read


class Blocks(Lines):
    """A block is one line or more: a turn, a paragraph, an entry in a list."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.count = 0
        self.top: Place = (0, 0)
        self.shown: list[Place] = []
        self._lay_out: LayOut = lambda number, width: []
        self._laid_out: dict[tuple[int, int], list[Content]] = {}

    def fill(self, count: int, lay_out: LayOut) -> None:
        self.count, self._lay_out, self._laid_out, self.shown = count, lay_out, {}, []

    def block(self, number: int) -> list[Content]:
        if (key := (number, self.drawn_size.width)) not in self._laid_out:
            self._laid_out[key] = self._lay_out(*key)
        return self._laid_out[key]

    def onward(self, place: Place) -> Iterator[Place]:
        first, skipped = place
        for number in range(first, self.count):
            yield from (
                (number, line) for line in range(skipped * (number == first), len(self.block(number)))
            )

    def back(self, place: Place, lines: int) -> Place:
        number, line = place[0], place[1] - lines
        while line < 0 < number:
            number -= 1
            line += len(self.block(number))
        return number, max(line, 0)

    def moved(self, place: Place, lines: int) -> Place:
        return self.back(place, -lines) if lines < 0 else [place, *islice(self.onward(place), lines + 1)][-1]

    def settle(self, height: int) -> None:
        """Works out what is `shown` from the `top`, leaving no gap at the end."""
        self.shown = list(islice(self.onward(self.top), height))
        if len(self.shown) < height:
            self.top = self.back((self.count, 0), height)
            self.shown = list(self.onward(self.top))

    def bring_in(self, number: int, height: int) -> None:
        """Scrolls as little as will show that block, or the start of it."""
        self.top = min(max(self.top, self.back((number + 1, 0), height)), (number, 0))

    @property
    def at_end(self) -> bool:
        return not self.shown or not list(islice(self.onward(self.shown[-1]), 1, 2))

    def slide(self, lines: int) -> None:
        if self.shown:
            self.top = self.moved(self.top, lines)
            self.redraw()

    def leaf(self, pages: int) -> None:
        self.slide(pages * max(self.drawn_size.height - 1, 1))

    def on_mouse_scroll_up(self) -> None:
        self.slide(-WHEEL_LINES)

    def on_mouse_scroll_down(self) -> None:
        self.slide(WHEEL_LINES)


class Sheet(Blocks):
    """Paragraphs to read. Its border says when there is more."""

    def __init__(self, title: str = "", hint: Content | str = "") -> None:
        super().__init__()
        self._title, self._hint = title, hint
        self._paragraphs: Sequence[Content] = ()

    def show(self, paragraphs: Sequence[Content], from_top: bool = True) -> None:
        """Without `from_top` it keeps its place, unless that would hide something just added."""
        before, self._paragraphs = self._paragraphs, paragraphs
        self._fill(len(paragraphs), lambda number: [paragraphs[number]])
        if from_top:
            self.top = 0, 0
        elif before and len(paragraphs) > len(before) and self.drawn_size:
            added = (n for n, one in enumerate(paragraphs) if one not in before)
            self.bring_in(max(added, default=self.count - 1), self.drawn_size.height)
        self.redraw()

    def show_parts(self, count: int, part: Callable[[int], Iterable[Content]]) -> None:
        """For a long page: a part's paragraphs are made only when it comes into view."""
        self._fill(count, part)
        self.redraw()

    def _fill(self, count: int, part: Callable[[int], Iterable[Content]]) -> None:
        self.fill(count, lambda number, width: wrapped(part(number), min(width, WIDEST_SHEET)))

    def subject(self) -> Hashable:
        return self._lay_out, self.top

    def lines(self, width: int, height: int) -> list[Content]:
        self.settle(height)
        earlier = button("PgUp", "back", "leaf(-1)", on="") if self.top > (0, 0) else ""
        later = "" if self.at_end else button("PgDn", "more", "leaf(1)", on="")
        self.caption(self._title, dotted(earlier, later, self._hint))
        return [self.block(number)[line] for number, line in self.shown]

    def action_leaf(self, pages: int) -> None:
        self.leaf(pages)


class Picker(Blocks):
    """With a cursor on one block."""

    def __init__(
        self,
        title: str = "",
        on_move: Callable[[], None] = lambda: None,
        on_pick: Callable[[], None] | None = None,
        id: str | None = None,
    ) -> None:
        """`on_move` hears of the wheel and of paging, and `on_pick`, or else `on_move`, of a click."""
        super().__init__(id)
        self.cursor, self.lit = 0, True
        self._title, self._on_move, self._on_pick = title, on_move, on_pick or on_move
        self._seeking = self._centring = False

    def show(self, count: int, lay_out: LayOut) -> None:
        self.fill(count, lambda number, width: lay_out(number, width - 1))
        self.cursor = max(min(self.cursor, count - 1), 0)
        if not self._seeking and self.top <= (self.cursor, 0):  # its block may have grown out of sight
            self._seeking, self._centring = True, False
        self.redraw()

    def go_to(self, number: int, centre: bool = False) -> None:
        """With `centre`, what led up to it is shown above."""
        self.cursor, self._seeking, self._centring = max(min(number, self.count - 1), 0), True, centre
        self.redraw()

    def step(self, by: int) -> None:
        if by > 0 and self.shown and self.shown[-1] < (self.cursor, len(self.block(self.cursor)) - 1):
            self.slide(self.drawn_size.height // 2)  # there is more of this one
        else:
            self.go_to(self.cursor + by)

    def slide(self, lines: int) -> None:
        """The cursor comes along, and at either end goes all the way."""
        if not self.shown:
            return
        if self.at_end if lines > 0 else self.top == (0, 0):
            self.cursor = self.count - 1 if lines > 0 else 0
        else:
            self.top = self.moved(self.top, lines)
            self.settle(self.drawn_size.height)
            self.cursor = min(max(self.cursor, self.shown[0][0]), self.shown[-1][0])
        self.redraw()
        self._on_move()

    def subject(self) -> Hashable:
        return self._lay_out, self.top, self.cursor, self.lit, self._seeking

    def lines(self, width: int, height: int) -> Iterator[Content]:
        if self._seeking and self.count:
            if self._centring:
                self.top = self.back((self.cursor, 0), height // 3)
            self.bring_in(self.cursor, height)
            self._seeking = False
        self.settle(height)
        all_shown = self.top == (0, 0) and self.at_end
        self.caption(self._title, "" if all_shown else f"{self.cursor + 1} of {self.count}")
        for number, at in self.shown:
            line = self.block(number)[at]
            if number == self.cursor and self.lit:
                yield (Content.styled("▌", "$primary") + fitted(line, width - 1)).stylize_before("on $panel")
            else:
                yield line.pad_left(1)

    def on_click(self, click: events.Click) -> None:
        if (at := click.get_content_offset(self)) is not None and at.y < len(self.shown):
            self.cursor = self.shown[at.y][0]
            self.redraw()
            self._on_pick()
