"""The base of every screen that shows a session."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App
from textual.filter import LineFilter

from detectors.problems import Problem
from tui.widgets.collecting import QUIET_SECONDS, Collector
from tui.widgets.foot import Foot, Said
from tui.widgets.recolouring import FILTERS

STYLES = Path(__file__).with_name("widgets.tcss")
PATIENCE_SECONDS = 1.0


class PrivateApp(App[None]):
    ENABLE_COMMAND_PALETTE = False  # its screenshot would write clinical text to disk
    TITLE = "Rupturewatch"

    _problem: Problem | None = None

    def __init__(self) -> None:
        super().__init__()
        self._collector = Collector()

    def on_ready(self) -> None:
        self._collector.start()
        self.set_interval(QUIET_SECONDS, self._collector.collect_if_quiet)

    def on_unmount(self) -> None:
        self._collector.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self._collector.pressed()
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self._take_in_order(event)
        else:
            await super().on_event(event)

    async def _take_in_order(self, event: events.Key | events.Paste) -> None:
        """Textual lets keys overtake each other: Enter would send half a note, and its letters act as commands."""
        self.app_focus = True
        if isinstance(event, events.Key):
            for priority in (True, False):
                if await self._check_bindings(event.key, priority):
                    return
        if focused := self.focused:
            taken = asyncio.Event()
            focused._forward_event(event)
            if focused.call_later(taken.set):
                with suppress(TimeoutError):  # the widget has gone meanwhile
                    await asyncio.wait_for(taken.wait(), PATIENCE_SECONDS)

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
        for said in self._said():
            said.say(message, trouble)

    def _said(self) -> list[Said]:
        """Of the topmost screen that has one."""
        feet = [one for screen in self.screen_stack for one in screen.children if isinstance(one, Foot)]
        return [foot.said for foot in feet[-1:]]

    async def run_action(self, *action: Any, **where: Any) -> bool:
        """Every key and every click comes through here."""
        for said in self._said():
            said.move_on()
        try:
            return await super().run_action(*action, **where)
        except Problem as problem:
            self.say(str(problem))
            return True
        finally:
            self.redraw()

    def redraw(self) -> None:
        pass

    async def attempt(self, request: Awaitable[object]) -> bool:
        """Whether it worked. If not, the person has been told why."""
        try:
            await request
        except Problem as problem:
            self.say(str(problem), trouble=True)
            return False
        return True

    def action_theme(self) -> None:
        """It reads every style again, which takes long enough to say so first."""
        shade = "light" if self.current_theme.dark else "dark"
        self.say(f"Changing to the {shade} theme.")
        self.call_after_refresh(setattr, self, "theme", f"textual-{shade}")

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*FILTERS[self.current_theme.dark, self.no_color], *super().get_line_filters()]

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, which hold the transcript.
        self._problem = Problem(f"the screen failed with {type(self._exception).__name__}")
        self.panic()
