"""What a reviewer can add to a session. Each asks what it must, and stores one remark."""

from collections.abc import Awaitable, Callable
from functools import partial
from textwrap import shorten

from msgspec.structs import replace

from detectors import wording
from detectors.events import Remark
from detectors.events.remarks import (
    Corrected,
    Disagreed,
    Missed,
    Note,
    Noticed,
    Reassigned,
    Reflection,
    Released,
    Starred,
    Verdict,
)
from detectors.labels import Label, Role
from detectors.moments import Moment
from detectors.problems import Problem
from live.client import asking
from tui.review.page import Page
from tui.review.reviewer import Record

LABELS: dict[Label, str] = {
    label: meaning if ":" in meaning else f"{label.replace('_', ' ')}: {meaning}"
    for label, meaning in wording.LABELS.items()
}
SWAPPED: dict[Role, Role] = {"therapist": "client", "client": "therapist", "other": "other"}
WHOSE = {"trainee": "trainee", "client": "client's code", "supervisor": "supervisor"}


class Remarking:
    def __init__(self, page: Page, record: Record, draw: Callable[[], None], whole_moment: bool) -> None:
        """`whole_moment` is false in the transcript, where the cursor is on a single line."""
        self._page, self._prompt, self._record, self._reviewer = page, page.prompt, record, record.reviewer
        self._draw, self._whole_moment = draw, whole_moment

    def star(self, moment: Moment) -> None:
        self._record.expect(star := Starred(moment.turn, not moment.starred))
        self._add(star)

    def mark(self, moment: Moment) -> None:
        choices: dict[Label | None, str] = {}
        if moment.turn in self._record.history.desk.noticed:
            choices[None] = "nothing: take my mark back"
        self._prompt.choose(
            f"What did you notice at {_excerpt(moment)}?",
            choices | {label: meaning for label, meaning in LABELS.items()},
            lambda label: self._add(Noticed(moment.turn, label)),
        )

    def reflect(self, moment: Moment | None) -> None:
        turn, about = _place(moment)
        question = f"Your reflection on {about}. Your supervisor can read it."
        self._write(f"reflection {turn}", question, lambda text: Reflection(turn, text))

    def disagree(self, moment: Moment) -> None:
        earlier = self._record.history.desk.disagreements.get(moment.id)
        self._write(
            f"disagreement {moment.id}",
            "How do you see it? Your supervisor can read this beside the flag.",
            lambda text: Disagreed(moment.id, text),
            earlier.text if earlier else "",
            may_be_empty=True,
        )

    def correct(self, moment: Moment) -> None:
        def correct(turn: int) -> None:
            said = self._record.history.turns[turn].text
            self._write(
                f"correction {turn}",
                "What was really said? The line is scored again, and the supervisor sees both versions.",
                lambda text: Corrected(turn, text) if text != said else None,
                said,
            )

        if not self._whole_moment:
            return correct(moment.turn)
        lines = {turn.turn: f"{turn.role.capitalize()}: {turn.text}" for turn in moment.turns}
        self._prompt.choose("Which line was misheard?", lines, correct)

    def confirm(self, moment: Moment) -> None:
        self._add(Verdict(moment.id, "confirmed"))

    def dismiss(self, moment: Moment) -> None:
        self._add(Verdict(moment.id, "dismissed"))

    def relabel(self, moment: Moment) -> None:
        self._prompt.choose(
            "What was it really?", LABELS, lambda label: self._add(Verdict(moment.id, "relabelled", label))
        )

    def release(self, moment: Moment) -> None:
        self._sure("Show this flag to the trainee?", "Release it", lambda: self._add(Released(moment.id)))

    def missed(self, moment: Moment) -> None:
        question = f"What did the machine miss at {_excerpt(moment)}?"
        self._prompt.choose(question, LABELS, lambda label: self._add(Missed(moment.turn, label)))

    def note(self, moment: Moment | None, shared: bool = False) -> None:
        turn, about = _place(moment)
        question = f"A note on {about}, {'shared with the trainee' if shared else 'for supervisors only'}."
        self._write(f"note {turn} {shared}", question, lambda text: Note(turn, text, shared))

    def shared_note(self, moment: Moment | None) -> None:
        self.note(moment, shared=True)

    def swap(self, _: Moment | None) -> None:
        def swap() -> None:
            history = self._record.history
            roles = history.roles or {turn.speaker: turn.role for turn in history.turns}
            swapped = {speaker: SWAPPED[role] for speaker, role in roles.items()}
            self._page.review.say("Scoring the session again…")
            self._send(partial(asking.assign, self._reviewer.address, self._record.listing.id, swapped))

        self._sure(
            "Are the therapist and the client the wrong way round?", "Swap them, and score again", swap
        )

    def reassign(self, _: Moment | None) -> None:
        now = self._record.history.particulars

        def change(name: str) -> None:
            self._write(
                f"reassignment {name}",
                f"What should the {WHOSE[name]} be?",
                lambda text: Reassigned(replace(now, **{name: text})),
                getattr(now, name),
                may_be_empty=True,
            )

        shown = {
            name: f"{words.capitalize()}: {getattr(now, name) or '(none)'}" for name, words in WHOSE.items()
        }
        self._prompt.choose("What is wrong?", shown, change)

    def _sure(self, question: str, yes: str, then: Callable[[], None]) -> None:
        self._prompt.choose(
            question, {True: yes, False: "Leave it as it is"}, lambda go: then() if go else None
        )

    def _add(self, remark: Remark, then: Callable[[Problem | None], None] | None = None) -> None:
        self._send(partial(asking.add, self._reviewer.address, self._record.listing.id, remark), then)

    def _send(
        self, request: Callable[[], Awaitable[None]], then: Callable[[Problem | None], None] | None = None
    ) -> None:
        """The heading says that it is saving until the screen shows it. `then` hears of any failure, or None."""
        app, record = self._page.review, self._record

        async def send() -> None:
            failure = None
            try:
                async with record.writing:
                    await request()
            except Problem as problem:
                failure = problem
                app.say(f"Not saved: {problem}", trouble=True)
            if then:
                then(failure)
            if self._page.is_attached:
                await self._catch_up(failed=bool(failure))
            record.saving -= 1
            self._draw()

        record.saving += 1
        self._draw()
        app.run_worker(send())  # the app's, so that leaving the page loses nothing

    async def _catch_up(self, failed: bool) -> None:
        try:
            await self._record.read()
        except Problem as problem:
            await self._record.fold()  # takes back a star that was only expected
            if not failed:
                self._page.review.say(f"Saved, but not read back (Ctrl+R tries again): {problem}", True)

    def _write(
        self,
        about: str,
        question: str,
        remark: Callable[[str], Remark | None],
        so_far: str = "",
        may_be_empty: bool = False,
    ) -> None:
        """What is put aside, or could not be stored, comes back with the same key."""
        unsent, key = self._reviewer.unsent, f"{self._record.listing.id} {about}"

        def take(text: str, done: bool) -> None:
            def sent(failure: Problem | None) -> None:
                if failure:
                    self._page.review.say(
                        f"Not saved: {failure}. Your words are kept; press the same key.", True
                    )
                elif unsent.get(key) == text:
                    del unsent[key]

            unsent.pop(key, None)
            if done and (text or may_be_empty) and (written := remark(text)):
                unsent[key] = text
                self._add(written, sent)
            elif not done and text not in ("", so_far):
                unsent[key] = text

        self._prompt.write(question, take, so_far=unsent.get(key, so_far))


def _excerpt(moment: Moment) -> str:
    return f"“{shorten(moment.said[0].text, 100, placeholder='…')}”"


def _place(moment: Moment | None) -> tuple[int | None, str]:
    return (moment.turn, "this moment") if moment else (None, "the whole session")
