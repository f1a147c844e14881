"""For tests of the archive's upkeep: its settings, its files' bytes, and the passing of days."""

import time

from detectors.events import Notice, Particulars, SessionEnded, SessionStarted
from live.archive.erasing.expiry import expire
from live.archive.erasing.retention import DAY
from live.archive.store import opened
from live.home import Home
from live.protocol import Frame
from live.settings import change_settings

SOUND = b"\x5a\xa5\x17\x71" * 800


def configured(home, **settings):
    home.create()
    change_settings(home.settings_file, **settings)
    return Home.of_user()


def found_in(home, *words):
    """Those that any file of the data folder holds. A store that is open in this process loses its file locks."""
    files = [file.read_bytes().lower() for file in home.folder.rglob("*") if file.is_file()]
    return [word for word in words if any(_bytes(word).lower() in file for file in files)]


def _bytes(word):
    return word.encode() if isinstance(word, str) else word


def store_brief(store, id, words="words", client="", ended=True, **whose):
    """A short session with kept audio."""
    particulars = Particulars(client=client, consent_to=("audio",), **whose)
    events = [SessionStarted("Room", "", True, {}, particulars), Notice("said", words)]
    store.append(id, events, f"unfinished {words}".encode(), [Frame(0, 0, SOUND)])
    if ended:
        store.append(id, [SessionEnded("Room", True)])


class Calendar:
    """Moves `time.time` on."""

    def __init__(self, monkeypatch):
        self._ahead, real = 0, time.time
        monkeypatch.setattr(time, "time", lambda: real() + self._ahead)

    def switched_off(self, days):
        self._ahead += days * DAY

    def running(self, days):
        """With a round of expiry now, and after each day. Returns the sessions that expired."""
        with opened(Home.of_user()) as store:
            erased = expire(store, time.time())
            for _ in range(days):
                self._ahead += DAY
                erased += expire(store, time.time())
        return erased
