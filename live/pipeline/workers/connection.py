"""Connects to Valkey or Redis, and refuses a way there, or a server, that could leak what was said."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from detectors.problems import Problem
from live.home import is_loopback

TIMEOUT_SECONDS = 2  # then the service recognises the utterance itself
# redis-py takes any option from a URL, including those that turn the certificate's check off.
URL_OPTIONS = ("db", "username", "password", "ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
MALFORMED = (
    "the `queue` setting must look like rediss://:PASSWORD@HOST:6379, redis://127.0.0.1:6379 or unix:///PATH, "
    "with any punctuation in the password percent-encoded"
)
ON_DISK = 'start it with: valkey-server --save "" --appendonly no (or redis-server, likewise)'


class QueueError(Problem):
    """Its message holds no part of the URL."""


class Unreachable(QueueError):
    """Unlike the others, this may pass with nobody changing a setting."""


def connect(url: str) -> Any:
    """A redis-py client, which connects on first use. Its own types cannot tell it from the asyncio one."""
    try:
        parts = urlsplit(url)
        options = set(parse_qs(parts.query))
        if not (parts.path if parts.scheme == "unix" else parts.hostname) or parts.fragment:
            raise ValueError
        # A resent command could reach a restarted server that has not been checked.
        client = redis.Redis.from_url(
            url,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
        )
    except ValueError:  # its message may quote the password
        raise QueueError(MALFORMED) from None
    if options - set(URL_OPTIONS):
        raise QueueError(f"the `queue` setting takes only these options: {', '.join(URL_OPTIONS)}")
    if parts.scheme != "rediss" and any(option.startswith("ssl_") for option in options):
        raise QueueError("the `queue` setting names a certificate, so it must begin with rediss://")
    if parts.scheme == "redis" and not is_loopback(parts.hostname or ""):
        raise QueueError("the queue is on another machine, so the `queue` setting must use TLS: rediss://")
    return client


def require_no_disk(client: Any) -> None:
    try:
        saving = client.config_get("save", "appendonly")
        replicas = client.info("replication")["connected_slaves"]
    except redis.ResponseError:
        saving, replicas = {}, 0
    if saving.keys() != {"save", "appendonly"}:
        raise QueueError(
            "cannot tell whether the queue's server writes to disk; it must be Valkey, or Redis 7 or later, "
            f"and allow CONFIG GET and INFO; {ON_DISK}"
        )
    if saving != {"save": "", "appendonly": "no"}:
        raise QueueError(f"the queue's server would write what is said to disk; {ON_DISK}")
    if replicas:
        raise QueueError("the queue's server has a replica, which may write what is said to disk; remove it")


@contextmanager
def explained() -> Iterator[None]:
    """redis-py's own messages can quote a command's arguments: the password, or the words."""
    try:
        yield
    except redis.AuthenticationError:
        raise QueueError("the queue's server refused the password in the `queue` setting") from None
    except (redis.ConnectionError, redis.TimeoutError, OSError) as error:
        cause = error.__context__ or error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise QueueError(
                "the queue's certificate is not trusted, has expired or is for another name; "
                "for your own, end the `queue` setting with ?ssl_ca_certs=FILE"
            ) from None
        why = getattr(cause, "strerror", None) or "no answer"
        raise Unreachable(f"cannot reach the queue ({why})") from None
    except redis.RedisError as error:
        raise QueueError(f"the queue's server refused a command ({type(error).__name__})") from None


def check(url: str) -> None:
    """Raises at once what waiting will not mend, before any model is loaded."""
    with suppress(Unreachable), explained(), connect(url) as client:
        require_no_disk(client)
