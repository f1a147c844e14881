"""Opens a websocket to the service, only if it is safe to send a token there, and says why one failed."""

import logging
import socket
import ssl

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidHandshake, InvalidURI
from websockets.uri import parse_uri

from detectors.problems import Problem
from live.home import Address, is_local, is_loopback
from live.protocol import Refused

STARTING_SECONDS = 60  # a service holds its port while it loads its models
_NOT_YET_VALID, _EXPIRED, _OTHER_NAME = (9,), (10,), (62, 64)  # OpenSSL's X509_V_ERR numbers

# At DEBUG, websockets logs frames: transcripts and tokens.
FRAMES_UNLOGGED = logging.getLogger("rupturewatch.websockets")
FRAMES_UNLOGGED.disabled = True


class Unreachable(Problem):
    pass


class Untrusted(Refused):
    def __init__(self, message: str) -> None:
        super().__init__("untrusted", message)


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A redirect would take the token to an address that nobody checked."""
        return exc


async def dial(address: Address, path: str = "") -> ClientConnection:
    """A failure that may pass is an OSError or a WebSocketException."""
    url = address.url
    if "@" in url or "?" in url:
        raise Unreachable(
            "the service's URL may hold no password or query; a token belongs in RUPTUREWATCH_TOKEN"
        )
    try:
        parts = parse_uri(url)
        if not (parts.secure or is_loopback(parts.host)):
            raise Untrusted(f"{url} is unencrypted and not this machine, so nothing was sent; use wss://")
        return await _Direct(
            url + path,
            ssl=_trusting(address.certificate) if parts.secure else None,
            proxy=None,
            logger=FRAMES_UNLOGGED,
            max_size=None,
            compression=None,
            open_timeout=STARTING_SECONDS,
        )
    except ssl.SSLCertVerificationError as error:
        raise Untrusted(f"the certificate of {url} {_why_untrusted(address, error)}") from None
    except (InvalidURI, ValueError):
        raise Unreachable(
            f"{url} is not a websocket URL; RUPTUREWATCH_SERVER looks like wss://host:port"
        ) from None


def why_unreachable(url: str, error: Exception) -> str:
    if isinstance(error, ssl.SSLError | InvalidHandshake | ConnectionResetError):
        other = "no TLS, it starts with ws://" if url.startswith("wss") else "TLS, it starts with wss://"
        return f"{url} hung up or did not answer as the service does; check the address (with {other})"
    if isinstance(error, socket.gaierror):
        return f"the name in {url} is not known on this network; check it, or use the service's IP address"
    if is_local(url):
        return f"no service is running at {url}; start one with `rupturewatch serve`, or `pair` with your clinic's"
    return f"no service answers at {url}; check that it is running, the address, the network and its firewall"


def _trusting(certificate: str) -> ssl.SSLContext:
    if not certificate:
        return ssl.create_default_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False  # the certificate itself says which service this is
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # whoever signed it
    context.load_verify_locations(cadata=certificate)
    return context


def _why_untrusted(address: Address, error: ssl.SSLCertVerificationError) -> str:
    if error.verify_code in _EXPIRED:
        return "has expired, or this computer's clock is wrong; `rupturewatch setup` there makes a new one"
    if error.verify_code in _NOT_YET_VALID:
        return "is not valid yet; check the clocks of both computers"
    if error.verify_code in _OTHER_NAME:
        return "is for another name; use the name that it was issued for"
    if address.certificate:
        return "is not the one that this computer knows; if it was replaced, run `rupturewatch pair` again"
    return "is not one that this computer trusts; run `rupturewatch pair` with a code from the administrator"
