"""The events that carry a reader from one scoring of a session to another."""

from collections.abc import Iterator
from typing import Any

import msgspec

from detectors.events import Alert, AlertRetracted, AlertUpdated, Event, Flag, Speech, TurnRevised
from detectors.history import History


def _content(event: Speech | Flag) -> dict[str, Any]:
    return msgspec.structs.asdict(event) | {"session": "", "seq": 0}


def whole_session(old: History, new: History) -> Iterator[Event]:
    for before, after in zip(old.turns, new.turns, strict=True):
        if _content(before) != _content(after):
            yield TurnRevised(**_content(after))
    yield from _flags(old, old.flags, new.flags)


def one_line(old: History, turn: Speech, raised: list[Flag]) -> Iterator[Event]:
    """An alert that the line still raises keeps what became of it."""
    yield TurnRevised(**_content(turn))
    before = {id: flag for id, flag in old.flags.items() if flag.turn == turn.turn}
    after = {flag.id: flag for flag in raised}
    for id in before.keys() & after.keys():
        later = {name: getattr(before[id], name) for name in ("status", "signs", "repairs")}
        after[id] = msgspec.structs.replace(after[id], **later)
    yield from _flags(old, before, after)


def _flags(old: History, before: dict[str, Flag], after: dict[str, Flag]) -> Iterator[Event]:
    for id, flag in before.items():
        # A risk sign stands, whoever turns out to have given it.
        if id not in after and flag.kind != "risk":
            yield AlertRetracted(id=id)
    for id, flag in after.items():
        fields: dict[str, Any] = _content(flag) | {"rescored": before[id].rescored if id in before else True}
        if id not in before and id not in old.retracted:
            yield Alert(**fields)
        elif id not in before or fields != _content(before[id]):
            yield AlertUpdated(**fields)
