import io

import pytest
from python_calamine import CalamineWorkbook

from testkit.client import TOKEN
from testkit.exports import put
from testkit.machine import on_postgresql_first

AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}
HEADER = "po,sku,supplier,quantity,due_on,unit_price,unit\n"
GERMAN = {"table": "items", "columns": {"sku": "Teil", "on_hand": "Frei", "name": "Text"}}


@pytest.fixture
def folder(data):
    stock = "sku,on_hand,unit,unit_cost\nA,10,pcs,2.5\nB,4,pcs,\n"
    put(data, {"items.csv": stock, "leeway.toml": "[data]\nsettle_seconds = 0"})
    return data


def drop(desk, name, content):
    assert desk.http.put(f"/api/imports/files/{name}", content=content, headers=AUTHORISED).status_code == 204


def save(desk, name, content, choice=None):
    drop(desk, name, content)
    desk.post("/imports/save", {"sheets": {name: choice} if choice else {}})


def rows(desk, table, *columns):
    return sorted(desk.context.monitor.company()[table].select(columns).rows())


def orders(*numbers, unit="pcs"):
    return HEADER + "".join(f"P{number},A,Alder,5,2026-03-09,24,{unit}\n" for number in numbers)


def test_a_saved_mapping_outlasts_added_reordered_and_dropped_columns(desk):
    def read_as(content):
        drop(desk, "next.csv", content)
        (sheet,) = desk.post("/imports/preview", {})["sheets"]
        return sheet["table"] and sheet["gives"][0]["sample"]["rows"]

    save(desk, "first.csv", "Teil;Frei;Text\nA;1;Achse\nB;2;Bolzen\n", GERMAN)
    assert read_as("Farbe;Text;Frei;Teil\nrot;Achse;7;A\n") == [["A", "7", "Achse"]]
    assert read_as("Teil;Frei\nA;8\n") == [["A", "8"]]
    assert read_as("Teil;Text;Gewicht\nA;Achse;3\n") is None
    assert read_as("Teil;Frei;Beleg;Kunde;Termin;Preis\nA;1;S1;Fir;2026-03-09;4\n") is None


@pytest.mark.long
def test_a_saved_mapping_of_months_outlasts_the_next_month(desk):
    save(desk, "a.csv", "Farbe,Teil,2026-01\nrot,A,1\n", {"table": "usage", "columns": {"sku": "Teil"}})
    save(desk, "b.csv", "Farbe,Teil,2026-01,2026-02\nrot,A,1,2\n")
    assert rows(desk, "usage", "sku", "quantity") == [("A", 1), ("A", 2)]


@pytest.mark.long
def test_choices_are_kept_until_their_file_is_saved_or_removed(desk):
    for name in ("a.csv", "b.csv"):
        drop(desk, name, "Teil;Frei;Text\nA;1;Achse\n")
    desk.call("PUT", "/imports/choices", {"sheets": {"a.csv": GERMAN, "b.csv": {"table": None}}})
    desk.call("DELETE", "/imports/files/b.csv")
    kept = desk.get("/imports")["choices"]
    assert {name: choice["columns"] for name, choice in kept["sheets"].items()} == {"a.csv": GERMAN["columns"]}
    desk.post("/imports/save", kept)
    assert desk.get("/imports")["choices"] == {"sheets": {}}


def test_status_words_and_signs_are_translated_once(desk):
    export = "po,sku,supplier,quantity,due_on,unit_price,status\nP1,A,Alder,5,2026-03-09,4 kr,Åpen\n"
    export += "P2,A,Alder,5,2026-03-09,4 kr,Done\n"
    drop(desk, "ordre.csv", export.encode())
    (sheet,) = desk.post("/imports/preview", {})["sheets"]
    assert [(word["word"], word["meaning"]) for word in sheet["words"][0]["words"]] == [
        ("Åpen", None),
        ("Done", "closed"),
    ]
    assert [(sign["sign"], sign["currency"]) for sign in sheet["signs"]] == [("KR", None)]
    choice = {"table": "purchase_orders", "words": {"status": {"Åpen": "open"}}, "currency_signs": {"KR": "NOK"}}
    desk.post("/imports/save", {"sheets": {"ordre.csv": choice}})
    save(desk, "ordre 2.csv", export.replace("Done", "åpen").encode())
    assert rows(desk, "purchase_orders", "status", "currency") == [("open", "NOK")] * 2


@pytest.mark.long
def test_a_second_file_is_added_and_each_part_is_replaced_by_its_own_next_export(desk):
    def numbers():
        return [po for (po,) in rows(desk, "purchase_orders", "po")]

    save(desk, "north.csv", orders(1, 2))
    save(desk, "south.csv", orders(7), {"table": "purchase_orders", "adds": True})
    assert numbers() == ["P1", "P2", "P7"]
    save(desk, "tuesday.csv", orders(2, 3))
    save(desk, "south.csv", orders(8))
    assert numbers() == ["P2", "P3", "P8"]
    save(desk, "tuesday copy.csv", orders(2, 3), {"table": "purchase_orders", "adds": True})
    assert numbers() == ["P2", "P3", "P8"]


def test_two_counts_of_the_same_items_add_up_only_when_a_person_says_so(desk):
    drop(desk, "hall.csv", "sku,on_hand,unit,unit_cost\nA,1,pcs,2\nB,1,pcs,2\n")
    drop(desk, "yard.csv", "sku,on_hand,unit,unit_cost\nA,2,pcs,2\nB,2,pcs,2\n")
    assert "count the same items" in desk.post("/imports/save", {}, expect=422)["detail"]
    desk.post("/imports/save", {"sheets": {"yard.csv": {"table": "items", "adds": True}}})
    assert desk.get("/imports/reading")["reading"]["totals"]["stock"]["quantity"] == 6


@pytest.mark.long
def test_a_stock_lists_vendors_do_not_take_over_from_the_companys_offers(desk, folder):
    put(folder, {"offers.csv": "sku,supplier,unit_price,lead_time_days\nA,Alder,2,7\n"})
    desk.scan()
    save(desk, "stock.csv", "sku,on_hand,unit,unit_cost,vendor,lead time\nA,1,pcs,9,Cole,30\nB,1,pcs,9,Cole,30\n")
    assert rows(desk, "offers", "supplier") == [("Alder",)]


def test_an_unknown_unit_is_asked_and_its_answer_changes_the_totals(desk, folder):
    drop(desk, "orders.csv", orders(1) + orders(2, unit="crate").removeprefix(HEADER))
    reading = desk.post("/imports/preview", {})["reading"]
    assert [(question["sku"], question["unit"]) for question in reading["questions"]] == [("A", "crate")]
    assert (reading["totals"]["stock"]["value"], reading["totals"]["stock"]["unvalued_items"]) == ("25.00", 1)
    assert (reading["totals"]["purchase_orders"]["lines"], reading["totals"]["purchase_orders"]["uncounted_lines"]) == (
        1,
        1,
    )
    assert [(note["row"], note["action"]) for note in desk.get("/imports/rows", dropped=True)["items"]] == [
        (3, "left_out")
    ]
    desk.post("/imports/save", {})

    desk.call("PUT", "/imports/units", {"sku": "A", "unit": "Crate", "quantity": 12})
    assert rows(desk, "purchase_orders", "quantity", "unit_price") == [(5, 24), (60, 2)]
    reading = desk.get("/imports/reading")["reading"]
    assert reading["totals"]["purchase_orders"]["values"] == [{"currency": "USD", "lines": 2, "value": "240.00"}]
    put(folder, {"units.csv": "unit,quantity,sku\ncrate,10,A\n"})
    desk.scan()
    assert rows(desk, "purchase_orders", "quantity") == [(5,), (50,)]


@on_postgresql_first
def test_the_rows_of_combined_files_are_listed_by_their_own_file_and_exported(desk, folder):
    usage = "sku,2026-01,2026-02\nA,1,lots\n"
    put(folder, {"po north.csv": orders(1, 2), "po south.csv": orders(3, unit="crate"), "usage.csv": usage})
    desk.scan()
    put(folder, {"suppliers.csv": "supplier\nAlder\n"})
    desk.scan()
    first = desk.get("/imports/rows", limit=1)
    (second,) = desk.get("/imports/rows", cursor=first["next"])["items"]
    assert [(note["source"], note["row"]) for note in (*first["items"], second)] == [
        ("po south.csv", 2),
        ("usage.csv", 2),
    ]
    assert second["reason"].startswith("Under 2026-02, 'lots' is not a number.")
    exported = desk.http.get(desk.get("/imports/rows", table="usage")["export"], headers=AUTHORISED).content
    (_, row) = CalamineWorkbook.from_filelike(io.BytesIO(exported)).get_sheet_by_index(0).to_python()
    assert second["reason"] in row


def test_a_calculated_column_is_shown_as_its_calculation(desk):
    headers = (
        "Purchasing Document,Item,Name of Vendor,Material,Delivery Date,Order Quantity,Still to be delivered (qty)"
    )
    drop(desk, "ME2M.csv", f"{headers}\n4500,10,Alder,A,2026-03-20,9,4\n")
    (sheet,) = desk.post("/imports/preview", {})["sheets"]
    origins = {column["name"]: column["header"] for column in sheet["columns"]}
    assert origins["received_qty"] == "Order Quantity - Still to be delivered (qty)"
