import asyncio
import ssl
import stat
import subprocess
from contextlib import suppress

import fakes
import pytest
from certified import certified, port_of
from clinic import enrol, hold_session
from websockets.asyncio.server import serve

from live.archive import codes
from live.archive.codes import Codes
from live.archive.store import Store
from live.client import Refused, asking
from live.client.dialling import dial
from live.client.pairing import PATH, Exchange, Opening, Proof, Reply, Welcome, pair, receive
from live.home import Address, Home
from live.protocol import Person, encode
from live.server import logins
from live.server.service import running
from tui.cli import main


@pytest.fixture
async def clinic(home, monkeypatch):
    monkeypatch.setattr(logins, "FAILURE_SECONDS", 0)
    async with running(certified(home.folder), 0, fakes.kit) as address:
        Store(home).roll.save(Person("Lee", "supervisor"))
        yield address


@pytest.fixture
def code(home, clinic):
    return Codes(home).new("Lee").digits


def mistyped(code):
    return code[:-1] + str((int(code[-1]) + 1) % 10)


async def is_refused(clinic, code):
    try:
        await pair(clinic.url, code)
    except Refused as refusal:
        return "refused the code" in str(refusal)
    return False


def other_certificate(folder):
    certified(folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "private-key.pem")
    return context


async def test_a_paired_computer_works_with_nothing_typed_even_at_a_new_address(
    home, clinic, launch, tmp_path, capsys
):
    async def there(*arguments, given="", **variables):
        process = launch(*arguments, stdin=subprocess.PIPE, RUPTUREWATCH_HOME=str(laptop), **variables)
        return "".join(await asyncio.to_thread(process.communicate, given))

    laptop = tmp_path / "laptop"
    await hold_session(clinic, "Hello?", "I am here.")
    assert main(["people", "code", "lee"]) == 0
    shown = capsys.readouterr()
    assert f"127.0.0.1:{port_of(clinic)}" in shown.err
    assert "paired as Lee" in await there("pair", f"127.0.0.1:{port_of(clinic)}", given=shown.out)
    assert "I am here." in await there("events", "s")
    assert "I am here." in await there(
        "events", "s", RUPTUREWATCH_SERVER=f"wss://localhost:{port_of(clinic)}"
    )
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [laptop, *laptop.iterdir()]} == {0}
    assert Home(laptop).address(f"ws://127.0.0.1:{port_of(clinic)}").token == ""
    assert ("Lee", "paired a computer at 127.0.0.1", "") in [row[1:] for row in Store(home).audited()]


async def test_a_code_works_once_even_if_two_use_it_together(clinic, code):
    assert sorted(await asyncio.gather(is_refused(clinic, code), is_refused(clinic, code))) == [False, True]
    assert await is_refused(clinic, code)


@pytest.mark.parametrize(("mistakes", "dead"), [(codes.GUESSES - 1, False), (codes.GUESSES, True)])
async def test_a_code_dies_after_a_few_wrong_guesses(clinic, code, mistakes, dead):
    assert all(await asyncio.gather(*(is_refused(clinic, mistyped(code)) for _ in range(mistakes))))
    assert await is_refused(clinic, code) == dead


async def test_hanging_up_costs_a_guess(clinic, code):
    for _ in range(codes.GUESSES):
        async with await dial(clinic, PATH) as connection:
            await connection.send(encode(Opening(code[:3], Exchange("computer", "guess", b"").half)))
            await receive(connection, Reply)
    assert await is_refused(clinic, code)


async def test_a_code_expires(home, clinic, monkeypatch):
    monkeypatch.setattr(codes, "CODE_MINUTES", -1)
    assert await is_refused(clinic, Codes(home).new("Lee").digits)


@pytest.mark.parametrize("action", ["code", "revoke", "remove"])
async def test_a_code_goes_with_a_newer_one_or_with_its_persons_access(home, clinic, code, action):
    assert main(["people", action, "Lee"]) == main(["people", "add", "Lee", "--role", "administrator"]) == 0
    assert await is_refused(clinic, code)


async def test_a_code_is_not_a_token_and_its_token_can_expire(home, clinic):
    code = Codes(home).new("Lee", token_days=0).digits
    for address in (Address(clinic.url, code), (await pair(clinic.url, code))[0]):
        with pytest.raises(Refused, match="refused the token"):
            await asking.sessions(address)


async def test_somebody_who_relays_the_exchange_under_another_certificate_gets_no_token(
    home, clinic, code, tmp_path
):
    async def relay(victim):
        with suppress(Exception):
            async with await dial(clinic, PATH) as service:
                while True:
                    await service.send(await victim.recv())
                    await victim.send(await service.recv())

    async with serve(relay, "127.0.0.1", 0, ssl=other_certificate(tmp_path / "other")) as server:
        assert await is_refused(Address(f"wss://127.0.0.1:{server.sockets[0].getsockname()[1]}", ""), code)
    assert not Store(home).roll.has_token("Lee")


async def test_a_service_that_does_not_know_the_code_is_not_trusted(tmp_path):
    async def pretend(victim):
        await receive(victim, Opening)
        await victim.send(encode(Reply(Exchange("service", "guess", b"").half)))
        echo = (await receive(victim, Proof)).proof
        await victim.send(encode(Welcome(echo, Person("Lee", "supervisor"), "token")))

    async with serve(pretend, "127.0.0.1", 0, ssl=other_certificate(tmp_path / "other")) as server:
        with pytest.raises(Refused, match="not your clinic's service"):
            await pair(f"wss://127.0.0.1:{server.sockets[0].getsockname()[1]}", "123456789")


async def test_a_certificate_that_the_system_trusts_may_be_renewed(home, clinic, code, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(home.folder / "certificate.pem"))
    address, _ = await pair(f"wss://localhost:{port_of(clinic)}", code)
    assert address.token and not address.certificate


async def test_another_account_on_the_same_computer_pairs_without_tls(home, service):
    enrol(home, service, "Ana", "trainee")
    address, _ = await pair(service.url, Codes(home).new("Ana").digits)
    assert (await asking.sessions(address)).you.name == "Ana"


@pytest.mark.parametrize(
    "message", ["{", b"\0", encode(Proof(b"")), encode(Opening("123", b"A" + bytes(32)))]
)
async def test_nonsense_gets_a_typed_error(clinic, message):
    async with await dial(clinic, PATH) as connection:
        await connection.send(message)
        with pytest.raises(Refused) as raised:
            await receive(connection, Reply)
    assert raised.value.code == "bad_message"
