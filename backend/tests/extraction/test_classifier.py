import numpy as np
import pytest

from leeway.extraction.classifier import load_classifier, weights_file
from leeway.extraction.review.known_claim_sets import known_claim_sets
from training.labelled_text import digest, labelled_messages

CLAIM_SETS = {name: claim_set for name, claim_set in known_claim_sets().items() if claim_set.classifier}
COMPLAINTS = load_classifier("leeway.kinds.order", "clause")


@pytest.mark.parametrize("name", CLAIM_SETS)
def test_the_weights_are_those_of_the_training_text_and_know_each_topic_that_is_used(name):
    claim_set = CLAIM_SETS[name]
    package, settings = claim_set.packages[-1], claim_set.classifier
    for unit in settings.units:
        with np.load(weights_file(package, unit)) as stored:
            assert stored["digest"] == digest(claim_set), "Run `make classifiers`."
    used = {claim.topics[0] for claim in claim_set.claims.values() if claim.made_above or claim.doubted_below}
    assert {*used, *settings.watched, *settings.watched_without_news} <= set(load_classifier(package, "clause").topics)


def test_a_label_covers_the_clauses_that_its_words_overlap():
    complaints = CLAIM_SETS["complaint"]
    message = next(message for message in labelled_messages(complaints) if "calves are down this" in message.text)
    examples = message.examples(complaints, "clause")
    assert (examples["Hello"], examples["and three more calves are down this morning."]) == (set(), {"harm"})
    assert message.examples(complaints, "text") == {message.text: {"late", "harm"}}


def test_many_harmless_words_do_not_outweigh_a_few_that_matter():
    polite = "thanks so much for your help with this and have a lovely weekend " * 3
    assert COMPLAINTS.chances(polite)["serious"] < 0.3
    assert COMPLAINTS.chances(f"{polite}the motor caught fire in our shop {polite}")["serious"] > 0.5


@pytest.mark.parametrize(
    "text", ["Двигатель взорвался и обжёг рабочего", "Pumppu räjähti ja poltti työntekijän", "!!!"]
)
def test_the_words_of_another_language_are_new_to_it(text):
    assert COMPLAINTS.new_share(text) > 0.5


def test_a_name_is_no_new_word():
    assert COMPLAINTS.new_share("thanks for the call from Zbyszek Oyelaran") == 0
