"""Numbers the examples, and packs those of about one length into tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from leeway.purchasing.mail.network.lstm import Encoding
from leeway.purchasing.mail.network.options import AnswerOption
from training.network.examples import Example

_IDLE_SHARE = 0.3
"""Of the easiest passes, only so many are trained on in each epoch, to save time."""
_NO_OPTION, _FIRST_OPTION, _ANY_TOKEN = 0, 1, 2
"""Where a pass's row of scores has minus infinity, zero, and each output's sum over all tokens. Each token's follow."""


@dataclass(frozen=True)
class NumberedPass:
    flags: NDArray[np.bool_]
    choices: list[tuple[list[int], list[int]]]
    """For each question, the places of all its options and of the right ones in the pass's row of scores."""
    is_idle: bool


@dataclass(frozen=True)
class Numbered:
    """An example with rows, columns and places for its words, flags and options."""

    words: list[NDArray[np.intp]]
    pieces: list[NDArray[np.intp]]
    flags: NDArray[np.bool_]
    topics: NDArray[np.bool_]
    passes: list[NumberedPass]

    @classmethod
    def of(cls, example: Example, encoding: Encoding, topics: Sequence[str]) -> "Numbered":
        columns = {name: column for column, name in enumerate(encoding.outputs)}

        def place(option: AnswerOption) -> int:
            row = 0 if option.token is None else option.token + 1
            return _ANY_TOKEN + row * len(columns) + columns[option.output] if option.output else _FIRST_OPTION

        return cls(
            words=list(map(encoding.word_rows, example.tokens)),
            pieces=list(map(encoding.piece_rows, example.tokens)),
            flags=encoding.flag_matrix([token.flags for token in example.tokens]),
            topics=np.array([[topic in found for topic in topics] for found in example.topics]),
            passes=[
                NumberedPass(
                    encoding.flag_matrix(one_pass.flags),
                    [([*map(place, one.options)], [*map(place, one.right)]) for one in one_pass.choices.values()],
                    one_pass.is_idle,
                )
                for one_pass in example.passes
            ],
        )

    def with_fewer_passes(self, random: Random) -> "Numbered":
        passes = [one_pass for one_pass in self.passes if not one_pass.is_idle or random.random() < _IDLE_SHARE]
        return replace(self, passes=passes)


class Batch:
    def __init__(self, examples: Sequence[Numbered]) -> None:
        self._examples = examples
        self.flags = _padded([example.flags for example in examples]).float()
        length = self.flags.shape[1]
        self.words = _bags([example.words for example in examples], length)
        self.pieces = _bags([example.pieces for example in examples], length)
        self.passes = [one_pass for example in examples for one_pass in example.passes]
        if self.passes:
            self.pass_flags = _padded([one_pass.flags for one_pass in self.passes]).float()
            self.text_of_pass = torch.tensor([at for at, example in enumerate(examples) for _ in example.passes])

    def topic_loss(self, scores: Tensor) -> Tensor:
        labels = _padded([example.topics for example in self._examples]).float()
        return torch.nn.functional.binary_cross_entropy_with_logits(scores, labels, reduction="none").sum(-1).mean()

    def choice_losses(self, scores: Tensor) -> Tensor:
        """Returns minus the logarithm of the chance of each right answer, which several options may give."""
        fixed = torch.tensor([-torch.inf, 0]).expand(len(scores), 2)
        rows = torch.cat([fixed, scores.logsumexp(1), scores.flatten(1)], 1)
        choices = [(number, *choice) for number, one_pass in enumerate(self.passes) for choice in one_pass.choices]
        passes, options, right = zip(*choices, strict=True)
        of_pass = torch.tensor(passes)[:, None]
        return rows[of_pass, _padded(options)].logsumexp(1) - rows[of_pass, _padded(right)].logsumexp(1)


def batches(examples: Sequence[Numbered], size: int, random: Random) -> Iterator[list[Numbered]]:
    by_length = sorted(examples, key=lambda example: len(example.words) + random.uniform(0, 3))
    return (by_length[start : start + size] for start in range(0, len(by_length), size))


def _padded(sequences: Sequence[ArrayLike]) -> Tensor:
    arrays = list(map(np.asarray, sequences))
    padded = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), _NO_OPTION, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)


def _bags(texts: Sequence[Sequence[NDArray[np.intp]]], length: int) -> tuple[Tensor, Tensor]:
    """Returns all the rows, and where each token's begin, as `EmbeddingBag` takes them."""
    counts = [count for tokens in texts for count in (*map(len, tokens), *[0] * (length - len(tokens)))]
    rows = np.concatenate([rows for tokens in texts for rows in tokens])
    return torch.tensor(rows), torch.tensor(np.cumsum([0, *counts[:-1]]))
