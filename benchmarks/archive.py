"""Times the archive with many sessions stored: python -m benchmarks.archive [--encrypted | --database URL]"""

import argparse
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from detectors.events import Event, Particulars, SessionEnded, SessionStarted, Turn
from live.archive.backups.making import back_up
from live.archive.backups.restoring import check, restore
from live.archive.encryption import make_key
from live.archive.engines.cipher import key_of
from live.archive.erasing.expiry import expire
from live.archive.store import Store, opened
from live.home import Home
from live.protocol import Person
from live.settings import Settings

TURNS, LONG_TURNS = 20, 1000  # of most sessions, and of the one that is opened
SCORES = {f"score_{n}": 0.123 for n in range(40)}  # with these a turn takes 1 kB, as a real one does
REPEATS = 9


def session(number: int, turns: int) -> list[Event]:
    """One in a thousand is Ana's, supervised by Lee."""
    trainee, supervisor = ("Ana", "Lee") if number % 1000 == 0 else (f"T{number % 50}", "Kim")
    said = [Turn(n, "a", "client", None, None, "so it went " * 15, SCORES, {}) for n in range(turns)]
    started = SessionStarted("Room", "", True, {}, Particulars(trainee, f"K{number % 500}", supervisor))
    return [started, *said, SessionEnded("Room", True)]


def timed(what: str, work: Callable[[], object], repeats: int = REPEATS) -> None:
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * statistics.median(own) for own in zip(*times, strict=True))
    print(f"{what:32}{wall:10.1f} ms{cpu:10.1f} ms of this process's CPU", flush=True)


def measure(store: Store, home: Home, sessions: int) -> None:
    for number in range(sessions):
        store.append(f"s{number}", session(number, TURNS if number else LONG_TURNS))
    now, key, backup = time.time(), key_of(home), home.folder / "backup"
    timed("list the newest 500", lambda: store.newest(math.inf, 500))
    timed("list all", store.listings)
    timed("list a trainee's few", lambda: store.newest(math.inf, 500, Person("Ana", "trainee")))
    timed("list a supervisor's few", lambda: store.newest(math.inf, 500, Person("Lee", "supervisor")))
    timed(f"open one of {LONG_TURNS} turns", lambda: (store.existing("s0"), store.log("s0")))
    timed("unfinished", store.unfinished)
    timed("start a feed", lambda: store.feed(store.feed_start(now), now))
    timed("a round of expiry", lambda: expire(store, now))
    timed("delete one", lambda: store.delete("s0"), 1)
    timed("back up", lambda: back_up(store, backup, key, bool), 1)
    with opened(Home(home.folder / "new", Settings(key_file=home.settings.key_file)), create=True) as new:
        timed("restore, to SQLite", lambda: restore(new, check(backup, key, bool), bool), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--encrypted", action="store_true")
    parser.add_argument("--database", default="", metavar="URL", help="an empty PostgreSQL database")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        make_key(key := Path(folder) / "key")
        home = Home(Path(folder), Settings(key_file=str(key) * options.encrypted, database=options.database))
        with closing(Store(home)) as store:
            if store.listings():
                parser.error("that database holds sessions; name an empty one")
            measure(store, home, options.sessions)


if __name__ == "__main__":
    main()
