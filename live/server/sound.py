"""Lets a supervisor hear a room, and a reviewer a moment that was kept, as far as consent goes."""

import asyncio

import numpy as np
from websockets.asyncio.server import ServerConnection

from live import access
from live.archive.store import Store
from live.protocol import RATE, REPLAY_SECONDS, Frame, Listen, Play, Refused, encode
from live.server.lookout import Who
from live.server.rooms import Rooms
from models.speech.sound import Samples, from_pcm, to_pcm

LONGEST_SECONDS = 300
POLL_SECONDS = 0.1
NO_LISTENING = "this session's consent does not cover listening"
NONE_KEPT = "no audio was kept of this moment"


async def listen(socket: ServerConnection, request: Listen, who: Who, store: Store, rooms: Rooms) -> None:
    room, at = rooms.connected.get(request.session), None
    while socket.close_code is None:
        session = await asyncio.to_thread(store.existing, request.session)
        if not access.may(who(), "listen", session):
            raise Refused("forbidden", f"session {session.id} is no longer yours to hear")
        if "listening" not in session.particulars.consent_to:
            raise Refused("no_consent", NO_LISTENING)
        if not room or room.intake.level is None:
            raise Refused("no_sound", "this room is not sending sound")
        now = min(room.intake.received)
        if at is None:
            at = max(now - REPLAY_SECONDS * RATE * request.replay, 0)
        at = max(at, now - REPLAY_SECONDS * RATE)
        await _send(socket, at, room.intake.sound(at, now))
        if request.replay or rooms.connected.get(request.session) is not room:
            return
        at = now
        await asyncio.sleep(POLL_SECONDS)


async def play(socket: ServerConnection, request: Play, store: Store) -> None:
    start = int(request.start * RATE)
    end = max(start, int(min(request.end, request.start + LONGEST_SECONDS) * RATE))
    if not (frames := await asyncio.to_thread(store.audio, request.session, start, end)):
        raise Refused("no_sound", NONE_KEPT)
    channels = np.zeros((2, end - start), np.float32)
    for frame in frames:
        first, last = max(frame.offset, start), min(frame.end, end)
        channels[frame.source, first - start : last - start] = from_pcm(frame.pcm)[
            first - frame.offset : last - frame.offset
        ]
    await _send(socket, start, channels.sum(0))


async def _send(socket: ServerConnection, offset: int, sound: Samples) -> None:
    for at in range(0, len(sound), RATE):
        await socket.send(encode(Frame(0, offset + at, to_pcm(sound[at : at + RATE]))))
