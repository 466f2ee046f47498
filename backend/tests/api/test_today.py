"""Today lists what needs a person, and drops each thing once it is done."""

import pytest

from leeway.purchasing.results.recorder import ResultsRecorder
from testkit.buying import place_order
from testkit.companies import BACKUP, PRIMARY, backup, item, line, primary
from testkit.folders import suppliers, write_table
from testkit.in_process import running_desk
from testkit.machine import on_both_databases
from testkit.quotes import type_in
from testkit.supplier_mail import mail, post

STOCK = [
    item("SHORT", 100, daily_demand=10, shortage_cost=10),
    item("DUE", 30, daily_demand=1, safety_stock=1),
    item("AMPLE", 300, daily_demand=1, safety_stock=1),
]
SURPLUS_LINE = line(900, 50, sku="AMPLE", unit_price=10)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data"
    write_table(folder, "items", STOCK)
    write_table(folder, "suppliers", suppliers())
    offers = [primary(sku="SHORT"), backup(sku="SHORT"), primary(sku="DUE", supplier=BACKUP), primary(sku="AMPLE")]
    write_table(folder, "offers", offers)
    write_table(folder, "purchase_orders", [SURPLUS_LINE | {"status": "open"}])
    (folder / "leeway.toml").write_text("[data]\nsettle_seconds = 0\n")
    return folder


def tasks(desk, name):
    (section,) = (section for section in desk.get("/today")["sections"] if section["name"] == name)
    return [(task["title"], task["action"]) for task in section["tasks"]]


def results(desk, name):
    ResultsRecorder(desk.context.store, desk.context.plan_cache).record()
    (measure,) = (measure for measure in desk.get("/results", months=3)["measures"] if measure["name"] == name)
    return [figure["value"] for figure in measure["figures"]]


@pytest.mark.long
def test_a_change_goes_from_today_to_overdue_to_cash_freed(desk, folder, clock):
    (case,) = desk.proposed()
    today = desk.get("/today")
    assert [row["id"] for row in today["cases"]["first"]] == [case["id"]]
    assert (today["cases"]["at_stake"], today["cases"]["due_today"]) == (case["at_stake"], 1)
    assert all(step["is_done"] for step in today["setup"])
    assert tasks(desk, "orders") == [(BACKUP, "Order")]
    assert tasks(desk, "lines") == [(PRIMARY, "Ask")]
    assert results(desk, "stock_value") == [None, None, "4300.00"]

    selection = {"filter": {"sku": "AMPLE"}}
    (draft,) = desk.post("/order-lines/drafts", selection)["drafts"]
    desk.post("/order-lines/send", selection | {"messages": [{"supplier": PRIMARY, "digest": draft["digest"]}]})
    assert tasks(desk, "lines") == tasks(desk, "overdue") == []
    assert results(desk, "cash_freed") == [None, None, "0.00"]

    clock.advance(days=31)
    desk.scan()
    assert tasks(desk, "overdue") == [(PRIMARY, "Remind")]
    assert results(desk, "stock_value") == [None, "4300.00", None], "March's count is not April's stock"

    write_table(folder, "items", [row | {"on_hand": 200} for row in STOCK])
    write_table(folder, "purchase_orders", [SURPLUS_LINE | {"status": "cancelled"}])
    desk.scan()
    assert tasks(desk, "overdue") == []
    assert results(desk, "stock_value") == [None, "4300.00", "6000.00"]
    assert results(desk, "cash_freed") == [None, "0.00", "9000.00"]


def test_a_desk_with_no_data_says_what_to_import_and_knows_no_result(tmp_path, clock):
    (tmp_path / "empty").mkdir()
    with running_desk(tmp_path / "empty", clock) as desk:
        today = desk.get("/today")
        assert (today["has_data"], today["troubles"]) == (False, [])
        assert not any(step["is_done"] for step in today["setup"])
        assert {figure["value"] for row in desk.get("/results")["measures"] for figure in row["figures"]} == {None}


@on_both_databases
@pytest.mark.long
def test_orders_for_a_manager_and_answers_are_listed_until_they_are_dealt_with(desk):
    (case,) = desk.proposed()
    place_order(desk.add_user("bea", "buyer", limit="1"), BACKUP, ask_manager=True, note="Please")
    assert (tasks(desk, "approvals"), tasks(desk, "orders")) == ([(BACKUP, "Review")], [])
    assert desk.get("/today")["cases"]["total"] == 1
    assert len(desk.everything("/queue", view="to_decide", limit=1)) == 2
    assert desk.everything("/queue/groups") == []

    type_in(desk, case, unit_price="11")
    post(desk, mail("PO-1 will now be delivered on 30 April 2026."))
    assert tasks(desk, "answers") == [("Quotes for SHORT", "Compare"), (PRIMARY, "Decide")]
    desk.post("/updates/accept", {"updates": [update["id"] for update in desk.everything("/updates")]})
    assert tasks(desk, "answers") == [("Quotes for SHORT", "Compare")]
