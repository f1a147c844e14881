"""The service's port. It counts connections as they are accepted, since one that stalls in TLS holds a file too."""

import errno
import ipaddress
import socket
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from live.home import is_loopback
from live.protocol import Refused
from live.settings import LOOPBACK

# A hundred rooms and two hundred watchers may all come back at once, from one address.
MOST_CONNECTIONS = 2000
FEWEST_CONNECTIONS = 50  # however few files the system allows
MOST_STRANGERS = 1000  # not yet authenticated
MOST_STRANGERS_FROM_ONE = 500
MOST_TURNED_AWAY = 100  # being told so at any moment; any more are simply cut off
OWN_FILES = 200  # for the store, the models and the like


@dataclass(frozen=True)
class Visit:
    peer: str  # an IPv4 address, or an IPv6 network
    is_welcome: bool


class _Accepted(socket.socket):
    on_close: Callable[[], None] | None = None

    def close(self) -> None:
        super().close()
        if on_close := self.on_close:
            self.on_close = None
            on_close()


class Listener(socket.socket):
    """asyncio has no hook before the TLS handshake, other than the socket's own `accept`."""

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self.most = min(
            MOST_CONNECTIONS, max(_open_files() - OWN_FILES - MOST_TURNED_AWAY, FEWEST_CONNECTIONS)
        )
        self.refusals = 0
        self._welcome: set[tuple[str, int]] = set()
        self._strangers: set[tuple[str, int]] = set()
        self._strangers_from = Counter[str]()
        self._turned_away: set[tuple[str, int]] = set()

    @property
    def counts(self) -> dict[str, int]:
        strangers = len(self._strangers)
        return {"authenticated": len(self._welcome) - strangers, "unauthenticated": strangers}

    def accept(self) -> tuple[socket.socket, Any]:
        plain, remote = super().accept()
        own, peer = remote[:2], _peer(remote[0])
        if self._has_room_for(peer):
            self._welcome.add(own)
            self._strangers.add(own)
            self._strangers_from[peer] += 1
        else:
            self.refusals += 1
            if len(self._turned_away) >= MOST_TURNED_AWAY:
                plain.close()
                raise ConnectionAbortedError  # which asyncio passes over
            self._turned_away.add(own)
        accepted = _Accepted(fileno=plain.detach())
        accepted.on_close = lambda: self._leave(own)
        return accepted, remote

    def visit(self, remote: Any) -> Visit:
        return Visit(_peer(remote[0]), remote[:2] not in self._turned_away)

    def recognise(self, remote: Any) -> None:
        """It is no longer a stranger."""
        if (own := remote[:2]) in self._strangers:
            self._strangers.remove(own)
            self._strangers_from -= Counter([_peer(own[0])])

    def _has_room_for(self, peer: str) -> bool:
        return (
            len(self._welcome) < self.most
            and len(self._strangers) < MOST_STRANGERS
            and self._strangers_from[peer] < MOST_STRANGERS_FROM_ONE
        )

    def _leave(self, own: tuple[str, int]) -> None:
        self.recognise(own)
        self._welcome.discard(own)
        self._turned_away.discard(own)


def listen(host: str, port: int, secure: bool) -> Listener:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refused("busy", f"host {host} is not a name or address of this computer") from None
    family, *_, where = min(found, key=lambda one: one[0] != socket.AF_INET)
    if not (secure or is_loopback(str(where[0]))):
        raise Refused(
            "untrusted",
            f"will not listen on {host} without TLS; run `rupturewatch setup`, or set certificate and private_key",
        )
    try:
        return Listener(socket.create_server(where, family=family, dualstack_ipv6=where[0] == "::"))
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise Refused("busy", f"host {host} is not a name or address of this computer") from None
        cause = "is already in use" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise Refused(
            "busy", f"port {port} {cause}; choose another as `port` in the settings, or with `serve --port`"
        ) from None


def _peer(host: str) -> str:
    """Whoever has one IPv6 address usually has the whole /64."""
    host = host.removeprefix("::ffff:").partition("%")[0]
    if host == "::1":
        return LOOPBACK
    return str(ipaddress.ip_network((host, 64), strict=False)) if ":" in host else host


def _open_files() -> int:
    """As many as the limits need, if the system allows: the usual soft limit is only 1024."""
    wanted = MOST_CONNECTIONS + MOST_TURNED_AWAY + OWN_FILES
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
