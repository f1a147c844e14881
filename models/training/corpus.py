"""The labelled conversations that training may read, and the part held back for calibration."""

import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Conversation = dict[str, Any]

HELD_BACK_PERCENT = 12
LEAD_IN_TURNS = 6


def read(paths: Iterable[Path]) -> list[Conversation]:
    """A branch names the real turn that it comes `after`, and gets the talk up to there as its `lead_in`."""
    lines = (line for path in paths for line in path.read_text(encoding="utf-8").split("\n"))
    conversations = [json.loads(line) for line in lines if line.strip()]
    turns = {one["id"]: one["turns"] for one in conversations}
    for one in conversations:
        id, last = one.get("after", ("", 0))
        one["lead_in"] = turns.get(id, [])[: last + 1][-LEAD_IN_TURNS:]
    return conversations


def corpus_files(folder: Path) -> list[Path]:
    """Only the train files: the dev files beside them are for measuring."""
    return [folder / "conversations" / f"{name}-train.jsonl" for name in ("public", "written")]


def is_held_back(conversation: Conversation) -> bool:
    twins = re.sub(r"(?<=\d)[a-z]$", "", conversation["id"])
    return zlib.crc32(twins.encode()) % 100 < HELD_BACK_PERCENT


def own_texts(conversations: list[Conversation]) -> list[str]:
    """Shipped word lists come only from text written for the project."""
    return [turn["text"] for one in conversations if one["source"] == "written" for turn in one["turns"]]
