"""Trains the networks and writes their weights into the package: `python -m training.network`."""

import multiprocessing
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from leeway.extraction.classifier import feature_hash
from leeway.purchasing.mail.claims import CLAIM_SET
from leeway.purchasing.mail.network.lstm import WEIGHTS_FILE, Encoding, pieces_of
from training.labelled_text import labelled_messages
from training.network.batches import Numbered
from training.network.examples import Example, mail_example, topic_example
from training.network.fitting import fit
from training.network.labelled_mails import all_labelled_mails, digest
from training.network.word_vectors import word_vectors

_NETWORKS = 2
_LEAST_TEXTS_OF_A_PIECE = 4


def main() -> None:
    mails, messages = list(all_labelled_mails()), list(labelled_messages(CLAIM_SET))
    texts = (*(f"{mail.subject}\n{mail.body}" for mail in mails), *(message.text for message in messages))
    train(list(map(mail_example, mails)), list(map(topic_example, messages)), texts)


def train(mails: Sequence[Example], by_topic: Sequence[Example], texts: Iterable[str]) -> None:
    encoding = _encoding([*mails, *by_topic], texts)
    topics = sorted({topic for example in by_topic for names in example.topics for topic in names})
    of_mails, of_topics = (
        [Numbered.of(one, encoding, topics) for one in some if one.tokens] for some in (mails, by_topic)
    )
    with ProcessPoolExecutor(_NETWORKS, multiprocessing.get_context("spawn")) as pool:
        networks = enumerate(pool.map(partial(fit, of_mails, of_topics, encoding), range(_NETWORKS)))
        weights = {f"{seed}/{name}": array for seed, arrays in networks for name, array in arrays.items()}
    tables = {name: getattr(encoding, name) for name in Encoding.__annotations__}
    np.savez_compressed(str(WEIGHTS_FILE), allow_pickle=False, digest=digest(), **tables, **weights)


def _encoding(examples: Sequence[Example], texts: Iterable[str]) -> Encoding:
    counts = Counter(name for example in examples for name in set().union(*map(pieces_of, example.tokens)))
    pieces = {feature_hash(name) for name, count in counts.items() if count >= _LEAST_TEXTS_OF_A_PIECE}
    passes = [one_pass for example in examples for one_pass in example.passes]
    flags = {name for example in examples for token in example.tokens for name in token.flags}
    flags.update(name for one_pass in passes for names in one_pass.flags for name in names)
    options = (option for one_pass in passes for choice in one_pass.choices.values() for option in choice.options)
    outputs = {option.output for option in options if option.output}
    return Encoding(*word_vectors(texts), np.array(sorted(pieces), np.uint32), sorted(flags), sorted(outputs))


if __name__ == "__main__":
    main()
