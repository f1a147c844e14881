"""Opens an SQLite file, through SQLCipher if there is a key."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from live.archive.database import WAIT_SECONDS, StoreError
from live.home import Home

KEY_BYTES = 32


def key_of(home: Home) -> str:
    """Empty if the archive is not to be encrypted."""
    return read_key(Path(home.settings.key_file)) if home.settings.key_file else ""


def read_key(path: Path) -> str:
    try:
        text = (
            path.read_text(encoding="utf-8-sig", errors="replace").strip()
            if not path.is_char_device()
            else ""
        )
    except OSError as error:
        raise StoreError(f"{path}: the archive's key cannot be read ({error.strerror})") from None
    if not re.fullmatch(f"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", text):
        raise StoreError(
            f"{path}: this is not a key, which is one line of {2 * KEY_BYTES} hexadecimal digits"
        )
    return text


def library(encrypted: bool) -> Any:
    if not encrypted:
        return sqlite3
    try:
        from sqlcipher3 import dbapi2
    except ImportError:
        raise StoreError("encryption needs SQLCipher: pip install 'rupturewatch[encryption]'") from None
    return dbapi2


def raw(key: str) -> str:
    """SQLCipher takes this as the key itself, and spends no time on deriving one from a passphrase."""
    return f"x'{key}'"


def connect(path: Path, key: str, mode: str = "rw", through: Any = None) -> Any:
    """The file must exist, so that it is never made with a mode that lets others read it."""
    connection = (through or library(bool(key))).connect(
        f"{path.absolute().as_uri()}?mode={mode}",
        uri=True,
        timeout=WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    if key:
        connection.execute(f'PRAGMA key = "{raw(key)}"')
        connection.execute("PRAGMA cipher_log_level = NONE")  # or a wrong key is printed as several lines
    connection.execute("PRAGMA temp_store = MEMORY")  # temporary files are neither encrypted nor erased
    return connection


def is_plain(path: Path) -> bool:
    """Never ask this of a file in use: closing it drops the locks that this process holds on it."""
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
