"""Requests that get one answer. They are not tried again, as the first try may have been stored."""

from collections.abc import AsyncIterator
from typing import Any, TypeVar

import msgspec

from detectors.events import Event, Remark, parse
from detectors.labels import Role
from live.client.link import Link, Unreachable
from live.home import Address
from live.protocol import (
    Add,
    Assign,
    Checked,
    Listen,
    ListPeople,
    ListSessions,
    People,
    Play,
    Practise,
    Request,
    Sessions,
    Subscribe,
)

T = TypeVar("T")


async def _answers(address: Address, request: Request) -> AsyncIterator[dict[str, Any]]:
    async with Link(address, lambda up: None, patience=0).attempt(request) as connection:
        while (message := await connection.receive())["type"] != "done":
            yield message
            if message["type"] in ("sessions", "people", "checked"):
                break
        return
    raise Unreachable(f"the connection to the service at {address.url} was lost")


async def _ask(address: Address, request: Request, answer: type[T]) -> T:
    messages = [message async for message in _answers(address, request)]
    return msgspec.convert(messages[-1] if messages else None, answer)


async def sessions(address: Address, before: float | None = None, most: int = 500) -> Sessions:
    return await _ask(address, ListSessions(before, most), Sessions)


async def people(address: Address) -> People:
    return await _ask(address, ListPeople(), People)


async def stored(address: Address, session: str, after: int = 0) -> list[Event]:
    """What has been stored so far, as far as the token may see it."""
    messages = _answers(address, Subscribe(session, after, wait=False))
    return [event async for fields in messages if (event := parse(fields))]


async def add(address: Address, session: str, remark: Remark) -> None:
    await _ask(address, Add(session, remark), type(None))


async def assign(address: Address, session: str, roles: dict[str, Role]) -> None:
    """Returns once the session has been scored again."""
    await _ask(address, Assign(session, roles), type(None))


async def practise(address: Address, session: str, turn: int, text: str) -> Checked:
    return await _ask(address, Practise(session, turn, text), Checked)


async def sound(address: Address, request: Listen | Play) -> AsyncIterator[bytes]:
    """The protocol's PCM."""
    async for message in _answers(address, request):
        yield message["pcm"]
