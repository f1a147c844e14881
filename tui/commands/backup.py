"""`rupturewatch backup`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from detectors.problems import Problem
from live.archive.backups.making import back_up
from live.archive.engines.cipher import key_of
from live.archive.store import opened
from live.home import Home
from tui.handing_out import counted, spare_the_archive
from tui.terminal import progress, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a new file, best on another disk")
    parser.epilog = (
        "It is encrypted if key_file is set. The key, the settings and the owner's token are not in it."
    )


def run(options: Namespace) -> None:
    home, path = Home.of_user(), options.file
    spare_the_archive(path)
    if os.path.lexists(path):  # after a loss, that may be the only good copy
        raise Problem(f"{path}: this exists already; name a new file")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise Problem(f"{path}: cannot be written; name a file in a folder that exists and is yours")
    with opened(home) as store:
        key, sessions = key_of(home), len(store.listings())
        with progress("backing up", sessions, "session") as bar:
            back_up(store, path, key, bar.update)
    how = f"encrypted with {home.settings.key_file}" if key else "not encrypted"
    tell(f"wrote {path}: {counted(sessions, 'session')}, {how}")
    if path.resolve().is_relative_to(home.folder.resolve()):
        tell(
            "move it out of the data folder: it would be lost with the archive, and erasing does not reach it"
        )
