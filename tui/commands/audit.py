"""`rupturewatch audit`"""

from argparse import ArgumentParser, Namespace

from live.archive.store import opened
from live.home import Home
from tui.terminal import date_and_time, printable


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION", help="only what was done to this one")


def run(options: Namespace) -> None:
    with opened(Home.of_user()) as store:
        for at, who, did, session in store.audited(options.session):
            print(date_and_time(at), *map(printable, (who, did, session)), sep="\t")
