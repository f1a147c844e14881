"""What `delete` and `forget` tell their user: above all, where copies may still be."""

import os
from collections.abc import Iterable

from live.archive.copies import Copy
from live.home import Home
from live.protocol import Listing
from tui.terminal import date_and_time, printable, tell


def tell_if_slow(sessions: Iterable[Listing]) -> None:
    if any("audio" in session.particulars.consent_to for session in sessions):
        tell("erasing; kept audio may take half a minute for each hour of it")


def print_copies(home: Home, copies: list[Copy]) -> None:
    if copies:
        tell("these copies are beyond its reach; erase them yourself, or ask whoever has them:")
    for at, what, file in copies:
        gone = file and "*" not in file and not os.path.exists(file)
        row = date_and_time(at), what, file, "no longer there; it may have been moved" * bool(gone)
        print("\t".join(map(printable, row)).rstrip("\t"))
    if home.settings.database:
        tell("PostgreSQL's own files, logs and backups may keep a copy; docs/storage.md says what to do")
    warn_of_unused_file(home)


def warn_of_unused_file(home: Home) -> None:
    if home.settings.database and home.database.exists():
        tell(f"{home.database} is no longer used, and nothing in it expires or is erased; remove it")
