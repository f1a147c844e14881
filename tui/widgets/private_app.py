"""The base of every screen that shows a session."""

from collections.abc import Awaitable, Sequence
from typing import TypeVar

from textual.app import App
from textual.filter import LineFilter

from detectors.problems import Problem
from tui.terminal import printable
from tui.widgets.daylight import DAYLIGHT

T = TypeVar("T")


class PrivateApp(App[None]):
    ENABLE_COMMAND_PALETTE = False  # its screenshot would write clinical text to disk
    TITLE = "Rupturewatch"

    _problem: Problem | None = None

    async def show(self, headless: bool = False) -> int:
        await self.run_async(headless=headless)
        if self._problem:
            raise self._problem
        return self.return_code or 0

    def give_up(self, problem: Problem) -> None:
        """Leaves the screen, for the command to print why."""
        self._problem = problem
        self.exit()

    def say(self, message: str, trouble: bool = False) -> None:
        self.notify(printable(message), severity="error" if trouble else "information", markup=False)

    async def attempt(self, request: Awaitable[object]) -> bool:
        """Whether it worked. If not, the person has been told why."""
        try:
            await request
        except Problem as problem:
            self.say(str(problem), trouble=True)
            return False
        return True

    def action_theme(self) -> None:
        self.theme = "textual-light" if self.current_theme.dark else "textual-dark"

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return filters if self.current_theme.dark else [DAYLIGHT, *filters]

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, which hold the transcript.
        self._problem = Problem(f"the screen failed with {type(self._exception).__name__}")
        self.panic()
