"""Trains the shipped Working Alliance Transformer on the conversations' ratings."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from detectors import labels
from detectors.inventory import OWN_STATEMENTS, Inventory, Vector
from detectors.needs import Embedded
from models.text.embedder import SentenceEmbedder
from models.training import sequence
from models.training.calibrate import REAL_WEIGHT
from models.training.corpus import Conversation
from models.training.windows import RATED_TURNS


def rated(conversations: list[Conversation]) -> list[Conversation]:
    """A branch is left out: it carries on a real conversation, which may be in another fold."""
    whole = [one for one in conversations if len(one["turns"]) >= RATED_TURNS and "after" not in one]
    return [one for one in whole if "ratings" in one]


def examples(
    conversations: list[Conversation], embed: Callable[[str], Vector]
) -> tuple[list[Embedded], Vector, Vector]:
    """The sessions, their ratings and their weights."""
    return (
        [Embedded.of(((t["role"], t["text"]) for t in one["turns"]), embed) for one in conversations],
        np.array([[one["ratings"][name] for name in labels.RATINGS] for one in conversations], np.float32),
        np.array([1 if one["source"] == "written" else REAL_WEIGHT for one in conversations], np.float32),
    )


def export_alliance(conversations: list[Conversation], out: Path) -> None:
    embed = SentenceEmbedder(out)
    statements = Inventory(OWN_STATEMENTS, embed).vectors
    network = sequence.fit(*examples(rated(conversations), embed), statements, sequence.Design())
    sequence.export(network, labels.RATINGS, out / "alliance.onnx")
