"""The bundled recording, over a real websocket, through the real models."""

import asyncio
import difflib
import json
import signal
import subprocess
import wave
from itertools import islice

from screen import shown

from detectors.words import words
from live.archive.recordings import open_recording
from live.archive.transcripts import read_transcripts
from tui.commands.demo import SCENE
from tui.watch.app import Dashboard

SCRIPT = read_transcripts(SCENE.with_suffix(".txt"))[0].lines


def serve(launch, port=0):
    process = launch("serve", "--port", port)
    line = next(line for line in process.stderr if "listening on" in line)
    return process, int(line.partition(",")[0].rpartition(":")[2])


def assert_heard_once_by_the_right_people(events):
    said = [(word, line.role) for line in SCRIPT for word in words(line.text)]
    heard = [(word, e["role"]) for e in events if e["type"] == "utterance" for word in words(e["text"])]
    assert difflib.SequenceMatcher(None, said, heard, autojunk=False).ratio() > 0.92
    assert [e["role"] for e in events if e["type"] == "turn"] == [line.role for line in SCRIPT]


async def test_a_recording_reaches_the_dashboard_as_alerts_even_if_the_service_is_killed(launch, home, until):
    service, port = serve(launch)
    app = Dashboard(home.address())
    async with app.run_test(size=(160, 45)):
        room = launch("stream", SCENE, "--room", "Room 1", "--speed", 0, "--consent")
        await until(lambda: "◆1" in shown(app), 300)
        service.kill()
        await until(lambda: "NOT MONITORED" in shown(app))
        service, _ = await asyncio.to_thread(serve, launch, port)
        await until(lambda: "ended" in shown(app), 300)
        assert "▲ RUPTURE (withdrawal)" in shown(app) and "jealous" in shown(app) and "mended" in shown(app)
    session = room.communicate(timeout=60)[0].strip()
    assert room.returncode == 0
    events = [json.loads(line) for line in launch("events", session).communicate(timeout=60)[0].splitlines()]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert_heard_once_by_the_right_people(events)
    service.send_signal(signal.SIGTERM)
    assert service.wait(60) == 0


def test_the_headless_demo_prints_both_alerts_with_verbatim_evidence(launch):
    demo = launch("demo", "--headless")
    events = [json.loads(line) for line in demo.communicate(timeout=600)[0].splitlines()]
    assert demo.returncode == 0
    assert_heard_once_by_the_right_people(events)
    alerts = [event for event in events if event["type"] == "alert" and event["level"] == "alert"]
    assert [alert["kind"] for alert in alerts] == ["interpolation", "rupture"]
    turns = [event["text"] for event in events if event["type"] == "turn"]
    assert all(said["quote"] in turns[said["turn"]] for alert in alerts for said in alert["evidence"])


def test_a_recording_can_be_piped_in(launch, tmp_path):
    with wave.open(str(tmp_path / "start.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(b"".join(frame.pcm for frame in islice(open_recording(SCENE).frames(), 52)))
    serve(launch)
    room = launch("stream", "-", "--consent", stdin=subprocess.PIPE)
    room.stdin.buffer.write((tmp_path / "start.wav").read_bytes())
    session = room.communicate(timeout=120)[0].strip()
    assert "since we last met" in launch("events", session).communicate(timeout=60)[0]
