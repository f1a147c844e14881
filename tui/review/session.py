"""One session: its moments one by one, or the whole transcript."""

from collections.abc import Callable
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from detectors.moments import Moment, at_turn
from detectors.problems import Problem
from live.client import asking
from live.protocol import Listing, Play, Refused
from tui import loudspeaker
from tui.review import cards, session_keys
from tui.review.expiry import has_expired, warning
from tui.review.overview import comparison, overview
from tui.review.page import Page
from tui.review.practice import Practice
from tui.review.presentation import Presentation
from tui.review.remarking import Remarking
from tui.review.reviewer import Record, Reviewer, is_hidden
from tui.review.transcript import turn_lines
from tui.terminal import date_and_time
from tui.widgets.blocks import Picker
from tui.widgets.lines import Group
from tui.widgets.text import faint, fitted

MARK_FIRST = "Flags are hidden. Press m where you noticed something, then k to compare."
ROOMY_ROWS = 30  # with fewer, a card's lead-up is cut short


class Comparison(Page):
    def __init__(self, record: Record) -> None:
        super().__init__(record.reviewer)
        self._record = record

    def on_mount(self) -> None:
        self.head("The trainee's marks beside the flags")
        parts = comparison(self._record)
        self.sheet.show_parts(len(parts), lambda number: parts[number]())


class Session(Page):
    BINDINGS: ClassVar[list[BindingType]] = [*session_keys.BINDINGS]

    def __init__(self, reviewer: Reviewer, listing: Listing, mark_first: bool = False) -> None:
        super().__init__(reviewer, writes=True)
        self._record = Record(reviewer, listing)
        self._marking_first = self._in_transcript = mark_first and reviewer.is_trainee
        self._list = Picker("Moments", self._show_card, id="moments").add_class("-framed")
        self._transcript = Picker("Transcript", self.redraw).add_class("-framed")
        self._cards = Group(self._list, self.sheet, id="cards")
        self._listed: list[Moment | None] = [None]  # None stands for the session as a whole
        self._on_card: str | None = None

    def body(self) -> ComposeResult:
        self._cards.display = self._transcript.display = False
        yield from (self._cards, self._transcript)

    def on_mount(self) -> None:
        self._head()
        self.tell("Reading the session…")
        self.call_after_refresh(self.action_read)

    @property
    def moment(self) -> Moment | None:
        """None stands for the session as a whole."""
        record = self._record
        if not self._in_transcript:
            return self._listed[self._list.cursor]
        turn, known = self._transcript.cursor, () if self._marking_first else record.moments
        if turn >= len(record.history.turns):
            return None
        return next((one for one in known if one.turn == turn), None) or at_turn(record.history, turn)

    def allows(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._unmet(action, parameters)

    def refuse(self, action: str, parameters: tuple[object, ...]) -> None:
        """Says why a key does nothing here."""
        if not self.prompt.display and (why := session_keys.WHY_NOT.get(self._unmet(action, parameters))):
            self.review.call_later(self.review.say, why)  # the key's other binding would clear it

    def _unmet(self, action: str, parameters: tuple[object, ...]) -> str:
        """The first of the action's needs that is not met."""
        needs = session_keys.NEEDS.get(str(parameters[0]) if action == "remark" else action)
        if needs is not None and not self._record.history.started:
            return "reading"
        if not needs:
            return ""
        moment, history = self.moment, self._record.history
        if has_expired(history):
            return "talk"
        flag = moment and moment.flag
        verdict = flag and history.desk.verdict(flag.id)
        holds: dict[str, Callable[[], object]] = {
            "flags": lambda: not self._marking_first,
            "trainee": lambda: self.reviewer.is_trainee,
            "supervisor": lambda: self.reviewer.supervising,
            "moment": lambda: moment and moment.said,
            "flag": lambda: flag,
            "unreleased": lambda: (
                flag and is_hidden(history, flag) and not (verdict and verdict.verdict == "dismissed")
            ),
            "marks": lambda: self._marking_first or history.desk.noticed,
            "sound": lambda: "audio" in history.particulars.consent_to and moment and _span(moment, False),
        }
        return next((need for need in needs if not holds[need]()), "")

    def offered(self) -> list[Binding]:
        way = session_keys.TO_MOMENTS if self._in_transcript else session_keys.TO_TRANSCRIPT
        return [way if one.key == way.key else one for one in super().offered()]

    def explained(self) -> dict[str, list[BindingType]]:
        return session_keys.explained(self.reviewer)

    @work(exclusive=True, group="reading")
    async def action_read(self) -> None:
        self.tell("Reading the session…")
        try:
            await self._record.read(afresh=True)
        except Problem as problem:
            if isinstance(problem, Refused):  # erased, or no longer theirs
                self._record.events = []
                self._blank()
            self.tell_failure(problem)
        else:
            self.draw()

    def change_view(self) -> None:
        """What the other view showed goes at once, however long the new one takes."""

        async def change() -> None:
            await self._record.fold()
            self.draw()

        self._marking_first = False
        self._blank()
        self.tell("Reading the session…")
        self.run_worker(change())

    def _blank(self) -> None:
        self._cards.display = self._transcript.display = False
        self._record.blank()
        self._head()
        self.redraw()

    def _head(self) -> None:
        listing, whose = self._record.listing, self._record.history.particulars
        corner = "saving…" if self._record.saving else None
        self.head(date_and_time(listing.started), listing.room, whose.trainee, whose.client, corner=corner)

    def draw(self) -> None:
        record, history = self._record, self._record.history
        if not (self.is_attached and history.started):
            return
        if has_expired(history):
            self._marking_first = self._in_transcript = False
        bare = self._marking_first
        self._head()
        self.tell(warning(record.listing, history), MARK_FIRST * bare)
        listed = self._listed = [None, *record.moments]

        def entry(number: int, width: int) -> list[Content]:
            if not (one := listed[number]):
                return [Content("The whole session")]
            facts = cards.when(history, one.turn), cards.signs(history, one)
            return [fitted(cards.titled(one), width), faint("  " + " ".join(facts))]

        ids = [one and one.id for one in listed]
        self._list.show(len(listed), entry)
        if self._on_card in ids and ids[self._list.cursor] != self._on_card:
            self._list.go_to(ids.index(self._on_card))
        self._transcript.show(len(history.turns), lambda turn, width: turn_lines(record, turn, width, bare))
        self._show_card()

    def _show_card(self) -> None:
        record, moment = self._record, self._listed[self._list.cursor]
        if not record.history.started:
            return
        self._cards.display, self._transcript.display = not self._in_transcript, self._in_transcript
        was, self._on_card = self._on_card, moment.id if moment else None
        if not self._in_transcript:
            brief = self.app.size.height < ROOMY_ROWS
            card = (
                cards.card(record.history, moment, self.reviewer.supervising, brief)
                if moment
                else overview(record)
            )
            self.sheet.show(card, from_top=was != self._on_card)
        self.redraw()

    def action_leaf(self, by: int) -> None:
        (self._transcript if self._in_transcript else self.sheet).leaf(by)

    def action_step(self, by: int) -> None:
        (self._transcript if self._in_transcript else self._list).step(by)
        self._show_card()

    def action_end(self, last: bool) -> None:
        picker = self._transcript if self._in_transcript else self._list
        picker.go_to(picker.count * last)
        self._show_card()

    def action_transcript(self) -> None:
        if moment := self.moment:
            if self._in_transcript:
                self._list.go_to(sum(one.turn <= moment.turn for one in self._record.moments))
            else:
                self._transcript.go_to(moment.turn, centre=True)
        self._in_transcript = not self._in_transcript
        self._show_card()

    def action_compare(self) -> None:
        self._marking_first = self._in_transcript = False
        self.app.push_screen(Comparison(self._record), lambda _: self.draw())

    def action_menu(self) -> None:
        offered = [
            one for one in self.offered() if one.action.partition("(")[0] not in ("menu", "leaf", "end")
        ]
        offered.sort(key=lambda one: one.key not in session_keys.OWN_KEYS)
        choices = {one.key: f"{self.app.get_key_display(one):>6}  {one.tooltip}" for one in offered}
        self.prompt.choose("What would you like to do?", choices, self.app.simulate_key)

    def action_remark(self, name: str) -> None:
        getattr(Remarking(self, self._record, self.draw, not self._in_transcript), name)(self.moment)

    def action_practise(self) -> None:
        if moment := self.moment:
            self.app.push_screen(Practice(self._record, moment))

    def action_present(self) -> None:
        self._stop_playing()
        self.app.push_screen(Presentation(self.reviewer, [self._record.listing]))

    def action_play(self) -> None:
        if not self._stop_playing() and (span := self.moment and _span(self.moment, self._in_transcript)):
            sound = asking.sound(self.reviewer.address, Play(self._record.listing.id, *span))
            self.review.say("Playing. Space stops it.")
            self.run_worker(self.review.attempt(loudspeaker.play(sound)), group="playing")

    def _stop_playing(self) -> bool:
        return any(not worker.is_finished for worker in self.workers.cancel_group(self, "playing"))


def _span(moment: Moment, alone: bool) -> tuple[float, float] | None:
    """From the turn before it to its end, in seconds. Earlier evidence may lie minutes back."""
    turns = moment.said[:1] if alone else [turn for turn in moment.turns if turn.turn >= moment.turn - 1]
    start, end = (turns[0].start, turns[-1].end) if turns else (None, None)
    return None if start is None or end is None else (start, end)
