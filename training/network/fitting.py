"""Fits one network to the labelled mails and, so that it learns more words, to the text that is labelled by topic."""

import gc
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from leeway.purchasing.mail.network.lstm import Encoding
from training.network.batches import Batch, Numbered, batches
from training.network.model import Model

_EPOCHS, _MAILS_IN_A_BATCH, _LINES_IN_A_BATCH = 10, 16, 96
_RATE, _PIECE_RATE, _DECAY, _LONGEST_GRADIENT = 3e-3, 6e-3, 0.06, 3
_WARMING_SHARE, _COOLING_SHARE = 0.02, 0.7
_TOPIC_WEIGHT, _TOPIC_LINES_IN_AN_EPOCH = 2, 12_000
_PIECE_STEP = 1 / 32
"""The coarse step lets the file compress."""


def fit(
    mails: Sequence[Numbered], by_topic: Sequence[Numbered], encoding: Encoding, seed: int
) -> dict[str, NDArray[np.float16]]:
    """Returns the weights. It runs on one core, and is meant for a process of its own."""
    gc.freeze()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    random, model = Random(seed), Model(encoding, by_topic[0].topics.shape[1])
    dense = [weights for name, weights in model.named_parameters() if name != "pieces.weight"]
    optimizers = (
        torch.optim.AdamW(dense, _RATE, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True),
        torch.optim.SparseAdam([model.pieces.weight], _PIECE_RATE),
    )
    for epoch in range(_EPOCHS):
        lines = random.sample(by_topic, _TOPIC_LINES_IN_AN_EPOCH)
        groups = [*batches(mails, _MAILS_IN_A_BATCH, random), *batches(lines, _LINES_IN_A_BATCH, random)]
        random.shuffle(groups)
        for step, group in enumerate(groups, 1):
            model.zero_grad()
            _loss(model, Batch([example.with_fewer_passes(random) for example in group])).backward()
            torch.nn.utils.clip_grad_norm_(dense, _LONGEST_GRADIENT)
            done = (epoch + step / len(groups)) / _EPOCHS
            share_of_rate = min(done / _WARMING_SHARE, 1, (1 - done) / _COOLING_SHARE)
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * share_of_rate
                optimizer.step()
        print(f"Network {seed + 1} has finished epoch {epoch + 1} of {_EPOCHS}.", flush=True)
    model.pieces.weight.data.div_(_PIECE_STEP).round_().mul_(_PIECE_STEP)
    return {name: weights.half().numpy() for name, weights in model.state_dict().items() if "topics" not in name}


def _loss(model: Model, batch: Batch) -> torch.Tensor:
    if batch.passes:
        return batch.choice_losses(model.output_scores(batch)).sum() / _MAILS_IN_A_BATCH
    return _TOPIC_WEIGHT * batch.topic_loss(model.topic_scores(batch))
