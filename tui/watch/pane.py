"""A part of the screen that draws the board as lines. One widget to a pane keeps a key press quick."""

from collections.abc import Iterable

from textual.content import Content
from textual.widget import Widget

from tui.watch.board import Board
from tui.widgets import palette


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board
        self.auto_links = False
        self._drawn = Content()

    def lines(self, width: int, height: int) -> Iterable[Content]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.content_size
        if width and not (drawn := Content("\n").join(self.lines(width, height))).is_same(self._drawn):
            self._drawn = drawn
            self.refresh()

    def caption(self, title: str, subtitle: Content | str = "") -> None:
        """As `Content`, since a border would read a string as markup."""
        for name, text in (("border_title", title), ("border_subtitle", subtitle)):
            content = Content(text) if isinstance(text, str) else text
            if (getattr(self, name) or "") != content.markup:
                setattr(self, name, content or None)

    def on_resize(self) -> None:
        self.redraw()

    def render(self) -> Content:
        return self._drawn


def faint(text: str) -> Content:
    return Content.styled(text, palette.FAINT)


def button(key: str, name: str, action: str) -> Content:
    return Content.assemble((key, "bold"), f" {name}").stylize(f"@click=app.{action}")


def dotted(*parts: Content | str) -> Content:
    return faint(" · ").join(part for part in parts if part)


def fitted(text: Content | str, width: int) -> Content:
    return (Content(text) if isinstance(text, str) else text).truncate(max(width, 1), ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """One at each end of a line. The left gives way."""
    return fitted(left, width - right.cell_length - 1) + " " + right if right else fitted(left, width)


def hanging(lead: Content, text: Content, width: int) -> list[Content]:
    first, *rest = text.wrap(max(width - lead.cell_length, 4))
    return [lead + first, *(line.pad_left(lead.cell_length) for line in rest)]
