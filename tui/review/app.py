"""The review: a list of sessions, and the screens that open from it."""

from typing import ClassVar

from textual import work
from textual.binding import BindingType
from textual.screen import Screen

from live.protocol import Listing
from tui.review.page import APP_KEYS
from tui.review.reviewer import Reviewer
from tui.review.session import Session
from tui.review.session_list import SessionList
from tui.widgets.dialogs import Choose
from tui.widgets.private_app import PrivateApp


class Review(PrivateApp):
    CSS_PATH = "review.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [*APP_KEYS]

    def __init__(self, reviewer: Reviewer, listing: Listing | None = None, mark_first: bool = False) -> None:
        super().__init__()
        self._reviewer, self._listing, self._mark_first = reviewer, listing, mark_first

    def get_default_screen(self) -> Screen[None]:
        return SessionList(self._reviewer, self._mark_first)

    def on_mount(self) -> None:
        if self._listing:
            self.push_screen(Session(self._reviewer, self._listing, self._mark_first))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "view" or (
            self._reviewer.may_supervise and isinstance(self.screen, Session | SessionList)
        )

    @work
    async def action_view(self) -> None:
        screen, reviewer = self.screen, self._reviewer
        if reviewer.is_trainee and not await self._agrees(
            "The supervisor's view shows private notes, and flags that are held back.", "I am the supervisor"
        ):
            return
        reviewer.supervising = not reviewer.supervising
        if isinstance(screen, Session | SessionList):
            screen.change_view()

    async def action_quit(self) -> None:
        self._leave()

    @work
    async def _leave(self) -> None:
        lost = "Something that you typed could not be saved, and leaving loses it."
        if not self._reviewer.unsent or await self._agrees(lost, "Leave anyway"):
            self.exit()

    async def _agrees(self, warning: str, yes: str) -> bool:
        return await self.push_screen_wait(Choose(warning, {"no": "Stay here", "yes": yes})) == "yes"
