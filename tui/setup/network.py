"""The certificate, and the settings that let other computers in."""

from datetime import timedelta
from pathlib import Path

from detectors.problems import Problem
from live.home import Home, is_loopback
from live.server.certificates import NOTICE, make_certificate, read_certificate, time_left
from live.settings import EVERYWHERE, LOOPBACK, change_settings
from tui.inviting import own_names
from tui.terminal import agrees, say

OWN_FILES = {"certificate": "certificate.pem", "private_key": "private-key.pem"}


def open_to_the_clinic(home: Home, is_running: bool) -> Home:
    """Returns the home with its settings as they now stand."""
    settings, changes = home.settings, dict[str, str]()
    # A site with a certificate has chosen loopback on purpose.
    if is_loopback(settings.host) and agrees(
        "Will other computers connect to this one?", not settings.certificate
    ):
        changes["host"] = EVERYWHERE[0]
    if not settings.certificate and not is_loopback(changes.get("host", settings.host)):
        changes |= OWN_FILES
    certificate, key = ((home.folder / name).absolute() for name in OWN_FILES.values())
    is_ours = "certificate" in changes or settings.certificate == str(certificate)
    renewing = is_ours and _needs_making(certificate, key)
    if is_running and (changes or renewing):
        raise Problem("the service is running with its old settings; stop it, and run setup again")
    if renewing:
        hosts = [*own_names(), settings.host, "localhost", LOOPBACK, "::1"]
        make_certificate(certificate, key, [host for host in dict.fromkeys(hosts) if host not in EVERYWHERE])
        say(f"Made a certificate, so that nothing crosses the network unencrypted: {certificate}")
    if changes:
        change_settings(home.settings_file, **changes)
        say(
            f"Other computers may now connect, on port {settings.port}. The settings are in {home.settings_file}"
        )
    elif not renewing:
        say(f"The settings stay as they are, in {home.settings_file}")
    return Home.of_user()


def _needs_making(certificate: Path, key: Path) -> bool:
    if not (certificate.exists() and key.exists()):
        return True
    if (left := time_left(read_certificate(str(certificate)))) > NOTICE:
        return False
    say(
        f"The certificate {f'expires in {left.days} days' if left > timedelta() else 'has expired'}. "
        "With a new one, every computer must pair again: `rupturewatch people code NAME`."
    )
    return left <= timedelta() or agrees("Make a new one now?", False)
