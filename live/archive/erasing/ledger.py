"""What has been erased or revoked, with no text. It lies beside the database, so no older copy of that undoes it."""

import os
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from live.archive.database import StoreError
from live.archive.durable import sync_folder
from live.home import Home

LEDGER = "erased.jsonl"


class Erased(Struct, frozen=True, tag="erased"):
    session: str
    started: float  # another archive may have used the same id
    at: float
    measures: bool = False  # whether they stay


class Forgotten(Struct, frozen=True, tag="forgotten"):
    """For the client's earlier sessions that only a backup has. Those in the archive are `Erased`."""

    client: str  # a fingerprint
    at: float


class Revoked(Struct, frozen=True, tag="revoked"):
    token: str  # its digest


class Removed(Struct, frozen=True, tag="removed"):
    person: str  # a fingerprint
    at: float


Entry = Erased | Forgotten | Revoked | Removed

_ENTRY = msgspec.json.Decoder(Entry)


class Ledger:
    def __init__(self, home: Home) -> None:
        self._home, self._path = home, home.folder / LEDGER

    def size(self) -> int:
        return self._path.stat().st_size if self._path.exists() else 0

    def entries(self) -> list[Entry]:
        found = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(msgspec.DecodeError, UnicodeError):  # cut short by a crash, so never acted on
                found.append(_ENTRY.decode(line))
        return found

    def add(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        try:
            self._home.create()
            with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                # The line break comes first, to end a line that was cut short.
                file.write(b"".join(b"\n" + msgspec.json.encode(entry) for entry in entries))
                file.flush()
                os.fsync(file.fileno())
            sync_folder(self._home.folder)
        except OSError as error:
            raise StoreError(f"{self._path}: {error.strerror}") from None
