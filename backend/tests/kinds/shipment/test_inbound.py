"""What a late shipment moves, what is at stake, and how its case follows the clock and the tables."""

from datetime import timedelta

import pytest

from leeway.supply import overlays
from testkit.shipments import BALTIC, HARRIER, NOW, copy_company, last_action, mail

LATE = mail(BALTIC, "IN-4729 is delayed. The new ETA is 30 March.")
TWO_LINES = "po,line,sku,supplier,quantity,unit_price,due_on\n" + (
    "PO-8801,1,CELL-5,Ostrava Sensors,200,10,2026-03-06\nPO-8801,2,PROBE-9,Ostrava Sensors,10,700,2026-03-06\n"
)
AS_ORDERED = [("CELL-5", 200, "03-06"), ("PROBE-9", 10, "03-06")]


@pytest.fixture(scope="module")
def module_desk(open_shipment_desk):
    with open_shipment_desk(with_system=False) as shipping:
        yield shipping


@pytest.fixture
def shipping(module_desk):
    copy_company(module_desk.folder)
    (module_desk.folder / "purchase_orders.csv").write_text(TWO_LINES)
    header, *rows = (shipments := module_desk.folder / "shipments.csv").read_text().splitlines()
    shipments.write_text(f"{header},sku,quantity\n" + "".join(f"{row},,\n" for row in rows))
    module_desk.reset().api.scan()
    return module_desk


def expected(shipping):
    shipping.api.context.scanner.scan()
    shipping.api.context.plan_cache.refresh()
    lines = shipping.api.context.supply.company["purchase_orders"].to_dicts()
    return sorted((line["sku"], line["quantity"], f"{line['eta'] or line['due_on']:%m-%d}") for line in lines)


def test_the_case_and_its_lines_follow_the_carriers_latest_word(shipping):
    case = shipping.case_for(LATE)
    assert expected(shipping) == [("CELL-5", 200, "03-30"), ("PROBE-9", 10, "03-30")]
    shipping.receive(mail(BALTIC, "IN-4729 is back on track for 20 March.", hours=1))
    case = shipping.settled(case)
    assert (case["recommendation"], expected(shipping)[0][2]) == ("Book delivery for Friday 20 March", "03-20")
    shipping.receive(mail("someone@elsewhere.example", "IN-4729 is back on schedule.", hours=2))
    assert expected(shipping)[0][2] == "03-20"
    shipping.receive(mail(BALTIC, "IN-4729 is back on schedule. Sorry for the delay.", hours=3))
    case = shipping.settled(case)
    assert (case["status"], case["eta"], case["moved_lines"], expected(shipping)) == (
        "resolved",
        "2026-03-06",
        [],
        AS_ORDERED,
    )
    assert (case["recommendation"], case["actions"]) == ("Nothing more to do: it is back on schedule", [])


@pytest.mark.long
def test_good_news_by_date_alone_restores_the_date_that_a_supplier_gave(shipping):
    context, key = shipping.api.context, {"po": "PO-8801", "line": "1", "sku": "CELL-5"}
    with context.store.unit_of_work("bea") as uow:
        overlays.set_overlay(uow, context.plan_cache.source(), "purchase_orders", key, "eta", NOW + timedelta(days=8))
    case = shipping.execute(shipping.case_for(LATE))
    shipping.receive(mail(BALTIC, "Revised ETA for IN-4729: 6 March.", hours=1))
    case = shipping.settled(case)
    assert (case["status"], case["proof"]["suggested_outcome"]) == ("resolved", None)
    assert expected(shipping) == [("CELL-5", 200, "03-10"), AS_ORDERED[1]]


@pytest.mark.long
def test_part_shipments_move_only_what_a_person_says_they_carry(shipping):
    shipping.edit_table("shipments", "Forwarding,PO-8802", "Forwarding,po-8801")
    first = shipping.case_for(LATE)
    assert (first["status"], expected(shipping)) == ("needs_answer", AS_ORDERED)
    for unclear in ("120", "201 of CELL-5", "5 of BOLT"):
        shipping.answer(first, unclear, expect=422)
    first = shipping.answer(first, "120 of cell-5")
    shipping.answer(shipping.case_for(mail(BALTIC, "IN-5830 is delayed to 20 March.")), "50 of CELL-5, line 2")
    cells = [("CELL-5", 30, "03-06"), ("CELL-5", 50, "03-20"), ("CELL-5", 120, "03-30")]
    assert expected(shipping) == [*cells, ("PROBE-9", 10, "03-20")]
    shipping.api.post(f"/cases/{first['id']}/dismiss", {"version": first["version"], "reason": "Sent in error"})
    assert expected(shipping)[:2] == [("CELL-5", 50, "03-20"), ("CELL-5", 150, "03-06")]
    shipping.api.post(f"/cases/{first['id']}/reopen", {"version": first["version"]})
    assert expected(shipping)[:3] == cells


@pytest.mark.long
def test_the_table_can_say_what_a_shipment_carries(shipping):
    shipping.edit_table("shipments", "US,9000,0", "US,2000,0")
    case = shipping.case_for(LATE)
    assert case["status"] == "needs_answer"
    shipping.edit_table("shipments", "US,2000,0,,", "US,2000,0,CELL-5,200")
    assert (shipping.settled(case)["status"], expected(shipping)) == (
        "proposed",
        [("CELL-5", 200, "03-30"), AS_ORDERED[1]],
    )


def test_a_supply_case_says_that_a_shipments_cargo_is_in_question(shipping):
    def concerns():
        (supply,) = shipping.api.everything("/cases", kind="disruption")
        return [reason["code"] for reason in shipping.settled(supply)["gate"]["reasons"]]

    (shipping.folder / "items.csv").write_text("sku,on_hand,daily_demand\nSCALE-2,40,\nPROBE-9,0,\nCELL-5,10,10\n")
    shipping.edit_table("shipments", "US,9000,0", "US,2000,0")
    case = shipping.case_for(LATE)
    assert "cargo_in_question" in concerns()
    shipping.answer(case, "all of PROBE-9")
    assert "cargo_in_question" not in concerns()


def test_a_customers_damage_complaint_goes_by_the_order_policy_and_a_carriers_puts_the_goods_at_stake(shipping):
    complaint = shipping.case_for(mail("buyer@corbel.example", "Shipment TS-4101 arrived damaged."))
    assert (complaint["kind"], complaint["issue_type"], complaint["status"]) == ("order", "damage", "escalated")
    report = shipping.case_for(mail(HARRIER, "TS-4102 was damaged at our depot."))
    assert [(case["at_stake"], case["needs_approval"]) for case in (complaint, report)] == [
        ("1800.00", True),
        ("2400.00", True),
    ]


def test_nobody_is_told_of_a_shipment_whose_order_number_two_customers_use(shipping):
    shipping.edit_table("customer_orders", "SO-502", "SO-501")
    case = shipping.case_for(mail(HARRIER, "TS-4101 is held by snow."))
    assert (case["record"]["customer"], last_action(case, "customer_notice")["to"]) == (None, None)


@pytest.mark.long
def test_drafts_follow_the_day_and_the_address_and_outlast_the_shipments_row(shipping):
    case = shipping.case_for(mail(HARRIER, "Delivery of TS-4101 failed: nobody was at home."))
    shipping.api.context.store.clock.now += timedelta(days=2)
    shipping.api.execute(case, expect=409)
    shipping.edit_table("customer_orders", "buyer@corbel", "goods@corbel")
    case = shipping.settled(case)
    notice = last_action(case, "customer_notice")
    assert (notice["to"], "Thursday 5 March" in notice["body"]) == ("goods@corbel.example", True)

    shipping.edit_table("shipments", "TS-4101,", "TS-9999,")
    gone = shipping.settled(case)
    assert (gone["status"], gone["version"]) == ("proposed", case["version"])
    assert gone["no_data"] == "No data since 4 March 2026: TS-4101 is not in the shipments table."
    shipping.edit_table("shipments", "TS-9999,", "TS-4101,")
    assert (shipping.settled(case)["no_data"], shipping.execute(case)["status"]) == (None, "watching")
    assert shipping.mailbox.recipients == [[HARRIER], ["goods@corbel.example"]]
