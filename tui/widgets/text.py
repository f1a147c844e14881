"""Makes and fits the words on a screen. Nothing here reads a string as markup."""

from collections.abc import Iterable

from textual.content import Content

from tui.terminal import printable
from tui.widgets import palette


def plain(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style) if style else Content(printable(text))


def faint(text: str) -> Content:
    return plain(text, palette.FAINT)


def button(key: str, name: str, action: str, on: str = "app.") -> Content:
    return Content.assemble((key, "bold"), f" {name}").stylize(f"@click={on}{action}")


def dotted(*parts: Content | str) -> Content:
    return faint(" · ").join(part for part in parts if part)


def fitted(text: Content | str, width: int) -> Content:
    return (Content(text) if isinstance(text, str) else text).truncate(max(width, 1), ellipsis=True, pad=True)


def abridged(name: Content, width: int) -> Content:
    """Without its middle, as names like "Therapy room 2" differ only at the end."""
    if name.cell_length <= width:
        return name
    end = name[-max(width // 3, 1) :]
    return fitted(name, width - end.cell_length) + end


def spread(left: Content, right: Content, width: int) -> Content:
    """One at each end of a line. The left gives way."""
    return fitted(left, width - right.cell_length - 1) + " " + right if right else fitted(left, width)


def wrapped(paragraphs: Iterable[Content], width: int) -> list[Content]:
    # Most fit, and wrapping is the dearest thing that a key press does.
    return [
        line
        for one in paragraphs
        for line in ([one] if one.cell_length <= width else one.wrap(max(width, 4)))
    ]


def hanging(lead: Content, text: Content, width: int) -> list[Content]:
    first, *rest = wrapped([text], width - lead.cell_length)
    return [lead + first, *(line.pad_left(lead.cell_length) for line in rest)]
