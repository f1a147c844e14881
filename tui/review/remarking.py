"""What a reviewer can add to a session. Each asks what it must, and stores one remark."""

from collections.abc import Callable, Mapping
from typing import TypeVar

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
from tui.review.reviewer import Record
from tui.review.writing import Write
from tui.widgets.dialogs import Choose
from tui.widgets.private_app import PrivateApp

Answer = TypeVar("Answer", bound=str)

LABELS: dict[Label, str] = {
    label: meaning if ":" in meaning else f"{label.replace('_', ' ')}: {meaning}"
    for label, meaning in wording.LABELS.items()
}
SWAPPED: dict[Role, Role] = {"therapist": "client", "client": "therapist", "other": "other"}
WHOSE = {"trainee": "trainee", "client": "client's code", "supervisor": "supervisor"}


class Remarking:
    def __init__(self, app: PrivateApp, record: Record, whole_moment: bool) -> None:
        """`whole_moment` is false in the transcript, where the cursor is on a single line."""
        self._app, self._record, self._reviewer = app, record, record.reviewer
        self._whole_moment = whole_moment
        self.stored = False

    async def star(self, moment: Moment) -> None:
        await self._add(Starred(moment.turn, not moment.starred))

    async def mark(self, moment: Moment) -> None:
        undo = {"": "nothing: take my mark back"} if moment.turn in self._record.history.desk.noticed else {}
        choices = {**undo, **{str(label): meaning for label, meaning in LABELS.items()}}
        if (answer := await self._choose("What did you notice here?", choices)) is not None:
            await self._add(Noticed(moment.turn, next((label for label in LABELS if label == answer), None)))

    async def reflect(self, moment: Moment | None) -> None:
        turn, about = _place(moment)
        question = f"Your reflection on {about}. Your supervisor can read it."
        await self._write(f"reflection {turn}", question, lambda text: Reflection(turn, text))

    async def disagree(self, moment: Moment) -> None:
        earlier = self._record.history.desk.disagreements.get(moment.id)
        await self._write(
            f"disagreement {moment.id}",
            "How do you see it? Your supervisor can read this beside the flag.",
            lambda text: Disagreed(moment.id, text),
            earlier.text if earlier else "",
            may_be_empty=True,
        )

    async def correct(self, moment: Moment) -> None:
        lines = {str(turn.turn): f"{turn.role.capitalize()}: {turn.text[:120]}" for turn in moment.turns}
        if (
            which := await self._choose("Which line was misheard?", lines)
            if self._whole_moment
            else str(moment.turn)
        ):
            said = self._record.history.turns[int(which)]
            await self._write(
                f"correction {which}",
                "What was really said? The line is scored again, and the supervisor sees both versions.",
                lambda text: Corrected(said.turn, text) if text != said.text else None,
                said.text,
            )

    async def confirm(self, moment: Moment) -> None:
        await self._add(Verdict(moment.id, "confirmed"))

    async def dismiss(self, moment: Moment) -> None:
        await self._add(Verdict(moment.id, "dismissed"))

    async def relabel(self, moment: Moment) -> None:
        if label := await self._choose("What was it really?", LABELS):
            await self._add(Verdict(moment.id, "relabelled", label))

    async def release(self, moment: Moment) -> None:
        if await self._sure("Show this flag to the trainee?", "Release it"):
            await self._add(Released(moment.id))

    async def missed(self, moment: Moment) -> None:
        if label := await self._choose("What did the machine miss here?", LABELS):
            await self._add(Missed(moment.turn, label))

    async def note(self, moment: Moment | None, shared: bool = False) -> None:
        turn, about = _place(moment)
        question = f"A note on {about}, {'shared with the trainee' if shared else 'for supervisors only'}."
        await self._write(f"note {turn} {shared}", question, lambda text: Note(turn, text, shared))

    async def shared_note(self, moment: Moment | None) -> None:
        await self.note(moment, shared=True)

    async def swap(self, _: Moment | None) -> None:
        if await self._sure(
            "Are the therapist and the client the wrong way round?", "Swap them, and score again"
        ):
            history = self._record.history
            roles = history.roles or {turn.speaker: turn.role for turn in history.turns}
            swapped = {speaker: SWAPPED[role] for speaker, role in roles.items()}
            self._app.say("Scoring the session again…")
            self.stored = await self._app.attempt(
                asking.assign(self._reviewer.address, self._record.listing.id, swapped)
            )

    async def reassign(self, _: Moment | None) -> None:
        now = self._record.history.particulars
        shown = {
            name: f"{words.capitalize()}: {getattr(now, name) or '(none)'}" for name, words in WHOSE.items()
        }
        if name := await self._choose("What is wrong?", shown):
            await self._write(
                f"reassignment {name}",
                f"What should the {WHOSE[name]} be?",
                lambda text: Reassigned(replace(now, **{name: text})),
                getattr(now, name),
                may_be_empty=True,
            )

    async def _choose(self, question: str, choices: Mapping[Answer, str]) -> Answer | None:
        answer = await self._app.push_screen_wait(Choose(question, {str(k): v for k, v in choices.items()}))
        return next((own for own in choices if own == answer), None)

    async def _sure(self, question: str, yes: str) -> bool:
        return await self._choose(question, {"yes": yes, "no": "Leave it as it is"}) == "yes"

    async def _add(self, remark: Remark) -> None:
        self.stored = await self._app.attempt(
            asking.add(self._reviewer.address, self._record.listing.id, remark)
        )

    async def _write(
        self,
        about: str,
        question: str,
        remark: Callable[[str], Remark | None],
        so_far: str = "",
        may_be_empty: bool = False,
    ) -> None:
        """What could not be stored is offered again: at once, and whenever they come back to it."""
        unsent, key, trouble = self._reviewer.unsent, f"{self._record.listing.id} {about}", ""
        while (
            text := await self._app.push_screen_wait(Write(question, unsent.get(key, so_far), trouble))
        ) is not None:
            unsent[key] = text
            try:
                if (text or may_be_empty) and (written := remark(text)):
                    await asking.add(self._reviewer.address, self._record.listing.id, written)
                    self.stored = True
            except Problem as problem:
                trouble = f"Not saved: {problem}. Enter tries again; Esc keeps it for later."
            else:
                unsent.pop(key, None)
                return


def _place(moment: Moment | None) -> tuple[int | None, str]:
    return (moment.turn, "this moment") if moment else (None, "the whole session")
