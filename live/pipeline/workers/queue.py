"""What is kept in Valkey or Redis, and for how long. Safe to use from many threads.

A stream's entries cannot expire, so an entry holds only a random id. The sound, and then the answer, are under
keys named after that id, which can.
"""

import secrets
from collections.abc import Collection
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from redis import ResponseError

from live.pipeline.workers.connection import connect, explained, require_no_disk
from models.speech.sound import Samples, Words

BEAT_SECONDS = 0.5  # between signs of life
DEAD_SECONDS = 3  # without one; six beats, so that a busy machine is not taken for dead
KEPT_SECONDS = 60  # at most, for any key
GROUP = "workers"

Side = Literal["service", "worker"]


class Job(NamedTuple):
    id: str
    entry: bytes  # its place in the stream


class Answer(msgspec.Struct):
    words: Words | None = None
    error: str = ""  # only its type


def _key(*parts: str) -> str:
    return ":".join(("rupturewatch", *parts))


class Queue:
    """Each Whisper has its own stream, so that a session is heard by the one that its record names."""

    def __init__(self, url: str, side: Side, whisper: str) -> None:
        self._redis, self._side = connect(url), side
        self._name = f"{secrets.token_hex(8)} {whisper}"
        self._stream = _key("utterances", whisper)

    @explained()
    def beat(self) -> list[str]:
        """Says that this process is alive, and returns the Whisper of each one on the other side."""
        require_no_disk(self._redis)
        seconds, microseconds = self._redis.time()  # the machines' own clocks may differ
        now, own = seconds + microseconds / 1e6, _key(self._side)
        together = self._redis.pipeline()
        together.zadd(own, {self._name: now}).zremrangebyscore(own, 0, now - DEAD_SECONDS)
        together.expire(own, KEPT_SECONDS).expire(self._stream, KEPT_SECONDS)
        others = _key("worker" if self._side == "service" else "service")
        *_, alive = together.zrangebyscore(others, now - DEAD_SECONDS, "+inf").execute()
        return [name.decode(errors="replace").partition(" ")[2] for name in alive]

    @explained()
    def leave(self) -> None:
        self._redis.zrem(_key(self._side), self._name)

    @explained()
    def submit(self, audio: Samples) -> Job:
        require_no_disk(self._redis)  # it may have been restarted since the last beat
        id, together = secrets.token_hex(16), self._redis.pipeline()
        together.set(_key("sound", id), audio.astype("<f4").tobytes(), ex=KEPT_SECONDS)
        _, entry, _ = together.xadd(self._stream, {"id": id}).expire(self._stream, KEPT_SECONDS).execute()
        return Job(id, entry)

    @explained()
    def collect(self, job: Job, seconds: float) -> Answer | None:
        if not (found := self._redis.blpop([_key("answer", job.id)], seconds)):
            return None
        try:
            return msgspec.json.decode(found[1], type=Answer)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return Answer(error="an unreadable answer")

    @explained()
    def is_lost(self, job: Job) -> bool:
        return not self._redis.exists(_key("sound", job.id), _key("answer", job.id))

    @explained()
    def is_begun(self, job: Job) -> bool:
        with suppress(ResponseError):  # no worker has made the group yet
            if self._redis.xpending_range(self._stream, GROUP, job.entry, job.entry, 1):
                return True
        return not self._redis.exists(_key("sound", job.id))

    @explained()
    def withdraw(self, job: Job) -> None:
        together = self._redis.pipeline().delete(_key("answer", job.id))
        self._remove(job, together).execute()

    @explained()
    def take(self) -> Job | None:
        """A dead worker's utterance, or else the oldest that nobody has begun. It waits one beat for one."""
        try:
            _, entries, *_ = self._redis.xautoclaim(
                self._stream, GROUP, self._name, DEAD_SECONDS * 1000, count=1
            )
            if not entries:
                new = self._redis.xreadgroup(
                    GROUP, self._name, {self._stream: ">"}, count=1, block=int(BEAT_SECONDS * 1000)
                )
                entries = new[0][1] if new else []
        except ResponseError as error:
            if not str(error).startswith(("NOGROUP", "UNBLOCKED")):
                raise
            self._make_group()
            return None
        return next((Job(fields[b"id"].decode(), entry) for entry, fields in entries), None)

    @explained()
    def hold(self, jobs: Collection[Job]) -> None:
        """Resets their idle time, so that no other worker claims them."""
        if entries := [job.entry for job in jobs]:
            with suppress(ResponseError):  # the server was restarted, and has no group yet
                self._redis.xclaim(self._stream, GROUP, self._name, 0, entries, justid=True)

    @explained()
    def sound(self, job: Job) -> bytes | None:
        """None if it has been withdrawn, or has expired."""
        found: bytes | None = self._redis.get(_key("sound", job.id))
        return found

    @explained()
    def answer(self, job: Job, answer: Answer) -> None:
        """The words replace the sound in one step. If the sound has gone, nobody is waiting for them."""

        def exchange(together: Any) -> None:
            wanted, key = together.exists(_key("sound", job.id)), _key("answer", job.id)
            together.multi()
            if wanted:
                together.rpush(key, msgspec.json.encode(answer)).expire(key, KEPT_SECONDS)
            self._remove(job, together)

        self._redis.transaction(exchange, _key("sound", job.id))

    def _remove(self, job: Job, together: Any) -> Any:
        together.delete(_key("sound", job.id))
        return together.xack(self._stream, GROUP, job.entry).xdel(self._stream, job.entry)

    def _make_group(self) -> None:
        try:
            self._redis.xgroup_create(self._stream, GROUP, id="0", mkstream=True)
        except ResponseError as error:
            if not str(error).startswith("BUSYGROUP"):  # another worker was first
                raise


def samples(sound: bytes) -> Samples:
    return np.frombuffer(sound, "<f4").astype(np.float32)
