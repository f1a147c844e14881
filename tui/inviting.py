"""What to tell whoever sits at another computer."""

import socket
from contextlib import suppress
from urllib.parse import urlsplit

from live.archive.codes import CODE_MINUTES
from live.home import Home, is_loopback, service_url
from live.settings import EVERYWHERE


def own_names() -> list[str]:
    """This computer's name, then whichever of its addresses that name leads to."""
    names = [socket.gethostname()]
    with suppress(OSError, UnicodeError):
        found = {str(one[4][0]) for one in socket.getaddrinfo(names[0], None, socket.AF_INET)}
        names += sorted(address for address in found if not is_loopback(address))
    return names


def how_to_pair(home: Home) -> str:
    settings = home.settings
    # A flag may have moved the running service from the port in its settings.
    port = urlsplit(home.announced().url).port if home.is_served() else settings.port
    hosts = own_names() if settings.host in EVERYWHERE else [settings.host]
    urls = [service_url(host, port or 0, bool(settings.certificate)).removeprefix("wss://") for host in hosts]
    where = "from their account on this computer" if is_loopback(settings.host) else "on their computer"
    return (
        f"{where}, run `rupturewatch pair` and give it the address {' or '.join(urls)} and the code, "
        f"which works once, within {CODE_MINUTES} minutes of being made"
    )
