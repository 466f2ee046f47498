"""100 are in stock and 10 go a day, so PO-4471, due on day 5, can slip five days before it matters."""

import pytest

from testkit.companies import BACKUP, day, line
from testkit.machine import eventually
from testkit.supplier_mail import ALDER, mail, post


@pytest.fixture(autouse=True)
def healthy(orders):
    orders()


def waiting(desk):
    return desk.everything("/updates")


def accept(desk, expect=None, updates=None):
    desk.post("/updates/accept", {"updates": [update["id"] for update in updates or waiting(desk)]}, expect)


def planned(desk, po="PO-4471"):
    rows = desk.context.supply.company["purchase_orders"].filter(po=po).to_dicts()
    return [(row["quantity"] - (row["received_qty"] or 0), row["eta"] or row["due_on"]) for row in rows]


def reasons(case):
    return [reason["code"] for reason in case["gate"]["reasons"]]


@pytest.mark.parametrize("database_env", ["postgresql"], indirect=True)
def test_a_slip_is_planned_on_as_unconfirmed_and_once_accepted_outlives_a_stale_export(desk, orders):
    assert desk.proposed() == []
    assert post(desk, mail("PO 4471 will slip two weeks."))["status"] == "placed"
    (update,) = desk.everything("/updates", sku="BRG-1")
    assert [update["change"][side]["parts"][0]["on"] for side in ("current", "proposed")] == [
        "2026-03-07",
        "2026-03-21",
    ]
    assert (update["effect"]["without"]["stockout_at"], update["effect"]["accepted"]["shortage_units"]) == (None, 90)
    case = desk.only_case()
    assert case["needs_approval"]
    assert "unconfirmed_mail" in reasons(case)
    assert (update["case_id"], planned(desk)) == (case["id"], [(500, day(5))])

    desk.add_user("vera", "viewer").post("/updates/accept", {"updates": [update["id"]]}, 403)
    accept(desk)
    accept(desk, updates=[update])
    assert "unconfirmed_mail" not in reasons(desk.case(case))
    orders(line(5, 60, BACKUP, po="PO-9"))
    desk.scan()
    assert planned(desk) == [(500, day(19))]

    orders(due_on=8)
    desk.scan()
    assert (planned(desk), desk.get("/overlays")["items"]) == ([(500, day(8))], [])


@pytest.mark.long
def test_a_split_line_takes_receipts_from_its_first_part_and_can_then_be_brought_forward(desk, orders):
    post(desk, mail("We can ship 200 of the 500 on the 14th, and the rest on the 28th."))
    accept(desk)
    assert planned(desk) == [(200, day(12)), (300, day(26))]
    orders(received_qty=200)
    desk.scan()
    assert planned(desk) == [(300, day(26))]
    post(desk, mail("The balance of PO-4471 will now arrive on 20 March."))
    accept(desk)
    assert planned(desk) == [(300, day(18))]


@pytest.mark.long
def test_the_newest_mail_wins_in_whatever_order_they_come(desk, clock, orders):
    clock.advance(days=1)
    post(desk, mail("PO-4471 will come on 20 March.", sent=day(0.2)))
    (first,) = waiting(desk)
    post(desk, mail("PO-4471 needs another week.", sent=day(0.4)))
    late = post(desk, mail("PO-4471 will come on 18 March.", sent=day(0.1)))
    assert "newer mail" in late["result"]
    assert [update["change"]["proposed"]["parts"][0]["on"] for update in waiting(desk)] == ["2026-03-27"]
    accept(desk, 409, [first])
    post(desk, mail("PO-4471 is back on schedule.", sent=day(0.6)))
    assert waiting(desk) == desk.proposed() == []

    post(desk, mail("PO-4471 will come on 30 March.", sent=day(0.7)))
    orders(eta=6)
    desk.scan()
    assert waiting(desk) == []
    assert desk.get("/updates", status="decided")["total"] == 4


def test_a_strangers_mail_is_flagged_and_moves_nothing_until_a_person_accepts_it(desk):
    post(desk, mail("PO-4471 will come on 9 March."))
    post(desk, mail("We must cancel PO-4471.", sender="sales@a1der.example"))
    suppliers_update, strangers = sorted(waiting(desk), key=lambda update: update["change"]["kind"], reverse=True)
    assert suppliers_update["sender"]["flag"] is None
    assert f"sales@a1der.example is not on record for Alder Works, which has {ALDER}" in strangers["sender"]["flag"]
    assert not strangers["effect"]["planned_on"]
    assert desk.proposed() == []
    desk.post("/updates/reject", {"updates": [suppliers_update["id"]]})
    accept(desk)
    assert desk.only_case()["open_lines"] == []


def test_good_news_closes_no_case_until_it_is_accepted(desk, orders):
    orders(due_on=30)
    desk.scan()
    case = desk.only_case()
    post(desk, mail("We can deliver PO-4471 on 5 March."))
    assert not waiting(desk)[0]["effect"]["accepted"]["needs_decision"]
    assert desk.case(case)["status"] == "proposed"
    accept(desk)
    assert desk.case(case)["status"] == "resolved"


@pytest.mark.long
def test_a_new_price_holds_from_its_own_day(desk, clock):
    post(desk, mail("The price of BRG-1 will be $10.80 from 4 March."))
    accept(desk)
    for days, price in ((0, 10), (3, 10.8)):
        clock.advance(days=days)
        desk.scan()
        assert float(desk.context.supply.company["offers"].filter(role="primary")["unit_price"][0]) == price


def test_what_is_plain_is_taken_while_the_rest_waits_for_its_answer(desk, orders):
    orders(line(50, 40, po="PO-4480"))
    desk.scan()
    entry = post(desk, mail("PO-4471 slips to 9 March. PO-4480 will come on 04/05/2026."))
    assert (entry["status"], len(waiting(desk))) == ("waiting", 1)
    accept(desk)
    desk.post(f"/inbox/{entry['id']}/answer", {"answer": "2026-05-04"})
    eventually(lambda: desk.get(f"/inbox/{entry['id']}")["status"] == "placed")
    assert [(update["change"]["po"], update["change"]["proposed"]["parts"][0]["on"]) for update in waiting(desk)] == [
        ("PO-4480", "2026-05-04")
    ]


def test_each_supplier_gets_one_chaser_and_its_reply_moves_the_line(desk, orders, mailbox, clock):
    orders(line(20, -4, po="PO-4402"), line(30, -2, BACKUP, po="PO-5000"), line(9, 3, BACKUP, po="PO-5001"), due_on=-1)
    desk.scan()
    alder, birch = desk.everything("/chasers")
    assert (alder["lines"], alder["to"], birch["lines"]) == (2, ALDER, 1)
    assert "20 of BRG-1 on order PO-4402, expected by 26 February 2026" in alder["body"]
    chase = {"supplier": BACKUP, "digest": birch["digest"]}
    desk.post("/chasers/send", chase | {"digest": "stale"}, 409)
    desk.post("/chasers/send", chase)
    desk.post("/chasers/send", chase, 409)
    eventually(lambda: desk.everything("/chasers")[1]["last"]["status"] == "sent")
    (sent,) = mailbox.messages
    assert sent["Subject"] == "Overdue: order PO-5000"
    clock.advance(days=3.5)
    assert desk.everything("/chasers")[1]["due"]

    post(desk, mail("It will be with you on the 12th.", f"Re: {sent['Subject']}", birch["to"]))
    assert waiting(desk)[0]["change"]["po"] == "PO-5000"
    assert all("PO-5000" not in chaser["body"] for chaser in desk.everything("/chasers"))
