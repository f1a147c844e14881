"""`rupturewatch delete`"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from detectors.problems import Problem
from live.archive.store import Store
from live.home import Home
from tui.terminal import confirm, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def run(options: Namespace) -> None:
    home = Home.of_user()
    if not home.database.exists():
        raise Problem(f"no sessions are stored in {home.folder}")
    with closing(Store(home.database)) as store:
        record = store.existing(options.session)
        if not record.ended:
            raise Problem(f"session {record.id} is still open; end its stream first")
        if not options.yes:
            confirm(
                f"Erase session {record.id} ({record.room}) for good?",
                "nothing was erased; pass --yes to erase it",
            )
        store.delete(record.id)
    tell(f"erased session {record.id}")
