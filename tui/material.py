"""Turns a file and the command line into sessions, ready to stream or to analyse."""

import re
import secrets
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from detectors.events import Particulars
from detectors.labels import Role
from detectors.problems import Problem
from live.archive.recordings import Recording, RecordingError, open_recording, paired
from live.archive.transcripts import Transcript, TranscriptError, is_transcript, read_transcripts
from live.protocol import Line, Stream
from tui.options import given_particulars
from tui.terminal import tell

# Hidden files, Office's lock files, and what Windows and macOS keep in a folder or add to a zip.
UNSEEN = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini|__macosx|icon\r)$", re.IGNORECASE)


@dataclass(frozen=True)
class Material:
    request: Stream
    content: Recording | list[Line]
    own_id: str | None = None  # a conversation file names its sessions


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Puts the file's name in front of what is wrong with it."""
    try:
        yield
    except (RecordingError, TranscriptError) as error:
        raise Problem(f"{source}: {error}") from None


def files_in(paths: list[Path]) -> list[Path]:
    """A folder stands for every file in it and below it, apart from those that nobody put there."""
    found = []
    for path in paths:
        inside = [
            own
            for own in sorted(path.rglob("*"))
            if own.is_file() and not any(map(UNSEEN.match, own.relative_to(path).parts))
        ]
        found += inside or [path]
    return found


def read_file(path: Path, room: str, options: Namespace, other: Path | None = None) -> list[Material]:
    with naming(path):
        if other and is_transcript(path):
            raise TranscriptError("--other goes with a recording, not a transcript")
        if not is_transcript(path):
            recording = open_recording(path)
            if other:
                with naming(other):
                    recording = paired(recording, open_recording(other))
            return [Material(audio_request(room, recording.channels, options), recording)]
        transcripts = read_transcripts(path, options.therapist, options.client)
    for transcript in transcripts:
        for notice in transcript.notices:
            tell(f"{path}: {notice}")
    return [from_transcript(transcript, room, options) for transcript in transcripts]


def from_transcript(transcript: Transcript, room: str, options: Namespace) -> Material:
    said = transcript.lines
    request = replace(
        new_request(room, 0),
        particulars=given_particulars(options, Particulars(client=transcript.client)),
        speakers=tuple(dict.fromkeys(line.speaker for line in said)),
        roles={line.speaker: line.role for line in said if line.role},
    )
    lines = [Line(n, line.speaker, line.text, line.start, line.end) for n, line in enumerate(said)]
    return Material(request, lines, transcript.id)


def new_request(room: str, channels: Literal[0, 1, 2]) -> Stream:
    """Consent is true here because no command sends or saves a session before it has been given."""
    return Stream(f"{datetime.now():%Y%m%d-%H%M}-{secrets.token_hex(4)}", room, True, channels)


def audio_request(room: str, channels: Literal[1, 2], options: Namespace) -> Stream:
    request = new_request(room, channels)
    flags: dict[Role, str | None] = {"therapist": options.therapist, "client": options.client}
    roles: dict[str, Role] = {}
    for role, name in flags.items():
        if name and name.lower() not in request.everyone:
            raise RecordingError(f"--{role} must be {' or '.join(request.everyone)} for this sound")
        if name and roles.setdefault(name.lower(), role) != role:
            raise RecordingError("--therapist and --client name the same speaker")
    return replace(request, roles=roles, particulars=given_particulars(options))
