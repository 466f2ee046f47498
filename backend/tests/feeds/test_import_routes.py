import pytest

from testkit.client import TOKEN
from testkit.exports import put
from testkit.machine import on_both_databases

ODD = "Teil;Menge frei;Haltbar\nA;1.234;03/04/2027\nB;7;\n"
CHOICE = {"table": "items", "columns": {"sku": "Teil", "on_hand": "Menge frei", "expires_on": "Haltbar"}}
SETTLED = CHOICE | {"decimal": ",", "date_order": "dmy"}
PUSH = (
    '[data]\nsettle_seconds = 0\nfeeds.erp = { kind = "push", table = "items", token_env = "HOOK", merge_on = "sku" }'
)


@pytest.fixture
def folder(data):
    put(data, {"items.csv": "sku,on_hand,name\nF,1,From the folder\nG,2,\n", "leeway.toml": PUSH})
    return data


def send(desk, method, path, content, token=TOKEN):
    return desk.http.request(
        method, f"/api/imports/{path}", content=content, headers={"Authorization": f"Bearer {token}"}
    )


def drop(desk, name, content):
    assert send(desk, "PUT", f"files/{name}", content).status_code == 204


def stock(desk, *columns):
    return desk.context.monitor.company()["items"].select("sku", "on_hand", *columns).rows()


@on_both_databases
def test_from_a_dropped_file_to_the_desk_and_back(desk, folder):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    drop(desk, "Lager.csv", ODD)
    (sheet,) = desk.post("/imports/preview", {})["sheets"]
    assert (sheet["table"], sheet["as_dropped"]["rows"][1]) == (None, ["B", "7", None])

    unsettled = {"sheets": {"Lager.csv": CHOICE}}
    (table,) = desk.post("/imports/preview", unsettled)["sheets"][0]["gives"]
    assert [(problem["row"], problem["column"]) for problem in table["problems"]] == [(2, "Menge frei"), (2, "Haltbar")]
    desk.post("/imports/save", unsettled, expect=422)
    assert stock(desk) == [("F", 1), ("G", 2)]

    settled = {"sheets": {"Lager.csv": SETTLED}}
    (table,) = desk.post("/imports/preview", settled)["sheets"][0]["gives"]
    assert (table["sample"]["rows"][0], table["takes_over_from"]) == (["A", "1234", "3 Apr 2027"], "items.csv")
    desk.post("/imports/save", settled)
    assert stock(desk) == [("A", 1234), ("B", 7)]
    assert "items.csv is not used" in desk.get("/dashboard")["doubts"][0]["text"]

    desk.call("DELETE", "/imports/files/Lager.csv", saved=True)
    assert stock(desk) == [("F", 1), ("G", 2)]
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_the_next_export_is_read_the_same_way_and_replaces_the_last(desk, folder):
    drop(desk, "week 1.csv", ODD)
    desk.post("/imports/save", {"sheets": {"week 1.csv": SETTLED}})
    drop(desk, "week 2.csv", ODD.replace("7;", "9;"))
    desk.post("/imports/save", {})
    assert stock(desk) == [("A", 1234), ("B", 9)]
    assert [file["name"] for file in desk.get("/imports")["files"]] == ["week 2.csv"]

    put(folder, {"items.csv": ODD.replace("7;", "3;")})
    desk.call("DELETE", "/imports/files/week 2.csv", saved=True)
    assert stock(desk) == [("A", 1234), ("B", 3)]


@pytest.mark.long
def test_a_smaller_or_older_import_says_so_and_waits_for_a_manager(desk, folder):
    rows = [f"S{number},5\n" for number in range(100)]
    put(folder, {"items.csv": "".join(["sku,on_hand\nF,1\nG,2\n", *rows])})
    desk.scan()
    desk.post("/feeds/release", {"name": "folder/items"})  # It has no names.
    send(desk, "PUT", "files/stock.csv?modified_at=2026-02-02T00:00:00Z", "".join(["sku,on_hand\nF,9\n", *rows[:69]]))
    preview = desk.post("/imports/preview", {})
    assert "went from 102 rows to 70" in preview["sheets"][0]["gives"][0]["would_be_held"]
    assert preview["doubts"][0]["text"].endswith("dates from 2 February 2026. That is 28 days ago.")
    desk.post("/imports/save", {})
    (held_feed,) = [feed for feed in desk.get("/dashboard")["feeds"] if feed["name"] == "dashboard"]
    assert (held_feed["state"], len(stock(desk))) == ("held", 102)
    desk.post("/feeds/release", {"name": "dashboard/items", "problem": "Another reason."}, expect=409)
    desk.post("/feeds/release", {"name": "dashboard/items", "problem": held_feed["problem"]})
    (feed,) = [feed for feed in desk.get("/dashboard")["feeds"] if feed["table"] == "items"]
    assert (feed["rows"], feed["is_old"], feed["dated_at"]) == (70, True, "2026-02-02T00:00:00Z")


@pytest.mark.long
def test_files_dropped_together_add_up_unless_one_is_left_out(desk):
    for plant in ("1000", "2000", "3000"):
        drop(desk, f"{plant}.csv", f"Material,Plant,Unrestricted,Blocked\nA,{plant},5,1\n")
    assert {sheet["preset"] for sheet in desk.post("/imports/preview", {})["sheets"]} == {"SAP"}
    choices = {"2000.csv": {"table": None}, "3000.csv": {"table": "items", "columns": {"on_hand": "Blocked"}}}
    desk.post("/imports/save", {"sheets": choices})
    assert sorted(stock(desk, "location")) == [("A", 1, "3000"), ("A", 5, "1000")]


def test_what_cannot_be_read_or_opened_cannot_be_saved(desk):
    drop(desk, "bom.csv", "parent,component,quantity\nF,G,some\n")
    assert "is not a number" in desk.post("/imports/preview", {})["blocker"]
    drop(desk, "cut.xlsx", b"PK\x03\x04 and no more")
    assert "damaged" in desk.post("/imports/save", {}, expect=422)["detail"]
    assert send(desk, "PUT", "files/photo.png", b"x").status_code == 422


@pytest.mark.long
def test_demand_from_shipments_is_a_switch(desk, folder):
    put(folder, {"customer_orders.csv": "order,sku,quantity,due_on,shipped_qty\nS1,F,70,2026-03-01,70\n"})
    desk.scan()
    desk.call("PUT", "/imports/demand", {"days": 90})
    assert stock(desk, "daily_demand") == [("F", 1, 10), ("G", 2, None)]


def test_a_push_changes_the_rows_it_names_and_only_the_cells_it_sends(desk, monkeypatch):
    monkeypatch.setenv("HOOK", "the-hooks-token")
    assert send(desk, "POST", "push/erp", '{"sku": "F", "on_hand": 0}', "wrong").status_code == 401
    assert send(desk, "GET", "nothing", b"", "the-hooks-token").status_code == 401
    assert send(desk, "POST", "push/erp", '{"sku": "F", "on_hand": 40}', "the-hooks-token").json()["state"] == "ok"
    assert send(desk, "POST", "push/erp", "sku,on_hand\nNew,3\n").is_success
    assert send(desk, "POST", "push/erp", '[{"sku": "G", "name": "Gear"}]').is_success
    assert stock(desk, "name") == [("F", 40, "From the folder"), ("G", 2, "Gear"), ("New", 3, None)]


def test_a_bad_push_is_refused_to_its_sender_and_shown(desk):
    for body in ('{"sku": "F", "on_hand": "lots"}', '{"sku": "Unknown", "name": "x"}', '{"sku": "F', ""):
        response = send(desk, "POST", "push/erp", body)
        assert response.status_code == 422, body
        assert stock(desk) == [("F", 1), ("G", 2)]
        feeds = {feed["name"]: feed for feed in desk.get("/dashboard")["feeds"]}
        assert {name: feed["state"] for name, feed in feeds.items()} == {"erp": "failed", "folder": "ok"}
        assert feeds["erp"]["problem"] == response.json()["detail"]


@pytest.mark.long
def test_a_saved_choice_for_usage_does_not_take_a_forecast_with_the_same_headers(desk):
    wide = "Item,Description,2026-01,2026-02\nA,Axle,1,2\n"
    drop(desk, "Sales history.csv", wide)
    (sheet,) = desk.post("/imports/preview", {})["sheets"]
    assert (sheet["table"], sheet["gives"][0]["rows"]) == ("usage", 2)
    assert all(column["header"] for column in sheet["columns"] if column["required"])
    desk.post("/imports/save", {})
    drop(desk, "Forecast 2026.csv", wide)
    assert [sheet["table"] for sheet in desk.post("/imports/preview", {})["sheets"]] == ["forecast"]
