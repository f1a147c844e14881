"""`python -m scripts.schemas` writes docs/schemas from the types. A test fails while they are out of date."""

from pathlib import Path
from typing import Any

import msgspec

from detectors.events import Event
from live.protocol import Answer, Check, End, Line, Request

FOLDER = Path(__file__).parent.parent / "docs" / "schemas"
TYPES: dict[str, Any] = {"events": Event, "requests": Request | Line | Check | End, "answers": Answer}


def schema(name: str) -> bytes:
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(TYPES[name])
    return msgspec.json.format(msgspec.json.encode(whole), indent=1) + b"\n"


if __name__ == "__main__":
    for name in TYPES:
        (FOLDER / f"{name}.json").write_bytes(schema(name))
