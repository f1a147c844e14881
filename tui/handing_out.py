"""What `report` and `export` share: getting a session, choosing what its reader may see, and writing a file."""

import asyncio
import os
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from detectors.events import Event
from detectors.history import History
from detectors.problems import Problem
from live.access import OWNER, for_trainee
from live.archive import copies
from live.archive.erasing.ledger import LEDGER
from live.archive.erasing.measures import EXPIRED
from live.archive.store import opened
from live.client import asking
from live.home import Home
from live.protocol import Listing, Person
from tui.terminal import tell

MOST_LISTED = 10_000  # the protocol's limit


@dataclass(frozen=True)
class Archive:
    """The data folder as its owner reads it, or the service as a token does."""

    you: Person
    listings: Callable[[], list[Listing]]
    log: Callable[[str], list[Event]]
    audit: Callable[[str, str], None]  # what was done, and to which session


def arguments(parser: ArgumentParser, default_reader: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--for",
        dest="reader",
        choices=("trainee", "supervisor"),
        help="a trainee's copy has no private notes, ratings, or dismissed or unreleased flags "
        f"(default: {default_reader})",
    )


@contextmanager
def archive() -> Iterator[Archive]:
    home = Home.of_user()
    if is_owner(home):
        with opened(home) as store:
            yield Archive(
                OWNER,
                store.listings,
                lambda session: store.log(store.existing(session).id),
                lambda did, session: store.audit(OWNER.name, did, session),
            )
        return
    address = home.address()
    listed = asyncio.run(asking.sessions(address, most=MOST_LISTED))
    yield Archive(
        listed.you,
        lambda: listed.sessions[::-1],
        lambda session: asyncio.run(asking.stored(address, session)),
        lambda did, session: None,  # the service has recorded who read it
    )


def is_owner(home: Home) -> bool:
    """The folder's own token would get all that the folder holds, so it needs no service."""
    if home.paired():
        return False
    if not (os.environ.get("RUPTUREWATCH_TOKEN") or os.environ.get("RUPTUREWATCH_SERVER")):
        return True
    can_open = bool(home.settings.database) or os.access(home.database, os.W_OK)
    return can_open and home.folder.is_dir() and home.make_token() == home.address().token


@dataclass(frozen=True)
class Copy:
    events: list[Event]
    history: History
    reader: str  # trainee or supervisor
    caution: str  # what it holds or lacks, to tell whoever made it


def copy_of(source: Archive, session: str, asked_for: str | None, default: str) -> Copy:
    is_trainee = source.you.role == "trainee"
    if is_trainee and asked_for == "supervisor":
        raise Problem("a trainee's token gets only the trainee's copy; leave out --for supervisor")
    events = source.log(session)
    whole = History.of(events)
    if EXPIRED.code in whole.notices:
        raise Problem(
            f"session {session} has expired, and its words are erased; `rupturewatch history` shows the rest"
        )
    if not whole.ended:
        tell(f"session {session} has not ended, so this is only what has been stored so far")
    if is_trainee:
        return Copy(events, whole, "trainee", "this is the trainee's copy")
    if (asked_for or default) == "supervisor":
        held = ", ".join(_withheld(whole, History.of(for_trainee(events, whole))))
        caution = f"this is the supervisor's copy{f', with {held}' if held else ''}"
        return Copy(events, whole, "supervisor", f"{caution}; --for trainee makes one to hand to the trainee")
    events = list(for_trainee(events, whole))
    history = History.of(events)
    held = ", ".join(_withheld(whole, history))
    without = f", without {held}; --for supervisor keeps them" if held else ""
    return Copy(events, history, "trainee", f"this is the trainee's copy{without}")


def _withheld(whole: History, kept: History) -> Iterator[str]:
    hidden = [whole.desk.verdict(id) for id in whole.flags.keys() - kept.flags.keys()]
    dismissed = sum(verdict is not None and verdict.verdict == "dismissed" for verdict in hidden)
    counts = {
        "private note": len(whole.desk.notes) - len(kept.desk.notes),
        "dismissed flag": dismissed,
        "unreleased risk or collusion flag": len(hidden) - dismissed,
    }
    yield from (counted(count, thing) for thing, count in counts.items() if count)


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def write(source: Archive, path: Path, text: str, what: str, sessions: Sequence[str]) -> None:
    """Readable only by its owner, and on the record."""
    with private_file(path) as file:
        for session in sessions:
            source.audit(copies.exported(what, path), session)
        file.write(text)
    tell(f"wrote {path}")


def private_file(path: Path) -> TextIO:
    spare_the_archive(path)
    path.touch(0o600)
    if path.is_file():
        path.chmod(0o600)
    return path.open("w", encoding="utf-8", newline="")


def record(what: str, path: Path, sessions: Sequence[str]) -> None:
    """That a file is about to be made from these stored sessions, so that `forget` can name it."""
    if sessions:
        with opened(Home.of_user()) as store:
            store.audit_each(OWNER.name, copies.exported(what, path), sessions)


def spare_the_archive(path: Path) -> None:
    home = Home.of_user()
    own = [f"{home.database}{ending}" for ending in ("", "-wal", "-shm")]
    own += map(str, (home.folder / LEDGER, home.folder / "token", home.settings_file, home.settings.key_file))
    if os.path.realpath(path) in map(os.path.realpath, filter(None, own)):
        raise Problem(f"{path}: this is the archive itself, or a file that it needs; write to another")
