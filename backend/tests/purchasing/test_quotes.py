"""The item runs out on day 10 and its 500 are due on day 30, so 200 must be bridged. The backup lists them at 12."""

import csv

import pytest

from testkit.companies import BACKUP, PRIMARY, customer_order, line
from testkit.folders import write_table
from testkit.in_process import running_desk
from testkit.quotes import award, of_purpose, on_order, quotes, type_in
from testkit.supplier_mail import BIRCH, mail, post


@pytest.fixture(autouse=True)
def short(orders):
    orders(due_on=30)


@pytest.mark.parametrize("database_env", ["postgresql"], indirect=True)
def test_a_reply_reprices_the_case_and_its_award_is_supply_once_until_the_erp_has_the_line(
    folder, clock, mailbox, database_env, orders, tmp_path
):
    (erp := tmp_path / "erp").mkdir()
    with running_desk(folder, clock, mailbox.env | database_env | {"REQUISITION_FOLDER": erp}) as desk:
        case = desk.only_case()
        desk.executed(case, of_purpose(case, "rfq"))
        (rfq,) = mailbox.messages
        reply = mail("We can do 300 at $11.25 each, with you by 6 March.", "Hi", BIRCH, In_Reply_To=rfq["Message-ID"])
        assert post(desk, reply)["case_id"] == case["id"]
        case = desk.when(case, "proposed")
        assert (case["orders"][0]["unit_price"], case["orders"][0]["arrives_on"][:10]) == ("11.25", "2026-03-06")
        assert [action["status"] for action in of_purpose(case, "rfq")] == ["sent"]
        assert case["needs_approval"]

        (quote,) = quotes(desk, case)["quotes"]
        award(desk, case, (quote, 301), expect=422)
        case = award(desk, case, (quote, 200))
        assert (case["spend"], case["needs_approval"], on_order(desk)) == ("2250.00", False, [])
        desk.execute(case, of_purpose(case, "award"), expect=422)
        desk.executed(case)
        desk.execute(case)
        (file,) = erp.iterdir()
        (row,) = csv.DictReader(file.read_text().splitlines())
        assert [row[name] for name in ("supplier", "quantity", "unit_price", "due_on")] == [
            *(BACKUP, "200", "11.25", "2026-03-06")
        ]
        assert desk.send("GET", f"/awards/{row['requisition']}/requisition.csv").content == file.read_bytes()
        assert "200 of BRG-1 (Ball bearing) at $11.25 each" in mailbox.messages[1].get_content()
        desk.scan()
        assert (on_order(desk), desk.case(case)["status"]) == ([200], "watching")
        award(desk, desk.case(case), (quote, 100), expect=409)

        orders(line(200, 4, BACKUP, po="PO-5000"), due_on=30)
        desk.scan()
        assert (on_order(desk), quotes(desk, case)["awards"][0]["po"]) == ([200], "PO-5000")
        assert desk.case(case)["status"] == "resolved"


@pytest.mark.long
def test_a_typed_quote_closes_a_gap_and_its_award_to_a_little_known_supplier_needs_a_manager(desk):
    case, buyer = desk.only_case(), desk.add_user("ben", "buyer")
    assert "lead time" in type_in(buyer, case, "Cedar", 422, unit_price="9")["detail"]
    assert "EUR" in type_in(buyer, case, BACKUP, 422, unit_price="9", currency="EUR")["detail"]
    type_in(buyer, case, "birch supply", unit_price="14")
    birch = type_in(buyer, case, unit_price="13")
    cedar = type_in(buyer, case, "Cedar", unit_price="10.5", lead_time_days=1, quantity=120, fee="40")
    case = desk.when(case, "proposed")
    assert of_purpose(case, "rfq") == []
    compared = quotes(desk, case)["quotes"]
    assert [(quote["supplier"], quote["status"]) for quote in compared] == [
        *((BACKUP, "open"), ("Cedar", "open"), (BACKUP, "superseded"))
    ]
    assert compared[1]["uncertainty"]["gaps"] == ["No quality history", "No delivery record"]
    assert compared[1]["option"]["uncovered_units"] == 80

    case = award(buyer, case, (cedar, 120), (birch, 80))
    assert case["spend"] == "2340.00"
    buyer.execute(case, expect=403)
    assert quotes(desk, case)["awards"] == []
    desk.executed(case, of_purpose(case, "requisition"))
    first, _ = quotes(desk, case)["awards"]
    desk.post(f"/awards/{first['id']}/withdraw")
    assert desk.when(case, "proposed")["shortage_units"] == first["requisition"]["quantity"]


def test_a_strangers_quote_counts_only_once_confirmed_and_a_refusal_takes_the_supplier_out(desk, mailbox):
    case = desk.only_case()
    desk.executed(case, of_purpose(case, "rfq"))
    (rfq,) = mailbox.messages
    subject, answering = f"Re: {rfq['Subject']}", {"In_Reply_To": rfq["Message-ID"]}
    post(desk, mail("Our price is $9.00 each.", subject, "kim@elsewhere.example", **answering))
    (quote,) = quotes(desk, case)["quotes"]
    assert (quote["standing"], desk.case(case)["status"]) == (False, "watching")
    award(desk, case, (quote, 200), expect=409)
    desk.post(f"/cases/{case['id']}/quotes/{quote['id']}/confirm")
    assert desk.when(case, "proposed")["orders"][0]["unit_price"] == "9.00"

    post(desk, mail("Sorry, we are unable to quote.", subject, BIRCH, **answering))
    assert BACKUP not in [order["supplier"] for order in desk.when(case, "proposed")["orders"]]


def test_the_usual_suppliers_rush_quote_is_awarded_on_its_own_terms(desk):
    case = desk.only_case()
    quote = type_in(desk, case, PRIMARY, unit_price="11", arrives_on="2026-03-08")
    (order,) = award(desk, desk.when(case, "proposed"), (quote, 200))["orders"]
    assert (order["unit_price"], order["arrives_on"][:10]) == ("11.00", "2026-03-08")


@pytest.mark.long
def test_only_a_customer_whom_the_plan_leaves_late_gets_a_notice_and_only_once(desk, folder):
    write_table(
        folder,
        "customer_orders",
        [
            customer_order(150, 1, "SO-1", customer="Acme", email="buy@acme.example", tier="GOLD"),
            customer_order(50, 20, "SO-2", customer="Zenith", email="buy@zenith.example"),
        ],
    )
    desk.scan()
    case = desk.only_case()
    (notice,) = of_purpose(case, "late_notice")
    assert (notice["to"], notice["subject"]) == ("buy@acme.example", "Your order SO-1 will be late")
    assert "due on 3 March 2026. We now expect to have it ready by 5 March 2026." in notice["body"]
    assert not any(name in notice["body"] for name in (PRIMARY, BACKUP, "Zenith"))
    desk.executed(case)
    type_in(desk, case, unit_price="11")
    assert [notice["status"] for notice in of_purpose(desk.when(case, "proposed"), "late_notice")] == ["sent"]


@pytest.mark.long
def test_each_line_of_the_erp_ends_one_award_and_no_other_order_ends_any(desk, orders):
    older = line(60, 50, BACKUP, po="PO-OLD")
    orders(older, due_on=30)
    desk.scan()
    case = desk.only_case()
    for _ in range(2):
        quote = type_in(desk, case, unit_price="11")
        case = award(desk, desk.when(case, "proposed"), (quote, 80))
        desk.executed(case, of_purpose(case, "requisition"))
    unrelated, first = line(500, 90, PRIMARY, po="PO-NEXT"), line(80, 4, BACKUP, po="PO-5000")
    for lines, ordered_as in (
        ([older, unrelated], [None, None]),
        ([older, unrelated, first], [None, "PO-5000"]),
        ([older | {"quantity": 140}, unrelated, first], ["PO-5000", "PO-OLD"]),
    ):
        orders(*lines, due_on=30)
        desk.scan()
        assert sorted((listed["po"] for listed in quotes(desk, case)["awards"]), key=lambda po: po or "") == ordered_as
        assert sum(on_order(desk)) == 220


@pytest.mark.long
def test_a_quote_goes_to_the_spelling_with_an_address_and_an_unsent_note_lapses_with_its_day(desk, orders, clock):
    orders(line(5, -50, BACKUP.upper(), po="OLD", received_qty=5, received_on=-50, unit_price=10), due_on=30)
    desk.scan()
    case = desk.only_case()
    quote = type_in(desk, case, BACKUP.upper(), unit_price="11", lead_time_days=1)
    case = award(desk, desk.only_case(), (quote, 200))
    assert [note["to"] for note in of_purpose(desk.executed(case, of_purpose(case, "requisition")), "award")] == [BIRCH]
    clock.advance(days=2)
    desk.scan()
    assert of_purpose(desk.case(case), "award") == []
