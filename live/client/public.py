"""The client for other programs, async and blocking. docs/programs.md says what of it is public."""

import asyncio
import secrets
import threading
from collections.abc import AsyncGenerator, Awaitable, Iterator
from contextlib import aclosing, closing, contextmanager
from typing import Literal, TypeVar

from detectors.events import Event, parse
from detectors.labels import Role
from live.client.chat import Chat
from live.client.following import follow
from live.home import Address, Home
from live.protocol import Checked, Stream, Subscribe

T = TypeVar("T")

_ROLES: dict[str, Role] = {"therapist": "therapist", "client": "client"}


class Client:
    """With no arguments it finds the service and its token as the commands do."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        found = Home.of_user().address(url)
        self._address = Address(found.url, token or found.token)

    async def events(
        self, session: str | None = None, *, after: int = 0, recent: bool = False
    ) -> AsyncGenerator[Event]:
        """One session's to its end, or every room's for ever. Each comes once, across reconnections."""
        async with aclosing(follow(self._address, Subscribe(session, after, recent=recent))) as messages:
            async for fields in messages:
                if event := parse(fields):
                    yield event

    def chat(self, room: str, *, consent: bool, session: str | None = None) -> Chat:
        """Use it in `async with`. Giving the id of an open session carries it on."""
        return Chat(
            self._address, Stream(session or secrets.token_hex(8), room, consent, 0, _ROLES, tuple(_ROLES))
        )


class _Loop:
    """An event loop in a thread, which answers the service's pings while the program is busy."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Awaitable[T]) -> T:
        async def awaited() -> T:
            return await work

        return asyncio.run_coroutine_threadsafe(awaited(), self._loop).result()

    def close(self) -> None:
        async def wind_up() -> None:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            await self._loop.shutdown_asyncgens()

        self.run(wind_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class BlockingChat:
    def __init__(self, chat: Chat, loop: _Loop) -> None:
        self._chat, self._run, self.session = chat, loop.run, chat.session

    def say(self, role: Literal["therapist", "client"], text: str) -> list[Event]:
        return self._run(self._chat.say(role, text))

    def check(self, draft: str) -> Checked:
        return self._run(self._chat.check(draft))

    def end(self) -> list[Event]:
        return self._run(self._chat.end())


class BlockingClient:
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._client = Client(url, token)

    def events(self, session: str | None = None, *, after: int = 0, recent: bool = False) -> Iterator[Event]:
        with closing(_Loop()) as loop:
            events = self._client.events(session, after=after, recent=recent)
            while event := loop.run(anext(events, None)):
                yield event

    @contextmanager
    def chat(self, room: str, *, consent: bool, session: str | None = None) -> Iterator[BlockingChat]:
        with closing(_Loop()) as loop:
            chat = loop.run(self._client.chat(room, consent=consent, session=session).__aenter__())
            yield BlockingChat(chat, loop)
            loop.run(chat.end())
