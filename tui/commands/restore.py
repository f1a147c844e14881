"""`rupturewatch restore`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from live.archive.backups.restoring import Restored, check, restore
from live.archive.engines.cipher import key_of
from live.archive.store import opened
from live.home import Home
from tui.erasing import warn_of_unused_file
from tui.handing_out import counted
from tui.terminal import date_and_time, progress, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="written by `rupturewatch backup`")
    parser.epilog = "It adds what the archive lacks and replaces nothing. What has been erased stays erased."


def run(options: Namespace) -> None:
    home, path = Home.of_user(), options.file
    home.refuse_if_paired()
    key = key_of(home)
    with progress("checking", None, "session") as bar:
        backup = check(path, key, bar.update)
    with opened(home, create=True) as store, progress("restoring", backup.heading.sessions, "session") as bar:
        _tell(restore(store, backup, bar.update))
    warn_of_unused_file(home)


def _tell(done: Restored) -> None:
    made = date_and_time(done.made)
    tell(f"restored {counted(done.sessions, 'session')} from the backup of {made}")
    for count, fate in (
        (done.measures, "had expired, so only measures came back"),
        (done.present, "needed nothing"),
        (done.erased, "had been erased since, and stayed so"),
    ):
        if count:
            tell(f"{counted(count, 'session')} {fate}")
    for session in done.differing:
        tell(
            f"session {session} differs from the backup's and was left alone; an empty data folder would take it"
        )
    if done.people:
        people = "1 person" if done.people == 1 else f"{done.people} people"
        tell(f"restored {people}; if this is a new data folder, revoke again any token revoked since {made}")
