"""Real sockets and a real database, with scripted models."""

import asyncio
import json
import logging
import stat

import fakes
import pytest
from fakes import each
from sounds import SCENE, frames
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from live.archive.store import Store
from live.client.following import follow
from live.client.link import RETRY_SECONDS
from live.client.sending import send_session
from live.home import Address
from live.protocol import End, Frame, Line, Refused, Stream, Subscribe, encode
from live.server.rooms import Rooms
from live.server.service import running

AUDIO = Stream("s1", "Room 1", True, 1)
TEXT = Stream("s1", "Room 1", True, 0, {"t": "therapist", "c": "client"}, ("t", "c"))
LINES = [Line(0, "t", "How was the aubergine?"), Line(1, "c", "Fine.")]


async def replay(address, session="s1", after=0):
    return [event async for event in follow(address, Subscribe(session, after))]


def texts(events):
    return [event["text"] for event in events if event["type"] == "turn"]


async def opened(address, request):
    socket = await connect(address.url, proxy=None)
    await socket.send(json.dumps(json.loads(encode(request)) | {"token": address.token}))
    return socket, json.loads(await socket.recv())


async def test_audio_becomes_a_numbered_log_that_resumes_by_seq(service):
    await send_session(service, AUDIO, each(frames(SCENE)))
    events = await replay(service)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert [events[n]["type"] for n in (0, -2, -1)] == ["session_started", "summary", "session_ended"]
    assert [event["kind"] for event in events if event["type"] == "alert"] == ["interpolation", "rupture"]
    assert await replay(service, after=10) == events[10:]


async def test_rooms_at_once_keep_their_own_words_and_all_reach_the_feed(service):
    feed, connected = [], asyncio.Event()

    async def watch():
        async for event in follow(service, Subscribe(), lambda up: connected.set()):
            feed.append(event)
            if sum(e["type"] == "session_ended" for e in feed) == 3:
                return

    watcher = asyncio.create_task(watch())
    await connected.wait()
    talk = {name: [Line(n, "c", f"{name} {n}") for n in range(20)] for name in "xyz"}
    await asyncio.gather(
        *(send_session(service, Stream(n, n, True, 0, {}, ("c",)), each(talk[n])) for n in talk)
    )
    await asyncio.wait_for(watcher, 30)
    for name, lines in talk.items():
        own = [event for event in feed if event["session"] == name]
        assert own == await replay(service, name)
        assert texts(own) == [line.text for line in lines]


async def test_a_restart_in_mid_session_loses_and_doubles_nothing(home, until):
    seen, halfway, back = [], asyncio.Event(), asyncio.Event()

    async def audio():
        for number, frame in enumerate(frames(SCENE)):
            if number == 160:  # in the middle of "Fine."
                halfway.set()
                await back.wait()
            yield frame

    async def watch():
        async for event in follow(address, Subscribe(recent=True)):
            seen.append(event)

    async with running(home, 0, fakes.kit) as address:
        watcher, sender = (
            asyncio.create_task(watch()),
            asyncio.create_task(send_session(address, AUDIO, audio())),
        )
        await until(lambda: halfway.is_set() and len(texts(seen)) >= 4)
    back.set()
    await asyncio.sleep(3 * RETRY_SECONDS)  # so that both find nobody there, more than once
    async with running(home, int(address.url.rpartition(":")[2]), fakes.kit):
        await asyncio.wait_for(sender, 30)
        await until(lambda: seen[-1]["type"] == "session_ended")
        watcher.cancel()
        await send_session(address, Stream("s2", "Room 2", True, 1), each(frames(SCENE)))
        assert seen == await replay(address)
        assert texts(seen) == texts(await replay(address, "s2"))
    assert [event["monitored"] for event in seen if event["type"] == "monitoring"] == [False, True]


async def test_nothing_is_acknowledged_before_it_is_stored(service, home):
    socket, ack = await opened(service, AUDIO)
    for frame in list(frames(SCENE))[:20]:  # speech starts at 0.5 s, and has not ended
        await socket.send(encode(frame))
    await socket.close()
    socket, ack = await opened(service, AUDIO)
    assert ack["offsets"][0] < 8000
    for frame in list(frames(SCENE))[:35]:
        await socket.send(encode(frame))
    while json.loads(await socket.recv())["offsets"][0] < 40_000:
        pass
    assert any("How was your week?" in body for body in Store(home).events("s1"))
    await socket.close()


async def test_a_resent_line_and_a_resent_end_are_harmless(service):
    await send_session(service, TEXT, each([LINES[0], *LINES]))
    await send_session(service, TEXT, each(LINES))
    assert texts(await replay(service)) == [line.text for line in LINES]


async def test_a_new_connection_takes_over_from_one_left_hanging(service):
    hanging, _ = await opened(service, TEXT)
    await send_session(service, TEXT, each(LINES))
    await hanging.wait_closed()
    assert len(texts(await replay(service))) == 2


async def test_a_room_that_vanishes_is_marked_and_then_ended(home):
    async with running(home, 0, fakes.kit) as address:
        socket, _ = await opened(address, TEXT)
        await socket.send(encode(LINES[0]))
        await socket.recv()
    store = Store(home)
    rooms = Rooms(store, fakes.kit(), lambda session: None)
    await rooms.sweep(abandoned_after=0)
    assert json.loads(store.events("s1")[-1])["why"] == "the room has lost its connection"
    await rooms.sweep(abandoned_after=0)
    assert json.loads(store.events("s1")[-1])["complete"] is False
    async with running(home, 0, fakes.kit) as address:
        with pytest.raises(Refused, match="closed while its room was away"):
            await send_session(address, TEXT, each(LINES))


@pytest.mark.parametrize(
    ("request_", "message", "code"),
    [
        (AUDIO, b"\0" * 12, "bad_message"),
        (AUDIO, encode(Frame(0, 99, b"\0\0")), "out_of_order"),
        (AUDIO, encode(Frame(1, 0, b"\0\0")), "bad_message"),
        (AUDIO, encode(LINES[0]), "bad_message"),
        (TEXT, encode(LINES[1]), "out_of_order"),
        (TEXT, encode(Line(0, "stranger", "Hello.")), "bad_message"),
        (TEXT, "not json", "bad_message"),
    ],
)
async def test_a_bad_message_gets_a_typed_error(service, request_, message, code):
    socket, _ = await opened(service, request_)
    await socket.send(message)
    assert json.loads(await socket.recv())["code"] == code


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (Stream("s1", "r", False, 1), "no_consent"),
        (Stream("../x", "r", True, 1), "bad_message"),
        (Stream("s1", "r", True, 1, {"left": "client"}), "bad_message"),
        (Subscribe("missing"), "unknown_session"),
        (Subscribe(cursor="nonsense"), "bad_message"),
        (End(), "bad_message"),
    ],
)
async def test_a_bad_request_is_refused_and_stores_nothing(service, home, request_, code):
    assert (await opened(service, request_))[1]["code"] == code
    assert Store(home).listings() == []


async def test_a_turn_beyond_the_size_limit_is_refused_rather_than_retried(service):
    with pytest.raises(Refused, match="longer than the limit"):
        await send_session(service, TEXT, each([Line(0, "t", "word " * 300_000)]))


@pytest.mark.parametrize("token", ["", "wrong", "é"])
async def test_a_wrong_token_gets_nothing(service, token):
    with pytest.raises(Refused, match="refused the token"):
        await replay(Address(service.url, token))


async def test_a_web_page_cannot_connect(service):
    with pytest.raises(InvalidStatus, match="403"):
        await connect(service.url, origin="http://localhost", proxy=None)


async def test_the_token_and_the_words_stay_in_the_owners_files(service, home, caplog):
    caplog.set_level(logging.DEBUG)
    await send_session(home.address(), TEXT, each(LINES))
    await replay(service)
    assert "aubergine" not in caplog.text and service.token not in caplog.text
    assert all(
        stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [home.folder, *home.folder.iterdir()]
    )
    assert [path.name for path in home.folder.iterdir() if service.token.encode() in path.read_bytes()] == [
        "token"
    ]


async def test_the_token_is_not_offered_to_another_machine(service, home, monkeypatch):
    monkeypatch.setenv("RUPTUREWATCH_SERVER", "ws://elsewhere.invalid:1")
    assert home.address().token == ""


async def test_two_services_cannot_share_a_folder(service, home):
    with pytest.raises(Refused, match="already using this data folder"):
        async with running(home, 0, fakes.kit):
            pass
