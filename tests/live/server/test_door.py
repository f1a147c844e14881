import asyncio
import json
import resource
import subprocess
import sys
import time
from contextlib import AsyncExitStack

import fakes
import pytest
from certified import certified, port_of
from clinic import enrol, wire
from websockets.asyncio.client import connect

from live.archive.people import Roll
from live.archive.store import Store
from live.client import Refused, Unreachable, asking
from live.client.following import follow
from live.home import Address
from live.protocol import ListSessions, Subscribe, encode
from live.server import listener, logins
from live.server import service as serving


async def outcome(address):
    try:
        await asking.sessions(address)
    except Refused as refusal:
        return refusal.code
    except Unreachable:
        return "cut off"
    return "in"


async def eventually(address, wanted):
    async with asyncio.timeout(30):
        while await outcome(address) != wanted:
            await asyncio.sleep(0.02)


@pytest.fixture
def long_memory(monkeypatch):
    monkeypatch.setattr(logins, "FAILURE_SECONDS", 3600)
    monkeypatch.setattr(logins, "WAIT_SECONDS", 1)


async def test_many_guesses_at_once_get_no_more_answers_than_a_few(service, home, long_memory):
    known, new = (enrol(home, service, name, "supervisor") for name in ("known", "new"))
    assert await outcome(known) == "in"
    codes = await asyncio.gather(*(outcome(Address(service.url, f"guess {n}")) for n in range(30)))
    assert (codes.count("unauthorized"), codes.count("busy")) == (logins.TURNS, 30 - logins.TURNS)
    assert [await outcome(one) for one in (known, service, new)] == ["in", "in", "busy"]


async def test_one_addresses_failures_slow_no_other(service, home, long_memory):
    await asyncio.gather(*(outcome(Address(service.url, "wrong")) for _ in range(logins.TURNS)))
    request = encode(ListSessions(token=enrol(home, service, "new", "supervisor").token))
    async with connect(service.url, proxy=None, local_addr=("127.0.0.2", 0)) as socket:
        await socket.send(request)
        assert json.loads(await socket.recv())["type"] == "sessions"


async def test_a_good_token_gets_in_once_the_failures_have_passed(service, home, monkeypatch):
    monkeypatch.setattr(logins, "FAILURE_SECONDS", 0.5)
    wrong = [outcome(Address(service.url, "wrong")) for _ in range(2 * logins.TURNS)]
    *_, good = await asyncio.gather(*wrong, outcome(enrol(home, service, "new", "supervisor")))
    assert good == "in"


async def test_good_tokens_are_never_refused_for_waiting_on_each_other(service, home, monkeypatch):
    monkeypatch.setattr(logins, "TURNS", 1)
    monkeypatch.setattr(logins, "WAIT_SECONDS", 0.01)
    bearers = Roll.bearers
    monkeypatch.setattr(Roll, "bearers", lambda roll, digests: time.sleep(0.05) or bearers(roll, digests))
    people = [enrol(home, service, name, "supervisor") for name in "abcd"]
    assert set(await asyncio.gather(*map(outcome, people))) == {"in"}


async def test_failures_are_audited_in_a_few_entries_with_no_token(home, monkeypatch, caplog):
    monkeypatch.setattr(logins, "FAILURE_SECONDS", 0)
    async with serving.running(home, 0, fakes.kit) as service:
        for _ in range(20):
            await outcome(Address(service.url, "aubergine"))
    assert [did for _, _, did, _ in Store(home).audited()] == [
        "failed to log in: 1 from 127.0.0.1",
        "failed to log in: 19 from 127.0.0.1",
    ]
    assert "failed logins" in caplog.text and "aubergine" not in caplog.text


async def test_three_hundred_connect_at_once_and_are_checked_again_together(home, monkeypatch, until):
    asked, bearers = [], Roll.bearers
    monkeypatch.setattr(
        Roll, "bearers", lambda roll, digests: asked.append(len(digests)) or bearers(roll, digests)
    )
    monkeypatch.setattr(serving, "TOKEN_CHECK_SECONDS", 0.2)
    async with serving.running(home, 0, fakes.kit) as service, AsyncExitStack() as stack:
        people = [enrol(home, service, f"p{n}", "consumer") for n in range(30)]
        feeds = await asyncio.gather(
            *(stack.enter_async_context(wire(one, Subscribe())) for one in people * 10)
        )
        await asyncio.gather(*(feed.next("subscribed") for feed in feeds))
        asked.clear()
        await until(lambda: len(asked) >= 3)
        assert asked[-2:] == [30, 30]
        Store(home).roll.revoke("p0")
        assert {(await feed.next("error"))["code"] for feed in feeds[::30]} == {"unauthorized"}
        assert feeds[1].socket.close_code is None


async def test_a_connection_beyond_the_limit_is_told_so_until_one_leaves(home, monkeypatch):
    monkeypatch.setattr(listener, "MOST_CONNECTIONS", 2)
    async with serving.running(home, 0, fakes.kit) as service, wire(service, Subscribe()):
        async with wire(service, Subscribe()):
            with pytest.raises(Refused, match="as many connections as it allows") as raised:
                await asking.sessions(service)
        assert raised.value.code == "busy"
        await eventually(service, "in")


@pytest.mark.parametrize("limit", ["MOST_STRANGERS", "MOST_STRANGERS_FROM_ONE"])
async def test_connections_that_never_begin_tls_count_and_those_logged_in_do_not(home, monkeypatch, limit):
    monkeypatch.setattr(listener, limit, 2)
    async with serving.running(certified(home.folder), 0, fakes.kit) as service:
        watchers = [follow(service, Subscribe(), lambda up: ups.put_nowait(up)) for _ in range(3)]
        ups, tasks = asyncio.Queue(), []
        for watcher in watchers:
            tasks.append(asyncio.ensure_future(anext(watcher)))
            assert await asyncio.wait_for(ups.get(), 30)
        idle = [await asyncio.open_connection("127.0.0.1", port_of(service)) for _ in range(2)]
        assert await outcome(service) == "busy"
        for _, writer in idle:
            writer.close()
        await eventually(service, "in")
        assert not any(task.done() for task in tasks)
        for task in tasks:
            task.cancel()


async def test_a_flood_beyond_those_being_turned_away_is_cut_off(home, monkeypatch):
    monkeypatch.setattr(listener, "MOST_STRANGERS", 1)
    monkeypatch.setattr(listener, "MOST_TURNED_AWAY", 1)
    async with serving.running(home, 0, fakes.kit) as service:
        idle = [await asyncio.open_connection("127.0.0.1", port_of(service)) for _ in range(3)]
        assert await asyncio.wait_for(idle[2][0].read(), 5) == b"" and not idle[1][0].at_eof()
        for _, writer in idle:
            writer.close()
        await eventually(service, "in")


@pytest.mark.parametrize(("hard", "most"), [(1024, 724), (4096, 2000)])
def test_the_limit_fits_the_files_that_the_system_allows(hard, most):
    if 0 < resource.getrlimit(resource.RLIMIT_NOFILE)[1] < hard:
        pytest.skip("this system allows fewer files")
    script = (
        f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, {hard}));"
        "from live.server.listener import listen; most = listen('127.0.0.1', 0, False).most;"
        "print(len([open('/dev/null') for _ in range(most)]))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{most}\n"
