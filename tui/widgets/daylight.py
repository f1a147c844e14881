"""Keeps the palette legible in a light theme, so that no widget need ask which theme is on."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from tui.widgets.palette import ON_LIGHT


@lru_cache(1024)
def _darkened(style: Style) -> Style:
    colour = style.color and style.color.triplet and ON_LIGHT.get(style.color.triplet.hex)
    return style + Style(color=colour) if colour else style


class Daylight(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and _darkened(style), control) for text, style, control in segments]


DAYLIGHT = Daylight()
