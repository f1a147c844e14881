"""A test alert, sent through the service and its models as a real one would be, and then erased."""

import secrets
import time

from detectors.events import Alert
from detectors.problems import Problem
from live.access import OWNER
from live.archive.store import Store
from live.client import BlockingClient
from live.home import Address
from tui.terminal import agrees, at_terminal, say

ROOM, PREFIX = "TEST (not a real session)", "setup-test-"
THERAPIST = "This is a test of the alerts, and nobody is in the room."
CLIENT = "This is only a test. You are not listening to me."
SHOWN_SECONDS = 5  # when there is nobody to ask


def send_test_alert(address: Address, store: Store) -> None:
    client, session = BlockingClient(address.url, address.token), PREFIX + secrets.token_hex(4)
    try:
        with client.chat(ROOM, consent=True, session=session) as chat:
            try:
                events = chat.say("therapist", THERAPIST) + chat.say("client", CLIENT)
                if not any(isinstance(event, Alert) and event.level == "alert" for event in events):
                    raise Problem("the test raised no alert; `rupturewatch doctor` checks the models")
                seen = _is_seen()
            finally:
                chat.end()
    finally:
        _erase_tests(store)
    say("The test session has been erased.")
    if not seen:
        raise Problem(
            "the test alert was not seen; if `rupturewatch watch` will not open, it says why. Setup can be run again"
        )


def _is_seen() -> bool:
    say(f"A test alert is now showing in the room {ROOM}.")
    say("A supervisor sees it with `rupturewatch watch`, and so can you, in another window here.")
    if not at_terminal():
        time.sleep(SHOWN_SECONDS)
    return agrees("Has it been seen?", True)


def _erase_tests(store: Store) -> None:
    """Also those of a setup that was killed."""
    for session in store.listings():
        if session.id.startswith(PREFIX) and session.room == ROOM:
            store.audit(OWNER.name, "deleted", session.id)
            store.delete(session.id)
