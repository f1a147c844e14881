"""`rupturewatch delete`"""

from argparse import ArgumentParser, Namespace

from detectors.problems import Problem
from live.access import OWNER
from live.archive.copies import copies_of
from live.archive.store import opened
from live.home import Home
from tui.erasing import print_copies, tell_if_slow
from tui.terminal import confirm, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def run(options: Namespace) -> None:
    with opened(home := Home.of_user()) as store:
        session = store.existing(options.session)
        if not session.ended:
            raise Problem(f"session {session.id} is still open; end its stream first")
        if not options.yes:
            confirm(
                f"Erase session {session.id} ({session.room}) for good?",
                "nothing was erased; pass --yes to erase it",
            )
        tell_if_slow([session])
        store.audit(OWNER.name, "deleted", session.id)
        store.delete(session.id)
        tell(f"erased session {session.id}")
        print_copies(home, copies_of(store, [session.id]))
