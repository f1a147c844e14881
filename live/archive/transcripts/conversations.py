"""Conversation files: one `{"id", "turns"}` object a line, with the turns taken exactly as given."""

from dataclasses import replace

from .records import Line, Transcript, TranscriptError
from .roles import likely_role, overridden
from .times import seconds


def is_conversation(record: object) -> bool:
    return isinstance(record, dict) and "turns" in record


def read_conversations(
    records: list[tuple[str, object]], therapist: str | None, client: str | None
) -> list[Transcript]:
    conversations: dict[str, list[Line]] = {}
    places: dict[str, str] = {}
    for where, record in records:
        match record:
            case {"id": str() | int() as given, "turns": list(turns)} if given != "":
                name = str(given)
            case _:
                raise TranscriptError(f'{where} is not a conversation; give it an "id" and a list of "turns"')
        if places.setdefault(name, where) != where:
            raise TranscriptError(f"{where} repeats the id of {places[name]}; give each conversation its own")
        conversations[name] = [_line(turn, f"{where}, turn {n}") for n, turn in enumerate(turns)]

    roles = {line.speaker: line.role for lines in conversations.values() for line in lines}
    roles = overridden(roles, therapist, client)
    return [
        Transcript(name, tuple(replace(line, role=roles[line.speaker]) for line in lines), ())
        for name, lines in conversations.items()
    ]


def _line(turn: object, where: str) -> Line:
    match turn:
        case {"role": str(speaker), "text": str(text), **rest}:
            if role := likely_role(speaker):
                return Line(
                    speaker, role, text, seconds(rest.get("start"), where), seconds(rest.get("end"), where)
                )
            raise TranscriptError(f'{where}: the role is unknown; write "therapist", "client" or "other"')
    raise TranscriptError(f'{where}: not a turn; give it a "role" and "text", both strings')
