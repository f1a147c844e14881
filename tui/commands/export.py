"""`rupturewatch export`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from detectors.history import History
from detectors.problems import Problem
from live.archive.erasing.measures import is_expired
from live.archive.export import captions, elan, log, sheet, spans
from live.archive.export.labels import as_labelled
from tui import handing_out
from tui.handing_out import Archive, Copy, counted
from tui.terminal import progress, tell

WRITERS: dict[str, Callable[[Copy], str]] = {
    "jsonl": lambda copy: log.as_log(copy.events),
    "csv": lambda copy: sheet.as_sheet(copy.history),
    "vtt": lambda copy: captions.as_captions(copy.history),
    "eaf": lambda copy: elan.as_elan(copy.history),
}
NO_CONSENT = "no consent to research (`rupturewatch assign SESSION --consent-to research` records it)"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "session", nargs="?", metavar="SESSION", help="for labels, default: all with verdicts"
    )
    parser.add_argument("--format", choices=(*WRITERS, "labels"), help="default: the file's extension")
    handing_out.arguments(parser, "supervisor for jsonl, so that it imports again whole; else trainee")


def run(options: Namespace) -> None:
    form = options.format or options.output.suffix.lower().removeprefix(".")
    if form not in WRITERS and not options.format:
        raise Problem(f"{options.output}: give --format, or end its name in .{', .'.join(WRITERS)}")
    if form != "labels" and not options.session:
        raise Problem("name the session to export; `rupturewatch sessions` lists them")
    with handing_out.archive() as source:
        if form == "labels":
            _labels(source, options)
        else:
            _session(source, form, options)


def _session(source: Archive, form: str, options: Namespace) -> None:
    path, default = options.output, "supervisor" if form == "jsonl" else "trainee"
    copy = handing_out.copy_of(source, options.session, options.reader, default)
    what = f"{form} for the {copy.reader}"
    handing_out.write(source, path, WRITERS[form](copy), what, [options.session])
    if form == "csv" and path.is_file() and not path.is_symlink():  # not beside /dev/stdout
        handing_out.write(source, path.with_suffix(".codebook.csv"), sheet.codebook(), "a codebook", [])
    if form in ("vtt", "eaf") and spans.are_estimated(copy.history.turns):
        tell(spans.ESTIMATED)
    if form != "vtt":  # which holds only the words
        tell(copy.caution)


def _labels(source: Archive, options: Namespace) -> None:
    if "trainee" in (source.you.role, options.reader):
        raise Problem("labels include dismissed and unreleased flags, so they are not for a trainee")
    sessions = [options.session] if options.session else _consenting(source)
    conversations = {}
    with progress("reading", len(sessions), "session") as bar:
        for session in sessions:
            history = History.of(source.log(session))
            if "research" not in history.particulars.consent_to:
                raise Problem(f"session {session} has {NO_CONSENT}")
            if conversation := as_labelled(session, history):
                conversations[session] = conversation
            bar.update()
    if not conversations:
        which = (
            f"session {options.session} has no" if options.session else "no session open to research has a"
        )
        raise Problem(f"{which} verdict; confirm or dismiss flags in `rupturewatch watch` or `review` first")
    text = "".join(json.dumps(conversation) + "\n" for conversation in conversations.values())
    handing_out.write(source, options.output, text, "labels", list(conversations))
    turns = [turn for conversation in conversations.values() for turn in conversation["turns"]]
    tell(
        f"{counted(len(conversations), 'session')}, with a verdict on {sum(bool(t['reviewed']) for t in turns)} "
        f"of {counted(len(turns), 'turn')}; the rest are unreviewed, and `evaluate` counts them as showing nothing"
    )


def _consenting(source: Archive) -> list[str]:
    stored = [one for one in source.listings() if not is_expired(one)]
    agreed = [one.id for one in stored if "research" in one.particulars.consent_to]
    left_out = f"{len(stored) - len(agreed)} of {counted(len(stored), 'session')} left out, with {NO_CONSENT}"
    if not agreed:
        raise Problem(left_out if stored else "there is no stored session to export")
    if len(agreed) < len(stored):
        tell(left_out)
    return agreed
