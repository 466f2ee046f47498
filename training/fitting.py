"""Fits a logistic regression for each topic and group, and rounds the weights to a byte each."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import LogisticRegression

from leeway.extraction.classifier import Classifier, feature_hash, features, keys_of, length_factor, word_feature
from leeway.extraction.words import words_of
from training.labelled_text import Topics

_INVERSE_PENALTY = 5.0
_WORD_EMPHASIS = 2.0
"""Of words and their pairs, over runs of letters."""
_USUAL_RARITY = 6.0
_LEAST_MESSAGES_OF_A_WORD, _LEAST_MESSAGES_OF_A_FEATURE = 2, 3
_WEIGHT_STEP = 0.15


def fit(messages: Sequence[Mapping[str, Topics]], targets: Mapping[str, Sequence[str]]) -> Classifier:
    """Takes each message's examples, and the topics that count for each output.

    A word of only one message counts as new, which teaches what new words mean.
    """
    keys = {text: keys_of(words_of(text, 0, len(text), ())) for examples in messages for text in examples}
    word_counts = Counter(key for examples in messages for key in {key for text in examples for key in keys[text]})
    known = {key for key, count in word_counts.items() if count >= _LEAST_MESSAGES_OF_A_WORD}
    found = {text: features(run, known) for text, run in keys.items()}
    counts = Counter(name for examples in messages for name in set().union(*map(found.__getitem__, examples)))
    kept = {name for name, count in counts.items() if count >= _LEAST_MESSAGES_OF_A_FEATURE}
    by_hash = {feature_hash(name): name for name in sorted(kept.union(map(word_feature, known)))}
    names = [by_hash[number] for number in sorted(by_hash)]

    labels: dict[str, Topics] = {}
    for examples in messages:
        labels |= {text: topics | labels.get(text, frozenset()) for text, topics in examples.items()}
    matrix = _matrix([found[text] for text in labels], names)
    rarity = np.log(len(labels) / np.bincount(matrix.indices, minlength=len(names))) / _USUAL_RARITY
    emphasis = rarity * [_WORD_EMPHASIS if " " in name else 1 for name in names]
    matrix = matrix @ diags_array(emphasis)

    models = [
        LogisticRegression(C=_INVERSE_PENALTY, solver="liblinear", dual=True, tol=0.01, random_state=0).fit(
            matrix, [not topics.isdisjoint(members) for topics in labels.values()]
        )
        for members in targets.values()
    ]
    weights = np.column_stack([model.coef_[0] * emphasis for model in models])
    return Classifier(
        topics=tuple(targets),
        hashes=np.array(sorted(by_hash), np.uint32),
        weights=np.clip(np.round(weights / _WEIGHT_STEP), -127, 127).astype(np.int8),
        scale=_WEIGHT_STEP,
        bias=np.array([model.intercept_[0] for model in models], np.float32),
    )


def _matrix(examples: Sequence[set[str]], names: Sequence[str]) -> csr_array:
    columns = {name: column for column, name in enumerate(names)}
    rows = [sorted(columns[name] for name in example if name in columns) for example in examples]
    lengths = [len(row) for row in rows]
    values = np.repeat([length_factor(length) for length in lengths], lengths)
    starts = np.cumsum([0, *lengths], dtype=np.int32)
    return csr_array((values, np.concatenate(rows).astype(np.int32), starts), shape=(len(rows), len(names)))
