"""The data folder, and how its owner's commands find the service and its token."""

import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from live.settings import DEFAULT_PORT, LOOPBACK, Settings, read_settings


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class Home:
    folder: Path
    settings: Settings = field(default=Settings(), repr=False)

    @classmethod
    def of_user(cls) -> "Home":
        named = os.environ.get("RUPTUREWATCH_HOME") or platformdirs.user_data_dir("rupturewatch")
        folder = Path(named).expanduser()
        return cls(folder, read_settings(folder / "settings.toml"))

    @property
    def database(self) -> Path:
        return self.folder / "sessions.db"

    def create(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)

    def make_token(self) -> str:
        """The folder's token, made on first use."""
        if not self._read("token"):
            self._write("token", secrets.token_urlsafe(32))
        (self.folder / "token").chmod(0o600)
        return self._read("token")

    def announce(self, url: str) -> None:
        self._write("address", url)

    def address(self, url: str | None = None) -> Address:
        url = (
            url
            or os.environ.get("RUPTUREWATCH_SERVER")
            or self._read("address")
            or f"ws://{LOOPBACK}:{DEFAULT_PORT}"
        )
        token = os.environ.get("RUPTUREWATCH_TOKEN", "").strip()
        # This folder's token is never sent to another machine.
        return Address(url, token or (self._read("token") if _is_local(url) else ""))

    def _read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8").strip()
        except (FileNotFoundError, PermissionError):
            return ""

    def _write(self, name: str, text: str) -> None:
        partial = self.folder / f"{name}.partial"
        partial.touch(0o600)
        partial.write_text(text + "\n", encoding="utf-8")
        partial.replace(self.folder / name)


def _is_local(url: str) -> bool:
    try:
        return urlsplit(url).hostname in (LOOPBACK, "localhost", "::1")
    except ValueError:
        return False
