"""`rupturewatch review`"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from detectors.problems import Problem
from live.archive.store import has_archive
from live.client import Unreachable, asking
from live.home import Address, Home
from live.protocol import Refused
from tui.review.app import Review
from tui.review.reviewer import Reviewer
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION", help="default: choose from a list")
    view = parser.add_mutually_exclusive_group()
    view.add_argument(
        "--mark-first", action="store_true", help="mark what you noticed before seeing any flag"
    )
    view.add_argument(
        "--as-supervisor",
        action="store_true",
        help="for the data folder's owner: start with private notes and held flags shown",
    )


def run(options: Namespace) -> int:
    if not (sys.stdout.isatty() and sys.stdin and sys.stdin.isatty()):
        raise Problem(
            "the review needs a terminal; `rupturewatch report SESSION -o FILE` writes the same moments as a page"
        )
    return asyncio.run(_review(options))


async def _review(options: Namespace) -> int:
    async with reaching(Home.of_user()) as address:
        reviewer = await Reviewer.at(address, options.as_supervisor)
        if options.mark_first and not reviewer.is_trainee:
            raise Problem(f"--mark-first is for the trainee, and this is a {reviewer.person.role}'s token")
        listing = await reviewer.find(options.session) if options.session else None
        return await Review(reviewer, listing, options.mark_first).show()


@asynccontextmanager
async def reaching(home: Home) -> AsyncIterator[Address]:
    """The running service, or else one of our own on the data folder's archive."""
    address = home.address()
    try:
        await asking.sessions(address, most=1)
    except Refused:  # some count as unreachable too, but the service is running
        raise
    except Unreachable as unreachable:
        if home.paired():
            raise
        if not has_archive(home):
            raise Problem(f"no sessions are stored in {home.folder}, and {unreachable}") from None
    else:
        yield address
        return
    tell(f"no service is running, so opening the archive in {home.folder}")
    # Only now: these load the models.
    from live.pipeline.kit import load_kit
    from live.server.service import private
    from tui.text_options import of_site

    async with private(home, lambda: load_kit(home.settings.sensitivity, choices=of_site(home))) as own:
        # Somebody who gave their own token stays who they are, and does not become the owner.
        yield own if address.token in ("", home.make_token()) else Address(own.url, address.token)
