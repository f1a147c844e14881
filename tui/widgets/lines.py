"""A widget that draws whole lines, and repaints only those that change. Textual's own would repaint them all."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import zip_longest

from rich.segment import Segment
from textual.content import Content, Span
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from tui.widgets import palette
from tui.widgets.text import wrapped

Line = tuple[str, tuple[Span, ...]]  # `Content` compares by its text alone
EMPTY: Line = "", ()


class Lines(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self.drawn_size = Size()  # `content_size` is looked up anew each time, which adds up
        self._drawn: list[Line] = []
        self._subject: Hashable = None
        self._captions = Content(), Content()
        self._overdue = False
        self._look: object = None
        self._strips: dict[Line, Strip] = {}

    def lines(self, width: int, height: int) -> Iterable[Content]:
        raise NotImplementedError

    def subject(self) -> Hashable:
        """What the lines depend on, so that they are not made again for nothing."""
        return object()

    def caption(self, title: str, subtitle: Content | str = "") -> None:
        """For its border, if its styles give it one."""
        if (captions := (Content(title), Content.assemble(subtitle))) != self._captions:
            self._captions = captions
            self.refresh()

    def redraw(self) -> None:
        size = self.content_size if self.is_mounted and self.display else Size()
        self._overdue = not size.width  # while it is hidden, there is no width to draw in
        if changed := self._remake(size):
            self.refresh(Region(0, changed[0], self.drawn_size.width, changed[-1] + 1 - changed[0]))

    def _remake(self, size: Size) -> list[int]:
        """The lines that have changed."""
        before = self._drawn
        if size.width and (subject := self.subject(), size) != (self._subject, self.drawn_size):
            self._subject, self.drawn_size = subject, size
            self._drawn = [(line.plain, tuple(line.spans)) for line in self.lines(*size)]
            self._strips = {line: self._strips[line] for line in self._drawn if line in self._strips}
            return [y for y, (old, new) in enumerate(zip_longest(before, self._drawn)) if old != new]
        return []

    def render_lines(self, crop: Region) -> list[Strip]:
        """With the border, which Textual would work out afresh for every line. It is always round and faint."""
        (width, height), gutter = self.region.size, self.styles.gutter
        size = Size(max(width - gutter.width, 0), max(height - gutter.height, 0))
        if size != self.drawn_size or self._overdue:  # waiting to be told would paint a frame for nothing
            self._overdue = False
            self._remake(size)
        base, theme, framed = self.visual_style, self.app.theme, bool(self.styles.border)
        if (look := (width, gutter, base, theme)) != self._look:
            self._look, self._strips = look, {}
        filters, side = self.get_line_filters(), "│" * framed
        left, right = (
            _segments(_ruled(text), base, theme)
            for text in (side.ljust(gutter.left), side.rjust(gutter.right))
        )

        def strip(y: int) -> Strip:
            edge, at = framed and y in (0, height - 1), y - gutter.top
            line = (
                self._edge(y == 0, width)
                if edge
                else self._drawn[at]
                if 0 <= at < len(self._drawn)
                else EMPTY
            )
            if line not in self._strips:
                segments = _segments(line, base, theme)
                if not edge:
                    segments = [
                        *left,
                        *Segment.adjust_line_length(segments, size.width, base.rich_style),
                        *right,
                    ]
                for one in filters:
                    segments = one.apply(segments, base.background or self.styles.background)
                self._strips[line] = Strip(segments, width)
            return self._strips[line].crop(*crop.column_span)

        return list(map(strip, crop.line_range))

    def _edge(self, top: bool, width: int) -> Line:
        words = (
            self._captions[0].stylize_before("bold")
            if top
            else self._captions[1].stylize_before(palette.FAINT)
        )
        words = words.truncate(max(width - 6, 1), ellipsis=True).pad(1, 1) if words else words
        rule = "─" * (width - 3 - words.cell_length)
        before, after = ("╭─", f"{rule}╮") if top else (f"╰{rule}", "─╯")
        edge = Content.assemble((before, palette.RULE), words, (after, palette.RULE))
        return edge.plain, tuple(edge.spans)


def _ruled(text: str) -> Line:
    return text, (Span(0, len(text), palette.RULE),)


@lru_cache(1024)
def _segments(line: Line, base: Style, theme: str) -> list[Segment]:
    """The theme decides what a style's `$names` stand for."""
    return [own for own in Content(line[0], list(line[1])).render_segments(base) if own.text]


class Group(Widget):
    """Holds others, and has nothing of its own to draw."""

    BLANK = True


class Wrapped(Lines):
    """A few paragraphs. It is as tall as they are, and hidden with none."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._paragraphs: list[Content] = []
        self.display = False

    def show(self, *paragraphs: Content) -> None:
        if (shown := [one for one in paragraphs if one]) != self._paragraphs:
            self._paragraphs, self.display = shown, bool(shown)
            self.redraw()
            self.refresh(layout=True)

    def lines(self, width: int, height: int) -> list[Content]:
        return wrapped(self._paragraphs, width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(width, 0))
