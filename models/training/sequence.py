"""The Working Alliance Transformer, and the two simpler bodies that it is compared with.

Each turn attends to the few before it and gives its own estimate. A session's estimate is the mean of those,
so a new turn costs the same however long the session is.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from detectors.inventory import Vector
from detectors.needs import SPAN_TURNS, Embedded

# By cross-validation on the train files.
WIDTH, HEADS, DROPOUT = 32, 4, 0.2
EPOCHS, FEWEST_STEPS, BATCH, LEARNING_RATE, DECAY = 8, 80, 32, 3e-3, 5.0
CROP_TURNS = 24  # of a long session, read in one step


@dataclass(frozen=True)
class Design:
    reads: Literal["embeddings", "projection", "both"] = "both"
    body: Literal["transformer", "lstm", "mean"] = "transformer"


class _Transformer(nn.Module):
    """One layer, so that a turn's output depends on its span alone."""

    def __init__(self) -> None:
        super().__init__()
        self.asks, self.joins = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.forward_layer = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        # Each head's attention fades with distance at its own rate, in place of positions.
        self.fading = 0.5 ** (2 * torch.arange(HEADS)[:, None, None])

    def forward(self, turns: Tensor) -> Tensor:
        batch, count, _ = turns.shape
        query, key, value = (
            self.asks(self.norm(turns)).view(batch, count, 3 * HEADS, -1).transpose(1, 2).chunk(3, 1)
        )
        back = torch.arange(count)[:, None] - torch.arange(count)
        bias = (-self.fading * back).masked_fill((back < 0) | (back >= SPAN_TURNS), -torch.inf)
        attention = (query @ key.transpose(-1, -2) / (WIDTH // HEADS) ** 0.5 + bias).softmax(-1)
        turns = turns + self.joins((attention @ value).transpose(1, 2).flatten(2))
        return turns + self.forward_layer(turns)


class _Lstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.LSTM(WIDTH, WIDTH, batch_first=True)

    def forward(self, turns: Tensor) -> Tensor:
        return turns + self.layer(turns)[0]


class SequenceNetwork(nn.Module):
    """It holds the statements that it was trained with, so it works beside any other inventory."""

    def __init__(self, design: Design, statements: Vector, seen: Vector, answers: Vector) -> None:
        super().__init__()
        parts = {"embeddings": torch.eye(statements.shape[1]), "projection": torch.tensor(statements.T)}
        self.reads = [name for name in parts if design.reads in (name, "both")]
        self.statements = parts["projection"]
        features = self._features(torch.tensor(seen))
        self.centre, self.spread = features.mean(0), features.std(0) + 1e-3
        self.usual, self.scale = torch.tensor(answers.mean(0)), torch.tensor(answers.std(0) + 1e-6)
        # The same words mean one thing from a client and another from a therapist.
        self.by_role = nn.Linear(features.shape[1], 2 * WIDTH)
        self.by_role.weight.data *= 0.3
        self.body = {"transformer": _Transformer, "lstm": _Lstm, "mean": nn.Identity}[design.body]()
        self.dropout, self.head = nn.Dropout(DROPOUT), nn.Linear(WIDTH, answers.shape[1])

    def _features(self, embeddings: Tensor) -> Tensor:
        parts = {"embeddings": embeddings, "projection": embeddings @ self.statements}
        return torch.cat([parts[name] for name in self.reads], -1)

    def forward(self, embeddings: Tensor, is_client: Tensor) -> Tensor:
        client, therapist = self.by_role((self._features(embeddings) - self.centre) / self.spread).chunk(
            2, -1
        )
        turns = self.dropout(torch.where(is_client[..., None], client, therapist))
        return self.usual + self.scale * self.head(self.body(turns))

    def estimate(self, session: Embedded) -> Vector:
        with torch.no_grad():
            return np.asarray(self(*(torch.tensor(part)[None] for part in session))[0].mean(0))


def fit(
    sessions: Sequence[Embedded], answers: Vector, weights: Vector, statements: Vector, design: Design
) -> SequenceNetwork:
    """Squared error on each column of `answers`; a class is a column of ones and zeros."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    seen = np.concatenate([session.embeddings[:CROP_TURNS] for session in sessions])
    network = SequenceNetwork(design, statements, seen, answers)
    steps = max(EPOCHS * len(sessions) // BATCH, FEWEST_STEPS)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    for _ in range(steps):
        drawn = rng.choice(len(sessions), BATCH, p=weights.astype(float) / weights.sum(dtype=float))
        crops = [_crop(sessions[n], rng) for n in drawn]
        embeddings, is_client, present = (pad_sequence(list(own), True) for own in zip(*crops, strict=True))
        estimates = (network(embeddings, is_client) * present).sum(1) / present.sum(1)
        optimiser.zero_grad()
        ((estimates - torch.tensor(answers[drawn])) / network.scale).square().mean().backward()
        optimiser.step()
        schedule.step()
    network.eval()
    return network


def _crop(session: Embedded, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
    start = rng.integers(max(len(session.is_client) - CROP_TURNS, 0) + 1)
    embeddings, is_client = (torch.from_numpy(part[start : start + CROP_TURNS]) for part in session)
    return embeddings, is_client, torch.ones(len(is_client), 1)


def out_of_fold(
    sessions: Sequence[Embedded],
    answers: Vector,
    weights: Vector,
    folds: Sequence[int],
    statements: Vector,
    design: Design,
) -> Vector:
    """Each session's estimate, from a network that saw nothing of its fold."""
    estimates = np.zeros_like(answers)
    for fold in set(folds):
        held = np.array(folds) == fold
        rest = [sessions[n] for n in np.flatnonzero(~held).tolist()]
        network = fit(rest, answers[~held], weights[~held], statements, design)
        estimates[held] = [network.estimate(sessions[n]) for n in np.flatnonzero(held).tolist()]
    return estimates


def export(network: SequenceNetwork, names: Sequence[str], path: Path) -> None:
    inputs = {"embeddings": torch.zeros(1, 5, len(network.statements)), "is_client": torch.ones(1, 5) > 0}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of the tracing exporter
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=["estimates"],
            dynamic_axes={name: {1: "turns"} for name in (*inputs, "estimates")},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"estimates": "\n".join(names)})
    onnx.save(model, path)
