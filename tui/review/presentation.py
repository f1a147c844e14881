"""Starred moments for a group to look at. It shows no more than the trainee may see, and no client's code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.content import Content

from detectors.history import History
from detectors.moments import moments
from detectors.problems import Problem
from live import access
from live.protocol import Listing
from tui.review.cards import card
from tui.review.page import AGAIN, Page
from tui.review.reviewer import Reviewer
from tui.widgets.text import plain

NONE_STARRED = "No moment is starred. Press Esc, open a session, and press s on those that you want to show."


class Presentation(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", "Previous", tooltip="The starred moment before"),
        Binding("right", "turn(1)", "Next", tooltip="The next starred moment"),
        Binding("space", "turn(1)", show=False),
        AGAIN,
    ]

    def __init__(self, reviewer: Reviewer, listings: Sequence[Listing]) -> None:
        super().__init__(reviewer)
        self._listings, self._at = listings, 0
        self._slides: list[list[Content]] = []

    def on_mount(self) -> None:
        self.head("Group supervision", corner="")
        self.tell("Reading the sessions…")
        self.call_after_refresh(self.action_read)

    @work(exclusive=True)
    async def action_read(self) -> None:
        try:
            found = await self.digest(
                self._listings, lambda log: [*_slides(History.of(access.for_trainee(log)))]
            )
        except Problem as problem:
            return self.tell_failure(problem)
        self._slides = [slide for _, slides in found for slide in slides]
        self.action_turn(0)

    def action_turn(self, by: int) -> None:
        if not self._slides:
            return self.sheet.show([plain(NONE_STARRED)])
        self._at = min(max(self._at + by, 0), len(self._slides) - 1)
        self.head("Group supervision", corner=f"{self._at + 1} of {len(self._slides)}")
        self.sheet.show(self._slides[self._at])

    def action_back(self) -> None:
        question = (
            "The next screen shows client codes, and may show private notes. Is the group still looking?"
        )
        choices = {"leave": "No: leave the presentation", "stay": "Yes: stay here"}
        self.prompt.choose(question, choices, self._leave)

    def _leave(self, answer: str) -> None:
        if answer == "leave":
            self.dismiss()


def _slides(history: History) -> Iterator[list[Content]]:
    # The trainee wrote their reflections and disagreements for the supervisor, not for the group.
    history.desk.disagreements.clear()
    history.desk.reflections.clear()
    code = history.particulars.client
    for moment in moments(history):
        if moment.starred:
            slide = card(history, replace(moment, starred=False), supervising=False)
            if code:  # a note may name it
                pattern = re.compile(rf"(?<!\w){re.escape(code)}(?!\w)", re.IGNORECASE)
                slide = [Content(pattern.sub("▒" * len(code), one.plain), [*one.spans]) for one in slide]
            yield slide
