"""A part of the screen that draws the board as lines. One widget to a pane keeps a key press quick."""

from textual.content import Content

from tui.watch.board import Board
from tui.widgets import palette
from tui.widgets.lines import Lines


class Pane(Lines):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board
        self._captions = Content(), Content()

    def caption(self, title: str, subtitle: Content | str = "") -> None:
        """As `Content`, since a border would read a string as markup."""
        captions = Content(title), Content.assemble(subtitle)
        if captions != self._captions:
            self._captions = captions
            self.border_title, self.border_subtitle = captions[0], captions[1] or None


def faint(text: str) -> Content:
    return Content.styled(text, palette.FAINT)


def button(key: str, name: str, action: str, on: str = "app.") -> Content:
    return Content.assemble((key, "bold"), f" {name}").stylize(f"@click={on}{action}")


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
