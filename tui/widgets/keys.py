"""The `?` screen: every key, from the bindings, and every marker. A click on a key presses it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen

from detectors import wording
from tui.widgets import palette
from tui.widgets.blocks import WIDEST_SHEET, Sheet
from tui.widgets.text import button, dotted, fitted, hanging

Row = tuple[Content, str]  # with no meaning, it is a heading
TERM_COLUMNS = 20


class Keys(Screen[None], inherit_bindings=False):
    """`keys` are bindings by heading, each explained by its tooltip. `signs` are the screen's own."""

    AUTO_FOCUS = ""
    BLANK = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark,q", "dismiss"),
        Binding("up", "slide(-1)"),
        Binding("down", "slide(1)"),
        Binding("pageup", "leaf(-1)"),
        Binding("pagedown,space", "leaf(1)"),
    ]

    def __init__(self, keys: Mapping[str, Iterable[BindingType]], signs: Mapping[str, str]) -> None:
        super().__init__()
        self._keys, self._signs = keys, signs
        hint = dotted("click a key to press it", button("Esc", "close", "dismiss", on="screen."))
        self._sheet = Sheet("Keys and markers", hint)

    @property
    def is_modal(self) -> bool:
        return True

    def compose(self) -> ComposeResult:
        rows = list(self._rows())

        def lay_out(number: int, width: int) -> list[Content]:
            term, meaning = rows[number]
            if not meaning:
                return [Content(), term] if number else [term]
            return hanging(fitted(term.pad_left(1), TERM_COLUMNS), Content(meaning), min(width, WIDEST_SHEET))

        self._sheet.fill(len(rows), lay_out)
        yield self._sheet

    def action_slide(self, lines: int) -> None:
        self._sheet.slide(lines)

    def action_leaf(self, pages: int) -> None:
        self._sheet.leaf(pages)

    def action_press(self, key: str) -> None:
        self.dismiss()
        self.app.call_later(self.app.simulate_key, key)

    def _rows(self) -> Iterator[Row]:
        sections = {
            heading: list(map(self._key, Binding.make_bindings(own))) for heading, own in self._keys.items()
        }
        sections["Markers"] = list(_markers())
        sections["Signs"] = [(Content.styled(sign, "bold"), meaning) for sign, meaning in self._signs.items()]
        for heading, rows in sections.items():
            yield Content.styled(heading, "bold $text-primary"), ""
            yield from rows

    def _key(self, binding: Binding) -> Row:
        shown = f"{self.app.get_key_display(binding):{TERM_COLUMNS - 1}}"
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
