"""Trains the classifiers and writes their weights into the package: `python -m training [CLAIM_SET...]`."""

import argparse

import numpy as np

from leeway.extraction.claim_sets import ClaimSet, TopicSettings
from leeway.extraction.classifier import Unit, weights_file
from leeway.extraction.review.known_claim_sets import known_claim_sets
from training.fitting import fit
from training.labelled_text import digest, labelled_messages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CLAIM_SET", help="all, if none is named")
    names = parser.parse_args().names
    for name, claim_set in known_claim_sets().items():
        if claim_set.classifier and (name in names or not names):
            for unit in claim_set.classifier.units:
                _train(claim_set, claim_set.classifier, unit)


def _train(claim_set: ClaimSet, settings: TopicSettings, unit: Unit) -> None:
    messages = [message.examples(claim_set, unit) for message in labelled_messages(claim_set)]
    topics = sorted({topic for examples in messages for topics in examples.values() for topic in topics})
    targets = {topic: (topic,) for topic in topics} | dict(settings.groups)
    if unit == "text" and not settings.reads_whole_text:
        targets = {name: targets[name] for name in settings.whole_text_below}
    classifier, path = fit(messages, targets), str(weights_file(claim_set.packages[-1], unit))
    np.savez_compressed(path, digest=digest(claim_set), **vars(classifier))
    print(f"{len(messages):,} lines gave {len(classifier.hashes):,} features in {path}")


if __name__ == "__main__":
    main()
