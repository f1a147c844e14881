"""Before anything is heard: whose session it is, and what everybody has agreed to."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Footer, Input, Label, Select, Static

from detectors.events import Particulars
from detectors.labels import Use
from live.protocol import Person
from tui.terminal import printable
from tui.widgets.foot import Foot
from tui.widgets.private_app import STYLES, PrivateApp

USES: dict[Use, str] = {
    "listening": "A supervisor may listen, live or to the last minute",
    "audio": "The sound may be kept, to play back in review",
    "research": "The session may be used for research and to improve the models",
}


class Tick(Checkbox):
    """Textual's own shows its cross either way, and changes only its colour."""

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]
        return "✓" if self.value else " "


class Beginning(PrivateApp):
    """`agreed` stays None unless consent is given."""

    CSS_PATH: ClassVar = [STYLES, "room.tcss"]
    AUTO_FOCUS = "Select, Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "focus_next", "Next", priority=True),
        Binding("ctrl+s", "start", "Start"),
        Binding("escape", "quit", "Leave without starting"),
    ]

    def __init__(self, given: Particulars, people: list[Person]) -> None:
        super().__init__()
        self._given, self._people = given, people
        self.agreed: Particulars | None = None

    def compose(self) -> ComposeResult:
        yield Static("A new session. Nothing is heard until you start it.", id="heading")
        with Grid(id="people"):
            yield from self._person("trainee", "Trainee", "nobody")
            yield Label("Client's code")
            yield Input(self._given.client, "not their name", id="client", compact=True)
            yield from self._person("supervisor", "Supervisor", "the trainee's own")
            yield Label("Consent form")
            yield Input(self._given.consent_form, "which one was signed", id="form", compact=True)
        yield Static("Ask everybody in the room. Space ticks a box.", id="ask")
        yield Tick(
            "We agree to this talk being transcribed, analysed and stored", id="analysis", compact=True
        )
        for use, means in USES.items():
            yield Tick(means, use in self._given.consent_to, id=use, compact=True)
        with Horizontal(id="buttons"):
            yield Button("Start", "primary", action="app.start")
        yield Footer()
        yield Foot()

    def _person(self, role: str, label: str, otherwise: str) -> Iterator[Widget]:
        yield Label(label)
        given = getattr(self._given, role)
        names = [person.name for person in self._people if person.role == role]
        if not names:
            yield Input(given, "a name", id=role, compact=True)
            return
        chosen = next((name for name in names if name.lower() == given.lower()), given)
        choices = [(Text(printable(name)), name) for name in dict.fromkeys([*names, chosen]) if name]
        yield Select(choices, prompt=otherwise, value=chosen or Select.NULL, id=role, compact=True)

    def _typed(self, id: str) -> str:
        field = self.query_one(f"#{id}")
        return (
            field.value.strip() if isinstance(field, Input | Select) and isinstance(field.value, str) else ""
        )

    def on_input_submitted(self) -> None:
        self.screen.focus_next()

    def action_start(self) -> None:
        if not (needed := self.query_one("#analysis", Checkbox)).value:
            needed.focus()
            return self.say("A session cannot start until the first box is ticked.", trouble=True)
        uses = tuple(use for use in USES if self.query_one(f"#{use}", Checkbox).value)
        trainee, client, supervisor, form = map(self._typed, ("trainee", "client", "supervisor", "form"))
        self.agreed = Particulars(trainee, client, supervisor, uses, self._given.consent_by or trainee, form)
        self.exit()
