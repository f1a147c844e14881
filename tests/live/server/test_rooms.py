"""What the service does with a live room's sound."""

import asyncio
import gc
import io
import threading
import wave
from dataclasses import replace

import fakes
import numpy as np
import pytest
import sounds
from clinic import enrol, hold_session, text_request, wire
from fakes import each
from sounds import SCENE, frames, sound

from detectors.events import Particulars, SummaryRevised, Turn, remarks
from detectors.history import History
from live.archive.store import Store
from live.client import asking
from live.client.sending import send_session
from live.protocol import RATE, Check, End, Frame, Line, Listen, Play, Refused, Stream, Subscribe
from live.server import room as rooms
from live.server.service import running

WEEK, WORK = "How was your week?", "I went to work as usual."


def audio(*uses, channels=1, **more):
    return Stream("s", "Room", True, channels, particulars=Particulars(consent_to=uses), **more)


async def history(service):
    return History.of(await asking.stored(service, "s"))


async def heard(service, request):
    return b"".join([pcm async for pcm in asking.sound(service, request)])


async def test_a_service_that_falls_behind_shows_its_lag_and_drops_nothing(home):
    go, speech = threading.Event(), sounds.speech()
    slow = replace(speech, transcribe=lambda many: speech.transcribe(many if not many or go.wait(60) else []))
    async with (
        running(home, 0, lambda: replace(fakes.kit(), speech=lambda: slow)) as service,
        wire(service, Subscribe(status=True)) as watcher,
        wire(service, audio()) as room,
    ):
        await room.send(*frames(SCENE))
        status = await watcher.next("status", lambda status: status["lag"] > 15)
        assert status["watched"] and status["seconds"] >= status["lag"]
        go.set()
        await watcher.next("status", lambda status: status["lag"] == 0)
        await room.send(End())
        await room.next("done")
        assert len((await history(service)).turns) == 8


async def test_stopping_the_service_finishes_what_it_has_received(home):
    async with running(home, 0, fakes.kit) as service, wire(service, audio()) as room:
        await room.send(*frames(SCENE))
        await (await room.socket.ping())
    assert len(Store(home).history("s").turns) == 7  # the last is still open


async def test_each_speaker_may_have_a_connection_of_their_own(service):
    left, right = sound(0.5, (0, WEEK, 2), 6), sound(3.5, (0, WORK, 2), 1)

    def send(source, own):
        sent = [Frame(source, frame.offset, frame.pcm) for frame in frames(own)]
        return send_session(service, audio(channels=2, source=source), each(sent))

    await asyncio.gather(send(0, left), send(1, right))
    assert [(t.speaker, t.role, t.text) for t in (await history(service)).turns] == [
        ("left", "therapist", WEEK),
        ("right", "client", WORK),
    ]


async def test_a_side_that_never_comes_holds_nothing_up_and_is_reported(service, monkeypatch):
    monkeypatch.setattr(rooms, "STALLED_SECONDS", 0.2)
    await send_session(service, audio(channels=2, source=0), each(frames(sound(*[(0, WORK, 9), 2] * 5))))
    found = await history(service)
    assert len(found.turns) == 5 and "nothing comes from the right channel" in found.unmonitored


async def test_a_side_that_drops_out_is_reported_and_is_heard_again_when_it_is_back(service, monkeypatch):
    monkeypatch.setattr(rooms, "STALLED_SECONDS", 0.5)
    left = list(frames(sound(0.5, (0, WEEK, 2), 12.5)))
    right = [Frame(1, one.offset, one.pcm) for one in frames(sound(4, (0, "Fine.", 1), 5, (0, WORK, 2), 3))]
    async with (
        wire(service, Subscribe(status=True)) as watcher,
        wire(service, audio(channels=2, source=0)) as stays,
    ):
        await stays.next("ack")
        async with wire(service, audio(channels=2, source=1)) as drops:
            await drops.send(*right[:30])
        await stays.send(*left[:80])
        assert "right side dropped out at 0:03" in (await watcher.next("notice"))["message"]
        await watcher.next(
            "status", lambda status: status["trouble"] == "nothing is coming from the right side"
        )
        monkeypatch.setattr(rooms, "STALLED_SECONDS", 60)
        async with wire(service, audio(channels=2, source=1)) as back:
            await back.send(*right)
            await watcher.next("status", lambda status: not status["trouble"])
            await back.send(End())
            await stays.send(*left[80:], End())
            await back.next("done")
    assert [turn.text for turn in (await history(service)).turns] == [WEEK, WORK]


async def test_a_sender_that_starts_again_from_the_top_is_not_left_waiting(service):
    talk = list(frames(sound(90, (0, WEEK, 2), 1)))
    async with wire(service, audio()) as room:
        await room.send(*talk[:890])
        await room.next("ack", lambda ack: ack["offsets"][0] > 85 * RATE)
    await asyncio.wait_for(send_session(service, audio(), each(talk)), 30)
    assert [turn.text for turn in (await history(service)).turns] == [WEEK]


async def test_a_sender_tries_again_if_the_service_cannot_yet_resume_its_session(home, until):
    tries, speech = [], sounds.speech()

    def loaded_at_last():
        tries.append(1)
        if len(tries) < 3:
            raise OSError
        return speech

    async def talk():
        yield (sent := list(frames(SCENE)))[0]
        await until(lambda: tries)
        for frame in sent[1:]:
            yield frame

    acks = []
    async with running(home, 0, fakes.kit) as address:
        sender = asyncio.create_task(send_session(address, audio(), talk(), acks.append))
        await until(lambda: acks)
    port = int(address.url.rpartition(":")[2])
    async with running(home, port, lambda: replace(fakes.kit(), speech=loaded_at_last)):
        await asyncio.wait_for(sender, 30)
    assert len(Store(home).history("s").turns) == 8


async def test_a_room_that_stops_sending_is_not_monitored(service, monkeypatch):
    monkeypatch.setattr(rooms, "STALLED_SECONDS", 0.2)
    async with wire(service, audio(after=0)) as room:
        assert (await room.next("monitoring"))["why"] == "the room has stopped sending sound"


async def test_long_silence_ends_the_session_before_the_next_client_speaks(service):
    talk = sound((0, WEEK, 2), 20, (0, WORK, 2), 70, (0, "Fine.", 1), 1)
    await send_session(service, audio(ends_after_silence=30), each(frames(talk)))
    found = await history(service)
    assert found.ended and [turn.text for turn in found.turns] == [WEEK, WORK]


async def test_nothing_is_heard_or_replayed_from_a_paused_room(service):
    async with wire(service, audio("listening", after=0)) as room:
        await room.next("ack")
        await asking.add(service, "s", remarks.Paused(True))
        await room.send(*frames(sound((0, WEEK, 2), 2)))
        assert (await room.next("monitoring"))["why"] == "paused"
        assert not any(await heard(service, Listen("s", replay=True)))
        await room.send(End())
        await room.next("done")
    assert (await history(service)).turns == []


async def test_the_last_minute_is_replayed_from_memory_and_listening_follows_the_room(service, home):
    talk = sound(30, (0, WEEK, 2), 40, (1, WORK, 1))
    *before, last = frames(talk)
    async with wire(service, audio("listening")) as room:
        await room.send(*before)
        await (await room.socket.ping())
        await room.next("ack", lambda ack: ack["received"] == [last.offset])
        assert await heard(service, Listen("s", replay=True)) == talk[: last.offset][-60 * RATE :].tobytes()
        async with wire(service, Listen("s")) as listener:
            for offset in range(last.offset, 10**9, 1600):
                await room.send(Frame(0, offset, last.pcm))
                if (
                    await asyncio.wait(
                        [receiving := asyncio.ensure_future(listener.socket.recv())], timeout=0.2
                    )
                )[0]:
                    break
                receiving.cancel()
            assert receiving.result().endswith(last.pcm)
    assert Store(home).audio("s", 0, len(talk)) == []


async def test_listening_and_keeping_audio_each_need_their_own_consent(service, home):
    async with wire(service, audio("research")) as room:
        await room.send(*frames(SCENE))
        await room.next("ack", lambda ack: ack["offsets"][0])
        for request, why in (
            (Listen("s"), "does not cover listening"),
            (Play("s", 0, 2), "no audio was kept"),
        ):
            with pytest.raises(Refused, match=why):
                await heard(service, request)
    assert [did for _, _, did, _ in Store(home).audited()] == ["streamed"]


async def test_listening_stops_when_the_session_goes_to_another_supervisor(service, home, until):
    lee, _ = (enrol(home, service, name, "supervisor") for name in ("Lee", "Osei"))
    async with wire(service, audio("listening")) as room:
        await room.send(*frames(SCENE))
        await room.next("ack", lambda ack: ack["offsets"][0])
        hearing, store = asyncio.create_task(heard(lee, Listen("s"))), Store(home)
        await until(lambda: ("Lee", "listened", "s") in [row[1:] for row in store.audited()])
        await asking.add(service, "s", remarks.Reassigned(Particulars("", "", "Osei", ("listening",))))
        with pytest.raises(Refused, match="no longer yours"):
            await asyncio.wait_for(hearing, 60)


async def test_kept_audio_plays_until_that_consent_is_taken_back(service, home):
    await send_session(service, audio("audio"), each(frames(SCENE)))
    moment = SCENE[int(0.25 * RATE) : 22 * RATE].tobytes()
    assert await heard(service, Play("s", 0.25, 22)) == moment
    await asking.add(service, "s", remarks.Reassigned(Particulars()))
    assert not any(moment[-200:] in file.read_bytes() for file in home.folder.iterdir())


def wav(rate):
    with wave.open(file := io.BytesIO(), "wb") as written:
        written.setparams((1, 2, rate, 0, "NONE", ""))
        written.writeframes(sound(0.5, (0, WEEK, 2)).tobytes())
    return np.frombuffer(file.getvalue(), "<i2")


async def test_a_wav_header_is_skipped_or_names_the_wrong_format(service):
    await send_session(service, audio(), each(frames(wav(RATE))))
    assert [(turn.text, round(turn.start, 1)) for turn in (await history(service)).turns] == [(WEEK, 0.5)]
    with pytest.raises(Refused, match="WAV header for 44100 Hz"):
        await send_session(service, Stream("other", "Room", True, 1), each(frames(wav(44_100))))


async def test_a_swap_scores_a_live_session_again_and_no_later_guess_undoes_it(service):
    async with wire(service, audio(after=0)) as room:
        sent = list(frames(SCENE))
        await room.send(*sent[:180])
        await room.next("alert", lambda alert: alert["kind"] == "interpolation")
        await asking.assign(service, "s", {"voice-1": "client"})
        await room.send(*sent[180:], End())
        await room.next("done")
    found = await history(service)
    assert [turn.role for turn in found.turns] == ["client", "therapist"] * 4
    assert "interpolation-4" not in found.flags


async def test_a_finished_session_can_be_swapped_and_corrected(service):
    await hold_session(service, "Fine.", "Hello.")
    await asking.assign(service, "s", {"t": "client", "c": "therapist"})
    assert list((await history(service)).flags) == ["rupture-0"]
    await asking.add(service, "s", remarks.Corrected(0, "Nine."))
    found = await history(service)
    assert (found.turns[0].text, found.desk.corrections[0][0].was, found.flags) == ("Nine.", "Fine.", {})
    assert isinstance(found.summary, SummaryRevised)


async def test_a_draft_is_checked_against_the_session_and_never_stored(service):
    async with wire(service, text_request(after=0)) as chat:
        await chat.send(Line(0, "c", "Hello."), Check("You are furious.", 7))
        assert [
            alert["kind"] for alert in (await chat.next("checked", lambda it: it["id"] == 7))["alerts"]
        ] == ["interpolation"]
        await chat.send(Line(1, "c", "I am furious."), Check("You are furious.", 8))
        assert (await chat.next("checked"))["alerts"] == []
        await chat.send(End())
        await chat.next("session_ended")
        await chat.next("done")
    assert [e.text for e in await asking.stored(service, "s") if isinstance(e, Turn)] == [
        "Hello.",
        "I am furious.",
    ]


async def test_connections_leave_no_tasks_or_rooms_behind(service, until):
    async def visit(number):
        async with (
            wire(service, Subscribe(status=True)),
            wire(service, Stream(f"s{number}", "r", True, 1, after=0)) as room,
        ):
            await room.send(*list(frames(SCENE))[:40])
            await room.next("utterance")

    def alive():
        gc.collect()
        return sum(type(one) is rooms.Room for one in gc.get_objects())

    tasks, before = len(asyncio.all_tasks()), alive()
    await asyncio.gather(*map(visit, range(5)))
    await until(lambda: len(asyncio.all_tasks()) <= tasks + 1 and alive() <= before)
