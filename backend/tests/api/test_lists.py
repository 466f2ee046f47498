from io import BytesIO
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from testkit.companies import BACKUP, PRIMARY, history, item, line
from testkit.folders import stock, write_shortage, write_table
from testkit.machine import on_both_databases


@pytest.fixture
def five_cases(desk, folder):
    write_shortage(folder, 5)
    cells = [
        {"on_hand": 100, "buyer": "Ana"},
        {"on_hand": 5, "name": "100% steel_ring"},
        {"on_hand": 40, "buyer": "Ana"},
        {"on_hand": 40, "shortage_cost": 20},
        {"on_hand": 150, "name": "=1+1"},
    ]
    write_table(folder, "items", [row | more for row, more in zip(stock(5), cells, strict=True)])
    desk.scan()
    return {case["sku"]: case for case in desk.proposed()}


def subjects(desk, **filters):
    return [line["subject"][-1] for line in desk.everything("/queue", limit=2, **filters)]


@on_both_databases
def test_the_queue_is_ordered_filtered_and_paged(desk, five_cases, clock):
    assert subjects(desk) == list("24315")
    assert subjects(desk, sort="stake") == list("42315")
    assert sorted(subjects(desk, sort="newest")) == list("12345")
    assert subjects(desk, assignee="ana") == list("31")
    assert subjects(desk, q="0% STEEL_") == ["2"]
    assert subjects(desk, q="%") == ["2"]
    assert subjects(desk, severity="HIGH", kind="disruption") == list("43")

    desk.post(f"/cases/{five_cases['BRG-2']['id']}/snooze", {"until": "2026-03-03T00:00:00Z"})
    desk.post(f"/cases/{five_cases['BRG-3']['id']}/assign", {"assignee": None})
    assert (subjects(desk, view="to_decide"), subjects(desk, view="snoozed")) == (list("4315"), ["2"])
    desk.scan()
    assert subjects(desk, assignee="ana") == ["1"]
    clock.advance(days=1)
    assert desk.get("/dashboard")["cases"]["to_decide"] == 5


def test_a_name_that_looks_like_a_formula_stays_text_in_the_spreadsheet(desk, five_cases):
    content = desk.send("GET", "/queue/export").content
    rows = CalamineWorkbook.from_filelike(BytesIO(content)).get_sheet_by_index(0).to_python()
    assert len(rows) == 6
    assert rows[5][5].startswith("=1+1 (BRG-5)")
    assert rows[5][7] == float(five_cases["BRG-5"]["at_stake"])
    assert b"<f>" not in ZipFile(BytesIO(content)).read("xl/worksheets/sheet1.xml")


@pytest.mark.long
def test_a_page_ends_before_200_kb_and_the_next_carries_on(desk):
    case = desk.only_case()
    for number in range(120):
        desk.post(f"/cases/{case['id']}/comments", {"text": f"{number} {'x' * 1900}"})
    assert len(desk.send("GET", f"/cases/{case['id']}/timeline", limit=200).content) < 200_000
    comments = [
        entry for entry in desk.everything(f"/cases/{case['id']}/timeline", limit=200) if entry["type"] == "comment"
    ]
    assert [int(comment["text"].split()[0]) for comment in comments] == list(range(119, -1, -1))


@on_both_databases
def test_errors_are_problems_that_name_the_cause(desk):
    case = desk.only_case()
    for method, path, body, status, cause in [
        ("GET", "/cases/C-NONE", None, 404, "C-NONE"),
        ("GET", "/cases?limit=201", None, 422, "limit"),
        ("GET", "/cases?cursor=nonsense", None, 422, "cursor"),
        ("GET", "/audit?cursor=99999999999999999999", None, 422, "cursor"),
        ("GET", "/queue?q=%00", None, 422, "NUL"),
        ("GET", "/trust?kind=weather", None, 404, "disruption"),
        ("POST", "/demo/shock", None, 404, "no such route"),
        ("POST", f"/cases/{case['id']}/outcome", {"outcome": "great"}, 422, "outcome"),
        ("POST", f"/cases/{case['id']}/execute", {"version": 1}, 422, "actions"),
        ("POST", f"/cases/{case['id']}/comments", {"text": "a\0b"}, 422, "not text"),
        ("POST", "/knowledge/annotate", {"supplier_name": "Nobody", "quality_note": "Fine"}, 404, "Nobody"),
    ]:
        response = desk.send(method, path, body)
        assert response.headers["content-type"] == "application/problem+json"
        assert (response.status_code, response.json()["status"]) == (status, status), path
        assert cause in response.json()["detail"]


@pytest.mark.long
def test_a_scorecard_sets_what_was_promised_beside_what_happened(desk, folder):
    late = [
        line(100, -50, po="A", ordered_on=-80, received_on=-50, received_qty=100, rejected_qty=0, status="closed"),
        line(100, -30, po="B", ordered_on=-60, received_on=-20, received_qty=100, rejected_qty=5, status="closed"),
    ]
    write_table(folder, "purchase_orders", [line(500, 30), *late, *history(BACKUP)])
    desk.scan_and_accept()
    (card,) = desk.get("/suppliers", q="alder")["items"]
    assert card["supplier"] == PRIMARY
    expected = {
        "deliveries": 2,
        "on_time_rate": 0.5,
        "quoted_lead_days": 30,
        "actual_lead_days": 35,
        "reject_rate": 0.025,
    }
    assert card["record"] == {**expected, "items": 1}
    assert card["knowledge"]["gaps"] == ["No delivery record", "No past quotes"]


def test_items_are_listed_by_cover_with_their_prices(desk, folder):
    write_table(folder, "items", [*stock(), item("NUT-1", 20, name="Nut", daily_demand=10), item("SHIM-1", 5)])
    write_table(folder, "prices", [{"sku": "BRG-1", "date": -days, "price": 10 + days} for days in (2, 1)])
    desk.scan()
    covers = [(level["sku"], level["cover_days"]) for level in desk.everything("/items", limit=2)]
    assert covers == [("NUT-1", 2), ("BRG-1", 10), ("SHIM-1", None)]
    assert [level["sku"] for level in desk.get("/items", q="BALL alder")["items"]] == ["BRG-1"]
    assert [point["price"] for point in desk.get("/items/prices", sku="BRG-1")["feed"]] == ["12", "11"]
