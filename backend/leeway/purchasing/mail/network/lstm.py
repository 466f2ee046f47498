"""Runs the trained networks with NumPy. `training/network/model.py` is the same network in PyTorch."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from leeway.extraction.classifier import rows_of, word_feature
from leeway.purchasing.mail.network.tokens import MailToken

Floats = NDArray[np.float32]

WEIGHTS_FILE = files(__package__) / "weights.npz"
_RUN_LETTERS = 4


@dataclass(frozen=True, eq=False)
class Encoding:
    """Numbers the words, the runs of letters, the flags and the outputs that training met."""

    word_hashes: NDArray[np.uint32]
    word_vectors: NDArray[np.int8]
    """A row for each word, which is alike for words of a like meaning in any language."""
    piece_hashes: NDArray[np.uint32]
    flags: Sequence[str]
    outputs: Sequence[str]

    def word_rows(self, token: MailToken) -> NDArray[np.intp]:
        return rows_of(self.word_hashes, token.keys)

    def piece_rows(self, token: MailToken) -> NDArray[np.intp]:
        return rows_of(self.piece_hashes, pieces_of(token))

    def knows(self, token: MailToken) -> bool:
        return len(rows_of(self.piece_hashes, map(word_feature, token.keys))) > 0

    def flag_matrix(self, flags: Sequence[Set[str]]) -> NDArray[np.bool_]:
        matrix = np.zeros((len(flags), len(self.flags)), np.bool_)
        for row, names in zip(matrix, flags, strict=True):
            row[[self._flag_columns[name] for name in names if name in self._flag_columns]] = True
        return matrix

    @cached_property
    def _flag_columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.flags)}


@dataclass(frozen=True, eq=False)
class Network:
    encoding: Encoding
    weights: Mapping[str, NDArray[np.float16]]
    """By their names in PyTorch."""

    def scores(self, tokens: Sequence[MailToken], passes: Sequence[Sequence[Set[str]]]) -> Floats:
        """Takes each token's flags in each pass. Returns the score of each output, by pass and token."""
        encoding = self.encoding
        vectors = _means(encoding.word_vectors, map(encoding.word_rows, tokens))
        pieces = _means(self.weights["pieces.weight"], map(encoding.piece_rows, tokens))
        own_flags = encoding.flag_matrix([token.flags for token in tokens])
        words = np.tanh(self._linear("words", np.concatenate([vectors / 127, pieces, own_flags], -1)))
        in_context = self._both_ways("context", words[None])[0]
        flags = np.stack([encoding.flag_matrix(flags) for flags in passes])
        states = np.maximum(
            self._linear("text", np.concatenate([in_context, words], -1)) + self._linear("line", flags), 0
        )
        for name in ("first", "second"):
            states = states + self._both_ways(name, states)
        overall = self._linear("overall", states.max(axis=1, keepdims=True))
        return self._linear("outputs", np.maximum(self._linear("local", states) + overall, 0))

    def _linear(self, name: str, inputs: NDArray[np.generic], ending: str = "") -> Floats:
        weight, bias = (self.weights[f"{name}.{part}{ending}"].astype(np.float32) for part in ("weight", "bias"))
        return np.asarray(inputs.astype(np.float32) @ weight.T + bias)

    def _both_ways(self, name: str, inputs: Floats) -> Floats:
        backwards = self._lstm(name, inputs[:, ::-1], "_l0_reverse")[:, ::-1]
        return np.concatenate([self._lstm(name, inputs, "_l0"), backwards], -1)

    def _lstm(self, name: str, inputs: Floats, ending: str) -> Floats:
        """See the equations of `torch.nn.LSTM`."""
        all_gates = self._linear(name, inputs, f"_ih{ending}") + self.weights[f"{name}.bias_hh{ending}"]
        recurrent = self.weights[f"{name}.weight_hh{ending}"].astype(np.float32).T
        hidden = cell = np.zeros((len(inputs), len(recurrent)), np.float32)
        states = []
        for from_input in all_gates.swapaxes(0, 1):
            gates = (from_input + hidden @ recurrent).reshape(len(inputs), 4, -1).swapaxes(0, 1)
            admit, keep, _, emit = (1 + np.tanh(gates / 2)) / 2
            cell = keep * cell + admit * np.tanh(gates[2])
            states.append(hidden := emit * np.tanh(cell))
        return np.stack(states, axis=1)


@cache
def load_networks() -> list[Network]:
    """Returns networks that were trained from different starts. They tend to differ on an unfamiliar mail."""
    with WEIGHTS_FILE.open("rb") as file, np.load(file) as stored:
        arrays = dict(stored)
    names = {name: arrays[name].tolist() for name in ("flags", "outputs")}
    encoding = Encoding(arrays["word_hashes"], arrays["word_vectors"], arrays["piece_hashes"], **names)
    prefixes = sorted({name[: name.index("/") + 1] for name in arrays if "/" in name})
    return [
        Network(encoding, {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)})
        for prefix in prefixes
    ]


def pieces_of(token: MailToken) -> list[str]:
    marked = [f"<{key}>" for key in token.keys if len(key) >= _RUN_LETTERS]
    runs = (word[at : at + _RUN_LETTERS] for word in marked for at in range(len(word) - _RUN_LETTERS + 1))
    return [*map(word_feature, token.keys), *runs]


def _means(table: NDArray[np.generic], rows: Iterable[NDArray[np.intp]]) -> Floats:
    return np.stack([table[some].astype(np.float32).sum(axis=0) / max(len(some), 1) for some in rows])
