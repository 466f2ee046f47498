from datetime import timedelta

import pytest
from dbos import DBOS

from leeway.jobs import workflows
from leeway.kinds.disruption import kind
from testkit.companies import BACKUP, PRIMARY, backup, customer_order, line, primary
from testkit.drafts import rfq
from testkit.folders import order_lines, stock, suppliers, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_postgresql_first
from testkit.sweeps import sweep


def restock(desk, folder, **cells):
    write_table(folder, "items", stock(**cells))
    desk.scan()


def purposes(case):
    return [(action["purpose"], action["party"]) for action in case["actions"] if action["status"] == "draft"]


def test_a_shortage_is_proposed_with_the_planners_answer_and_says_no_model_took_part(desk):
    case = desk.only_case()
    assert (case["action"], case["orders"][0]["supplier"]) == ("immediate_switch", BACKUP)
    assert 200 <= case["orders"][0]["quantity"] < 300
    assert (case["decided_by"], case["deliberation"]["model_status"]) == ("planner", "none")
    assert case["swing_condition"]
    assert [reason["code"] for reason in case["gate"]["reasons"]] == ["under_threshold"]
    steps = {
        entry["data"]["name"] for entry in desk.everything(f"/cases/{case['id']}/timeline") if entry["type"] == "step"
    }
    assert {"planner", "orchestrator", "procurement", "risk"} <= steps


@pytest.mark.parametrize("exported_hourly", sweep([True, False], in_ci=1))
@pytest.mark.long
def test_a_day_of_polling_that_shows_nothing_unexpected_is_one_case_and_one_alert(
    desk, folder, clock, slack, exported_hourly
):
    case = desk.executed(desk.only_case())
    for hour in range(3, 25, 3):
        clock.advance(hours=3)
        if exported_hourly:
            write_table(folder, "items", stock(on_hand=round(100 - hour * 10 / 24)))
        desk.scan()
    assert [(listed["id"], listed["version"], listed["status"]) for listed in desk.everything("/cases")] == [
        (case["id"], 1, "watching")
    ]
    assert len(slack.posts) == 1


def test_a_small_change_is_priced_in_quietly_and_a_material_one_is_analysed_again(desk, folder):
    case = desk.only_case()
    restock(desk, folder, on_hand=97)
    repriced = desk.case(case)
    assert (repriced["status"], repriced["orders"][0]["quantity"]) == ("proposed", case["orders"][0]["quantity"] + 3)
    assert "Stock went from 100 to 97" in repriced["change"]
    restock(desk, folder, on_hand=40)
    revised = desk.only_case()
    assert (revised["id"], revised["version"]) == (case["id"], 3)
    assert "Severity went from medium to high" in revised["change"]


@on_postgresql_first
def test_signals_that_clear_resolve_the_case_unrated_and_a_recurrence_is_a_new_case(desk, folder):
    first = desk.only_case()
    restock(desk, folder, on_hand=400)
    assert desk.case(first)["status"] == "resolved"
    desk.rate(first, "good", expect=409)
    desk.execute(first, expect=409)
    restock(desk, folder)
    assert desk.only_case()["id"] != first["id"]


def test_only_a_material_change_brings_back_a_dismissed_case(desk, folder):
    case = desk.only_case()
    desk.post(f"/cases/{case['id']}/dismiss", {"version": 1, "reason": "Being phased out."})
    restock(desk, folder, on_hand=97)
    assert [listed["status"] for listed in desk.everything("/cases")] == ["dismissed"]
    restock(desk, folder, on_hand=40)
    assert desk.only_case()["id"] == case["id"]


def test_a_turn_for_the_worse_is_proposed_again_with_a_revised_rfq_if_it_asks_for_something_else(desk, folder):
    case = desk.executed(desk.only_case())
    restock(desk, folder, on_hand=40)
    again = desk.only_case()
    assert (again["id"], again["version"]) == (case["id"], 2)
    assert purposes(again) == [("rfq", BACKUP), ("alert", None)]
    assert rfq(again)["subject"].startswith("Revised: ")
    assert f"- {again['orders'][0]['quantity']:.0f} of BRG-1" in rfq(again)["body"]

    desk.executed(again)
    restock(desk, folder, on_hand=40, shortage_cost=12)
    assert purposes(desk.only_case()) == [("alert", None)]


def test_a_turn_for_the_better_is_only_watched(desk, folder):
    case = desk.executed(desk.only_case())
    write_table(folder, "purchase_orders", order_lines(due_on=20))
    desk.scan()
    assert (desk.case(case)["status"], desk.case(case)["version"]) == ("watching", 1)


def test_goods_that_arrive_in_time_resolve_the_case_and_suggest_good(desk, folder, clock):
    case = desk.executed(desk.only_case())
    assert case["proof"]["suggested_outcome"] is None
    clock.advance(days=3)
    restock(desk, folder, on_hand=300)
    proved = desk.case(case)
    assert (proved["status"], proved["proof"]["suggested_outcome"], proved["rating"]) == ("resolved", "good", None)
    assert [(row["forecast"], row["fact"]) for row in proved["proof"]["comparisons"]] == [
        ("Holds", "Held so far, watched until 15 April 2026"),
        ("Due on 5 March 2026", "Seen on 5 March 2026"),
    ]
    assert desk.get("/dashboard")["cases"]["to_rate"] == 1


@pytest.mark.long
def test_an_order_placed_is_not_yet_proof_and_stock_that_runs_out_suggests_bad(desk, folder, clock):
    case = desk.executed(desk.only_case())
    write_table(folder, "purchase_orders", [*order_lines(), line(220, 3, BACKUP, po="PO-NEW")])
    desk.scan()
    assert (desk.case(case)["status"], desk.case(case)["proof"]["suggested_outcome"]) == ("resolved", None)
    clock.advance(days=10)
    restock(desk, folder, on_hand=0)
    assert desk.case(case)["proof"]["suggested_outcome"] == "bad"


def test_a_broken_file_closes_no_case_and_calls_for_a_manager_even_after_a_restart(folder, clock):
    with running_desk(folder, clock) as desk:
        case = desk.only_case()
    (folder / "items.csv").write_text("sku,on_hand\nBRG-1,plenty\n")
    with running_desk(folder, clock) as desk:
        (feed,) = [feed for feed in desk.get("/dashboard")["feeds"] if feed["state"] != "ok"]
        assert "row 2" in feed["problem"]
        assert "on_hand" in feed["problem"]
        now = desk.only_case()
        assert (now["id"], now["version"], now["needs_approval"]) == (case["id"], 1, True)


def test_a_looped_bill_of_materials_stops_nothing(desk, folder):
    case = desk.only_case()
    loop = [{"parent": "BRG-1", "component": "X", "quantity": 1}, {"parent": "X", "component": "BRG-1", "quantity": 1}]
    write_table(folder, "bom", loop)
    assert {feed["state"] for feed in desk.scan()["feeds"]} == {"ok"}
    assert desk.only_case()["id"] == case["id"]


def test_a_switch_from_a_supplier_that_is_down_cancels_no_more_than_it_replaces(desk, folder):
    write_table(folder, "suppliers", suppliers(status="down"))
    desk.scan()
    case = desk.only_case()
    assert purposes(case) == [("rfq", BACKUP), ("cancellation", PRIMARY), ("alert", None)]
    assert f"- {case['orders'][0]['quantity']:.0f} of the 500 on order PO-BRG-1" in case["actions"][1]["body"]


def test_a_shortage_that_remains_asks_for_open_lines_to_be_pulled_forward(desk, folder):
    write_table(folder, "offers", [primary(), backup(available_qty=50)])
    desk.scan()
    case = desk.only_case()
    (request,) = [action for action in case["actions"] if action["purpose"] == "pull_forward"]
    assert request["to"] == "sales@alder.example"
    assert f"- {case['options'][0]['uncovered_units']:.0f} of the 500 on order PO-BRG-1" in request["body"]


def test_an_rfq_tells_the_supplier_nothing_of_customers_or_costs(desk, folder):
    write_table(folder, "customer_orders", [customer_order(150, 4, customer="Zenith Mining", tier="PLATINUM")])
    desk.scan()
    mail, alert = (action["body"] for action in desk.only_case()["actions"])
    assert "Zenith Mining" in alert
    assert not any(secret in mail for secret in ("Zenith", "$", PRIMARY))


def test_a_buyer_can_price_and_choose_another_quantity(desk):
    case = desk.only_case()
    own = {"version": 1, "orders": [{"supplier": BACKUP, "quantity": 5000}]}
    priced = desk.post(f"/cases/{case['id']}/price", own)
    assert (priced["option"]["spend"], desk.case(case)["version"]) == ("60000.00", 1)

    chosen = desk.post(f"/cases/{case['id']}/choose", own)
    assert (chosen["version"], chosen["chosen_by"], chosen["needs_approval"]) == (2, "admin", True)
    assert chosen["swing_condition"] is None
    assert "5,000 of BRG-1" in chosen["actions"][0]["body"]
    desk.scan()
    assert desk.case(case)["version"] == 2

    back = desk.post(f"/cases/{case['id']}/choose", {"version": 2, "option_id": case["option_id"]})
    assert back["swing_condition"] == case["swing_condition"]
    assert (back["orders"], back["chosen_by"], back["needs_approval"]) == (case["orders"], None, False)


def test_a_what_if_stores_nothing(desk):
    case = desk.only_case()
    answer = desk.post(f"/cases/{case['id']}/what-if", {"on_hand": 400})
    assert answer["assessment"]["options"][0]["action"] == "wait_and_monitor"
    desk.post(f"/cases/{case['id']}/what-if", {"suppliers": [{"supplier": "Nobody", "down": True}]}, expect=422)
    assert desk.case(case) == case


def test_a_person_can_ask_for_a_debate(desk):
    case = desk.only_case()
    assert not case["debated"]
    desk.post(f"/cases/{case['id']}/debate", {"version": 1})
    debated = desk.only_case()
    assert debated["version"] == 2
    assert debated["deliberation"]["skeptic"]["by"] == "computed"


@on_postgresql_first
def test_a_confirmed_overdue_line_is_supply_until_the_source_says_otherwise(desk, folder):
    write_table(folder, "purchase_orders", order_lines(due_on=-60))
    desk.scan()
    (overdue,) = desk.get("/overdue-lines")["items"]
    key = {name: overdue[name] for name in ("po", "line", "sku")}
    before = (folder / "purchase_orders.csv").read_bytes()
    desk.post("/overdue-lines/confirm", {**key, "eta": "2026-03-01"}, expect=422)
    desk.post("/overdue-lines/confirm", {**key, "eta": "2026-03-04"})
    assert (desk.get("/overdue-lines")["items"], desk.proposed()) == ([], [])
    assert (folder / "purchase_orders.csv").read_bytes() == before

    write_table(folder, "purchase_orders", order_lines(due_on=-60, eta=25))
    desk.scan()
    assert desk.get("/overlays")["items"] == []
    assert desk.only_case()["open_lines"][0]["expected_on"].startswith("2026-03-27")


@pytest.mark.long
def test_cancelling_an_overdue_line_can_be_undone(desk, folder):
    write_table(folder, "purchase_orders", order_lines(due_on=-60))
    desk.scan()
    desk.post("/overdue-lines/cancel", {"po": "PO-BRG-1", "line": None, "sku": "BRG-1"})
    assert desk.get("/overdue-lines")["total"] == 0
    desk.call("DELETE", f"/overlays/{desk.get('/overlays')['items'][0]['id']}")
    assert desk.get("/overdue-lines")["total"] == 1


def test_an_analysis_that_ended_in_an_error_is_started_again(desk, folder, monkeypatch):
    desk.only_case()
    with monkeypatch.context() as broken:
        broken.setattr(kind, "stored_inputs", None)
        restock(desk, folder, on_hand=40)
        eventually(lambda: not DBOS.list_workflows(status=["ENQUEUED", "PENDING"]))
        assert desk.get("/queue")["items"][0]["status"] == "analyzing"
    monkeypatch.setattr(workflows, "_KEEP_FINISHED", timedelta(seconds=-1))
    desk.context.workflows.prune()
    desk.context.scheduler.tick()
    assert desk.only_case()["version"] == 2


def test_a_kind_that_fails_to_scan_stops_no_other_and_fails_no_change_that_was_stored(desk, monkeypatch, caplog):
    case, (first, *_, last) = desk.only_case(), desk.context.desk.kinds
    desk.post(f"/cases/{case['id']}/dismiss", {"version": case["version"], "reason": "Not ours"})
    scans_of_last = []
    monkeypatch.setattr(first, "scan", lambda *, force: 1 / 0)
    monkeypatch.setattr(last, "scan", lambda *, force: scans_of_last.append(force) or ())

    desk.post(f"/cases/{case['id']}/reopen")
    assert (desk.case(case)["status"], scans_of_last) == ("proposed", [True])
    assert "could not be brought up to date" in caplog.text
