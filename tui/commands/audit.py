"""`rupturewatch audit`"""

from argparse import ArgumentParser, Namespace

from live.archive.store import opened
from live.home import Home
from tui.commands.columns import print_rows
from tui.terminal import date_and_time, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION", help="only what was done to this one")


def run(options: Namespace) -> None:
    with opened(Home.of_user()) as store:
        entries = store.audited(options.session)
    print_rows(("when", "who", "what", "session"), ((date_and_time(at), *rest) for at, *rest in entries))
    if not entries:
        tell(
            f"nothing is recorded about session {options.session}"
            if options.session
            else "nothing is recorded yet"
        )
