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

from tui.widgets.text import wrapped

Line = tuple[str, tuple[Span, ...]]  # `Content` compares by its text alone
BLANK: Line = "", ()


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
        self._sides: tuple[list[Segment], list[Segment]] = [], []
        self._strips: dict[Line, Strip] = {}

    def lines(self, width: int, height: int) -> Iterable[Content]:
        raise NotImplementedError

    def subject(self) -> Hashable:
        """What the lines depend on, so that they are not made again for nothing."""
        return object()

    def caption(self, title: str, subtitle: Content | str = "") -> None:
        """As `Content`, since a border would read a string as markup."""
        captions = Content(title), Content.assemble(subtitle)
        if captions != self._captions:
            self._captions = captions
            self.border_title, self.border_subtitle = captions[0] or None, captions[1] or None

    def redraw(self) -> None:
        size = self.content_size if self.is_mounted else Size()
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
        """Textual works out the border afresh for every line. Here it does the top, the bottom and one side."""
        (width, height), gutter = self.region.size, self.styles.gutter
        size = Size(width - gutter.width, height - gutter.height)
        if size.width <= 0 or size.height <= 0:
            return super().render_lines(crop)
        if size != self.drawn_size or self._overdue:  # waiting to be told would paint a frame for nothing
            self._overdue = False
            self._remake(size)
            self._styles_cache.clear()
        base, theme = self.visual_style, self.app.theme
        if (look := (size.width, gutter, base, theme)) != self._look:
            self._look, self._strips, self._sides = look, {}, ([], [])
            if gutter.width:
                (row,) = super().render_lines(Region(0, gutter.top, width, 1))
                self._sides = [*row.crop(0, gutter.left)], [*row.crop(width - gutter.right, width)]
        strips = []
        for y in crop.line_range:
            if not 0 <= (at := y - gutter.top) < size.height:
                strips += super().render_lines(Region(0, y, width, 1))
                continue
            line = self._drawn[at] if at < len(self._drawn) else BLANK
            if line not in self._strips:
                segments = Segment.adjust_line_length(
                    _segments(line, base, theme), size.width, base.rich_style
                )
                for one in self.get_line_filters():
                    segments = one.apply(segments, base.background or self.styles.background)
                self._strips[line] = Strip([*self._sides[0], *segments, *self._sides[1]], width)
            strips.append(self._strips[line])
        return [strip.crop(*crop.column_span) for strip in strips]

    def render_line(self, y: int) -> Strip:
        return Strip.blank(self.drawn_size.width)


@lru_cache(1024)
def _segments(line: Line, base: Style, theme: str) -> list[Segment]:
    """The theme decides what a style's `$names` stand for."""
    return [own for own in Content(line[0], list(line[1])).render_segments(base) if own.text]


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
