"""What every reader gives back."""

from dataclasses import dataclass

from detectors.labels import Role
from detectors.problems import Problem


@dataclass(frozen=True)
class Line:
    """One turn. `role` is None where the file gives only a name; times are in seconds."""

    speaker: str
    role: Role | None
    text: str
    start: float | None
    end: float | None


@dataclass(frozen=True)
class Transcript:
    """One conversation. `notices` are sentences for standard error about what was left out."""

    id: str | None
    lines: tuple[Line, ...]
    notices: tuple[str, ...]
    client: str = ""  # their code, where the file gives one


class TranscriptError(Problem):
    """One line with the cause and the fix. It may name speakers, and never quotes what was said."""


def too_big(what: str, most: str, fix: str = "split it") -> TranscriptError:
    return TranscriptError(f"{what} is past the limit of {most}; {fix}")
