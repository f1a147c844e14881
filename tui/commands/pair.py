"""`rupturewatch pair`"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from urllib.parse import urlsplit

from detectors.problems import Problem
from live.client.pairing import digits_of, pair
from live.home import Address, Home, service_url
from live.protocol import Person, Post, Refused
from live.settings import DEFAULT_PORT
from tui.terminal import ask, at_terminal, tell

NEXT: dict[Post, str] = {
    "administrator": "watch",
    "supervisor": "watch",
    "trainee": "review",
    "room": "stream --mic",
    "consumer": "events",
    "program": "events",
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "address", nargs="?", default="", metavar="ADDRESS", help="the service's, such as clinic-pc:8765"
    )
    parser.epilog = "The code is asked for, or with no terminal read from standard input."


def run(options: Namespace) -> None:
    home = Home.of_user()
    home.create()  # before the code is spent
    if home.settings.certificate or home.is_served():
        raise Problem(f"{home.folder} is the service's own data folder, whose owner needs no pairing")
    url = _url(options.address or ask("The service's address:"))
    address, you = _paired(url)
    home.pair(address)
    tell(f"this computer is paired as {you.name} ({you.role}); next, try `rupturewatch {NEXT[you.role]}`")
    if home.database.exists():
        tell(
            f"{home.database} is no longer used, and nothing in it expires or is erased; "
            f"remove it, or move {home.pairing_file.name} away to use it again"
        )


def _url(typed: str) -> str:
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"wss://{typed}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        host = ""
    # A code typed in the wrong place must not be looked up as a name.
    if not host.strip("0123456789- ") or " " in host:
        raise Problem("the service's address looks like clinic-pc:8765; `rupturewatch setup` there shows it")
    return service_url(host, port or DEFAULT_PORT, secure=parts.scheme not in ("ws", "http"))


def _paired(url: str) -> tuple[Address, Person]:
    if not at_terminal():
        return asyncio.run(pair(url, digits_of(sys.stdin.readline() if sys.stdin else "")))
    while typed := ask("The one-time code:"):
        try:
            return asyncio.run(pair(url, digits_of(typed)))
        except Refused as refusal:
            if refusal.code != "unauthorized":
                raise
            tell(str(refusal))
    raise Problem("no code was given; `rupturewatch people code NAME` on the service's computer makes one")
