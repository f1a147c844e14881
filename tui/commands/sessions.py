"""`rupturewatch sessions`"""

from argparse import ArgumentParser, Namespace

from live.archive.store import opened
from live.home import Home
from tui.terminal import date_and_time, printable, tell


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Columns: id, start, open or ended, room, trainee, client's code, supervisor."


def run(options: Namespace) -> None:
    home, listings = Home.of_user(), []
    if home.database.exists():
        with opened(home) as store:
            listings = store.listings()
    for session in listings:
        whose = session.particulars
        names = map(printable, (session.room, whose.trainee, whose.client, whose.supervisor))
        row = session.id, date_and_time(session.started), "ended" if session.ended else "open", *names
        print("\t".join(row).rstrip("\t"))
    if not listings:
        tell(f"no sessions are stored in {home.folder}")
