"""A site's settings: one TOML file, overridden by the environment. docs/settings.md explains each."""

import os
import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from detectors.problems import Problem

DEFAULT_PORT = 8765
LOOPBACK = "127.0.0.1"

Days = Annotated[float, Meta(ge=0, le=36_500)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str = LOOPBACK
    port: Annotated[int, Meta(ge=0, le=65535)] = DEFAULT_PORT
    certificate: str = ""
    private_key: str = ""
    origins: tuple[str, ...] = ()

    emotions: bool = True

    keep_days: Days = 30
    warn_days: Days = 7
    term_ends: date | None = None  # until then, an expired session leaves its text-free measures

    key_file: str = ""  # encrypts the SQLite archive
    database: str = ""  # a PostgreSQL URL, instead of SQLite
    queue: str = ""  # a Valkey or Redis URL, for workers


def read_settings(path: Path) -> Settings:
    given = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    for name in Settings.__struct_fields__:
        if value := os.environ.get(f"RUPTUREWATCH_{name.upper()}"):
            given[name] = value
    try:
        return msgspec.convert(given, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise Problem(f"{path}: {error}") from None
