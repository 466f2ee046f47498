"""Gives each word a short vector from a multilingual sentence model, so that words of like meaning count alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from leeway.extraction.classifier import feature_hash, keys_of
from leeway.extraction.words import words_of

_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WHOLE_WORD = re.compile("\u2581([a-zà-ž]{4,})")
_WORDS_OF_THE_MODEL, _SIZE, _BATCH = 25_000, 48, 512
_SPREAD, _STEP, _LIMIT = 50, 8, 120
"""The coarse step lets the file compress."""


def word_vectors(texts: Iterable[str]) -> tuple[NDArray[np.uint32], NDArray[np.int8]]:
    """Returns the hashes, in order, and the vectors of the texts' words and of the model's commonest."""
    counts = Counter(text[word.start : word.end].lower() for text in texts for word in words_of(text, 0, len(text), ()))
    vocabulary = AutoTokenizer.from_pretrained(_MODEL).get_vocab()
    of_model = [match[1] for piece in sorted(vocabulary, key=vocabulary.get) if (match := _WHOLE_WORD.fullmatch(piece))]
    spellings: dict[int, str] = {}
    for word in (*(word for word, _ in counts.most_common()), *of_model[:_WORDS_OF_THE_MODEL]):
        if len(keys := keys_of(words_of(word, 0, len(word), ()))) == 1 and "0" not in keys[0]:
            spellings.setdefault(feature_hash(keys[0]), word)
    words = [spellings[number] for number in sorted(spellings)]
    vectors = _shortened(_embedded(words), np.log([2 + counts[word] for word in words]) ** 2)
    rounded = np.round(vectors * _SIZE**0.5 * _SPREAD / _STEP) * _STEP
    return np.array(sorted(spellings), np.uint32), rounded.clip(-_LIMIT, _LIMIT).astype(np.int8)


def _embedded(words: Sequence[str]) -> NDArray[np.float64]:
    model, pieces = AutoModel.from_pretrained(_MODEL).eval(), AutoTokenizer.from_pretrained(_MODEL)(words)["input_ids"]
    by_length, vectors = defaultdict(list), np.zeros((len(words), model.config.hidden_size))
    for row, some in enumerate(pieces):
        by_length[len(some)].append(row)
    with torch.inference_mode():
        for rows in by_length.values():
            for batch in (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)):
                vectors[batch] = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state.mean(1)
    return vectors


def _shortened(vectors: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Returns the principal components, half whitened, with the commonest words counting most."""
    centred = _unit(vectors - vectors.mean(axis=0))
    variances, axes = np.linalg.eigh((centred * weights[:, None]).T @ centred)
    return _unit(centred @ axes[:, -_SIZE:] / variances[-_SIZE:] ** 0.25)


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
