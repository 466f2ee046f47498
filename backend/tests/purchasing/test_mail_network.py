"""The network reads a supplier's whole mail against its open lines, beside the rules."""

from itertools import islice

import numpy as np
import pytest

from leeway.purchasing.mail.network.line_flags import LineFlags
from leeway.purchasing.mail.network.lstm import WEIGHTS_FILE
from leeway.purchasing.mail.network.opinion import Opinion
from testkit.closed_questions import saying_yes
from testkit.companies import company, day, item, line
from testkit.folders import suppliers
from testkit.model_server import ModelServer
from testkit.readings import clauses_of, correct
from testkit.supplier_mail import mail, post, read, summarize
from training.network.examples import mail_example
from training.network.labelled_mails import all_labelled_mails, digest

CHATTY = "Hi Jo,\n\nWe will load PO-4471 on 16 March and it will be in your factory on 24 March.\n\nAl"


def readers_of(interpretation):
    (reading,) = interpretation.readings
    return {clause.explained_by for clause in reading.clauses} | {claim.read_by for _, claim in reading.claims()}


def test_the_weights_are_those_of_the_training_mails():
    with WEIGHTS_FILE.open("rb") as file, np.load(file) as stored:
        assert stored["digest"] == digest(), "Run `make network`."


def test_it_is_still_shown_mails_as_it_was_in_training():
    verdicts = []
    for labelled in islice(all_labelled_mails(), 60):
        lines = [subject for subject in labelled.answers if subject]
        flags = LineFlags(mail_example(labelled).tokens, lines, labelled.book.names(one.sku for one in lines))
        verdicts.append(Opinion.on(flags, labelled.written_on).chance(labelled.answers) > 0.5)
    assert sum(verdicts) >= 48, "Run `make network`."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (CHATTY, "4471 03-24"),
        ("I have taken PO-4471 off the system altogether, as agreed.", "4471 cancelled"),
        ("After sorting we have 480 good pieces, so we close PO-4471 with 480. The date stays.", "4471 480@03-10"),
    ],
)
def test_it_reads_what_the_rules_cannot(body, expected):
    interpretation = read(mail(body))
    assert (summarize(interpretation), "network" in readers_of(interpretation)) == (expected, True)


@pytest.mark.parametrize(
    "content",
    [
        mail(CHATTY.replace("4471", "4479")),
        mail(CHATTY.replace("4471", "5000")),
        mail(CHATTY + "\n\nThe weather has been kind to us all week." * 60),
        mail(CHATTY, files=[("plan.pdf", b"%PDF-1.7 \x00")]),
        mail("Hei, tilaus PO-4471 lastataan 16.3.2026 ja saapuu tehtaallenne valitettavasti vasta 24.3.2026."),
    ],
    ids=["unknown order", "another supplier's order", "long", "unread file", "another language"],
)
def test_it_leaves_alone_mail_that_is_unlike_its_training(content):
    interpretation = read(content)
    assert summarize(interpretation).endswith("ASK")
    assert "network" not in readers_of(interpretation)


def test_it_does_not_choose_between_two_orders_of_one_item():
    lines = [line(500, due, po=po, line="1") for po, due in (("PO-4471", "2026-03-10"), ("PO-4472", "2026-03-12"))]
    records = company(items=[item("BRG-1", name="Ball bearing")], suppliers=suppliers(), purchase_orders=lines)
    assert summarize(read(mail("The bearings will be one week later. Sorry!"), records=records)) == "ASK"


def test_a_strike_with_no_end_stays_with_a_person():
    body = "Our workmen are on indefinite strike from today. We are not in a position to commit any date at present."
    assert summarize(read(mail(body))) == "ASK"


def dates_waiting(desk):
    return [update["change"]["proposed"]["parts"][0]["on"] for update in desk.everything("/updates")]


def test_its_claim_can_be_corrected_and_outlasts_a_correction_of_another_clause(desk, orders):
    orders()
    desk.scan()
    entry = post(desk, mail(CHATTY))
    (claim,) = (claim for clause in clauses_of(desk, entry) for claim in clause["claims"])
    assert (claim["type"], claim["read_by"]) == ("new_date", "network")
    correct(desk, entry, "Hi Jo", [])
    assert dates_waiting(desk) == ["2026-03-24"]
    correct(desk, entry, "24 March", [{"type": "new_date", "values": {"when": ["26 March"]}}])
    assert dates_waiting(desk) == ["2026-03-26"]


def test_a_confirmation_that_only_it_understands_takes_back_an_older_slip(desk, orders):
    orders(due_on="2026-03-10")
    desk.scan()
    post(desk, mail("PO-4471 moves to 24 March."))
    assert dates_waiting(desk) == ["2026-03-24"]
    entry = post(desk, mail("Para la PO-4471 seguimos con la fecha de siempre.", sent=day(0.1)))
    assert [claim["read_by"] for clause in clauses_of(desk, entry) for claim in clause["claims"]] == ["network"]
    assert dates_waiting(desk) == []


@pytest.mark.parametrize(
    "body",
    [
        "Yesterday I tell you we must reduce PO-4471 to 400 pcs, please forget it. You get full 500 pcs on 10 March.",
        "PO-4471 will be with you on 13 March.\n\nAl\n\nP.S. The forwarder just called, he has no truck. So 16.",
        "Für die drei im Januar reklamierten Lager schreiben wir Ihnen 12,00 gut. PO-4471 läuft planmäßig.",
    ],
)
def test_what_is_taken_back_or_is_of_other_business_is_no_unmarked_change(body):
    summary = summarize(read(mail(body)))
    assert summary in ("", "4471 03-16") or summary.endswith("ASK")


@pytest.mark.parametrize("value", ["9" * 15, "$" + "9" * 15 + " billion", "99999999 working days", "0 pcs", "9999999%"])
def test_an_absurd_value_is_left_to_a_person(value):
    assert summarize(read(mail(f"PO-4471 is now {value} and we zorble it."))).endswith("ASK")


def test_its_reading_of_a_date_drops_no_closure_that_the_rules_found():
    body = "1. Vessel for PO-4471 is changed by the liner, goods will arrive your warehouse on 1 April.\n"
    interpretation = read(mail(f"{body}2. Our factory close for Songkran 11-16 April."))
    assert [fact["type"] for fact in interpretation.detail["supplier_facts"]] == ["closure"]


def test_where_it_is_less_sure_it_improves_a_marked_guess_and_leaves_it_marked(monkeypatch):
    monkeypatch.setattr("leeway.purchasing.mail.network.review._OVERRULES_THEM", 1.01)
    body = "After sorting we have 480 good pieces, so we close PO-4471 with 480. The date stays."
    assert summarize(read(mail(body))) == "4471 480@03-10; ASK"


def test_a_trouble_that_only_a_model_sees_is_dropped():
    body = "PO-4471 moves to 24 March. Please send the new drawings."
    with ModelServer() as server:
        server.answers["reader"] = saying_yes("news about", "problem", "closed or stopped")
        interpretation = read(mail(body), settings=server.settings())
    assert (summarize(interpretation), interpretation.detail["supplier_facts"]) == ("4471 03-24; ASK", [])
