"""`rupturewatch watch`"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace

from detectors.problems import Problem
from live.client.following import check
from live.home import Home
from tui.watch.app import Dashboard


def arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    address = Home.of_user().address()
    asyncio.run(check(address))
    if not sys.stdout.isatty():
        raise Problem("the dashboard needs a terminal; `rupturewatch events` prints the same events")
    return asyncio.run(Dashboard(address).show())
