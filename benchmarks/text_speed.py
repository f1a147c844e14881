"""`python -m benchmarks.text_speed CORPUS`: all the text models' time for a new turn, early and late in a session."""

import argparse
import os
import time
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tqdm import tqdm

from detectors.labels import Role
from live.archive.labelled import read_labelled
from live.pipeline.kit import load_kit
from live.pipeline.session import Checkpoint, Pipeline
from live.protocol import Line, Stream
from models.runtime import WEIGHTS

MOST_TOKENS, LONG_TOKENS, TURNS = 128, 100, 2100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    conversations = read_labelled(parser.parse_args().corpus / "conversations" / "public-dev.jsonl")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    tokenizer = Tokenizer.from_file(str(WEIGHTS / "tokenizer.json"))
    sized = [(turn, len(tokenizer.encode(turn.text).ids)) for one in conversations for turn in one.turns]
    turns = [turn for turn, size in sized if size <= MOST_TOKENS]
    long = [turn for turn, size in sized if LONG_TOKENS <= size <= MOST_TOKENS]
    # The same 200 turns stand around turn 200 and around turn 2,000.
    script = [*turns[: TURNS - 200], *turns[100:300], *long]

    roles: dict[str, Role] = {"therapist": "therapist", "client": "client"}
    pipeline = Pipeline(
        load_kit("balanced"), Checkpoint.opening(Stream("s", "s", True, 0, roles, tuple(roles)))
    )
    list(pipeline.start())
    times = []
    for number, turn in enumerate(tqdm(script, mininterval=10)):
        began = time.perf_counter()
        list(pipeline.read(Line(number, turn.role, turn.text)))
        times.append(1000 * (time.perf_counter() - began))
    parts = {
        "all": times[:TURNS],
        "around turn 200": times[100:300],
        "around turn 2,000": times[TURNS - 200 : TURNS],
        f"{len(long)} turns of {LONG_TOKENS} to {MOST_TOKENS} tokens": times[TURNS:],
    }
    for name, part in parts.items():
        print(f"{name}: median {np.median(part):.0f} ms, p95 {np.percentile(part, 95):.0f} ms")


if __name__ == "__main__":
    main()
