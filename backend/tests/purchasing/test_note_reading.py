"""The facts that the rules read in a note, written on Monday 2 March 2026 about Alder Works."""

import pytest

from leeway.domain.readings import Passage
from leeway.supply.supplier_facts.claims import NoteReaders
from leeway.supply.supplier_facts.from_reading import facts_in
from leeway.supply.supplier_facts.sources import OwnText, facts_of, read_text
from testkit.companies import BACKUP, NOW, PRIMARY
from testkit.supplier_mail import COMPANY

READERS = NoteReaders(COMPANY)


def read(text):
    note = read_text(OwnText(PRIMARY, "note", text, NOW, None), READERS, NOW, "")
    return note, [fact for fact in facts_of(note, COMPANY) if fact.certainty != "past"]


def summary(fact):
    """Returns a fact as `strike? 03-09..03-13`, with any figure and records after it. ? marks a possible one."""
    days = "..".join(f"{day:%m-%d}" if day else "" for day in (fact.first_day, fact.last_day))
    figure = fact.units or fact.days or fact.percent
    parts = (fact.type + "?" * (fact.certainty == "possible"), days.removesuffix(".."), figure and f"{figure:g}")
    return " ".join(filter(None, (*parts, *fact.orders, *fact.skus, *fact.ends)))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("The foundry is shutting from Monday 6 April and they restart on Monday 20 April.", "closure 04-06..04-19"),
        ("Plant closed between 3 April and 10 April for Easter.", "closure 04-03..04-10"),
        ("Two-week shutdown starting 16 March.", "closure 03-16..03-29"),
        ("Closed 3-10 April. Shutdown 3-14 August.", "closure 04-03..04-10; closure 08-03..08-14"),
        ("Dockers walked out on Friday. No end in sight.", "strike 02-27"),
        ("They've been on strike for three weeks now.", "strike"),
        ("There is a strike, so expect delays. The plant is shut until 13 March.", "strike ..03-13"),
        ("Workers will strike on 12 March. Our stock lasts until 30 March.", "strike 03-12..03-12"),
        ("The strike is not over.", "strike"),
        ("Shipments are on hold until the strike is over.", "strike"),
        ("Union is balloting; a walkout is possible from 23 March.", "strike? 03-23"),
        ("They are insolvent. Only gossip.", "insolvency?"),
        ("The strike is over, but SEAL-40 is on quality hold.", "recovery strike; quality_hold SEAL-40"),
        ("From 1 April BRG-1 is on allocation. We get no more than 50 BRG-1 a month.", "capacity_cap 04-01 50 BRG-1"),
        ("Strike's over.", "recovery strike"),
        ("The bank has pulled the plug.", "insolvency"),
        ("Production resumes on 9 March.", "recovery 03-09"),
        ("Added to the sanctions list. Do not place any orders.", "ban"),
        ("We are limited to 250 housings a week for the next 6 weeks.", "capacity_cap ..04-12 250"),
        ("We are limited to 5 pallets a week.", "capacity_cap"),
        ("Lead time has gone from 4 weeks to 7 weeks.", "delay 21"),
        ("PO-4471 is 10 days late.", "delay 10 PO-4471"),
        ("Confirmed a 4.5% increase effective 1 May.", "price_rise 05-01 4.5"),
        ("Wegen eines Brandes steht die Fertigung bis auf Weiteres still.", "closure"),
        ("Alle Chargen gesperrt. Freigabe am 18. März.", "quality_hold ..03-17"),
        ("L'usine sera fermée du 13 au 24 avril inclus.", "closure 04-13..04-24"),
        ("Han presentado concurso de acreedores.", "insolvency"),
        ("Lotti bloccati dalla qualità per cricche.", "quality_hold"),
        ("Prijzen gaan per 1 april met 4% omhoog.", "price_rise 04-01 4"),
        ("Zakład wstrzymał produkcję do 20 marca z powodu awarii.", "closure ..03-20"),
        ("4月29日から5月6日まで工場は休業となります。", "closure 04-29..05-06"),
        ("Filed Ch. 11 on Friday.", "insolvency 02-27"),
        ("Placés en redressement judiciaire jeudi.", "insolvency 02-26"),
        ("They can't make payroll.", "insolvency?"),
        ("They can't make payroll, and have filed for bankruptcy.", "insolvency"),
        ("Staff walked out until 11 March.", "strike ..03-11"),
        ("Załoga strajkuje do odwołania.", "strike"),
        ("Przestój produkcji do 18 marca.", "closure ..03-18"),
        ("Nothing going out before 20 March.", "closure ..03-19"),
        ("Stocktake 30-31 March, no despatches.", "closure 03-30..03-31"),
        ("Red-tagged until the 8D is done.", "quality_hold"),
        ("Hausse de 5 % au 1er avril.", "price_rise 04-01 5"),
        ("Levertijd loopt 2 weken uit.", "delay 14"),
    ],
)
def test_a_note_gives_its_facts(text, facts):
    assert "; ".join(map(summary, read(text)[1])) == facts


@pytest.mark.parametrize(
    "text",
    [
        "No strike.",
        "Closed from 2 February until 6 February.",
        "Reliable and always on time.",
        "New contact is Priya Nair.",
    ],
)
def test_a_harmless_note_does_not_wait(text):
    note, facts = read(text)
    assert not facts
    assert not note.is_unread


@pytest.mark.parametrize(
    "text",
    [
        "Their competitor is on strike.",
        "Birch Supply is on strike.",
        "There was a strike last year.",
        "There is a strike, but we are not affected.",
        "Until 20 March.",
        "On-time rate up 5%.",
        "They make our strike plates.",
        "One furnace is down.",
        "Rumour of fraud.",
        "They are busy after the strike.",
        "They cite the force majeure clause.",
        "Early layoffs.",
        "Sanctions screening passed, no hits.",
        "Do not use the old fax number.",
        "Their portal administrators reset my password.",
        "They bought the tooling of a bankrupt foundry.",
        "They have a contingency plan for strikes.",
        "Quality manager will hold a review on 12 March.",
        "We usually order only 500 a month.",
        "Capacity increased to 900 a week.",
        "We delayed our order by 2 weeks.",
        "Surcharge of 4% has been dropped.",
        "Preise um 3 % gesenkt ab 1. April.",
        "Pedido fechado com a fábrica.",
    ],
)
def test_words_that_lead_to_no_fact_are_left_for_a_person(text):
    note, facts = read(text)
    assert not facts
    assert note.is_unread


@pytest.mark.parametrize(
    ("text", "per"),
    [
        ("Limited to 400 a week until the end of the month.", "week"),
        ("Cupo de 500 uds al mes.", "month"),
        ("每周最多供应2000件。", "week"),
        ("Limited to 400 per order.", None),
    ],
)
def test_a_cap_has_its_period(text, per):
    assert [fact.per for fact in read(text)[1]] == [per]


def test_each_fact_in_a_news_item_is_about_the_supplier_named_last():
    text = "There is a strike, says Alder. Birch Supply has other worries. They are insolvent."
    reading = READERS.reader([Passage(text=text)], NOW.date()).by_rules()
    facts = facts_in(reading, None, NOW.date())
    assert [(fact.supplier, fact.type) for fact in facts] == [(PRIMARY, "strike"), (BACKUP, "insolvency")]
