"""The review: a list of sessions, and the screens that open from it."""

import sys
from pathlib import Path
from typing import Any, ClassVar

from textual import actions
from textual.binding import BindingType
from textual.screen import Screen

from live.protocol import Listing
from tui.review.page import APP_KEYS, Page
from tui.review.reviewer import Reviewer
from tui.review.session import Session
from tui.review.session_list import SessionList
from tui.widgets.private_app import STYLES, PrivateApp

# While a thread folds a long session, a key press waits this long at each of its dozen steps. Python's own is 5 ms.
SWITCH_SECONDS = 0.0002


class Review(PrivateApp):
    CSS_PATH: ClassVar = [STYLES, Path(__file__).with_name("review.tcss")]
    BINDINGS: ClassVar[list[BindingType]] = [*APP_KEYS]

    def __init__(self, reviewer: Reviewer, listing: Listing | None = None, mark_first: bool = False) -> None:
        super().__init__()
        self._reviewer, self._listing, self._mark_first = reviewer, listing, mark_first

    def get_default_screen(self) -> Screen[None]:
        return SessionList(self._reviewer, self._mark_first)

    def on_mount(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        if self._listing:
            self.push_screen(Session(self._reviewer, self._listing, self._mark_first))

    def redraw(self) -> None:
        if self.screen_stack and isinstance(self.screen, Page):
            self.screen.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        screen = self.screen
        if isinstance(screen, Page) and screen.prompt.display:
            return False
        return action != "view" or (
            self._reviewer.may_supervise and isinstance(screen, Session | SessionList)
        )

    async def run_action(self, *action: Any, **where: Any) -> bool:
        done = await super().run_action(*action, **where)
        if not done and isinstance(action[0], str) and isinstance(self.screen, Session):
            self.screen.refuse(*actions.parse(action[0])[1:])
        return done

    def action_view(self) -> None:
        screen, reviewer = self.screen, self._reviewer
        assert isinstance(screen, Session | SessionList)

        def change() -> None:
            reviewer.supervising = not reviewer.supervising
            screen.change_view()

        if reviewer.is_trainee:
            warning = "The supervisor's view shows private notes, and flags that are held back."
            screen.prompt.make_sure(warning, "I am the supervisor", change)
        else:
            change()

    async def action_quit(self) -> None:
        if self._reviewer.unsent and isinstance(self.screen, Page):
            lost = "Something that you typed has not been saved, and leaving loses it."
            self.screen.prompt.make_sure(lost, "Leave anyway", self.exit)
        else:
            self.exit()
