"""One session: its moments one by one, or the whole transcript."""

from collections import defaultdict
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from detectors.moments import Moment, at_turn, name_of
from detectors.problems import Problem
from live.client import asking
from live.protocol import Listing, Play
from tui import loudspeaker
from tui.review import cards, session_keys
from tui.review.overview import comparison, overview
from tui.review.page import Page
from tui.review.practice import Practice
from tui.review.presentation import Presentation
from tui.review.remarking import Remarking
from tui.review.reviewer import Record, Reviewer, is_hidden
from tui.review.turn_list import Asides, TurnList
from tui.terminal import date_and_time
from tui.widgets.dialogs import Choose

MARK_FIRST = "Flags are hidden. Press m where you noticed something, then k to compare."


class Comparison(Page):
    def __init__(self, record: Record) -> None:
        super().__init__(record.reviewer)
        self._record = record

    def on_mount(self) -> None:
        self.head("The trainee's marks beside the flags")
        self.write("text", comparison(self._record))


class Session(Page):
    BINDINGS: ClassVar[list[BindingType]] = [*session_keys.BINDINGS]

    def __init__(self, reviewer: Reviewer, listing: Listing, mark_first: bool = False) -> None:
        super().__init__(reviewer)
        self._record = Record(reviewer, listing)
        self._marking_first = self._in_transcript = mark_first and reviewer.is_trainee
        self._moments, self._transcript = OptionList(id="moments"), TurnList()
        self._on_card: str | None = None
        self._in_footer: list[Binding] = []

    def body(self) -> ComposeResult:
        with Horizontal(id="cards"):
            yield self._moments
            with VerticalScroll(id="sheet", can_focus=False):
                yield Static(id="text")
        yield self._transcript

    def on_mount(self) -> None:
        self._moments.border_title = "Moments"
        self.query_one("#sheet").border_subtitle = "PgUp PgDn: scroll"
        self.query_one("#cards").display = False
        self._transcript.display = False
        self.head(date_and_time(self._record.listing.started), self._record.listing.room)
        self.action_read()

    @property
    def moment(self) -> Moment | None:
        """None stands for the session as a whole."""
        record = self._record
        if not self._in_transcript:
            row = self._moments.highlighted
            return record.moments[row - 1] if row and row <= len(record.moments) else None
        turn, known = self._transcript.turn, () if self._marking_first else record.moments
        if turn >= len(record.history.turns):
            return None
        return next((one for one in known if one.turn == turn), None) or at_turn(record.history, turn)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        name = str(parameters[0]) if action == "remark" else action
        if name not in session_keys.NEEDS:
            return True
        moment, history = self.moment, self._record.history
        flag = moment and moment.flag
        verdict = flag and history.desk.verdict(flag.id)
        holds = {
            "read": history.started,
            "flags": not self._marking_first,
            "trainee": self.reviewer.is_trainee,
            "supervisor": self.reviewer.supervising,
            "moment": moment and moment.said,
            "flag": flag,
            "unreleased": flag
            and is_hidden(history, flag)
            and not (verdict and verdict.verdict == "dismissed"),
            "marks": self._marking_first or history.desk.noticed,
            "sound": "audio" in history.particulars.consent_to and moment and _span(moment, False),
        }
        return all(holds[need] for need in ("read", *session_keys.NEEDS[name]))

    def explained(self) -> dict[str, list[BindingType]]:
        return session_keys.explained(self.reviewer)

    @work(exclusive=True, group="reading")
    async def action_read(self) -> None:
        self.tell("Reading the session…")
        await self._catch_up(afresh=True)

    async def _catch_up(self, afresh: bool = False) -> None:
        try:
            await self._record.read(afresh)
        except Problem as problem:
            self.tell_failure(problem)
        else:
            self.draw()

    def change_view(self) -> None:
        self._marking_first = False
        self._record.fold()
        self.draw()

    def draw(self) -> None:
        record, history, was = self._record, self._record.history, self._moments.highlighted_option
        whose, row = history.particulars, self._moments.highlighted or 0
        self.head(date_and_time(record.listing.started), record.listing.room, whose.trainee, whose.client)
        self.tell(MARK_FIRST if self._marking_first else "")
        rows = [Option(Text("The whole session"), "whole")]
        for one in record.moments:
            facts = cards.when(history, one.turn), cards.signs(history, one)
            rows.append(Option(cards.titled(one) + Text("\n") + cards.faint("  " + " ".join(facts)), one.id))
        self._moments.set_options(rows)
        ids = [one.id for one in rows]
        self._moments.highlighted = ids.index(was.id) if was and was.id in ids else min(row, len(rows) - 1)
        self._transcript.show(history, self._asides())
        self._show_pane()

    def _asides(self) -> Asides:
        history = self._record.history
        asides: Asides = defaultdict(list)
        for turn in history.desk.corrections if self.reviewer.supervising else ():
            asides[turn] += cards.first_heard(history, turn)
        for one in () if self._marking_first else self._record.moments:
            if one.source != "marked":
                asides[one.turn].append(cards.titled(one) + cards.faint(f" · {one.standing}"))
        for turn, mark in history.desk.noticed.items():
            asides[turn] += [cards.plain(f"{cards.MINE} {name_of(mark.label)}", "bold")] if mark.label else []
        for turn in history.desk.starred:
            asides[turn].append(cards.plain(f"{cards.STAR} Starred", "bold"))
        for note in () if self._marking_first else history.desk.notes:
            asides[-1 if note.turn is None else note.turn] += cards.remarks([note], [])
        for own in history.desk.reflections:
            asides[-1 if own.turn is None else own.turn] += cards.remarks([], [own])
        return asides

    def _show_pane(self) -> None:
        self.query_one("#cards").display = not self._in_transcript
        self._transcript.display = self._in_transcript
        self.set_focus(self._transcript if self._in_transcript else self._moments)
        self._show_card()

    def _show_card(self) -> None:
        if not self._in_transcript:
            moment, record = self.moment, self._record
            self.write(
                "text",
                cards.card(record.history, moment, self.reviewer.supervising) if moment else overview(record),
            )
        self._update_footer()

    def on_option_list_option_highlighted(self) -> None:
        if (id := self.moment.id if self.moment else None) != self._on_card:
            self._on_card = id
            self.query_one("#sheet").scroll_home(animate=False, immediate=True)
        self._show_card()

    def on_turn_list_moved(self) -> None:
        self._update_footer()

    def _update_footer(self) -> None:
        # Rebuilding it costs more than all the rest of a key press.
        if (offered := [one for one in self.offered() if one.show]) != self._in_footer:
            self._in_footer = offered
            self.refresh_bindings()

    def action_leaf(self, by: int) -> None:
        if self._in_transcript:
            self._transcript.leaf(by)
        else:
            super().action_leaf(by)

    def action_transcript(self) -> None:
        if moment := self.moment:
            if self._in_transcript:
                earlier = [one for one in self._record.moments if one.turn <= moment.turn]
                self._moments.highlighted = len(earlier)
            else:
                self._transcript.open_at(moment.turn)
        self._in_transcript = not self._in_transcript
        self._show_pane()

    def action_compare(self) -> None:
        self._marking_first = self._in_transcript = False
        self.draw()
        self.app.push_screen(Comparison(self._record))

    @work
    async def action_menu(self) -> None:
        offered = [one for one in self.offered() if one.action.partition("(")[0] not in ("menu", "leaf")]
        offered.sort(key=lambda one: one.key not in session_keys.OWN_KEYS)
        choices = {one.key: f"{self.app.get_key_display(one):>6}  {one.tooltip}" for one in offered}
        if key := await self.app.push_screen_wait(Choose("What would you like to do?", choices)):
            self.app.simulate_key(key)

    @work
    async def action_remark(self, name: str) -> None:
        remarking = Remarking(self.review, self._record, whole_moment=not self._in_transcript)
        await getattr(remarking, name)(self.moment)
        if remarking.stored:
            await self._catch_up()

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
