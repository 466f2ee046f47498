"""A case resolves only on evidence. What goes missing is named, and its last figures stand in for it."""

from datetime import timedelta

import pytest

from leeway.kinds.disruption.scan.feed_lookup import FeedLookup
from leeway.kinds.disruption.scan.last_seen import LastSeen, feed_rows
from leeway.kinds.disruption.scan.missing_data import fill_gaps
from leeway.planning.assess import assess
from leeway.planning.catalogue import build_catalogue
from leeway.planning.policy import PlanningPolicy
from leeway.planning.screen import screen
from leeway.planning.situation_builder import build_situations
from testkit.companies import NOW, PRIMARY, SKU, backup, company, customer_order, item, line, primary
from testkit.folders import order_lines, stock, write_table
from testkit.machine import on_postgresql_first

LATER = NOW + timedelta(hours=1)
PUMP = item("PUMP", 0, daily_demand=2)
PRICES = [{"sku": SKU, "date": -days, "price": 10 if days else 20} for days in range(30, -1, -1)]
USUAL = {
    "items": [item(on_hand=100, daily_demand=10, unit_cost=10)],
    "offers": [primary(), backup()],
    "purchase_orders": [line(500, 30)],
}
NO_USE = {"items": [item(on_hand=100, daily_demand=0, unit_cost=10), PUMP], "purchase_orders": []}
IN_PUMPS = {**NO_USE, "bom": [{"parent": "PUMP", "component": SKU, "quantity": 5}]}


def situation_in(firm, now):
    catalogue = build_catalogue(firm, PlanningPolicy(), now)
    return next(iter(build_situations(catalogue, screen(catalogue).filter(sku=SKU)).values()), None)


def filled(before, after, *, is_case=False):
    old, new = company(**USUAL | before), company(**USUAL | before | after)
    previous = situation_in(old, NOW)
    seen = LastSeen(rows=feed_rows(previous, FeedLookup(old, [SKU])))
    once = fill_gaps(previous, situation_in(new, LATER), seen, FeedLookup(new, [SKU]), LATER, is_case=is_case)
    twice = fill_gaps(
        once.situation, situation_in(new, LATER), once.seen, FeedLookup(new, [SKU]), LATER, is_case=is_case
    )
    assert twice == once
    return previous, once.situation, [gap.what for gap in once.seen.gaps]


@pytest.mark.parametrize(
    ("before", "after", "missing"),
    [
        ({}, {"items": [PUMP]}, SKU),
        ({}, {"items": [item(on_hand=100, unit_cost=10)]}, "its daily demand"),
        ({}, {"purchase_orders": []}, "order PO-1"),
        ({"purchase_orders": [line(500, 5, eta=30)]}, {"purchase_orders": [line(500, 5)]}, "the ETA of order PO-1"),
        ({"suppliers": [{"supplier": PRIMARY, "status": "down"}]}, {"suppliers": []}, f"the supplier {PRIMARY}"),
        ({**NO_USE, "customer_orders": [customer_order(300, 5)]}, {"customer_orders": []}, "customer order SO-1"),
        (IN_PUMPS, {"bom": []}, "the bill of materials of PUMP"),
        (IN_PUMPS, {"items": [NO_USE["items"][0], item("PUMP", 0)]}, "the demand for PUMP"),
        ({**NO_USE, "prices": PRICES}, {"prices": PRICES[:-1]}, "its market price"),
    ],
)
def test_what_goes_missing_is_named_and_the_case_is_priced_as_before(before, after, missing):
    previous, situation, gaps = filled(before, after)
    assert gaps == [missing]
    was, now = assess(previous), assess(situation)
    assert (now.signals, now.recommended.action) == (was.signals, was.recommended.action)
    assert now.shortage_units == pytest.approx(was.shortage_units, abs=1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"items": [item(on_hand=100, daily_demand=0, unit_cost=10)]}),
        ({}, {"purchase_orders": [line(500, 30, status="cancelled")]}),
        ({}, {"purchase_orders": [line(500, 8, po="PO-2")]}),
        ({}, {"purchase_orders": [], "items": [item(on_hand=590, daily_demand=10, unit_cost=10)]}),
        ({"purchase_orders": [line(500, 5, eta=30)]}, {"purchase_orders": [line(500, 6)]}),
        (
            {"customer_orders": [customer_order(60, 0)]},
            {"customer_orders": [], "items": [item(on_hand=40, daily_demand=10, unit_cost=10)]},
        ),
    ],
)
@pytest.mark.long
def test_a_statement_or_a_movement_of_stock_that_fits_leaves_nothing_missing(before, after):
    assert filled(before, after)[2] == []


@pytest.mark.parametrize(
    ("ordered", "sold", "on_hand", "missing"),
    [
        ((107, 0), (90, 0), 117, []),
        ((7, 0), (60, 0), 47, []),
        ((90, 0), (90, 0), 99, []),
        ((500, 30), (300, 0), 300, []),
        ((500, 30), (60, 0), 40, ["order PO-1"]),
        ((60, 0), (300, 20), 160, ["customer order SO-1"]),
        ((400, 30), (300, 20), 99, ["order PO-1", "customer order SO-1"]),
        ((90, 0), (90, 0), 100, []),
        ((90, 0), (70, 0), 100, ["order PO-1", "customer order SO-1"]),
    ],
)
@pytest.mark.long
def test_a_receipt_and_a_shipment_between_two_counts_are_judged_together(ordered, sold, on_hand, missing):
    before = {"purchase_orders": [line(*ordered)], "customer_orders": [customer_order(*sold)]}
    items = [item(on_hand=on_hand, daily_demand=10, unit_cost=10)]
    assert filled(before, {"purchase_orders": [], "customer_orders": [], "items": items})[2] == missing


@pytest.mark.parametrize(
    ("due", "pumps_left", "bearings_left", "is_missing"),
    [(0, 0, 100, False), (0, 30, 80, False), (9, 0, 100, False), (0, 30, 100, True), (9, 29, 99, True)],
)
def test_a_products_order_has_shipped_if_its_stock_or_its_components_fell(due, pumps_left, bearings_left, is_missing):
    def counted(bearings, pumps):
        return [item(on_hand=bearings, daily_demand=0, unit_cost=10), item("PUMP", pumps, daily_demand=0)]

    before = {**IN_PUMPS, "items": counted(100, 30), "customer_orders": [customer_order(60, due, sku="PUMP")]}
    gaps = filled(before, {"customer_orders": [], "items": counted(bearings_left, pumps_left)})[2]
    assert gaps == (["customer order SO-1"] if is_missing else [])


def test_a_receipt_is_seen_through_a_build_and_through_the_use_of_an_item_that_is_out():
    build = {"order": "WO-1", "sku": "PUMP", "quantity": 10, "due_on": 0}
    pumps = item("PUMP", 0, daily_demand=0)
    before = {**IN_PUMPS, "items": [NO_USE["items"][0], pumps], "purchase_orders": [line(20, 0)]}
    after = {"items": [item(on_hand=70, daily_demand=0, unit_cost=10), pumps], "purchase_orders": []}
    assert filled(before | {"production_orders": [build]}, after | {"production_orders": []})[2] == []

    out = {"items": [item(on_hand=0, daily_demand=10, unit_cost=10)], "customer_orders": [customer_order(55, 0)]}
    gone = {"purchase_orders": [], "customer_orders": []}
    assert filled(out | {"purchase_orders": [line(60, 0)]}, gone)[2] == []
    assert filled(out | {"purchase_orders": [line(90, 0)]}, gone)[2] == ["order PO-1", "customer order SO-1"]


def test_a_small_rise_is_no_receipt_and_a_small_order_that_left_the_book_is_let_go():
    after = {"purchase_orders": [], "items": [item(on_hand=101, daily_demand=10, unit_cost=10)]}
    assert filled({}, after, is_case=True)[2] == ["order PO-1"]
    assert filled({"customer_orders": [customer_order(2, 20)]}, {"customer_orders": []}, is_case=True)[2] == []


@on_postgresql_first
def test_a_case_outlasts_its_missing_item_and_no_request_goes_twice(desk, folder, clock, mailbox):
    case = desk.executed(desk.only_case())
    for rows in ([item("OTHER", 5)], stock(daily_demand=None)):
        clock.advance(days=1)
        write_table(folder, "items", rows)
        desk.scan()
        for feed in desk.get("/dashboard")["feeds"]:
            if feed["state"] == "held":
                desk.post("/feeds/release", {"name": f"{feed['name']}/{feed['table']}"})
        now = desk.case(case)
        assert now["no_data"].startswith("No data since 2 March 2026 on ")
        assert (now["status"], now["daily_demand"], now["needs_approval"]) == ("watching", 10, True)
    write_table(folder, "items", stock(on_hand=80))
    desk.scan()
    (now,) = desk.everything("/cases")
    assert (now["id"], now["status"], now["no_data"], len(mailbox.messages)) == (case["id"], "watching", None, 1)


@pytest.mark.long
def test_a_manager_can_say_that_what_is_missing_has_gone(desk, folder):
    case = desk.only_case()
    accept = f"/cases/{case['id']}/accept-missing-data"
    desk.post(accept, {"version": 1}, expect=409)
    write_table(folder, "purchase_orders", order_lines()[1:])
    desk.scan()
    now = desk.only_case()
    assert ("order PO-BRG-1" in now["no_data"], now["orders"]) == (True, case["orders"])
    desk.add_user("bo", "buyer").post(accept, {"version": now["version"]}, expect=403)
    desk.post(accept, {"version": now["version"]})
    now = desk.only_case()
    assert (now["no_data"], now["open_lines"]) == (None, [])

    write_table(folder, "items", [item("OTHER", 5, name="Other", daily_demand=0, shortage_cost=1)])
    desk.scan()
    desk.post(accept, {"version": desk.only_case()["version"]})
    assert desk.case(case)["status"] == "resolved"
