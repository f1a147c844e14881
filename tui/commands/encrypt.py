"""`rupturewatch encrypt`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from detectors.problems import Problem
from live.archive.encryption import IN_USE, encrypt, make_key
from live.archive.engines import cipher
from live.archive.engines.sqlite import Sqlite
from live.home import Home
from live.settings import change_settings
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "key_file",
        nargs="?",
        type=Path,
        metavar="KEY_FILE",
        help="made if it does not exist; best on another disk (default: the key_file setting)",
    )
    parser.epilog = "Stop the service first. Without the key, nobody can read the archive or its backups."


def run(options: Namespace) -> None:
    home = Home.of_user()
    home.refuse_if_paired()
    if home.settings.database:
        raise Problem("the archive is in PostgreSQL, which this cannot encrypt; encrypt that server's disk")
    if not (options.key_file or home.settings.key_file):
        raise Problem("name a file for the key, outside the data folder: rupturewatch encrypt KEY_FILE")
    key_file = Path(options.key_file or home.settings.key_file).absolute()
    cipher.library(encrypted=True)
    home.create()
    if home.database.exists() and home.database.stat().st_size and not cipher.is_plain(home.database):
        Sqlite(home.database, cipher.read_key(key_file)).close()
        _remember(home, key_file)
        return tell(f"the archive is already encrypted with {key_file}")
    if home.is_served():
        raise Problem(IN_USE)
    if not key_file.exists():
        make_key(key_file)
        tell(f"made the key {key_file}. Keep a copy apart from the backups: nothing can replace it")
    key = cipher.read_key(key_file)
    Sqlite(home.database).close()
    tell(f"encrypting {home.database}")
    encrypt(home.database, key, lambda: _remember(home, key_file))
    tell("the archive is encrypted. Earlier backups and exports are not")
    if key_file.resolve().is_relative_to(home.folder.resolve()):
        tell(
            "the key lies beside the archive, so whoever copies the folder has both; move it, and set key_file"
        )


def _remember(home: Home, key_file: Path) -> None:
    if home.settings.key_file != str(key_file):
        change_settings(home.settings_file, key_file=key_file)
