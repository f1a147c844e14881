"""JSON lines: the events themselves, which `transcripts.read_logs` reads back."""

import json
from collections.abc import Iterable

import msgspec

from detectors.events import Event


def as_log(events: Iterable[Event]) -> str:
    return "".join(json.dumps(msgspec.to_builtins(event)) + "\n" for event in events)
