"""From a file to its transcripts."""

import math
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from detectors.events import Event
from live import limits
from live.protocol import MOST_SECONDS

from .captions import read_captions
from .conversations import is_conversation, read_conversations
from .cues import Cue, Notices
from .elan import read_elan
from .labels import find_speakers
from .logs import as_transcripts, is_event, read_events
from .messages import find_entries, parse_json, read_entries
from .records import Transcript, TranscriptError, too_big
from .tables import read_delimited, read_headerless
from .turns import join_turns
from .word import read_word

READABLE = (".txt", ".md", ".docx", ".vtt", ".srt", ".csv", ".tsv", ".json", ".jsonl", ".eaf")
JSON = (".json", ".jsonl")
JSON_LINES = re.compile(r"\s*\{.*\}\s*\n\{")  # under the wrong extension
JSON_LIST = re.compile(r"\s*\[\s*\{")  # likewise
# Plainly not recordings, so they are told how to convert instead of failing as audio.
SAVE_AS = dict.fromkeys((".doc", ".odt", ".rtf", ".pdf"), ".docx or .txt") | dict.fromkeys(
    (".xls", ".xlsx", ".ods"), ".csv"
)
# A transcript has too few accents to tell one code page from the next, so only Windows' own is allowed.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
MOST_BYTES = dict.fromkeys(JSON, limits.MOST_JSON_FILE_BYTES) | dict.fromkeys(
    (".docx", ".eaf", *SAVE_AS), limits.MOST_DOCUMENT_BYTES
)
STRAY_NULS = 0.1  # as a share of the bytes; English in UTF-16 has 0.5


def is_transcript(path: Path) -> bool:
    """Judges by the extension alone."""
    return path.suffix.lower() in (*READABLE, *SAVE_AS)


def read_transcripts(path: Path, therapist: str | None = None, client: str | None = None) -> list[Transcript]:
    """One transcript, or one for each conversation or session in the file. Raises only TranscriptError."""
    transcripts = _read(path, therapist, client)
    for number, transcript in enumerate(transcripts, 1):
        _check_limits(transcript, f"conversation {number}" if len(transcripts) > 1 else "the session")
    return transcripts


def _check_limits(transcript: Transcript, name: str) -> None:
    """The service's own, so that nothing is sent of a session which it would refuse halfway."""
    if len(transcript.lines) > limits.MOST_TURNS:
        raise too_big(name, f"{limits.MOST_TURNS:,} turns")
    speakers = {line.speaker for line in transcript.lines}
    if len(speakers) > limits.MOST_SPEAKERS:
        raise too_big(name, f"{limits.MOST_SPEAKERS} speakers", "check the speakers' names")
    if not all(0 < len(speaker) <= limits.MOST_NAME_CHARACTERS for speaker in speakers):
        raise TranscriptError(f"in {name}, a speaker's name is empty or too long; check that it holds a name")
    for number, line in enumerate(transcript.lines, 1):
        if len(line.text) > limits.MOST_TURN_CHARACTERS:
            raise _long_turn(f"turn {number} of {name}")
        if not all(0 <= (time or 0) <= MOST_SECONDS for time in (line.start, line.end)):
            raise TranscriptError(
                f"turn {number} of {name}: a time is out of range; write seconds or h:mm:ss"
            )


def _long_turn(where: str) -> TranscriptError:
    most = f"{limits.MOST_TURN_CHARACTERS:,} characters for a turn"
    return too_big(where, most, "check that every turn is labelled")


def _read(path: Path, therapist: str | None, client: str | None) -> list[Transcript]:
    suffix = path.suffix.lower()
    data = load(path)
    notices = Notices()
    if suffix in SAVE_AS:
        raise TranscriptError(f"{suffix} files cannot be read; save it as {SAVE_AS[suffix]}")
    if suffix == ".docx":
        cues = read_word(data, notices)
    elif suffix == ".eaf":
        cues = read_elan(path, data, notices)
    elif suffix in JSON:
        entries = _json_entries(decode_text(data), suffix)
        if is_event(entries[0][1]):
            return as_transcripts(read_events(entries, notices), notices, therapist, client)
        if any(is_conversation(entry) for _, entry in entries):
            return read_conversations(entries, therapist, client)
        cues = read_entries(entries, notices)
    else:
        cues = _text_cues(decode_text(data), suffix, notices)
    for cue in cues:
        if len(cue.text) > limits.MOST_TURN_CHARACTERS:
            raise _long_turn(cue.where)
    if not any(cue.speaker for cue in cues):
        cues = find_speakers(cues, notices, {name.casefold() for name in (therapist, client) if name})
    lines = join_turns(cues, notices, therapist, client)
    return [Transcript(None, tuple(lines), notices.sentences())]


def read_logs(path: Path) -> list[list[Event]] | None:
    """Every event of an export: a log for each of `read_transcripts`' transcripts. None for any other file."""
    records = read_records(path) if path.suffix.lower() in JSON else []
    return read_events(records, Notices()) if records and is_event(records[0][1]) else None


def read_records(path: Path) -> list[tuple[str, object]]:
    """The JSON objects in a conversation file, each with where it stands."""
    return _json_entries(decode_text(load(path)), path.suffix.lower())


def load(path: Path) -> bytes:
    most = MOST_BYTES.get(path.suffix.lower(), limits.MOST_TEXT_FILE_BYTES)
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for.
            data = None if path.stat().st_size > most else file.read(most + 1)
    except FileNotFoundError:
        raise TranscriptError("no such file; check the path") from None
    except IsADirectoryError:
        raise TranscriptError("this is a folder; name the files inside it") from None
    except OSError as error:
        raise TranscriptError(f"cannot be opened ({error.strerror}); check the path and its access") from None
    if data is None or len(data) > most:
        raise too_big("the file", f"{most // limits.MEBIBYTE} MiB for its type")
    return data


def decode_text(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its choice among the narrow encodings goes by how messy the text looks, and so can garble valid UTF-8.
    wide = data.count(0) > len(data) * STRAY_NULS or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    tries = [ENCODINGS] if wide else [["utf_8"], ["cp1252"]]
    matches = (from_bytes(data, cp_isolation=names, threshold=math.inf).best() for names in tries)
    match = next((match for match in matches if match is not None), None)
    if match is None or (wide and "\0" in str(match)):
        raise TranscriptError("this is not text in a known encoding; save the transcript as UTF-8")
    text = re.sub(r"\r{0,3}\n|\r", "\n", str(match).lstrip("\ufeff").removesuffix("\x1a"))
    if not text.strip():
        raise TranscriptError("the file is empty; export the transcript again")
    return text


def _json_entries(text: str, suffix: str) -> list[tuple[str, object]]:
    if JSON_LINES.match(text) or (suffix == ".jsonl" and not JSON_LIST.match(text)):
        rows = [(number, row) for number, row in enumerate(text.split("\n"), 1) if row.strip()]
        entries = [(f"line {number}", parse_json(row, number)) for number, row in rows]
        if len(entries) > 1 or is_conversation(entries[0][1]) or is_event(entries[0][1]):
            return entries
    document = parse_json(text)
    if isinstance(document, dict) and document.keys() >= {"id", "turns"}:
        return [("line 1", document)]
    return find_entries(document)


def _text_cues(text: str, suffix: str, notices: Notices) -> list[Cue]:
    if text.count("\n") > limits.MOST_FILE_LINES:
        raise too_big("the file", f"{limits.MOST_FILE_LINES:,} lines")
    if suffix in (".vtt", ".srt") or re.match(r"\s*(?:WEBVTT|1\n[\d:,.]+ -->)", text):
        return read_captions(text, notices)
    if (cues := read_delimited(text, notices)) is not None:
        return cues
    if suffix in (".csv", ".tsv"):
        return read_headerless(text)
    return [Cue(f"line {number}", line) for number, line in enumerate(text.split("\n"), 1)]
