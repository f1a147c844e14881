"""Sessions with a researcher's own label, from files or from the archive. docs/alliance.md gives the formats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from detectors.coordination import Said, spoken
from detectors.problems import Problem
from detectors.roles import RoleGuess
from live.access import OWNER
from live.archive.sheets import read_sheet
from live.archive.store import Store
from live.archive.transcripts import Transcript, read_transcripts
from live.archive.transcripts.reading import read_records

UNKNOWN = ("", "na", "n/a", "nan", "null")  # as R, SPSS and spreadsheets write a missing value


@dataclass(frozen=True)
class Case:
    """`client` and `label` are empty where they are not known."""

    session: str
    said: Sequence[Said]
    client: str = ""
    label: str = ""


def from_file(
    path: Path,
    label: str,
    therapist: str | None,
    client: str | None,
    sounds_like_therapist: Callable[[str], float],
) -> Iterator[Case]:
    """A conversation goes by its id, and a transcript by its file's name."""
    transcripts = read_transcripts(path, therapist, client)
    records = [{}] if transcripts[0].id is None else [record for _, record in read_records(path)]
    for transcript, record in zip(transcripts, records, strict=True):
        said = _said(transcript, sounds_like_therapist)
        yield Case(transcript.id or path.name, said, _field(record, "client"), _field(record, label))


def from_archive(store: Store) -> Iterator[Case]:
    """Only finished sessions whose people agreed to research."""
    for listing in store.listings():
        if listing.ended and "research" in listing.particulars.consent_to:
            store.audit(OWNER.name, "used for research", listing.id)
            yield Case(listing.id, spoken(store.history(listing.id).turns), listing.particulars.client)


def with_labels(cases: Sequence[Case], sheet: Path, label: str) -> list[Case]:
    rows: dict[str, dict[str, str]] = {}
    for where, cells in read_sheet(sheet, ("session", label)):
        if cells["session"] and rows.setdefault(cells["session"], cells) != cells:
            raise Problem(f"{where} names a session again, with other values")
    labelled = []
    for case in cases:
        cells = rows.get(case.session) or rows.get(Path(case.session).stem, {})
        client = _field(cells, "client") or case.client
        labelled.append(replace(case, client=client, label=_known(cells.get(label.casefold()))))
    return labelled


def _said(transcript: Transcript, sounds_like_therapist: Callable[[str], float]) -> list[Said]:
    guess = RoleGuess()
    for line in transcript.lines:
        if not line.role:
            guess.note(line.speaker, sounds_like_therapist(line.text))
    said = ((line.role or guess.best()[line.speaker], line.text) for line in transcript.lines)
    return [(role, text) for role, text in said if role != "other"]


def _field(record: object, name: str) -> str:
    """`ratings.bond` looks inside `ratings`."""
    for part in name.split("."):
        record = record.get(part) if isinstance(record, dict) else None
    return _known(record)


def _known(value: object) -> str:
    text = " ".join(str(value).split()) if isinstance(value, str | int | float) else ""
    return "" if text.lower() in UNKNOWN else text
