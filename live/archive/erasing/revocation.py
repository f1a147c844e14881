"""Puts revoked tokens and removed people in the ledger, so that no backup lets them in again."""

import time

from live.archive.database import Database
from live.archive.erasing.ledger import Ledger, Removed, Revoked
from live.archive.names import fingerprint
from live.archive.people import Roll


class LedgeredRoll(Roll):
    def __init__(self, database: Database, ledger: Ledger) -> None:
        super().__init__(database)
        self._ledger = ledger

    def revoke(self, name: str) -> None:
        tokens = self._database.rows("SELECT digest FROM tokens WHERE person = ?", name)
        super().revoke(name)
        self._ledger.add([Revoked(digest) for (digest,) in tokens])

    def remove(self, name: str) -> None:
        super().remove(name)
        self._ledger.add([Removed(fingerprint(name), time.time())])
