"""Prints each alert from every room as it is raised. Give it a consumer's token in RUPTUREWATCH_TOKEN."""

import asyncio

from live.client import Alert, Client


async def main() -> None:
    async for event in Client().events(recent=True):
        if isinstance(event, Alert) and event.level == "alert":
            print(f"{event.session}: {event.kind} at turn {event.turn}", flush=True)


asyncio.run(main())
