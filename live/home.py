"""The data folder, and how its owner's commands find the service, trust it and prove who they are."""

import ipaddress
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import platformdirs
from filelock import FileLock, Timeout

from detectors.problems import Problem
from live.protocol import Refused
from live.settings import DEFAULT_PORT, LOOPBACK, Settings, read_settings, write_privately


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)
    certificate: str = field(default="", repr=False)  # PEM: the only one to trust, under any name


@dataclass(frozen=True)
class Home:
    folder: Path
    settings: Settings = field(default=Settings(), repr=False)

    @classmethod
    def of_user(cls) -> "Home":
        named = os.environ.get("RUPTUREWATCH_HOME") or platformdirs.user_data_dir("rupturewatch")
        folder = Path(named).expanduser()
        return cls(folder, read_settings(cls(folder).settings_file))

    @property
    def database(self) -> Path:
        return self.folder / "sessions.db"

    @property
    def settings_file(self) -> Path:
        return self.folder / "settings.toml"

    @property
    def pairing_file(self) -> Path:
        return self.folder / "paired.json"

    def create(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        mode = self.folder.stat().st_mode
        if mode & 0o077 and not mode & stat.S_ISVTX:  # a sticky folder, such as /tmp, is everybody's
            with suppress(PermissionError):
                self.folder.chmod(0o700)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """By a service, for as long as it runs."""
        try:
            lock = FileLock(self.folder / "service.lock", timeout=0, mode=0o600).acquire()
        except Timeout:
            raise Refused(
                "busy", f"{self.folder}: a service is running, and is already using this data folder"
            ) from None
        with lock:
            yield

    def is_served(self) -> bool:
        with suppress(Refused), self.claimed():
            return False
        return True

    def make_token(self) -> str:
        """The folder's token, made on first use."""
        if not self._read("token"):
            self._write("token", secrets.token_urlsafe(32))
        (self.folder / "token").chmod(0o600)
        return self._read("token")

    def announce(self, address: Address) -> None:
        """Where this folder's service listens."""
        if address.certificate:
            self._write("address.pem", address.certificate)
        else:
            (self.folder / "address.pem").unlink(missing_ok=True)
        self._write("address", address.url)

    def announced(self) -> Address:
        url = self._read("address") or f"ws://{LOOPBACK}:{DEFAULT_PORT}"
        return Address(url, self._read("token"), self._read("address.pem"))

    def pair(self, address: Address) -> None:
        """From now on, commands go to that service."""
        write_privately(self.pairing_file, msgspec.json.encode(address).decode())

    def paired(self) -> Address | None:
        text = self._read(self.pairing_file.name)
        try:
            return msgspec.json.decode(text, type=Address) if text else None
        except msgspec.DecodeError:
            raise Problem(f"{self.pairing_file}: damaged; run `rupturewatch pair` again") from None

    def refuse_if_paired(self) -> None:
        """An archive here is not the clinic's, so nothing may seem to have been saved, erased or backed up."""
        if paired := self.paired():
            older = f" (or, for this computer's own older archive, move {self.pairing_file} away)"
            raise Problem(
                f"this computer is paired with {paired.url}, where the sessions and people are kept; "
                f"run this there{older * self.database.exists()}"
            )

    def address(self, url: str | None = None) -> Address:
        """A stored token goes only to its own service, which its certificate proves at any address."""
        known = (paired := self.paired()) or self.announced()
        url = url or os.environ.get("RUPTUREWATCH_SERVER", "").strip() or known.url
        certificate = known.certificate if url.lower().startswith("wss://") else ""
        is_ours = certificate or (url == paired.url if paired else is_local(url))
        token = os.environ.get("RUPTUREWATCH_TOKEN", "").strip()
        return Address(url, token or (known.token if is_ours else ""), certificate)

    def _read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8", errors="replace").strip()
        except (FileNotFoundError, PermissionError):
            return ""

    def _write(self, name: str, text: str) -> None:
        write_privately(self.folder / name, text.strip() + "\n")


def is_loopback(host: str) -> bool:
    """No name is looked up: what it points to could change."""
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


def is_local(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False


def service_url(host: str, port: int, secure: bool) -> str:
    return f"{'wss' if secure else 'ws'}://{f'[{host}]' if ':' in host else host}:{port}"
