from argparse import ArgumentParser
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import fakes
import pytest
import servers
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from live.pipeline.workers.connection import QueueError, check, connect
from tui import loading
from tui.cli import main


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("redis://:sesame@queue.invalid:6379", "rediss://"),
        ("redis://:sesame@127.0.0.1.invalid", "rediss://"),
        ("rediss://:sesame@queue.invalid?ssl_cert_reqs=none", "only these options"),
        ("redis://:sesame@localhost?ssl_ca_certs=ca.pem", "must begin with rediss://"),
        ("rediss://me:sesame/open@queue.invalid", "percent-encoded"),
        ("rediss://me:12#sesame@queue.invalid", "percent-encoded"),
        ("http://:sesame@localhost", "must look like"),
        ("sesame", "must look like"),
    ],
)
def test_a_url_that_is_unsafe_or_malformed_is_refused_without_quoting_it(url, why):
    with pytest.raises(QueueError, match=why) as refusal:
        connect(url)  # it opens no connection
    assert "sesame" not in str(refusal.value)


@pytest.mark.parametrize(
    "options",
    [("--save", "60", "1"), ("--appendonly", "yes"), ("--rename-command", "CONFIG", "")],
    ids=["rdb", "aof", "cannot tell"],
)
@pytest.mark.parametrize("command", [["worker"], ["serve", "--port", "0"]], ids=["worker", "serve"])
def test_a_server_that_may_write_to_disk_is_refused(server, options, command, monkeypatch, capsys):
    server.start(*options)
    monkeypatch.setenv("RUPTUREWATCH_QUEUE", server.url)
    assert main(command) == 1
    assert '--save "" --appendonly no' in capsys.readouterr().err.splitlines()[-1]


def test_a_server_with_a_replica_is_refused(server):
    server.start("--port", port := servers.free_port())
    with closing(servers.QueueServer()) as replica:
        replica.start("--replicaof", "127.0.0.1", port)
        servers.wait_for(lambda: server.client.info("replication")["connected_slaves"])
        with pytest.raises(QueueError, match="replica"):
            check(server.url)


def test_a_wrong_password_is_refused_and_not_shown(server, monkeypatch, capsys):
    server.start("--requirepass", "sesame-right")
    monkeypatch.setenv("RUPTUREWATCH_QUEUE", f"unix://:sesame-wrong@{server.socket}")
    assert main(["worker"]) == 1
    assert (
        capsys.readouterr().err
        == "rupturewatch: the queue's server refused the password in the `queue` setting\n"
    )


def self_signed(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path


def test_tls_works_only_with_a_trusted_certificate_for_that_name(server, worker, sharer):
    pem, port = self_signed(Path(server.folder) / "both.pem"), servers.free_port()
    tls = ["--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    server.start(*tls, "--requirepass", "sesame")
    url = f"rediss://:sesame@localhost:{port}?ssl_ca_certs={pem}"
    for untrusted in (url.partition("?")[0], url.replace("localhost", "127.0.0.1")):
        with pytest.raises(QueueError, match="certificate"):
            check(untrusted)
    one, own = worker(url), sharer(url).has_workers(1)
    assert own.hear("Fine.") == one.begun() == ["Fine."]
    assert "sesame" not in one.said() + "".join(own.told)


def test_a_worker_with_no_queue_says_where_to_name_it(capsys):
    assert main(["worker"]) == 1
    assert "RUPTUREWATCH_QUEUE" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["serve", "analyze", "demo"])
def test_only_the_service_uses_the_queue_and_it_starts_without_it(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RUPTUREWATCH_QUEUE", f"unix://{tmp_path}/absent")
    monkeypatch.setattr(loading, "load_kit", lambda *_: fakes.kit())
    loading.arguments(parser := ArgumentParser())
    parser.set_defaults(command=command)
    assert loading.kit(parser.parse_args([])).speech().name == "scripted"
    assert ("alone: cannot reach the queue" in capsys.readouterr().err) == (command == "serve")
