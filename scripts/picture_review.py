"""Runs the demo's script through the real models and saves its review as docs/review.png. Needs `rsvg-convert`."""

import asyncio
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from detectors.events import Particulars
from detectors.events.remarks import Starred
from live.client import asking
from live.client.sending import send_session
from live.home import Home
from live.pipeline.kit import load_kit
from live.protocol import Line, Stream
from live.server.service import running
from tui.review.app import Review
from tui.review.reviewer import Record, Reviewer

ROOT = Path(__file__).parent.parent


async def scene() -> AsyncIterator[Line]:
    for index, line in enumerate((ROOT / "tui" / "demo" / "scene.txt").read_text("utf-8").splitlines()):
        speaker, _, text = line.partition(": ")
        yield Line(index, speaker, text)


async def picture(home: Home, size: tuple[int, int]) -> str:
    request = Stream(
        "demo",
        "Demo room",
        True,
        0,
        {"Therapist": "therapist"},
        ("Therapist", "Client"),
        Particulars(client="C-01"),
    )
    async with running(home, 0, lambda: load_kit("balanced")) as address:
        await send_session(address, request, scene())
        reviewer = await Reviewer.at(address)
        record = Record(reviewer, await reviewer.find("demo"))
        await record.read()
        place, rupture = next(
            (n, one) for n, one in enumerate(record.moments, 1) if one.outcome.startswith("mended")
        )
        await asking.add(address, "demo", Starred(rupture.turn, True))
        app = Review(reviewer, record.listing)
        async with app.run_test(size=size) as pilot:
            await pilot.pause()
            await app.workers.wait_for_complete()
            await pilot.press(*["down"] * place)
            await pilot.pause(0.5)
            return app.export_screenshot(title="rupturewatch review")


def main(columns: str = "120", rows: str = "32", target: str = str(ROOT / "docs" / "review.png")) -> None:
    with tempfile.TemporaryDirectory() as folder:
        svg = asyncio.run(picture(Home(Path(folder)), (int(columns), int(rows))))
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1).replace("Fira Code", "DejaVu Sans Mono")
    subprocess.run(["rsvg-convert", "-o", target], input=svg.encode(), check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
