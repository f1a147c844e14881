"""Starred moments for a group to look at. It shows no more than the trainee may see, and no client's code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.binding import Binding, BindingType

from detectors.history import History
from detectors.moments import moments
from detectors.problems import Problem
from live import access
from live.protocol import Listing
from tui.review.cards import card, plain
from tui.review.page import AGAIN, Page
from tui.review.reviewer import Reviewer
from tui.widgets.dialogs import Choose

NONE_STARRED = "No moment is starred. Press Esc, open a session, and press s on those that you want to show."


class Presentation(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", "Previous", priority=True, tooltip="The starred moment before"),
        Binding("right,space", "step(1)", "Next", priority=True, tooltip="The next starred moment"),
        AGAIN,
    ]

    def __init__(self, reviewer: Reviewer, listings: Sequence[Listing]) -> None:
        super().__init__(reviewer)
        self._listings, self._at = listings, 0
        self._slides: list[Text] = []

    def on_mount(self) -> None:
        self.app.clear_notifications()
        self.head("Group supervision", corner="")
        self.action_read()

    @work(exclusive=True)
    async def action_read(self) -> None:
        try:
            self._slides = [
                slide
                async for _, events in self.each_log(self._listings)
                for slide in _slides(History.of(access.for_trainee(events)))
            ]
        except Problem as problem:
            return self.tell_failure(problem)
        self.action_step(0)

    def action_step(self, by: int) -> None:
        if not self._slides:
            return self.write("text", plain(NONE_STARRED))
        self._at = min(max(self._at + by, 0), len(self._slides) - 1)
        self.head("Group supervision", corner=f"{self._at + 1} of {len(self._slides)}")
        self.write("text", self._slides[self._at])
        self.query_one("#sheet").scroll_home(animate=False)

    def action_back(self) -> None:
        question = (
            "The next screen shows client codes, and may show private notes. Is the group still looking?"
        )
        choices = {"leave": "No: leave the presentation", "stay": "Yes: stay here"}
        self.app.push_screen(Choose(question, choices), self._leave)

    def _leave(self, answer: str | None) -> None:
        if answer == "leave":
            self.dismiss()


def _slides(history: History) -> Iterator[Text]:
    # The trainee wrote their reflections and disagreements for the supervisor, not for the group.
    history.desk.disagreements.clear()
    history.desk.reflections.clear()
    code = history.particulars.client
    for moment in moments(history):
        if moment.starred:
            slide = card(history, replace(moment, starred=False), supervising=False)
            if code:  # a note may name it
                pattern = re.compile(rf"(?<!\w){re.escape(code)}(?!\w)", re.IGNORECASE)
                slide.plain = pattern.sub("▒" * len(code), slide.plain)
            yield slide
