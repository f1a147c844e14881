import asyncio
import socket
import ssl
import stat
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from http import HTTPStatus

import fakes
import msgspec
import pytest
from certified import certified, port_of
from clinic import enrol, hold_session
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import InvalidStatus

from detectors.problems import Problem
from live.client import Client, Refused, Unreachable, asking, link
from live.client.following import follow
from live.home import Address, Home
from live.protocol import Subscribe
from live.server.service import running
from live.settings import Settings


@pytest.fixture
async def secure(home):
    async with running(certified(home.folder), 0, fakes.kit) as address:
        yield address


@asynccontextmanager
async def eavesdropper(**options):
    """Yields its port, and what it has been sent."""
    heard = []

    async def listen(connection):
        heard.append(await connection.recv())

    async with serve(listen, "127.0.0.1", 0, **options) as server:
        yield server.sockets[0].getsockname()[1], heard


def showing(folder):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "private-key.pem")
    return context


async def test_the_service_will_not_listen_beyond_loopback_without_tls(home, launch):
    process = launch("serve", "--host", "0.0.0.0", "--port", "0")
    (line,) = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 1 and "without TLS" in line


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
async def test_the_owner_types_nothing_when_tls_is_on(home, launch, host):
    async with running(certified(home.folder, host=host), 0, fakes.kit) as address:
        assert address.url.startswith("wss://127.0.0.1:")
        await hold_session(home.address(), "Hello?", "I am here.")
        assert [event async for event in Client().events("s")]
        out, _ = await asyncio.to_thread(launch("events", "s").communicate)
    assert "I am here." in out


async def test_a_url_and_a_token_are_enough_where_the_certificate_is_known(home, secure):
    lee = enrol(home, secure, "Lee", "supervisor")
    await hold_session(secure, "Hello?")
    assert [event async for event in Client(f"wss://localhost:{port_of(secure)}", lee.token).events("s")]


async def test_the_systems_authorities_are_trusted_for_the_certificates_own_name(
    home, secure, tmp_path, monkeypatch
):
    monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "stranger"))
    by_name = Address(f"wss://localhost:{port_of(secure)}", secure.token)
    with pytest.raises(Refused, match="not one that this computer trusts; run `rupturewatch pair`"):
        await asking.sessions(by_name)
    monkeypatch.setenv("SSL_CERT_FILE", str(home.folder / "certificate.pem"))
    assert await asking.sessions(by_name)
    with pytest.raises(Refused, match="is for another name"):
        await asking.sessions(Address(secure.url, secure.token))


async def test_another_certificate_gets_no_token(home, secure, tmp_path):
    async with eavesdropper(ssl=showing(certified(tmp_path / "other").folder)) as (port, heard):
        with pytest.raises(Refused, match="not the one that this computer knows"):
            await asking.sessions(home.address(f"wss://127.0.0.1:{port}"))
    assert not heard


async def test_a_watcher_is_told_when_the_service_comes_back_with_another_certificate(home, monkeypatch):
    monkeypatch.setattr(link, "UNTRUSTED_SECONDS", 0)
    async with running(certified(home.folder), 0, fakes.kit) as address:
        up = asyncio.Event()
        watching = asyncio.ensure_future(anext(follow(address, Subscribe(), lambda _: up.set())))
        await up.wait()
    async with running(certified(home.folder), port_of(address), fakes.kit):
        with pytest.raises(Refused, match="run `rupturewatch pair` again"):
            await asyncio.wait_for(watching, 30)


async def test_an_expired_certificate_is_named_at_both_ends(home):
    expired = certified(home.folder, timedelta(hours=-1))
    with pytest.raises(Problem, match=r"certificate\.pem: expired on"):
        async with running(expired, 0, fakes.kit):
            pass
    async with eavesdropper(ssl=showing(home.folder)) as (port, _):
        with pytest.raises(Refused, match="has expired"):
            pinned = (home.folder / "certificate.pem").read_text()
            await asking.sessions(Address(f"wss://127.0.0.1:{port}", "token", pinned))


async def test_a_token_is_not_sent_unencrypted_to_what_may_be_another_machine():
    """Linux takes 0.0.0.0 to this machine, but it is not a loopback address."""
    async with eavesdropper() as (port, heard):
        with pytest.raises(Refused, match="unencrypted"):
            await asking.sessions(Address(f"ws://0.0.0.0:{port}", "token"))

        def redirect(connection, request):
            response = connection.respond(HTTPStatus.FOUND, "")
            response.headers["Location"] = f"ws://0.0.0.0:{port}"
            return response

        async with eavesdropper(process_request=redirect) as (first, _):
            with pytest.raises(Unreachable):
                await asking.sessions(Address(f"ws://127.0.0.1:{first}", "token"))
    assert not heard


async def test_a_name_that_the_network_does_not_know_is_told_from_a_service_that_is_down(monkeypatch):
    def unknown(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(Unreachable, match="use the service's IP address"):
        await asking.sessions(Address("wss://localhost:1", "token"))


async def test_a_plain_url_for_a_service_with_tls_says_so(secure):
    with pytest.raises(Unreachable, match="it starts with wss://"):
        await asking.sessions(Address(secure.url.replace("wss", "ws"), secure.token))


@pytest.mark.parametrize("url", ["ws://me:aubergine@127.0.0.1:{}", "ws://127.0.0.1:{}/?token=aubergine"])
async def test_a_secret_in_the_url_is_neither_used_nor_shown(service, url):
    with pytest.raises(Unreachable) as raised:
        await asking.sessions(Address(url.format(port_of(service)), service.token))
    assert "aubergine" not in str(raised.value)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"certificate": "missing.pem"}, r"missing\.pem: No such file"),
        ({"certificate": "home/private-key.pem"}, "not a certificate"),
        (
            {"private_key": "other/private-key.pem"},
            r"other/private-key\.pem: this is not the PEM private key of",
        ),
    ],
)
async def test_a_faulty_certificate_is_named(home, tmp_path, changes, why):
    certified(tmp_path / "other")
    files = {name: str(tmp_path / path) for name, path in changes.items()}
    settings = msgspec.structs.replace(certified(home.folder).settings, **files)
    with pytest.raises(Problem, match=why):
        async with running(replace(home, settings=settings), 0, fakes.kit):
            pass


async def test_only_the_named_web_pages_may_connect(home):
    async with running(
        Home(home.folder, Settings(origins=("https://Clinic.example/",))), 0, fakes.kit
    ) as address:
        await (await connect(address.url, origin="https://clinic.example", proxy=None)).close()
        for origin in ("http://clinic.example", "https://clinic.example.invalid", "null"):
            with pytest.raises(InvalidStatus, match="403"):
                await connect(address.url, origin=origin, proxy=None)


async def test_a_folder_that_others_could_read_is_closed_to_them(home):
    certified(home.folder).folder.chmod(0o755)
    async with running(Home.of_user(), 0, fakes.kit):
        assert {
            stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [home.folder, *home.folder.iterdir()]
        } == {0}
