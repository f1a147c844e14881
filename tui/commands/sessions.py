"""`rupturewatch sessions`"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from datetime import datetime

from live.archive.store import Record, Store
from live.home import Home
from tui.terminal import printable, tell


def arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> None:
    home = Home.of_user()
    records: list[Record] = []
    if home.database.exists():
        with closing(Store(home.database)) as store:
            records = store.records()
    for record in records:
        started = f"{datetime.fromtimestamp(record.started):%Y-%m-%d %H:%M}"
        print(record.id, started, "ended" if record.ended else "open", printable(record.room), sep="\t")
    if not records:
        tell(f"no sessions are stored in {home.folder}")
