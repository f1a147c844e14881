"""What every event has."""

from typing import ClassVar, Literal

import msgspec

# live/access.py says who belongs to each.
Audience = Literal["everyone", "talk", "alerts", "supervisors", "room"]


class Logged(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    """The store fills in `session` and `seq`."""

    audience: ClassVar[Audience] = "talk"
    text_fields: ClassVar[tuple[str, ...]] = ()  # those that hold what was said, or name people

    session: str = ""
    seq: int = 0
