"""Gives the chance that a clause speaks of each topic, by logistic regression on its words and their letters.

The weights are in the package, and `python -m training` makes them from labelled text.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import pairwise
from typing import Literal
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from leeway.extraction.words import Word, words_of

Unit = Literal["clause", "text"]
"""What a classifier was trained on."""

_LETTER_RUNS = (3, 4, 5)
_MOST_NEW_WORDS_COUNTED = 4
_HALF_WINDOW_WORDS = 4
_SMOOTHING_FEATURES = 5


@dataclass(frozen=True, eq=False)
class Classifier:
    topics: tuple[str, ...]
    hashes: NDArray[np.uint32]
    """Of the features, in order."""
    weights: NDArray[np.int8]
    """A row for each feature and a column for each topic, in units of `scale`."""
    scale: float
    bias: NDArray[np.float32]

    def chances(self, clause: str) -> dict[str, float]:
        """Returns each topic's highest chance in the clause or any eight words of it, so that none is diluted."""
        words = words_of(clause, 0, len(clause), ())
        keys = keys_of(words)
        return self._highest((keys, *(keys[first:end] for first, end in _windows(words))), self._known(keys))

    def new_share(self, clause: str) -> float:
        """Returns the share of its words that training never met. One with a capital in mid-clause is a name."""
        words = words_of(clause, 0, len(clause), ())
        keys = keys_of([*words[:1], *(word for word in words[1:] if not clause[word.start : word.end].istitle())])
        known = self._known(keys)
        return sum(key not in known for key in keys) / len(keys) if keys else 1

    def overall(self, text: str) -> dict[str, float]:
        """Returns each topic's chance in the text as a whole."""
        keys = keys_of(words_of(text, 0, len(text), ()))
        return self._highest([keys], self._known(keys))

    def _known(self, keys: Iterable[str]) -> set[str]:
        return {key for key in set(keys) if len(rows_of(self.hashes, [word_feature(key)]))}

    def _highest(self, runs: Iterable[Sequence[str]], known: Container[str]) -> dict[str, float]:
        found = (rows_of(self.hashes, features(keys, known)) for keys in runs)
        sums = [self.weights[rows].sum(axis=0) * length_factor(len(rows)) for rows in found]
        scores = np.max(sums, axis=0) * self.scale + self.bias
        return dict(zip(self.topics, ((1 + np.tanh(scores / 2)) / 2).tolist(), strict=True))


def weights_file(package: str, unit: Unit) -> Traversable:
    return files(package) / f"{unit}_weights.npz"


@cache
def load_classifier(package: str, unit: Unit) -> Classifier:
    with weights_file(package, unit).open("rb") as file, np.load(file) as stored:
        topics = tuple(stored["topics"].tolist())
        return Classifier(topics, stored["hashes"], stored["weights"], float(stored["scale"]), stored["bias"])


def keys_of(words: Sequence[Word]) -> list[str]:
    """Returns the words in lower case, with every number alike."""
    return [re.sub(r"\d+", "0", word.key) for word in words]


def features(keys: Sequence[str], known: Container[str]) -> set[str]:
    """Returns the words, their pairs and runs of letters, and how many words are new. A run has no space in it."""
    new_words = min(sum(key not in known for key in keys), _MOST_NEW_WORDS_COUNTED)
    return {
        *map(word_feature, keys),
        *map(" ".join, pairwise(("^", *keys, "$"))),
        *(run for key in keys for run in _letter_runs(key)),
        *(f"# {count}" for count in range(new_words)),
    }


def word_feature(key: str) -> str:
    return f" {key}"


def feature_hash(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def rows_of(hashes: NDArray[np.uint32], names: Iterable[str]) -> NDArray[np.intp]:
    """Returns where the features' hashes stand among those sorted ones, leaving out any that are not there."""
    wanted = np.fromiter(map(feature_hash, names), np.uint32)
    rows = np.searchsorted(hashes, wanted) % len(hashes)
    return np.extract(hashes[rows] == wanted, rows)


def length_factor(feature_count: int) -> float:
    return float((feature_count + _SMOOTHING_FEATURES) ** -0.5)


@lru_cache(maxsize=20_000)
def _letter_runs(key: str) -> tuple[str, ...]:
    marked = f"<{key}>" if len(key) > 2 else ""
    return tuple(marked[at : at + length] for length in _LETTER_RUNS for at in range(len(marked) - length + 1))


def _windows(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Yields the bounds of runs of about eight words, each of which overlaps half of the next."""
    cuts, size = [0], 0.0
    for position, word in enumerate(words):
        if size >= _HALF_WINDOW_WORDS and len(words) - position > 2:
            cuts, size = [*cuts, position], 0.0
        size += word.size
    if len(cuts) > 2:
        yield from zip(cuts, (*cuts[2:], len(words)), strict=False)
