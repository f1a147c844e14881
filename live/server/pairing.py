"""The service's side of pairing. live/client/pairing.py describes the exchange."""

import asyncio
import hmac
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass

from websockets.asyncio.server import ServerConnection

from live.archive.codes import CODE_MINUTES, GUESSES, Code, Codes, secret_digits
from live.archive.people import DAY
from live.archive.store import Store
from live.client.pairing import Exchange, Opening, Proof, Reply, Welcome, receive
from live.protocol import Refused, encode
from live.server.logins import Logins, not_reading

REFUSED_CODE = (
    f"the service refused the code; one works once, for {CODE_MINUTES} minutes and {GUESSES} tries, "
    "and `rupturewatch people code NAME` there makes another"
)


@dataclass(frozen=True)
class Pairing:
    store: Store
    codes: Codes
    logins: Logins
    certificate: bytes  # DER

    async def answer(self, connection: ServerConnection, peer: str) -> Welcome:
        opening = await receive(connection, Opening)
        async with AsyncExitStack() as turn:
            with not_reading(connection.transport):
                await turn.enter_async_context(self.logins.attempt(peer))
            code = await asyncio.to_thread(self.codes.guess, opening.number)
            # A number that is not in use fails in the same way as a wrong guess.
            digits = code.digits if code else opening.number + secret_digits()
            exchange = await asyncio.to_thread(Exchange, "service", digits, self.certificate)
            proofs = await asyncio.to_thread(exchange.proofs, opening.half)
            await connection.send(encode(Reply(exchange.half)))
            proof = (await receive(connection, Proof)).proof
            if not (hmac.compare_digest(proof, proofs["computer"]) and code):
                raise Refused("unauthorized", REFUSED_CODE)
            return await asyncio.to_thread(self._welcome, code, proofs["service"], peer)

    def _welcome(self, code: Code, proof: bytes, peer: str) -> Welcome:
        person = self.store.roll.named(code.person)
        if not (person and self.codes.use(code)):
            raise Refused("unauthorized", REFUSED_CODE)
        self.store.audit(person.name, f"paired a computer at {peer}")
        expires = None if code.token_days is None else time.time() + code.token_days * DAY
        return Welcome(proof, person, self.store.roll.new_token(person.name, expires))
