"""A widget that draws whole lines, and repaints only those that change. Textual's own would repaint them all."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import zip_longest

from textual.content import Content, Span
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

Line = tuple[str, tuple[Span, ...]]  # `Content` compares by its text alone


class Lines(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._drawn: list[Line] = []
        self._subject: Hashable = None
        self._drawn_size = Size()

    def lines(self, width: int, height: int) -> Iterable[Content]:
        raise NotImplementedError

    def subject(self) -> Hashable:
        """What the lines depend on, so that they are not made again for nothing."""
        return object()

    def redraw(self) -> None:
        if changed := self._remake():
            self.refresh(*(Region(0, y, self.content_size.width, 1) for y in changed))

    def _remake(self) -> list[int]:
        """The lines that have changed."""
        size, before = self.content_size, self._drawn
        if size.width and (subject := self.subject(), size) != (self._subject, self._drawn_size):
            self._drawn = [(line.plain, tuple(line.spans)) for line in self.lines(*size)]
            self._subject, self._drawn_size = subject, size
            return [y for y, (old, new) in enumerate(zip_longest(before, self._drawn)) if old != new]
        return []

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.content_size != self._drawn_size:  # waiting to be told would paint a frame for nothing
            self._remake()
            self._styles_cache.clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._drawn[y] if y < len(self._drawn) else ("", ())
        return _strip(line, self.content_size.width, self.visual_style, self.app.theme)


@lru_cache(1024)
def _strip(line: Line, width: int, base: Style, theme: str) -> Strip:
    """The theme decides what a style's `$names` stand for."""
    segments = Content(line[0], list(line[1])).render_segments(base)
    return Strip(own for own in segments if own.text).adjust_cell_length(width, base.rich_style)
