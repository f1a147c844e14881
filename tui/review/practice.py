"""Another try at a reply, beside what was really said. Nothing here is stored."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from detectors import labels, wording
from detectors.events import Flag, ScoredTurn, Suggestion
from detectors.history import quote
from detectors.moments import Moment
from detectors.problems import Problem
from live.client import asking
from tui.review.cards import faint, plain, section, speech, stacked
from tui.review.page import LEAFING, Page
from tui.review.reviewer import Record
from tui.review.writing import Paragraph
from tui.widgets import palette

# The levels 0, 1 and 2 in words, so that nothing looks like a mark.
EMPATHY = ("not heard here", "warmth or restatement", "specific understanding")
EXPLORATION = ("not heard here", "a closed or general question", "an open invitation")
TYPES = {"meaning": "meaning-making"}


class Practice(Page):
    AUTO_FOCUS = "Paragraph"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "try", "Try it", priority=True, tooltip="See how your reply reads"),
        *LEAFING,
        Binding("f1", "keys", "Keys", tooltip="Explain the keys, while ? would be typed"),
    ]

    def __init__(self, record: Record, moment: Moment) -> None:
        super().__init__(record.reviewer)
        self._record, self._said = record, moment.reply
        self._said_in_full = False
        self._turn = moment.reply.turn if moment.reply else moment.turn + 1

    def body(self) -> ComposeResult:
        with VerticalScroll(id="sheet", can_focus=False):
            yield Static(id="prompt")
            with Horizontal(id="replies"):
                yield Static(id="said")
                yield Static(faint("Type a reply below, and press Enter."), id="tried")
            yield Static(id="suggestions")
        yield Paragraph(placeholder="What else could the therapist have said?")

    def on_mount(self) -> None:
        history = self._record.history
        self.head("Practice", corner="Your replies are not kept")
        before = history.turns[max(self._turn - 1, 0) : self._turn]
        self.write("prompt", stacked(speech(turn, quote(turn).quote) for turn in before))
        self._show_said()
        self.query_one("#said").border_title = "What was said"
        self.query_one("#tried").border_title = "Your new reply"

    def _show_said(self, repairs: list[str] | None = None) -> None:
        flags = [flag for flag in self._record.history.flags.values() if flag.turn == self._turn]
        said = self._said
        self.write(
            "said", stacked(_reading(said, flags, repairs)) if said else faint("The session ended here.")
        )

    @work(exclusive=True)
    async def action_try(self) -> None:
        if not (text := self.query_one(Paragraph).text.strip()):
            return
        practise = partial(asking.practise, self.reviewer.address, self._record.listing.id, self._turn)
        try:
            checked = await practise(text)
        except Problem as problem:
            return self.tell(f"Not read: {problem}. Press Enter to try again.")
        self.tell()
        self.write("tried", stacked(_reading(checked.turn, checked.alerts, checked.repairs)))
        offered = checked.suggestion
        # The service answers the owner from every flag, even while they are in the trainee's view.
        if offered and (not offered.alert or offered.alert in self._record.history.flags):
            self.write("suggestions", stacked(section("Other ways to answer", _suggested(offered))[1:]))
        else:
            self.write("suggestions", faint("There are no suggestions for this moment."))
        self.call_after_refresh(self.query_one("#replies").scroll_visible, animate=False, top=True)
        if self._said and not self._said_in_full:  # a stored turn's scores do not name its repair moves
            with suppress(Problem):
                self._show_said((await practise(self._said.text)).repairs)
                self._said_in_full = True


def _reading(turn: ScoredTurn, flags: Iterable[Flag], repairs: list[str] | None) -> Iterator[Text]:
    yield plain(turn.text, "italic")
    if not turn.scores:
        yield faint("Not scored: it does not seem to be English.")
        return
    attribution = turn.attribution or {}
    feeling = (
        attribution.get("grade") in labels.SOUND_GRADES
        and f"“{attribution['words']}”, {attribution['grade']}"
    )
    rows = {
        "Type": TYPES.get(turn.scores["type"], turn.scores["type"]),
        "Empathy": EMPATHY[round(turn.scores["empathy"])],
        "Exploration": EXPLORATION[round(turn.scores["exploration"])],
        "Repair": repairs is not None
        and (", ".join(wording.REPAIRS[move] for move in repairs) or "none heard"),
        "Feeling": feeling,
    }
    yield from (faint(f"{name}: ") + plain(value) for name, value in rows.items() if value)
    for flag in flags:
        symbol, colour = palette.mark(flag)
        yield plain(f"{symbol} Possible {flag.kind.replace('_', ' ')}. ", f"bold {colour}") + plain(flag.why)


def _suggested(suggestion: Suggestion) -> Iterator[Text]:
    for one in suggestion.candidates:
        caution = " (least reliable)" * (one.type == "meaning")
        name = f"{'→' if one.type == suggestion.chosen else ' '} {TYPES.get(one.type, one.type)}{caution}: "
        yield plain(name, "bold") + plain(one.text)
    yield faint(("" if suggestion.chosen else "→ Or say nothing yet. ") + suggestion.why)
