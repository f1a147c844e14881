"""`rupturewatch sessions`"""

import time
from argparse import ArgumentParser, Namespace

from live.archive.database import StoreError
from live.archive.erasing.expiry import expire, overdue_but_held
from live.archive.erasing.measures import is_expired
from live.archive.store import Store, has_archive, opened
from live.home import Home
from live.protocol import Listing
from tui.commands.columns import print_rows
from tui.handing_out import archive, counted, is_owner
from tui.terminal import date_and_time, tell

HEADINGS = "session", "started", "state", "room", "trainee", "client", "supervisor", "expiry"


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Columns: id, start, open or ended, room, trainee, client's code, supervisor, expiry. "
        "Like the service, it erases the sessions whose warning of expiry has run out."
    )


def run(options: Namespace) -> None:
    home, listings, held = Home.of_user(), [], set()
    if not is_owner(home):
        with archive() as service:
            listings = service.listings()
    elif has_archive(home):
        with opened(home) as store:
            _expire(store)
            listings, held = store.listings(), overdue_but_held(store, time.time())
    print_rows(HEADINGS, (_row(session, session.id in held) for session in listings))
    if not listings:
        where = (
            f"in {'PostgreSQL' if home.settings.database else home.folder}" if is_owner(home) else "for you"
        )
        tell(f"no sessions are stored {where}")
    if soon := [session.expires for session in listings if session.expires]:
        tell(
            f"{counted(len(soon), 'session')} will be erased, from {date_and_time(min(soon))}; "
            "export what must be kept, or raise the keep_days setting"
        )


def _expire(store: Store) -> None:
    """Where no service ever runs, this is the one place that both shows the warning and acts on it."""
    try:
        if erased := expire(store, time.time()):
            tell(f"{counted(len(erased), 'session')} expired just now")
    except StoreError as error:
        tell(f"expiry has to wait: {error}")


def _row(session: Listing, held: bool) -> tuple[str, ...]:
    whose, state = session.particulars, "ended" if session.ended else "open"
    names = session.room, whose.trainee, whose.client, whose.supervisor
    return session.id, date_and_time(session.started), state, *names, _expiry(session, held)


def _expiry(session: Listing, held: bool) -> str:
    if held:
        return "held until its risk alert is reviewed"
    when = f"expires {date_and_time(session.expires)}" if session.expires else ""
    return ", ".join(filter(None, ("measures only" * is_expired(session), when)))
