"""Conversation files: one `{"id", "turns"}` object a line, with the turns taken exactly as given."""

from dataclasses import replace

from live.limits import MOST_NAME_CHARACTERS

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
    codes: dict[str, str] = {}
    for where, record in records:
        match record:
            case {"id": str() | int() as given, "turns": list(turns), **rest} if given != "":
                name = str(given)
            case _:
                raise TranscriptError(f'{where} is not a conversation; give it an "id" and a list of "turns"')
        if places.setdefault(name, where) != where:
            raise TranscriptError(f"{where} repeats the id of {places[name]}; give each conversation its own")
        conversations[name] = [_line(turn, f"{where}, turn {n}") for n, turn in enumerate(turns)]
        codes[name] = _client_code(rest.get("client"), where)

    roles = {line.speaker: line.role for lines in conversations.values() for line in lines}
    roles = overridden(roles, therapist, client)
    return [
        Transcript(name, tuple(replace(line, role=roles[line.speaker]) for line in lines), (), codes[name])
        for name, lines in conversations.items()
    ]


def _client_code(given: object, where: str) -> str:
    code = "" if given is None else str(given).strip()
    if isinstance(given, list | dict | bool) or len(code) > MOST_NAME_CHARACTERS:
        raise TranscriptError(f'{where}: "client" is not a code; give a short string or a number')
    return code


def _line(turn: object, where: str) -> Line:
    match turn:
        case {"role": str(speaker), "text": str(text), **rest}:
            if role := likely_role(speaker):
                return Line(
                    speaker, role, text, seconds(rest.get("start"), where), seconds(rest.get("end"), where)
                )
            raise TranscriptError(f'{where}: the role is unknown; write "therapist", "client" or "other"')
    raise TranscriptError(f'{where}: not a turn; give it a "role" and "text", both strings')
