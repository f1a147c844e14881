"""A real server and real worker processes, with the scripted recogniser."""

import asyncio
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import fakes
import numpy as np
import pytest
from servers import wait_for
from sounds import SCENE, SPOKEN, frames

from live.client.following import follow
from live.client.sending import send_session
from live.pipeline.workers import queue, sharing
from live.protocol import Stream, Subscribe
from live.server.service import running

FIRST, SECOND, THIRD = SPOKEN[:3]


def aside(work, *arguments):
    return ThreadPoolExecutor(1).submit(work, *arguments)


def clinical_keys(server):
    return server.client.keys("*:sound:*") + server.client.keys("*:answer:*")


async def test_a_room_is_heard_by_workers_and_nothing_is_left_in_the_queue(home, server, worker, sharer):
    worker(), worker()
    own = await asyncio.to_thread(sharer().has_workers, 2)
    async with running(home, 0, lambda: replace(fakes.kit(), speech=lambda: own.speech)) as address:
        await send_session(address, Stream("s", "Room", True, 1), fakes.each(frames(SCENE)))
        events = [event async for event in follow(address, Subscribe("s"))]
    turns = [event["text"] for event in events if event["type"] == "turn"]
    assert turns == [SPOKEN[n] for n in (0, 1, 3, 1, 5, 4, 6, 7)]
    assert [event["kind"] for event in events if event["type"] == "alert"] == ["interpolation", "rupture"]
    assert (own.here, clinical_keys(server)) == ([], [])
    assert server.client.xlen("rupturewatch:utterances:scripted") == 0


def test_a_slow_worker_keeps_its_utterance_and_a_killed_one_loses_it_to_another(worker, sharer):
    slow = worker(held=True)
    own = sharer().has_workers(1)
    heard = aside(own.hear, FIRST, SECOND, THIRD)
    (held,) = wait_for(slow.begun)
    quick = worker()
    wait_for(lambda: own.speech.waiting() == 1)
    time.sleep(queue.DEAD_SECONDS + 1)
    assert held not in quick.begun()
    slow.process.kill()
    assert heard.result(30) == [FIRST, SECOND, THIRD]
    assert (quick.begun()[-1], own.here) == (held, [])
    wait_for(lambda: own.speech.waiting() == 0)


def test_when_the_last_worker_is_killed_the_service_hears_for_itself_and_says_so_once(server, worker, sharer):
    only = worker(held=True)
    own = sharer().has_workers(1)
    heard = aside(own.hear, FIRST)
    wait_for(only.begun)
    only.process.kill()
    assert heard.result(30) + own.hear(SECOND) == own.here == [FIRST, SECOND]
    after = own.told[own.told.index("workers recognising speech: 1") + 1 :]
    assert after == ["recognising on this machine alone: no worker is taking utterances"]
    assert not clinical_keys(server)


def test_the_service_takes_what_no_worker_has_begun_and_what_one_has_hung_on(worker, sharer, monkeypatch):
    hung = worker(held=True)
    own = sharer(at_once=2).has_workers(1)
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 2)
    heard = aside(own.hear, FIRST)
    wait_for(hung.begun)
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 600)
    assert aside(own.hear, SECOND).result(30) + heard.result(30) == [SECOND, FIRST]
    assert (hung.begun(), sorted(own.here)) == ([FIRST], [FIRST, SECOND])


def test_a_server_that_is_restarted_loses_nothing_and_is_used_again(server, worker, sharer):
    one = worker(held=True)
    own = sharer().has_workers(1)
    heard = aside(own.hear, FIRST, SECOND)
    wait_for(one.begun)
    server.kill()
    assert heard.result(30) == [FIRST, SECOND]
    wait_for(lambda: "cannot reach the queue" in own.told[-1])
    server.start()
    one.gate.unlink()
    assert own.has_workers(1).hear(THIRD) == [THIRD]
    assert (one.begun()[-1], clinical_keys(server)) == (THIRD, [])


def test_an_utterance_that_the_server_has_lost_is_sent_again(server, worker, sharer):
    one = worker(held=True)
    own = sharer().has_workers(1)
    heard = aside(own.hear, FIRST)
    wait_for(one.begun)
    server.client.delete("rupturewatch:utterances:scripted", *clinical_keys(server))
    one.gate.unlink()
    assert heard.result(30) == [FIRST]
    assert (one.begun(), own.here) == ([FIRST, FIRST], [])


def test_an_utterance_that_makes_a_worker_raise_fails_only_itself(worker, sharer):
    one = worker(fails_on=SECOND)
    own, other = sharer().has_workers(1), sharer(fails_on=SECOND).has_workers(1)
    assert (own.hear(FIRST, SECOND, THIRD), own.here) == ([FIRST, SECOND, THIRD], [SECOND])
    with pytest.raises(ValueError):
        other.hear(SECOND)
    assert (other.hear(THIRD), other.here) == ([THIRD], [SECOND])
    assert "(ValueError)" in own.told[-1] and "(ValueError)" in one.said()
    assert SECOND not in one.said() + "".join(own.told)


def test_two_services_get_only_their_own_answers(worker, sharer):
    worker()
    both = {FIRST: sharer().has_workers(1), SECOND: sharer().has_workers(1)}
    heard = {line: aside(own.hear, *[line] * 20) for line, own in both.items()}
    assert all(heard[line].result(30) == [line] * 20 and not own.here for line, own in both.items())


def test_a_worker_with_another_whisper_is_not_used_and_both_sides_say_so(worker, sharer):
    other, own = worker(model="tiny"), sharer()
    wait_for(lambda: "--model scripted" in other.said() and "has Whisper tiny" in "".join(own.told))
    assert (own.hear(FIRST), other.begun()) == (own.here, [])


def test_sigterm_lets_a_worker_finish_what_it_holds(worker, sharer):
    one = worker(held=True)
    own = sharer().has_workers(1)
    heard = aside(own.hear, FIRST)
    wait_for(one.begun)
    one.process.send_signal(signal.SIGTERM)
    time.sleep(2 * queue.BEAT_SECONDS)
    one.gate.unlink()
    assert (heard.result(30), own.here, one.process.wait(30)) == ([FIRST], [], 0)


def test_sound_and_words_that_nobody_collects_expire(server, worker):
    def lives():
        return {key.split(b":")[1]: server.client.ttl(key) for key in server.client.keys("*")}

    queue.Queue(server.url, "service", "scripted").submit(np.full(100, 0.03, np.float32))
    before = lives()
    worker()
    wait_for(lambda: b"answer" in lives())
    assert b"sound" in before and b"sound" not in lives()
    assert all(0 < life <= queue.KEPT_SECONDS for life in [*before.values(), *lives().values()])


def test_a_server_that_begins_to_save_is_sent_nothing_more(server, worker, sharer):
    one = worker()
    own = sharer().has_workers(1)
    server.client.config_set("save", "60 1")
    assert (own.hear(FIRST), own.here, one.begun()) == ([FIRST], [FIRST], [])
    wait_for(lambda: "to disk" in own.told[-1] and "to disk" in one.said())
