"""How a failure is put into words, with nothing of the session in them."""

import logging
import time

from detectors.problems import Problem
from live.archive.database import StoreError

REPEAT_SECONDS = 60

log = logging.getLogger("rupturewatch")


class Unrepeated:
    """Logs a failure that goes on once a minute, and not at each of its clients' tries."""

    def __init__(self) -> None:
        self._last, self._quiet_until = "", 0.0

    def log(self, what: str, error: Exception) -> None:
        line = f"{what}: {describe(error)}"
        if line != self._last or time.monotonic() >= self._quiet_until:
            self._last, self._quiet_until = line, time.monotonic() + REPEAT_SECONDS
            log.error("%s", line)


def describe(error: Exception) -> str:
    """Safe to log or send: an unforeseen error's own message might quote the session."""
    return str(error) if isinstance(error, Problem) else type(error).__name__


def as_trouble(error: Exception) -> str:
    """For the supervisor, after NOT MONITORED."""
    if isinstance(error, StoreError):
        return "the service cannot store this room; its disk may be full, or its database down"
    return f"the service failed to process this room: {describe(error)}"
