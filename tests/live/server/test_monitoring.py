import asyncio
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import fakes
import httpx
import pytest
import sounds
from clinic import enrol, hold_session, wire
from prometheus_client.parser import text_string_to_metric_families

from detectors.events import Particulars
from live.protocol import RATE, Frame, Stream
from live.server import monitoring
from live.server.service import running


async def get(address, path, token=""):
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=30) as client:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return await client.get(address.url.replace("ws", "http") + path, headers=headers)


async def figures(address):
    families = text_string_to_metric_families((await get(address, "/metrics")).text)
    return {
        (sample.name.removeprefix("rupturewatch_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


async def test_health_fails_while_the_archive_cannot_be_read(service, home):
    assert (await get(service, "/healthz")).status_code == 200
    with closing(sqlite3.connect(home.database)) as db:
        db.execute("ALTER TABLE sessions RENAME TO lost")
        assert (await get(service, "/healthz")).status_code == 503
        db.execute("ALTER TABLE lost RENAME TO sessions")
    assert (await get(service, "/healthz")).text == "ok\n"


async def test_a_browser_is_told_what_the_address_is_for(service):
    assert "rupturewatch pair" in (await get(service, "/")).text


async def test_alerts_are_counted_by_kind_with_no_name_or_word_and_no_speech_model(home):
    def download():
        pytest.fail("nothing needed the speech model")

    async with running(home, 0, lambda: replace(fakes.kit(), speech=download)) as service:
        lines = "Aubergine?", "You never listen.", "Go on?", "I have given the dog away."
        await hold_session(
            service, *lines, session="aubergine", particulars=Particulars("aubergine", "aubergine")
        )
        found, page = await figures(service), await get(service, "/metrics")
    counts = [found["alerts_total", kind, "alert"] for kind in ("rupture", "risk", "interpolation")]
    assert counts == [1, 1, 0] and found["queue_depth", "recognition"] == 0
    assert "aubergine" not in page.text.lower() and "version=0.0.4" in page.headers["Content-Type"]


async def test_a_room_that_falls_behind_shows_in_the_lag_and_the_queues(home):
    go_on, speech = threading.Event(), sounds.speech()

    def stuck():
        return lambda samples: go_on.wait(60) and 0.0

    slow = replace(speech, new_detector=stuck, waiting=lambda: 7)
    async with (
        running(home, 0, lambda: replace(fakes.kit(), speech=lambda: slow)) as service,
        wire(service, Stream("s", "Room", True, 1)) as room,
    ):
        try:
            await room.send(*(Frame(0, second * RATE, b"\1\1" * RATE) for second in range(40)))
            async with asyncio.timeout(30):
                while (found := await figures(service))["lag_seconds",] < 40:
                    await asyncio.sleep(0.05)
        finally:
            go_on.set()
    assert found["rooms",] == found["connections", "authenticated"] == 1
    assert found["queue_depth", "intake"] >= 25 and found["queue_depth", "recognition"] == 7


async def test_beyond_loopback_the_metrics_need_a_token_that_sees_every_rooms_alerts(
    service, home, monkeypatch
):
    monkeypatch.setattr(monitoring, "is_loopback", lambda peer: False)
    tokens = ["", "wrong", *(enrol(home, service, role, role).token for role in ("trainee", "consumer"))]
    assert [(await get(service, "/metrics", token)).status_code for token in tokens] == [401, 401, 403, 200]
    assert (await get(service, "/healthz")).status_code == 200
