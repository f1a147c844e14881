"""How a failure is put into words, with nothing of the session in them."""

import logging

from detectors.problems import Problem
from live.archive.database import StoreError

log = logging.getLogger("rupturewatch")


def describe(error: Exception) -> str:
    """Safe to log or send: an unforeseen error's own message might quote the session."""
    return str(error) if isinstance(error, Problem) else type(error).__name__


def as_trouble(error: Exception) -> str:
    """For the supervisor, after NOT MONITORED."""
    if isinstance(error, StoreError):
        return "the service cannot store this room; its disk may be full"
    return f"the service failed to process this room: {describe(error)}"
