"""`rupturewatch analyze`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from detectors.events import Event, RolesAssigned, SessionStarted, numbered
from detectors.events.remarks import Reassigned
from detectors.problems import Problem
from detectors.scores import without_emotions
from live.access import OWNER
from live.archive.recordings import Recording, RecordingError
from live.archive.store import opened
from live.archive.transcripts import read_logs
from live.home import Home
from live.pipeline.advice import built_in, from_endpoint, scored_by
from live.pipeline.analysis import analyse_audio, analyse_lines
from live.pipeline.kit import Kit
from live.pipeline.session import Advise
from live.protocol import Frame
from models.runtime import ModelError
from tui import language_options, loading
from tui import options as shared
from tui.material import Material, files_in, naming, read_file
from tui.reading import as_text
from tui.terminal import print_json, progress, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files, or folders of them")
    parser.add_argument("--other", type=Path, metavar="FILE", help="the other speaker's own recording")
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")
    parser.add_argument("--save", action="store_true", help="store the sessions; needs --consent")
    parser.add_argument("--consent", action="store_true", help="record that everyone has consented")
    shared.speakers(parser)
    shared.particulars(parser)
    loading.arguments(parser)
    parser.add_argument(
        "--endpoint-scores", action="store_true", help="let the language model rate each turn, too"
    )


def run(options: Namespace) -> int:
    if options.save and not options.consent:
        raise Problem("--save stores what was said, so it needs --consent")
    if options.save:
        Home.of_user().refuse_if_paired()
    paths, endpoint = files_in(options.files), language_options.endpoint(options)
    if options.other and len(paths) > 1:
        raise Problem("--other is the second speaker of one recording, so give one FILE")
    if options.endpoint_scores and not endpoint:
        raise Problem("--endpoint-scores needs --endpoint, the URL of the language model's server")
    advise: Advise = partial(from_endpoint, endpoint) if endpoint else built_in

    @cache
    def kit() -> Kit:
        loaded = loading.kit(options)
        return scored_by(endpoint, loaded, cache(tell)) if endpoint and options.endpoint_scores else loaded

    failed = False
    with progress("files", len(paths), "file") as bar:
        for path in paths:
            try:
                _analyze(path, kit, advise, options)
            except ModelError:
                raise
            except Problem as problem:  # one bad file does not stop the rest
                tell(str(problem))
                failed = True
            bar.update()
    return int(failed)


def _analyze(path: Path, kit: Callable[[], Kit], advise: Advise, options: Namespace) -> None:
    materials = read_file(path, path.stem, options, options.other)
    damage: list[RecordingError] = []
    with progress(path.name, len(materials), "conversation") as bar, naming(path):
        exported = read_logs(path) if options.save else None  # an export is restored, not scored afresh
        if exported and (options.therapist or options.client):
            raise Problem(
                f"{path}: an export is restored as it was; leave out --therapist and --client, "
                "or export it as csv to have it scored afresh"
            )
        for number, material in enumerate(materials):
            events = exported[number] if exported else list(_events(material, kit(), advise, damage))
            if exported and not Home.of_user().settings.emotions:
                events = [*map(without_emotions, events)]
            session = material.request.session
            if options.save:
                _save(session, events, options)
            elif material.own_id is not None:
                session = material.own_id
            bar.clear()
            if options.format == "jsonl":
                for event in numbered(events, session):
                    print_json(msgspec.to_builtins(event))
            else:
                print(as_text(material.own_id or path.name, events), flush=True)
            _tell_guessed_roles(path, material, events)
            bar.update()
        if damage:
            raise damage[0]


def _events(material: Material, kit: Kit, advise: Advise, damage: list[RecordingError]) -> Iterator[Event]:
    content = material.content
    if not isinstance(content, Recording):
        yield from analyse_lines(kit, material.request, content, advise)
        return

    def frames() -> Iterator[Frame]:
        try:
            yield from content.frames()
        except RecordingError as error:
            damage.append(error)

    kit.speech()
    with progress("listening", content.seconds, "s") as bar:
        yield from analyse_audio(
            kit, material.request, frames, lambda at: bar.update(int(at) - bar.n), advise
        )


def _tell_guessed_roles(path: Path, material: Material, events: list[Event]) -> None:
    roles = next((event.roles for event in events if isinstance(event, RolesAssigned)), {})
    for speaker, role in roles.items():
        if role == "therapist" and not {"therapist", "client"} & set(material.request.roles.values()):
            tell(f"{path}: judging by the words, {speaker} is the therapist; --therapist overrides this")


def _save(session: str, events: list[Event], options: Namespace) -> None:
    with opened(Home.of_user(), create=True) as store:

        def as_given(event: Event) -> Event:
            if not isinstance(event, SessionStarted | Reassigned):
                return event
            given = shared.given_particulars(options, event.particulars)
            return (
                event
                if given == event.particulars and event.seq
                else replace(event, particulars=store.roll.completed(given))
            )

        store.append(session, [*map(as_given, events)])
        store.audit(OWNER.name, "imported", session)
    tell(f"saved as session {session}")
