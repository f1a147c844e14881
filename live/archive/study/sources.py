"""Where a study's sessions come from: events just made, a file of events, or the archive."""

import codecs
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TextIO

import msgspec

from detectors.events import Event
from detectors.problems import Problem
from live.archive.study.sessions import ENVELOPE, Session, moment
from live.archive.transcripts import TranscriptError
from live.archive.transcripts.reading import read_records

LONGEST_FIRST_EVENT = 1_000_000  # characters; keeps a recording from being read whole as one line


def from_events(id: str, events: Iterable[Event]) -> Session:
    return from_log(id, (msgspec.json.encode(msgspec.structs.replace(one, session=id)) for one in events))


def from_log(id: str, log: Iterable[str | bytes]) -> Session:
    session = Session(id)
    for event in log:
        session.apply(ENVELOPE.decode(event).type, event)
    return session


def holds_events(path: Path) -> bool:
    """Judges by the first line, as event files go by many extensions."""
    if not path.is_file():
        return False
    with _opened(path) as file:
        try:
            ENVELOPE.decode(file.read(LONGEST_FIRST_EVENT).lstrip().partition("\n")[0])
        except msgspec.DecodeError:
            return False
    return True


def read_events(path: Path, on_read: Callable[[int], object] = lambda size: None) -> list[Session]:
    """The sessions may follow one another or be interleaved."""
    sessions: list[Session] = []
    latest: dict[str, Session] = {}
    with _opened(path) as file:
        for number, line in enumerate(file, 1):
            on_read(len(line))
            if line.isspace():
                continue
            try:
                event = ENVELOPE.decode(line)
                if event.type == "session_started" or event.session not in latest:
                    latest[event.session] = Session(event.session)
                    sessions.append(latest[event.session])
                latest[event.session].apply(event.type, line)
            except (msgspec.DecodeError, OverflowError) as error:
                raise Problem(f"{path}: line {number} is not a whole event ({error})") from None
    return sessions


def _opened(path: Path) -> TextIO:
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # as PowerShell's `>` writes
    return path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace")


class Whose(msgspec.Struct, frozen=True):
    """The fields of a conversation that place it in a client's therapy."""

    client: str | int | None = None
    trainee: str | int | None = None
    session: object = None
    date: object = None

    def placed(self, session: Session) -> Session:
        return replace(
            session,
            client="" if self.client is None else str(self.client).strip(),
            trainee="" if self.trainee is None else str(self.trainee).strip(),
            number=None if self.session in (None, "") else int(str(self.session)),
            started=None if self.date in (None, "") else moment(datetime.fromisoformat(str(self.date))),
        )


def read_whose(path: Path) -> list[Whose]:
    """One for each conversation of a conversation file."""
    found = []
    for where, record in read_records(path):
        try:
            whose = msgspec.convert(record, Whose)
            found.append(Whose() if whose.client in (None, "") else whose)
            found[-1].placed(Session(""))
        except ValueError:
            raise TranscriptError(
                f'{where}: "client" and "trainee" must be codes, "session" a whole number, and "date" like 2026-01-31'
            ) from None
    return found
