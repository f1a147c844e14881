"""Another try at a reply, beside what was really said. Nothing here is stored."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from detectors import labels, policy, wording
from detectors.events import Flag, ScoredTurn, Suggestion
from detectors.history import quote
from detectors.moments import Moment
from detectors.problems import Problem
from live.client import asking
from tui.review.cards import section, speech
from tui.review.page import Page
from tui.review.reviewer import Record
from tui.widgets import palette
from tui.widgets.prompt import Words
from tui.widgets.text import faint, fitted, plain, wrapped

# The levels 0, 1 and 2 in words, so that nothing looks like a mark.
EMPATHY = ("not heard here", "warmth or restatement", "specific understanding")
EXPLORATION = ("not heard here", "a closed or general question", "an open invitation")
TYPES = {"meaning": "meaning-making"}


class Practice(Page):
    AUTO_FOCUS = "Words"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter", "try", "Try it", priority=True, key_display="Enter", tooltip="See how your reply reads"
        ),
        Binding("f1", "keys", "Keys", key_display="F1", tooltip="Explain the keys, while ? would be typed"),
    ]

    def __init__(self, record: Record, moment: Moment) -> None:
        super().__init__(record.reviewer)
        self._record, self._said = record, moment.reply
        self._turn = moment.reply.turn if moment.reply else moment.turn + 1
        self._words = Words("What else could the therapist have said?")
        self._repairs: list[str] | None = None  # of what was said; a stored turn's scores do not name them
        self._tried, self._others = [faint("Type a reply below, and press Enter.")], list[Content]()

    def body(self) -> ComposeResult:
        yield from (self.sheet, self._words)

    def on_mount(self) -> None:
        self.head("Practice", corner="Your replies are not kept")
        self._draw()

    def _draw(self) -> None:
        history = self._record.history
        before = [
            speech(turn, quote(turn).quote) for turn in history.turns[max(self._turn - 1, 0) : self._turn]
        ]
        flags = [flag for flag in history.flags.values() if flag.turn == self._turn]
        said = (
            [*_reading(self._said, flags, self._repairs)]
            if self._said
            else [faint("The session ended here.")]
        )
        left, right = section("What was said", said)[1:], section("Your new reply", self._tried)[1:]

        def lay_out(part: int, width: int) -> list[Content]:
            if part != 1:
                return wrapped([*before, Content()] if part == 0 else [Content(), *self._others], width)
            half = (width - 3) // 2
            pairs = zip_longest(wrapped(left, half), wrapped(right, half), fillvalue=Content())
            return [fitted(one, half) + plain(" │ ", palette.RULE) + other for one, other in pairs]

        self.sheet.fill(3, lay_out)
        self.sheet.redraw()

    @work(exclusive=True)
    async def action_try(self) -> None:
        if not (text := self._words.text.strip()):
            return
        practise = partial(asking.practise, self.reviewer.address, self._record.listing.id, self._turn)
        self._tried = [plain(text, "italic"), faint("Reading it…")]
        self._draw()
        try:
            checked = await practise(text)
        except Problem as problem:
            self._tried[1:] = [plain(f"Not read: {problem}. Press Enter to try again.", palette.DANGER)]
            return self._draw()
        self._tried, offered = [*_reading(checked.turn, checked.alerts, checked.repairs)], checked.suggestion
        if offered and not self._gives_away(offered):
            self._others = section("Other ways to answer", _suggested(offered))[1:]
        else:
            self._others = [faint("There are no suggestions for this moment.")]
        self.sheet.top = 1, 0
        self._draw()
        if self._said and self._repairs is None:
            with suppress(Problem):
                self._repairs = (await practise(self._said.text)).repairs
                self._draw()

    def _gives_away(self, offered: Suggestion) -> bool:
        """The service answers the owner from every flag, even while they are in the trainee's view."""
        seen = self._record.history.flags
        risks = (one for one in self._record.events if isinstance(one, Flag) and one.kind == "risk")
        held = (sign for one in risks if one.id not in seen for sign in (one.turn, *one.signs))
        near = any(0 < self._turn - sign <= policy.RISK_TAKE_UP_TURNS for sign in held)
        return near or bool(offered.alert and offered.alert not in seen)


def _reading(turn: ScoredTurn, flags: Iterable[Flag], repairs: list[str] | None) -> Iterator[Content]:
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


def _suggested(suggestion: Suggestion) -> Iterator[Content]:
    for one in suggestion.candidates:
        caution = " (least reliable)" * (one.type == "meaning")
        name = f"{'→' if one.type == suggestion.chosen else ' '} {TYPES.get(one.type, one.type)}{caution}: "
        yield plain(name, "bold") + plain(one.text)
    yield faint(("" if suggestion.chosen else "→ Or say nothing yet. ") + suggestion.why)
