from datetime import date

import pytest

from leeway.domain.readings import Passage
from leeway.extraction.candidates import CandidateFinder
from leeway.extraction.reading import ProseReader
from leeway.supply.supplier_facts.claims import CLAIM_SET
from leeway.supply.supplier_facts.from_reading import facts_in, with_doubts
from testkit.closed_questions import saying_yes
from testkit.deliberation import runtime_for
from testkit.model_server import ModelServer

DAY = date(2026, 3, 2)


@pytest.mark.parametrize(
    ("note", "facts"),
    [
        ("They are on strike. Grim faces at the turnstiles.", [("strike", "confirmed")]),
        ("Vultures circle their headquarters.", [("insolvency", "possible")]),
        ("Creditors circle their headquarters.", [("insolvency", "confirmed")]),
        ("Vultures are not far off.", [("insolvency", "possible")]),
    ],
)
async def test_a_model_that_says_yes_to_much_adds_one_fact_at_most_and_only_where_the_rules_found_none(note, facts):
    with ModelServer() as server:
        server.answers["reader"] = saying_yes("news about", "insolvent", "closed or stopped", "limited")
        reading = await ProseReader(CLAIM_SET, [Passage(text=note)], CandidateFinder(DAY)).read(
            runtime_for(server), "N"
        )
    assert [(fact.type, fact.certainty) for fact in facts_in(reading, "Alder", DAY)] == facts
    assert reading.unexplained


async def test_a_fact_that_a_model_finds_in_words_that_it_called_harmless_stays_marked():
    with ModelServer() as server:
        server.answers["reader"] = saying_yes("running late")
        reader = ProseReader(CLAIM_SET, [Passage(text="New one is in the team vault.")], CandidateFinder(DAY))
        reading = with_doubts(await reader.read(runtime_for(server), "N"), "Alder", DAY)
    assert [fact.certainty for fact in facts_in(reading, "Alder", DAY)] == ["possible"]
    assert reading.unexplained
