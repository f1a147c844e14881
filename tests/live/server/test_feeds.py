"""What watchers are told, and when."""

import asyncio
import threading

import fakes
from clinic import enrol, hold_session, text_request, wire

from detectors.events import Particulars, Suggestion, remarks
from live.archive.store import Store
from live.client import asking
from live.client.following import follow
from live.protocol import Line, Subscribe
from live.server import writer
from live.server.service import running


async def test_an_alert_goes_out_before_its_suggestion_is_worked_out_and_the_ack_after(service, monkeypatch):
    go, built_in = threading.Event(), writer.built_in
    monkeypatch.setattr(writer, "built_in", lambda *moment: go.wait(60) and built_in(*moment))
    async with wire(service, text_request(after=0)) as room:
        await room.send(Line(0, "t", "You are furious."))
        alert = await room.next("alert")
        go.set()
        ack = await room.next("ack", lambda ack: ack["offsets"] == [1])
    suggestion, *_ = await asking.stored(service, "s", alert["seq"])
    assert isinstance(suggestion, Suggestion) and suggestion.seq == ack["seq"]


async def test_an_alert_left_with_no_suggestion_by_a_crash_gets_one_on_resuming(home, service):
    crashed = writer.Writer.start(Store(home), fakes.kit(), text_request(), "owner")
    crashed.feed(Line(0, "t", "You are furious."))
    await hold_session(service, "You are furious.", "Hm.")
    assert list(Store(home).history("s").suggestions) == ["interpolation-0"]


async def test_what_another_process_stores_reaches_a_sessions_watcher(home, service):
    async with wire(service, text_request(after=0)) as room:
        await room.next("session_started")
        Store(home).remark("s", remarks.Cue("Slow down"), "owner")
        await room.next("cue")


async def test_the_feed_says_when_a_session_is_erased_or_given_to_another_supervisor(home, service):
    dana, _ = (enrol(home, service, name, "supervisor") for name in ("Dana", "Lee"))
    for session in ("erased", "moved"):
        await hold_session(service, "Well?", session=session, particulars=Particulars(supervisor="Dana"))
    await hold_session(service, "Well?", session="never-hers", particulars=Particulars(supervisor="Lee"))
    async with wire(dana, Subscribe(recent=True)) as feed:
        await feed.next("session_ended", lambda event: event["session"] == "moved")
        for session in ("never-hers", "erased"):
            Store(home).delete(session)
        assert await feed.next("gone") == {"type": "gone", "session": "erased"}
        await asking.add(service, "moved", remarks.Reassigned(Particulars(supervisor="Lee")))
        assert await feed.next("gone") == {"type": "gone", "session": "moved"}


async def test_a_session_erased_while_the_service_was_down_is_said_to_have_gone(home):
    async def until_a(type):
        async with asyncio.timeout(30):
            while (message := await anext(feed))["type"] != type:
                pass
        return message

    async with running(home, 0, fakes.kit) as address:
        await hold_session(address, "Well?")
        feed = follow(address, Subscribe(recent=True, status=True))
        await until_a("session_ended")
    Store(home).delete("s")
    async with running(home, int(address.url.rpartition(":")[2]), fakes.kit):
        assert (await until_a("gone"))["session"] == "s"
        await feed.aclose()
