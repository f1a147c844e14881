"""`rupturewatch setup`"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from detectors.problems import Problem
from live.archive.store import opened
from live.home import Home
from tui.setup.enrolling import enrol, pair_computers
from tui.setup.meanwhile import serving_meanwhile
from tui.setup.network import open_to_the_clinic
from tui.setup.trial import send_test_alert
from tui.terminal import say


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Run it on the computer that will keep the sessions, and again whenever there is more to add."
    )


def run(options: Namespace) -> None:
    home = Home.of_user()
    if paired := home.paired():
        raise Problem(
            f"this computer is paired with {paired.url}, so run setup there; "
            f"to start a service here instead, delete {home.pairing_file}"
        )
    home.create()
    say("Step 1 of 4: this computer, which will keep the sessions")
    home = open_to_the_clinic(home, was_running := home.is_served())
    with opened(home, create=True) as store:
        _step("Step 2 of 4: people and rooms")
        enrol(store)
        _step("Step 3 of 4: their computers")
        with nullcontext(home.announced()) if was_running else serving_meanwhile(home) as address:
            pair_computers(home, store)
            _step("Step 4 of 4: a test alert")
            send_test_alert(address, store)
    _step(
        "All is set up."
        if was_running
        else "All is set up. Now run `rupturewatch serve`, and leave it running."
    )


def _step(heading: str) -> None:
    say("")
    say(heading)
