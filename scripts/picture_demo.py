"""Runs the demo through the real models and saves the dashboard as docs/dashboard.png. Needs `rsvg-convert`.

The other rooms are conversations from data/, sent as text.
"""

import asyncio
import html
import re
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from detectors.events import Particulars
from detectors.labels import Role
from live.archive.labelled import read_labelled
from live.archive.recordings import open_recording
from live.client.sending import send_session
from live.home import Address, Home
from live.pipeline.kit import load_kit
from live.protocol import RATE, Frame, Line, Status, Stream
from live.server.service import running
from tui.commands.demo import SCENE
from tui.watch.app import Dashboard
from tui.widgets.plot import BRAILLE, DOTS

SECONDS = 172  # into the scene
OTHER_ROOMS = 5
ROOT = Path(__file__).parent.parent
PICTURE = ROOT / "docs" / "dashboard.png"
ROLES: dict[str, Role] = {"therapist": "therapist", "client": "client"}
HUSH = np.random.default_rng(0).integers(-150, 150, RATE // 10).astype("<i2").tobytes()
CELL = 12.2, 24.4  # pixels, in Rich's SVG
_TEXT = re.compile(r'<text (class="[^"]*") x="([^"]*)" y="([^"]*)"[^>]*>([^<]*[\u2801-\u28ff][^<]*)</text>')


async def room(address: Address, number: int, request: Stream, content: Iterable[Frame | Line]) -> None:
    async def left_open() -> AsyncIterator[Frame | Line]:
        for piece in content:
            yield piece
        while isinstance(piece, Frame):  # a room that fell silent would be NOT MONITORED
            await asyncio.sleep(len(HUSH) / 2 / RATE)
            yield (piece := Frame(0, piece.end, HUSH))
        await asyncio.Future()

    particulars = Particulars(f"Trainee {number}", f"C-{100 + 7 * number}")
    await send_session(address, replace(request, room=f"Room {number}", particulars=particulars), left_open())


async def picture(home: Home, size: tuple[int, int]) -> str:
    async with running(home, 0, lambda: load_kit("balanced")) as address:
        frames = takewhile(lambda frame: frame.offset <= SECONDS * RATE, open_recording(SCENE).frames())
        rooms = [room(address, 1, Stream("demo", "", True, 1), frames)]
        for n, other in enumerate(
            islice(read_labelled(ROOT / "data" / "spoken-role-plays.jsonl"), OTHER_ROOMS), 2
        ):
            lines = [Line(index, turn.role, turn.text) for index, turn in enumerate(other.turns)]
            rooms.append(room(address, n, Stream(f"other-{n}", "", True, 0, ROLES, tuple(ROLES)), lines))
        sending, app = asyncio.gather(*rooms), Dashboard(address)
        async with app.run_test(size=size) as pilot:
            while not ((demo := app.board.rooms.get("demo")) and demo.status and heard_all(demo.status)):
                await asyncio.sleep(0.1)
            await app.run_action("enter('demo', False)")
            await pilot.press("left")
            svg = app.export_screenshot(title="rupturewatch watch")
        sending.cancel()
        await asyncio.gather(sending, return_exceptions=True)
        return svg


def heard_all(status: Status) -> bool:
    return status.seconds >= SECONDS and status.lag < 1


def dots(text: re.Match[str]) -> str:
    """Braille as circles, since few fonts have it at a cell's width."""
    style, left, base, cells = text[1], float(text[2]), float(text[3]), html.unescape(text[4])
    return "".join(
        f'<circle {style} r="1.9" cx="{left + CELL[0] * (n + 0.25 + x / 2):.1f}"'
        f' cy="{base + CELL[1] * (y - 2.5) / 4:.1f}"/>'
        for n, cell in enumerate(cells)
        for y, row in enumerate(DOTS)
        for x, bit in enumerate(row)
        if ord(cell) > BRAILLE and ord(cell) & bit
    )


def main(columns: str = "160", rows: str = "45", target: str = str(PICTURE)) -> None:
    with tempfile.TemporaryDirectory() as folder:
        svg = asyncio.run(picture(Home(Path(folder)), (int(columns), int(rows))))
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1).replace("Fira Code", "DejaVu Sans Mono")
    subprocess.run(["rsvg-convert", "-o", target], input=_TEXT.sub(dots, svg).encode(), check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
