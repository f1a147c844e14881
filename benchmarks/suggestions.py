"""`python -m benchmarks.suggestions CORPUS`: the judge against good therapists, and the moves against the checks."""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from tqdm import tqdm

from detectors.evaluation.labelled import Labelled
from detectors.events import Alert, Event, Turn, Utterance, parse
from detectors.history import History
from detectors.session import Detectors
from detectors.suggestions import judge
from detectors.suggestions.checks import failures
from detectors.suggestions.circumstances import LISTEN
from detectors.suggestions.examples import good_replies
from detectors.suggestions.moment import moment_of
from detectors.suggestions.proposers import PROPOSERS, wordings
from live.archive.labelled import read_labelled
from live.pipeline.advice import built_in, habits
from live.pipeline.analysis import analyse_labelled
from live.pipeline.kit import Kit, load_kit

Drawn = TypeVar("Drawn")
Run = list[tuple[Labelled, list[Event]]]

MOVES = (*PROPOSERS, LISTEN)
COMMONEST = "exploratory"  # in the train files
RESAMPLES = 1000


def _stored(path: Path, conversations: list[Labelled]) -> list[list[Event]]:
    """Matched by their words, since the file may have other ids and another order."""
    sessions: dict[str, list[Event]] = {}
    for event in filter(None, map(parse, msgspec.json.Decoder().decode_lines(path.read_bytes()))):
        sessions.setdefault(event.session, []).append(event)
    by_words = {tuple(turn.text for turn in History.of(own).turns): own for own in sessions.values()}
    return [by_words[tuple(turn.text for turn in one.turns)] for one in conversations]


def _until(events: list[Event], turn: int) -> History:
    """Exactly what was known as that turn began."""
    end = next((n for n, e in enumerate(events) if isinstance(e, Utterance | Turn) and e.turn == turn), None)
    return History.of(events[:end])


def _picks(conversation: Labelled, events: list[Event]) -> Iterator[tuple[str, str, bool]]:
    for turn, theirs in good_replies(conversation):
        history = _until(events, turn)
        moment = moment_of(history, None)
        yield theirs, judge.choose(habits(), history, moment, PROPOSERS).type or LISTEN, bool(moment.flag)


def _timing(run: Run) -> None:
    picks = [list(_picks(*pair)) for pair in run]
    weights = np.random.default_rng(0).multinomial(len(run), [1 / len(run)] * len(run), RESAMPLES)
    for name, only_flagged in (("all moments", False), ("flagged moments", True)):
        kept = [[(a, b) for a, b, flagged in own if flagged or not only_flagged] for own in picks]
        count = np.array([len(own) for own in kept])
        right = np.array([sum(theirs == ours for theirs, ours in own) for own in kept])
        always = np.array([sum(theirs == COMMONEST for theirs, _ in own) for own in kept])
        drawn = weights[weights @ count > 0]
        low, high = np.percentile(drawn @ (right - always) / (drawn @ count), [2.5, 97.5])
        print(
            f"{name}: {count.sum()}; the judge matches {right.sum() / count.sum():.1%}, "
            f"always {COMMONEST} {always.sum() / count.sum():.1%}; difference {low:+.1%} to {high:+.1%}"
        )
        for side, who in enumerate(("therapists", "judge")):
            mix = Counter(pair[side] for own in kept for pair in own)
            print(f"  {who}:", ", ".join(f"{move} {mix[move] / count.sum():.1%}" for move in MOVES))


def _checks(kit: Kit, name: str, moments: list[tuple[History, Alert | None]]) -> None:
    failed, lacking, chosen, seconds = Counter[str](), Counter[str](), Counter[str](), []
    first_fails = echoes = 0
    for history, alert in tqdm(moments, name, mininterval=20, leave=False):
        detectors, moment = Detectors(kit.text, kit.limits, history), moment_of(history, alert)
        detectors.trial("therapist", "")  # brings the ledger up to date, as it is in a live session
        began = time.process_time()
        suggestion = built_in(detectors, alert)
        seconds.append(time.process_time() - began)
        shown = {one.type: one.text for one in suggestion.candidates}
        for type in PROPOSERS:
            if (first := next(wordings(moment, type))) != shown.get(type):
                first_fails += 1
                failed.update(failures(detectors, first))
        lacking.update(f"{type} after {moment.situation}" for type in PROPOSERS if type not in shown)
        chosen[suggestion.chosen or LISTEN] += 1
        echoes += any("“" in text or "mentioned feeling" in text for text in shown.values())
    print(
        f"{name}: {len(moments)}; {first_fails} of {len(moments) * len(PROPOSERS)} first wordings fail "
        f"{dict(failed)}; left with none {dict(lacking)}; {echoes} quote the session; chosen {dict(chosen)}; "
        f"median CPU {np.median(seconds) * 1000:.0f} ms"
    )


def _alerts(events: list[Event]) -> Iterator[tuple[History, Alert | None]]:
    for number, event in enumerate(events, 1):
        if isinstance(event, Alert) and event.level == "alert":
            yield History.of(events[:number]), event


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--events",
        type=Path,
        nargs=2,
        help="`analyze --format jsonl` of public-dev and written-dev, to save scoring",
    )
    parser.add_argument(
        "--sample", type=int, default=200, help="the most alerts, and other moments, to check"
    )
    options, kit = parser.parse_args(), load_kit("balanced")

    def sample(moments: list[Drawn]) -> list[Drawn]:
        return random.Random(0).sample(moments, min(options.sample, len(moments)))

    for number, name in enumerate(("public-dev", "written-dev")):
        conversations = read_labelled(options.corpus / f"conversations/{name}.jsonl")
        if options.events:
            scored = _stored(options.events[number], conversations)
        else:
            scored = [analyse_labelled(kit, one) for one in tqdm(conversations, name, mininterval=20)]
        run = list(zip(conversations, scored, strict=True))
        print(f"\n{name}")
        _timing(run)
        _checks(kit, "alerts", sample([moment for events in scored for moment in _alerts(events)]))
        replies = sample([(events, turn) for one, events in run for turn, _ in good_replies(one)])
        _checks(kit, "other moments", [(_until(*reply), None) for reply in replies])


if __name__ == "__main__":
    main()
