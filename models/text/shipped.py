"""Loads the text models from a folder of weights."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from detectors.calibration import Linear
from detectors.inventory import Inventory
from detectors.labels import EMOTIONS, Role
from detectors.needs import Reading, Scorer, TextModels
from models.text.choices import AS_SHIPPED, TextChoices
from models.text.embedder import SentenceEmbedder
from models.text.lexicon import Lexicon
from models.text.scorer import OnnxScorer
from models.text.sequence import OnnxSequenceModel
from models.text.vectors import WordVectors


def load_scorer(folder: Path, network: Path | None = None) -> OnnxScorer:
    lexicon = Lexicon.load(folder / "lexicon.npz")
    return OnnxScorer(network or folder / "scorer.onnx", folder / "tokenizer.json", lexicon)


def load_text_models(folder: Path, scorer: OnnxScorer, choices: TextChoices = AS_SHIPPED) -> TextModels:
    embed = SentenceEmbedder(folder)
    return TextModels(
        scorer,
        WordVectors(folder / "vectors.npz", choices.word_vectors),
        msgspec.json.decode((folder / "calibration.json").read_bytes(), type=dict[str, Linear]),
        embed,
        Inventory(choices.statements, embed),
        OnnxSequenceModel(folder / "alliance.onnx"),
    )


def without_emotions(models: TextModels) -> TextModels:
    return replace(models, scorer=_WithoutEmotions(models.scorer), emotions=False)


@dataclass(frozen=True)
class _WithoutEmotions:
    """One pass of the network gives every head, so those of the emotions are dropped as it ends."""

    scorer: Scorer

    def read(self, role: Role, text: str, after: Any = None) -> Reading:
        reading = self.scorer.read(role, text, after)
        kept = {head: own for head, own in reading.chances.items() if head not in EMOTIONS}
        return replace(reading, chances=kept)


def version(folder: Path) -> str:
    """Each of these is fitted anew to the network beneath it, so it stands for both."""
    fitted = b"".join((folder / name).read_bytes() for name in ("calibration.json", "alliance.onnx"))
    return hashlib.sha256(fitted).hexdigest()[:12]
