"""`rupturewatch forget`"""

from argparse import ArgumentParser, Namespace

from detectors.problems import Problem
from live.archive.copies import copies_of
from live.archive.erasing.forgetting import forget, sessions_of
from live.archive.names import folded
from live.archive.store import opened
from live.home import Home
from live.protocol import Listing
from tui.erasing import print_copies, tell_if_slow
from tui.handing_out import counted
from tui.terminal import confirm, date_and_time, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("client", metavar="CLIENT", help="the client's code, in any letter case")
    parser.add_argument("--yes", action="store_true", help="do not ask first")
    parser.epilog = "It lists the exports and backups that it cannot reach: when, what, and the file."


def run(options: Namespace) -> None:
    client = options.client
    with opened(home := Home.of_user()) as store:
        if not (sessions := sessions_of(store, client)):
            raise Problem(
                f"no session was ever filed under client {client}; `rupturewatch sessions` shows the codes"
            )
        left = [store.existing(id) for id, is_left in sessions.items() if is_left]
        for session in left:
            tell(_described(session, client))
        if left and not options.yes:
            confirm(
                f"Erase {counted(len(left), 'session')} of client {client} for good?",
                "nothing was erased; pass --yes to erase them",
            )
        copies = copies_of(store, sessions)  # first, since the code is then taken out of their names
        tell_if_slow(left)
        try:
            forget(store, client)
            tell(f"forgot client {client}: erased {counted(len(left), 'session')}")
        finally:
            print_copies(home, copies)


def _described(session: Listing, client: str) -> str:
    parts = [f"session {session.id}", date_and_time(session.started), session.room]
    if not session.ended:
        parts.append("still open")
    if folded(now := session.particulars.client) != folded(client):
        parts.append(f"once filed under {client} and now under {now or 'no code'}")
    return ", ".join(parts)
