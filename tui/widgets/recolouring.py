"""Keeps the palette legible in a light theme and without colour, so that no widget need ask which is on."""

from collections.abc import Mapping
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from tui.widgets.palette import FAINT, ON_LIGHT, RULE


class Recolouring(LineFilter):
    def __init__(self, colours: Mapping[str, str]) -> None:
        super().__init__()
        self._colours, self._restyled = colours, lru_cache(1024)(self._restyle)

    def _restyle(self, style: Style) -> Style:
        colour = style.color and style.color.triplet and self._colours.get(style.color.triplet.hex)
        return style + Style(color=colour) if colour else style

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and self._restyled(style), control) for text, style, control in segments]


# Turned to grey, the red of risk would be the faintest thing on the screen.
_SIGNALS = ON_LIGHT.keys() - {FAINT, RULE}
# By whether the theme is dark, and whether NO_COLOR is set.
FILTERS: dict[tuple[bool, bool], list[LineFilter]] = {
    (True, False): [],
    (True, True): [Recolouring(dict.fromkeys(_SIGNALS, "#ffffff"))],
    (False, False): [Recolouring(ON_LIGHT)],
    (False, True): [Recolouring(ON_LIGHT | dict.fromkeys(_SIGNALS, "#000000"))],
}
