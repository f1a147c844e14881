"""The running transcript, drawn line by line so that a long session stays quick."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from detectors import wording
from detectors.events import Flag, Speech
from tui.terminal import clock, printable
from tui.watch.room import Room
from tui.widgets import palette

Look = tuple[Speech, tuple[Flag, ...], bool, int]  # all that a turn's lines depend on


class Transcript(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("end", "scroll_end", "Latest", tooltip="Follow the talk")
    ]

    def __init__(self) -> None:
        super().__init__()
        self._room: Room | None = None
        self._drawn: list[tuple[Look, list[Strip]]] = []
        self._lines: list[Strip] = []

    def show(self, room: Room | None) -> None:
        following = room is not self._room or self.scroll_target_y >= self.max_scroll_y
        self._room = room
        width = max(self.scrollable_content_region.width, 10)
        flags: dict[int, tuple[Flag, ...]] = {}
        for flag in room.history.flags.values() if room else ():
            for turn in {flag.turn, *flag.signs} if flag.status != "escalated" else ():
                flags[turn] = (*flags.get(turn, ()), flag)
        drawn = []
        for number, said in enumerate(room.talk if room else ()):
            look = (said, flags.get(number, ()), bool(room and room.history.roles), width)
            same = number < len(self._drawn) and self._drawn[number][0] == look
            drawn.append(self._drawn[number] if same else (look, self._draw(*look)))
        self._drawn = drawn
        self._lines = [line for _, lines in drawn for line in lines] or self._wrap(
            self._placeholder(), width, ""
        )
        self.virtual_size = Size(width, len(self._lines))
        if following:
            self.scroll_end(animate=False, immediate=True, x_axis=False)
        self.refresh()

    def go_to(self, turn: int) -> None:
        self.scroll_to(y=sum(len(lines) for _, lines in self._drawn[: max(turn - 1, 0)]), animate=False)

    def on_resize(self) -> None:
        self.show(self._room)

    def render_line(self, y: int) -> Strip:
        at = self.scroll_offset.y + y
        line = self._lines[at] if at < len(self._lines) else Strip([])
        return line.crop_extend(0, self.scrollable_content_region.width, None).apply_style(self.rich_style)

    def _placeholder(self) -> Text:
        if self._room:
            return Text("Nobody spoke." if self._room.ended else "Listening…", palette.FAINT)
        return Text("No room is live. Start one with:\nrupturewatch stream FILE --room NAME", palette.FAINT)

    def _draw(self, said: Speech, flags: tuple[Flag, ...], settled: bool, width: int) -> list[Strip]:
        text = Text.assemble(
            (f"{clock(said.start)} ".lstrip(), palette.FAINT),
            (f"{said.role.capitalize()}{'' if settled else '?'} ", f"bold {palette.ROLES[said.role]}"),
            printable(said.text),
        )
        for flag in flags:
            symbol, colour = palette.mark(flag)
            if flag.attributed:
                text.highlight_words([printable(flag.attributed)], f"bold underline {colour}")
            if flag.turn == said.turn:
                text.append(f"\n{symbol} {wording.title(flag)}", f"bold {colour}")
        return self._wrap(text, width, palette.mark(flags[0])[1] if flags else "")

    def _wrap(self, text: Text, width: int, edge: str) -> list[Strip]:
        console, margin = self.app.console, Text.assemble(("▌" if edge else " ", edge))
        return [Strip((margin + line).render(console)) for line in text.wrap(console, width - 1)]
