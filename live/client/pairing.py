"""Trades a one-time code for a token, and learns the service's certificate on the way.

    computer -> Opening   the code's number, which is no secret, and its half of SPAKE2 on the whole code
    service  -> Reply     the other half
    computer -> Proof     that it has the same key
    service  -> Welcome   the same proof, and the token

Each side mixes the certificate that it sees into the key. So somebody in the middle, who must show another
certificate, gets one guess at the code and nothing else.
"""

import asyncio
import hashlib
import hmac
import re
import ssl
from contextlib import suppress
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from spake2 import SPAKE2_A, SPAKE2_B
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.connection import Connection
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.uri import parse_uri

from live.client.dialling import Unreachable, Untrusted, dial, why_unreachable
from live.home import Address
from live.protocol import Error, Person, Refused, encode

PATH = "/pair"
CODE_DIGITS, NUMBER_DIGITS = 9, 3
STEP_SECONDS = 20  # longer than the service makes anybody wait after failed logins

Side = Literal["computer", "service"]
Half = Annotated[bytes, Meta(min_length=33, max_length=33)]


class Opening(Struct, frozen=True, tag="opening"):
    number: Annotated[str, Meta(pattern=rf"^[0-9]{{{NUMBER_DIGITS}}}\Z")]
    half: Half


class Reply(Struct, frozen=True, tag="reply"):
    half: Half


class Proof(Struct, frozen=True, tag="proof"):
    proof: bytes


class Welcome(Struct, frozen=True, tag="welcome"):
    proof: bytes
    you: Person
    token: str


Step = TypeVar("Step", Opening, Reply, Proof, Welcome)


class Exchange:
    """One side's share. `certificate` is in DER, and empty on loopback without TLS."""

    def __init__(self, side: Side, code: str, certificate: bytes) -> None:
        self._spake = (SPAKE2_A if side == "computer" else SPAKE2_B)(
            code.encode(), idA=b"rupturewatch pair 1", idB=hashlib.sha256(certificate).digest()
        )
        self.half: bytes = self._spake.start()

    def proofs(self, other_half: bytes) -> dict[Side, bytes]:
        try:
            key = self._spake.finish(other_half)
        except Exception:  # spake2's errors for a bad point have no base in common
            raise Refused("bad_message", "that is not a half of the key exchange") from None
        return {
            "computer": hmac.digest(key, b"computer", "sha256"),
            "service": hmac.digest(key, b"service", "sha256"),
        }


async def receive(connection: Connection, due: type[Step]) -> Step:
    try:
        async with asyncio.timeout(STEP_SECONDS):
            message: Step | Error = msgspec.json.decode(await connection.recv(), type=due | Error)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise Refused("bad_message", "that is not the next step of pairing") from None
    if isinstance(message, Error):
        raise Refused(message.code, message.message)
    return message


def digits_of(typed: str) -> str:
    digits = "".join(str(int(digit)) for digit in re.findall(r"\d", typed))
    if len(digits) != CODE_DIGITS or re.search(r"[^\W\d]", typed):
        raise Refused("unauthorized", f"a code is {CODE_DIGITS} digits, such as 123-456-789")
    return digits


async def pair(url: str, code: str) -> tuple[Address, Person]:
    try:
        certificate, connection = await _meet(url)
        async with connection:
            welcome = await _exchange(connection, code)
    except (OSError, WebSocketException) as error:
        raise Unreachable(why_unreachable(url, error)) from None
    return Address(url, welcome.token, certificate), welcome.you


async def _meet(url: str) -> tuple[str, ClientConnection]:
    """A certificate that the system trusts is not remembered, so that it can be renewed."""
    try:
        return "", await dial(Address(url, ""), PATH)
    except Untrusted:
        if not (parts := parse_uri(url)).secure:
            raise
    shown = await asyncio.to_thread(
        ssl.get_server_certificate, (parts.host, parts.port), timeout=STEP_SECONDS
    )
    return shown, await dial(Address(url, "", shown), PATH)


async def _exchange(connection: ClientConnection, code: str) -> Welcome:
    tls = connection.transport.get_extra_info("ssl_object")
    exchange = Exchange("computer", code, tls.getpeercert(binary_form=True) if tls else b"")
    with suppress(ConnectionClosed):  # the reading side reports why
        await connection.send(encode(Opening(code[:NUMBER_DIGITS], exchange.half)))
    proofs = exchange.proofs((await receive(connection, Reply)).half)
    await connection.send(encode(Proof(proofs["computer"])))
    welcome = await receive(connection, Welcome)
    if not hmac.compare_digest(welcome.proof, proofs["service"]):
        raise Untrusted("what answered does not know the code, so it is not your clinic's service")
    return welcome
