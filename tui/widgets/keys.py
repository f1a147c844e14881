"""The `?` screen: every key, from the bindings, and every marker. A click on a key presses it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from detectors import wording
from tui.widgets import palette

Row = tuple[Content, str]
TERM_COLUMNS = 20


class Keys(ModalScreen[None]):
    """`keys` are bindings by heading, each explained by its tooltip. `signs` are the screen's own."""

    DEFAULT_CSS = """
    Keys { align: center middle; }
    Keys > VerticalScroll {
        width: 100; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: round $primary; background: $surface; scrollbar-size-vertical: 1;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def __init__(
        self, keys: Mapping[str, Iterable[BindingType]], signs: Mapping[str, str] | None = None
    ) -> None:
        super().__init__()
        self._keys, self._signs = keys, signs or {}

    def compose(self) -> ComposeResult:
        page = Static(Content("\n").join(self._lines(min(self.app.size.width, 100) - 5)))
        page.auto_links = False
        with VerticalScroll() as box:
            box.border_title = "Keys and markers"
            box.border_subtitle = (
                "↑ ↓ scroll · click a key to press it · [@click=screen.dismiss]Esc: close[/]"
            )
            yield page

    def action_press(self, key: str) -> None:
        self.dismiss()
        self.app.call_later(self.app.simulate_key, key)

    def _lines(self, width: int) -> Iterator[Content]:
        sections = {
            heading: list(map(self._key, Binding.make_bindings(own))) for heading, own in self._keys.items()
        }
        sections["Markers"] = list(_markers())
        sections["Signs"] = [(Content.styled(sign, "bold"), meaning) for sign, meaning in self._signs.items()]
        for heading, rows in sections.items():
            if rows:
                yield Content.styled(heading, "bold $text-primary")
                for term, meaning in rows:
                    first, *rest = Content(meaning).wrap(max(width - TERM_COLUMNS, 10))
                    yield term.pad_left(1).truncate(TERM_COLUMNS, pad=True) + first
                    yield from (line.pad_left(TERM_COLUMNS) for line in rest)
                yield Content()

    def _key(self, binding: Binding) -> Row:
        shown = f"{self.app.get_key_display(binding):{TERM_COLUMNS}}"
        pressable = Content.styled(shown, "bold").stylize(f"@click=screen.press('{binding.key}')")
        return pressable, binding.tooltip or binding.description


def _markers() -> Iterator[Row]:
    for label, meaning in wording.LABELS.items():
        if ":" in meaning:  # one of a rupture's markers
            yield Content(f"    {label}"), meaning
        else:
            symbol, colour = palette.mark_of(label)
            yield Content.styled(f"{symbol} {label.replace('_', ' ')}", f"bold {colour}"), meaning
    yield Content.styled("• note", f"bold {palette.FAINT}"), "a weaker sign, which interrupts nobody"
