"""Fine-tunes the turn network, resuming from its checkpoint."""

import random
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from models.text.heads import COLUMNS, HEADS
from models.training.corpus import Conversation
from models.training.network import BASE_MODEL, TurnNetwork
from models.training.recipe import Epoch, Stage, kind_of
from models.training.targets import Row
from models.training.windows import Example, length, windows

Batch = list[list[Example]]

BATCH_TOKENS = 600
BATCHES_A_STEP = 2  # each batch holds windows of one length, so a step mixes two
TURNS_A_STEP = 40  # a typical count, which scales the loss
TOP_RATE, LAYER_DECAY, HEAD_RATE = 1.6e-4, 0.92, 6e-4
WARM_UP_EPOCHS, FLAT_SHARE = 0.12, 0.4
STEPS_A_CHECKPOINT = 50


def _batches(conversations: list[Conversation], tokenizer: Tokenizer, seed: int, mix: Epoch) -> list[Batch]:
    rng = random.Random(seed)
    read = [(one, mix[kind_of(one)]) for one in conversations if kind_of(one) in mix]
    cut = [window for one, copies in read for window in windows(one, tokenizer, rng, copies)]
    rng.shuffle(cut)
    batches: list[Batch] = [[]]
    for window in sorted(cut, key=length):
        if batches[-1] and (len(batches[-1]) + 1) * length(window) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(window)
    rng.shuffle(batches)
    return batches


def _loss(network: TurnNetwork, batch: Batch, stress: dict[str, float]) -> Tensor:
    shape = (len(batch), max(map(length, batch)))
    ids, roles = torch.zeros(shape, dtype=torch.long), torch.zeros(shape, dtype=torch.long)
    turns, in_feeling = torch.full(shape, -1), torch.full(shape, torch.nan)
    rows: list[Row] = []
    for line, window in enumerate(batch):
        start = 0
        for example in window:
            at = line, slice(start, start + len(example.ids))
            ids[at], roles[at], turns[at] = torch.tensor(example.ids), example.role, len(rows)
            in_feeling[at] = torch.tensor(example.in_feeling)
            rows.append(example.target)
            start += len(example.ids)
    logits, token_logits = network(ids, roles, turns)
    targets = torch.from_numpy(np.stack(rows))
    marked = ~in_feeling.isnan()
    flags = functional.binary_cross_entropy_with_logits
    total = 0.3 * flags(token_logits[marked], in_feeling[marked], reduction="sum")
    for head in HEADS:
        known = ~targets[:, COLUMNS[head.name].start].isnan()
        guess, truth = logits[known, COLUMNS[head.name]], targets[known, COLUMNS[head.name]]
        measure = flags if head.kind == "flags" else functional.cross_entropy
        total = total + head.weight * stress.get(head.name, 1) * measure(guess, truth, reduction="sum")
    return total / TURNS_A_STEP


def _start_at_base_rates(network: TurnNetwork, batches: list[Batch]) -> None:
    rows = np.stack([example.target for batch in batches for window in batch for example in window])
    rate = torch.from_numpy(np.nanmean(rows, 0)).clamp(1e-3, 1 - 1e-3)
    bias = network.turn_head.get_parameter("2.bias").data
    for head in HEADS:
        columns = COLUMNS[head.name]
        bias[columns] = rate[columns].logit() if head.kind == "flags" else rate[columns].log()


def _optimiser(network: TurnNetwork) -> torch.optim.AdamW:
    layers = reversed(network.base.encoder.layer)
    groups = [(list(layer.parameters()), TOP_RATE * LAYER_DECAY**n) for n, layer in enumerate(layers)]
    groups.append(([p for name, p in network.named_parameters() if not name.startswith("base.")], HEAD_RATE))
    return torch.optim.AdamW(
        [{"params": own, "peak": rate} for own, rate in groups if own[0].requires_grad],
        betas=(0.9, 0.99),
        eps=1e-6,
        fused=True,
    )


def load(checkpoint: Path) -> TurnNetwork:
    network = TurnNetwork()
    network.load_state_dict(torch.load(checkpoint)["learned"], strict=False)
    network.eval()
    return network


def fit(conversations: list[Conversation], stages: tuple[Stage, ...], checkpoint: Path) -> None:
    torch.manual_seed(0)
    tokenizer = Tokenizer.from_pretrained(BASE_MODEL)
    network = TurnNetwork().train()
    optimiser = _optimiser(network)
    done = (0, 0)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["learned"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    def save(epoch: int, step: int) -> None:
        learned = {name: p.data for name, p in network.named_parameters() if p.requires_grad}
        partial = checkpoint.with_suffix(".partial")
        torch.save({"learned": learned, "optimiser": optimiser.state_dict(), "done": (epoch, step)}, partial)
        partial.replace(checkpoint)

    plan = [(stage, place) for stage in stages for place in range(len(stage.epochs))]
    for epoch, (stage, place) in enumerate(plan[done[0] :], done[0]):
        batches = _batches(conversations, tokenizer, epoch, stage.epochs[place])
        if (epoch, done[1]) == (0, 0):
            _start_at_base_rates(network, batches)
        steps = len(batches) // BATCHES_A_STEP
        first = done[1] if epoch == done[0] else 0
        bar = tqdm(
            range(first, steps), f"epoch {epoch + 1} of {len(plan)}", steps, initial=first, mininterval=10
        )
        recent: list[float] = []
        for step in bar:
            progress = place + (step + 1) / steps
            share = min(1, progress / WARM_UP_EPOCHS, (1 - progress / len(stage.epochs)) / (1 - FLAT_SHARE))
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * stage.rate * share
            for batch in batches[step * BATCHES_A_STEP : (step + 1) * BATCHES_A_STEP]:
                loss = _loss(network, batch, stage.stress)
                torch.autograd.backward(loss)
                recent = [*recent[-199:], loss.item()]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            optimiser.zero_grad()
            bar.set_postfix(loss=f"{np.mean(recent):.3f}", refresh=False)
            if (step + 1) % STEPS_A_CHECKPOINT == 0:
                save(epoch, step + 1)
        save(epoch + 1, 0)
