"""A part of the screen that draws the board as lines. One widget to a pane keeps a key press quick."""

from tui.watch.board import Board
from tui.widgets.lines import Lines


class Pane(Lines):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board
