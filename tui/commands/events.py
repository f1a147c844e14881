"""`rupturewatch events`"""

import asyncio
import json
from argparse import ArgumentParser, Namespace

from detectors.problems import Problem
from live.access import OWNER
from live.archive.store import has_archive, opened
from live.client import Unreachable
from live.client.following import follow
from live.home import Home
from live.protocol import Refused, Subscribe
from tui.terminal import print_json, tell_link


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION")


def run(options: Namespace) -> None:
    home = Home.of_user()
    try:
        asyncio.run(_follow(home, options.session))
    except Refused:  # some count as unreachable too, but the service is running
        raise
    except Unreachable as unreachable:
        if not (options.session and has_archive(home) and not home.paired()):
            raise
        with opened(home) as store:
            record = store.existing(options.session)
            store.audit(OWNER.name, "viewed", record.id)
            for body in store.events(record.id):
                print_json(json.loads(body))
        if not record.ended:
            raise Problem(f"the session has not ended, and {unreachable}") from None


async def _follow(home: Home, session: str | None) -> None:
    async for event in follow(home.address(), Subscribe(session), tell_link):
        print_json(event)
