"""`rupturewatch learn`"""

import json
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from detectors.evaluation.outcome import FOLDS, Outcome
from detectors.inventory import Inventory, Vector
from detectors.needs import Embedded
from detectors.problems import Problem
from live.archive import outcomes
from live.archive.outcomes import Case
from live.archive.store import opened
from live.archive.transcripts import is_transcript
from live.home import Home
from models.runtime import WEIGHTS
from models.text.embedder import SentenceEmbedder
from models.text.lexicon import Lexicon
from models.text.sequence import OnnxSequenceModel
from tui import handing_out, text_options
from tui import options as shared
from tui.material import naming
from tui.terminal import printable, progress, tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="default: the stored sessions with consent to research",
    )
    does = parser.add_mutually_exclusive_group(required=True)
    does.add_argument("--label", metavar="NAME", help="a field of each conversation, or a column of --labels")
    does.add_argument(
        "--apply", type=Path, metavar="MODEL", help="give the estimates of a model learned before"
    )
    parser.add_argument(
        "--labels", type=Path, metavar="CSV", help="with the columns session, client and NAME"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL", help="write the model here, as ONNX")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    text_options.inventory(parser)
    shared.speakers(parser)


def run(options: Namespace) -> None:
    (_apply if options.apply else _learn)(options)


def _learn(options: Namespace) -> None:
    if not (options.files or options.labels):
        raise Problem("stored sessions have no labels of their own; give them with --labels")
    if options.output and (options.output.suffix != ".onnx" or not options.output.parent.is_dir()):
        raise Problem(f"{options.output}: name a file that ends in .onnx, in a folder that exists")
    statements, cases = text_options.chosen(options).statements, _labelled(_cases(options), options)
    outcome = Outcome.of(options.label, [case.label for case in cases], [case.client for case in cases])
    if not (find_spec("torch") and find_spec("onnx")):
        raise Problem("learning needs torch and onnx: pip install 'rupturewatch[train]'")
    from models.training import sequence

    embed = SentenceEmbedder(WEIGHTS)
    sessions, vectors = _embedded(cases, embed), Inventory(statements, embed).vectors
    given = (sessions, outcome.answers, np.ones(len(cases), np.float32))
    tell(f"training on {len(cases)} sessions, in {FOLDS} folds by client")
    estimates = sequence.out_of_fold(*given, outcome.folds(), vectors, sequence.Design())
    _report(cases, outcome, estimates, options.format)
    if options.output:
        with tempfile.TemporaryDirectory(dir=options.output.parent) as folder:
            model = Path(folder) / "model.onnx"
            sequence.export(sequence.fit(*given, vectors, sequence.Design()), outcome.names, model)
            model.chmod(0o600)  # it is derived from what was said
            handing_out.record(
                "a model", options.output, [] if options.files else [one.session for one in cases]
            )
            model.replace(options.output)
        tell(f"wrote {options.output}, trained on all {len(cases)} sessions")


def _apply(options: Namespace) -> None:
    if options.labels or options.output or options.inventory:
        raise Problem("--labels, --output and --inventory go with --label, not with --apply")
    model, cases = OnnxSequenceModel.of_user(options.apply), _cases(options)
    estimates = [model.whole(session) for session in _embedded(cases, SentenceEmbedder(WEIGHTS))]
    if options.format == "json":
        print(json.dumps({"estimates": _by_session(cases, model.names, np.array(estimates))}, indent=1))
        return
    print("session", *map(printable, model.names), sep="\t")
    for case, row in zip(cases, estimates, strict=True):
        print(printable(case.session), *(f"{value:.3f}" for value in row), sep="\t")


def _cases(options: Namespace) -> list[Case]:
    cases: list[Case] = []
    if options.files:
        guess = Lexicon.load(WEIGHTS / "lexicon.npz").sounds_like_therapist
        for path in options.files:
            if not is_transcript(path):
                raise Problem(f"{path}: not a transcript; store a recording first, with `analyze --save`")
            with naming(path):
                cases += outcomes.from_file(
                    path, options.label or "", options.therapist, options.client, guess
                )
    else:
        with opened(Home.of_user()) as store:
            cases += outcomes.from_archive(store)
        if not cases:
            raise Problem("no finished session has consent to research; `rupturewatch assign` records it")
    if repeated := [name for name, count in Counter(case.session for case in cases).items() if count > 1]:
        raise Problem(f"two sessions are called {repeated[0]}; give each a name of its own")
    return _kept(cases, lambda case: bool(case.said), "no talk")


def _labelled(cases: list[Case], options: Namespace) -> list[Case]:
    if options.labels:
        cases = outcomes.with_labels(cases, options.labels, options.label)
    cases = _kept(cases, lambda case: bool(case.label), f"no value for {options.label}")
    if nameless := [case.session for case in cases if not case.client]:
        raise Problem(
            f"{nameless[0]} has no client, which the folds need; add a field or column called client"
        )
    return cases


def _kept(cases: list[Case], wanted: Callable[[Case], bool], lack: str) -> list[Case]:
    left_out = [case.session for case in cases if not wanted(case)]
    if len(left_out) == len(cases):
        raise Problem(f"every session, such as {left_out[0]}, has {lack}")
    if left_out:
        tell(f"left out {len(left_out)} of {len(cases)} sessions, such as {left_out[0]}, with {lack}")
    return [case for case in cases if wanted(case)]


def _embedded(cases: list[Case], embed: SentenceEmbedder) -> list[Embedded]:
    sessions = []
    with progress("reading", sum(len(case.said) for case in cases), "turn") as bar:
        for case in cases:
            sessions.append(Embedded.of(case.said, embed))
            bar.update(len(case.said))
    return sessions


def _by_session(cases: list[Case], names: list[str], estimates: Vector) -> dict[str, dict[str, float]]:
    rows = zip(cases, estimates.astype(float).round(4).tolist(), strict=True)
    return {case.session: dict(zip(names, row, strict=True)) for case, row in rows}


def _report(cases: list[Case], outcome: Outcome, estimates: Vector, format: str) -> None:
    figures, clients = outcome.figures(estimates), len(set(outcome.clients))
    if format == "json":
        found = {
            "sessions": len(cases),
            "clients": clients,
            outcome.measure: {name: figure._asdict() for name, figure in figures.items()},
            "estimates": _by_session(cases, outcome.names, estimates),
        }
        print(json.dumps(found, indent=1))
        return
    shown, chance = ("r", 0.0) if outcome.measure == "r" else ("AUC", 0.5)
    print(
        f"{len(cases)} sessions of {clients} clients, each estimated by a model that never saw that client."
    )
    for name, (value, low, high) in figures.items():
        doubt = "" if low > chance else ", which may be no better than chance"
        print(f"{printable(name)}: {shown} {value:.2f} (95% interval {low:.2f} to {high:.2f}){doubt}")
