"""`rupturewatch study`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TextIO

import msgspec

from detectors.events import Event
from detectors.problems import Problem
from live.access import OWNER
from live.archive.erasing.measures import is_expired
from live.archive.recordings import Recording
from live.archive.store import opened
from live.archive.study import sources
from live.archive.study.findings import Findings, find, require_statsmodels
from live.archive.study.page import as_page
from live.archive.study.sessions import Session
from live.archive.study.table import Table, tabulate, write_csv
from live.archive.study.wording import as_text
from live.home import Home
from live.pipeline.analysis import analyse_audio, analyse_lines
from live.pipeline.kit import Kit, load_kit
from tui import handing_out
from tui import options as shared
from tui.material import Material, files_in, naming, read_file
from tui.terminal import progress, tell

FORMATS = {".txt": "text", ".json": "json", ".html": "html", ".htm": "html", ".csv": "csv"}
NO_CONSENT = (
    "with no consent to research "
    "(`--consent-to research` on `stream`, `analyze --save` or `assign` records it)"
)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="transcripts, recordings, conversation files or scored events (default: the archive)",
    )
    parser.add_argument("--format", choices=list(dict.fromkeys(FORMATS.values())), help="default: text")
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="write a page (.html), a row for each client turn (.csv) or the figures (.json); may be repeated",
    )
    shared.speakers(parser)
    shared.hearing(parser)


def run(options: Namespace) -> None:
    outputs: list[tuple[Path | None, str]] = [(path, _format_of(path, options)) for path in options.output]
    if options.format not in {form for _, form in outputs}:
        outputs.append((None, options.format or "text"))
    if any(form != "csv" for _, form in outputs):
        require_statsmodels()
    options.files = files_in(options.files)
    sessions = _of_files(options) if options.files else _of_archive()
    stored = [] if options.files else [session.id for session in sessions]
    try:
        table = tabulate(sessions, Home.of_user().settings.emotions)
        del sessions  # as large as the table
        findings = cache(lambda: find(table))
        # The rows go first: they are of use even if nothing can be fitted.
        for path, form in sorted(outputs, key=lambda output: output[1] != "csv"):
            _deliver(path, form, table, findings, stored)
    except Problem as problem:
        raise Problem(f"{_described(options.files)}: {problem}") from None
    for note in findings().notes if findings.cache_info().currsize else table.notes:
        tell(note)


def _format_of(path: Path, options: Namespace) -> str:
    """Also checks that it can be written, before hours of scoring rather than after."""
    form: str | None = FORMATS.get(path.suffix.lower(), options.format)
    if not form:
        raise Problem(f"{path}: end its name in .html, .csv, .json or .txt, or give --format")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Problem(f"{path}: cannot be written; name a file in a folder that exists and is yours")
    handing_out.spare_the_archive(path)
    if path.exists() and any(given.exists() and path.samefile(given) for given in options.files):
        raise Problem(f"{path}: this is one of the files to study; write to another")
    return form


def _described(files: list[Path]) -> str:
    return "the archive" if not files else f"{files[0]}" + f" and {len(files) - 1} more" * (len(files) > 1)


def _of_archive() -> list[Session]:
    with opened(Home.of_user()) as store:
        stored = [one for one in store.listings() if not is_expired(one)]
        agreed = [one for one in stored if "research" in one.particulars.consent_to]
        usable = [one for one in agreed if one.ended is not None]
        left_out = []
        if refused := len(stored) - len(agreed):
            left_out.append(f"{refused} of {len(stored)} sessions left out, {NO_CONSENT}")
        if running := len(agreed) - len(usable):
            left_out.append(f"{running} of {len(stored)} sessions left out, as still running")
        if not usable:
            raise Problem("; ".join(["the archive has no session to study", *left_out]))
        for sentence in left_out:
            tell(sentence)
        store.audit_each(OWNER.name, "studied", [listing.id for listing in usable])
        sessions = []
        with progress("reading", len(usable), "session") as bar:
            for listing in usable:
                sessions.append(sources.from_log(listing.id, store.events(listing.id)))
                bar.update()
    return sessions


def _of_files(options: Namespace) -> list[Session]:
    # Every file is read before any is scored, so that a bad one is found at once.
    found = [entry for path in options.files for entry in _read(path, options)]
    kit = cache(lambda: load_kit(Home.of_user().settings.sensitivity, options.model, options.voice_model))
    sessions = []
    with progress("scoring", len(found), "session") as bar:
        for entry in found:
            if not isinstance(entry, Session):
                path, material, whose = entry
                with naming(path):
                    scored = sources.from_events(material.own_id or path.name, _scored(material, kit()))
                entry = whose.placed(scored)
            sessions.append(entry)
            bar.update()
    return sessions


def _read(path: Path, options: Namespace) -> Iterator[Session | tuple[Path, Material, sources.Whose]]:
    if sources.holds_events(path):
        with progress(path.name, path.stat().st_size, "B") as bar:
            bar.unit_scale = True
            yield from sources.read_events(path, bar.update)
        return
    materials = read_file(path, path.stem, options)
    with naming(path):
        whose = sources.read_whose(path) if materials[0].own_id else [sources.Whose()]
    yield from ((path, *both) for both in zip(materials, whose, strict=True))


def _scored(material: Material, kit: Kit) -> Iterator[Event]:
    content = material.content
    if not isinstance(content, Recording):
        yield from analyse_lines(kit, material.request, content)
        return
    with progress("listening", content.seconds, "s") as bar:
        yield from analyse_audio(
            kit, material.request, content.frames, lambda at: bar.update(int(at) - bar.n)
        )


def _deliver(
    path: Path | None, form: str, table: Table, findings: Callable[[], Findings], stored: list[str]
) -> None:
    if form != "csv":
        findings()  # if it fails, an earlier file of this name is left as it was
    if path is None:
        _write(sys.stdout, form, table, findings)
        return
    with handing_out.private_file(path) as file:
        handing_out.record("a study's rows" if form == "csv" else "a study's figures", path, stored)
        _write(file, form, table, findings)
    tell(f"wrote {path}")


def _write(file: TextIO, form: str, table: Table, findings: Callable[[], Findings]) -> None:
    if form == "csv":
        write_csv(table, file)
    elif form == "json":
        print(msgspec.json.format(msgspec.json.encode(findings()).decode(), indent=1), file=file)
    else:
        print((as_page if form == "html" else as_text)(findings()), file=file)
