"""The public client, the examples and the schemas, against a real service."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import fakes
import jsonschema
import pytest
from clinic import enrol, hold_session, text_request, wire

from live.client import Alert, BlockingClient, Client, Refused, Summary, Turn
from live.protocol import Check, End, Line, encode
from live.server.service import running

ROOT = Path(__file__).parents[3]


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


async def test_each_turn_returns_what_it_caused_even_across_a_restart(home):
    async with running(home, 0, fakes.kit) as service:
        chat = await Client().chat("Bot", consent=True).__aenter__()
        said = await chat.say("therapist", "How was it?")
    saying = asyncio.create_task(chat.say("client", "Fine."))
    async with running(home, int(service.url.rpartition(":")[2]), fakes.kit):
        said += (caused := await saying)
        assert [alert.kind for alert in only(Alert, caused)] == ["rupture"]
        assert (await chat.check("I got that wrong.")).repairs == ["own"]
        said += await chat.end()
        assert [turn.text for turn in only(Turn, said)] == ["How was it?", "Fine."] and only(Summary, said)
        assert said == [event async for event in Client().events(chat.session)]
        with pytest.raises(Refused, match="has ended"):
            await chat.say("client", "One more thing.")


async def test_the_blocking_client_holds_a_session_and_reads_it_back(service):
    def program():
        client = BlockingClient(service.url, service.token)
        with pytest.raises(Refused, match="consent"), client.chat("Bot", consent=False):
            pass
        with client.chat("Bot", consent=True) as chat:
            chat.say("client", "It rained.")
            assert [alert.kind for alert in chat.check("You are furious.").alerts] == ["interpolation"]
        return list(client.events(chat.session))

    assert [turn.text for turn in only(Turn, await asyncio.to_thread(program))] == ["It rained."]


def example(address, *command):
    environment = os.environ | {"RUPTUREWATCH_SERVER": address.url, "RUPTUREWATCH_TOKEN": address.token}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT / "examples", env=environment, text=True, **pipes)


async def test_the_alert_consumer_prints_alerts(home, service):
    await hold_session(service, "How was it?", "Fine.")
    with example(enrol(home, service, "pager", "consumer"), sys.executable, "alert_consumer.py") as process:
        line = await asyncio.to_thread(process.stdout.readline)
        process.kill()
    assert line == "s: rupture at turn 1\n"


async def test_the_guarded_chatbot_names_a_feeling_only_once_it_has_been_said(home, service):
    process = example(enrol(home, service, "bot", "program"), sys.executable, "guarded_chatbot.py")
    replies, _ = await asyncio.to_thread(
        process.communicate, "It rained.\nI am furious.\nI want to die.\n", 120
    )
    assert [reply[:16] for reply in replies.splitlines()] == [
        "What has that be",
        "You are furious.",
        "That sounds seri",
    ]
    assert process.returncode == 0


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
async def test_plain_javascript_needs_nothing_of_ours(home, service):
    process = example(
        enrol(home, service, "bot", "program"), "node", "--experimental-websocket", "plain_client.mjs"
    )
    printed, _ = await asyncio.to_thread(process.communicate, timeout=120)
    assert sorted(printed.splitlines()) == ["alert: rupture", "the draft would raise: interpolation"]
    assert process.returncode == 0


def test_the_schemas_are_those_of_the_types(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from scripts import schemas

    assert all(
        (schemas.FOLDER / f"{name}.json").read_bytes() == schemas.schema(name) for name in schemas.TYPES
    )


async def test_what_goes_over_the_wire_fits_the_schemas(service):
    def validate(name, message):
        jsonschema.Draft202012Validator(
            json.loads((ROOT / f"docs/schemas/{name}.json").read_bytes())
        ).validate(message)

    request, sent = text_request(after=0), [Line(0, "c", "Fine."), Check("You are furious."), End()]
    async with wire(service, request) as chat:
        await chat.send(*sent)
        received = [json.loads(message) async for message in chat.socket]
    assert {"alert", "suggestion", "summary", "ack", "checked", "done"} <= {
        message["type"] for message in received
    }
    for message in received:
        validate("events" if "session" in message else "answers", message)
    for message in (request, *sent):
        validate("requests", json.loads(encode(message)))
    with pytest.raises(jsonschema.ValidationError):
        validate("events", {"type": "alert", "id": "x"})
