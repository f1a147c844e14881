"""A data folder whose service has TLS."""

from live.home import Home
from live.server.certificates import LIFE, make_certificate
from live.settings import change_settings, read_settings


def certified(folder, life=LIFE, **settings):
    (home := Home(folder)).create()
    make_certificate(folder / "certificate.pem", folder / "private-key.pem", ["localhost"], life)
    change_settings(
        home.settings_file, certificate="certificate.pem", private_key="private-key.pem", **settings
    )
    return Home(folder, read_settings(home.settings_file))


def port_of(address):
    return int(address.url.rpartition(":")[2])
