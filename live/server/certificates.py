"""The service's certificate: reading the one in the settings, and making one."""

import ipaddress
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from detectors.problems import Problem
from live.settings import Settings, write_privately

LIFE = timedelta(days=3650)  # a new one means pairing every computer again
NOTICE = timedelta(days=30)
CLOCK_ERROR = timedelta(days=1)


@dataclass(frozen=True)
class Tls:
    context: ssl.SSLContext
    certificate: x509.Certificate  # the service's own, with no intermediates

    @property
    def pem(self) -> str:
        return self.certificate.public_bytes(Encoding.PEM).decode()

    @property
    def der(self) -> bytes:
        return self.certificate.public_bytes(Encoding.DER)


def read_tls(settings: Settings) -> Tls | None:
    if not settings.certificate:
        if settings.private_key:
            raise Problem("the settings have a private_key but no certificate")
        return None
    certificate, key = read_certificate(settings.certificate), settings.private_key or settings.certificate
    if time_left(certificate) <= timedelta():
        raise Problem(
            f"{settings.certificate}: expired on {certificate.not_valid_after_utc:%Y-%m-%d}; "
            "renew it, or if `rupturewatch setup` made it, run that again"
        )
    if b"ENCRYPTED" in _read(key):
        raise Problem(f"{key}: the key has a passphrase, and the service has nobody to ask; use one without")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)  # TLS 1.2 or later
    try:
        context.load_cert_chain(settings.certificate, key, password=b"")
    except ssl.SSLError:
        raise Problem(f"{key}: this is not the PEM private key of {settings.certificate}") from None
    return Tls(context, certificate)


def read_certificate(path: str) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificates(_read(path))[0]
    except ValueError:
        raise Problem(f"{path}: this is not a certificate in PEM") from None


def time_left(certificate: x509.Certificate) -> timedelta:
    return certificate.not_valid_after_utc - datetime.now(UTC)


def make_certificate(
    certificate: Path, private_key: Path, hosts: Sequence[str], life: timedelta = LIFE
) -> None:
    """Self-signed, and unable to sign another. Our clients ignore `hosts`; curl and Prometheus check them."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Rupturewatch")])
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - CLOCK_ERROR)
        .not_valid_after(now + life)
        .add_extension(x509.SubjectAlternativeName([_name(host) for host in hosts]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    write_privately(
        private_key, key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
    )
    write_privately(certificate, made.public_bytes(Encoding.PEM).decode())


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise Problem(f"{path}: {error.strerror}") from None
