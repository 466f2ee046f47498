from datetime import date, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from leeway.web import list_export
from testkit.folders import stock, write_shortage, write_table

FORMULA = '=HYPERLINK("http://x.example")'


def sheet_rows(response, sheet=0):
    assert response.status_code == 200, response.text
    headings, *rows = CalamineWorkbook.from_filelike(BytesIO(response.content)).get_sheet_by_index(sheet).to_python()
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_a_list_exports_all_that_its_filters_keep_and_text_stays_text(desk, folder, monkeypatch):
    write_shortage(folder, 3)
    names = (FORMULA, "0012 hyperlink", "Other")
    write_table(folder, "items", [row | {"name": name} for row, name in zip(stock(3), names, strict=True)])
    desk.scan()
    page = desk.get("/items", q="hyperlink", sort="sku", limit=1, cursor="1")
    response = desk.http.get(page["export"], headers=desk.headers)
    rows = sheet_rows(response)
    assert [(row["SKU"], row["Name"]) for row in rows] == [("BRG-1", FORMULA), ("BRG-2", "0012 hyperlink")]
    assert rows[1]["On hand"] == page["items"][0]["on_hand"]
    assert b"<f>" not in ZipFile(BytesIO(response.content)).read("xl/worksheets/sheet1.xml")
    assert desk.http.get(page["export"]).status_code == 401

    monkeypatch.setattr(list_export, "MOST_ROWS", 1)
    assert "at most 1 rows" in desk.get("/items", format="xlsx", expect=422)["detail"]


@pytest.mark.long
def test_every_paged_route_exports_as_many_rows_as_it_lists(desk):
    case = desk.only_case()
    document = desk.http.app.openapi()
    exported = 0
    for path, operations in document["paths"].items():
        parameters = operations.get("get", {}).get("parameters", [])
        known = {"case_id"} if path.startswith("/api/cases/") else set()
        required = {parameter["name"] for parameter in parameters if parameter["required"]} - known
        if any(parameter["name"] == "cursor" for parameter in parameters) and not required:
            route = path.removeprefix("/api").format(case_id=case["id"])
            if listed := desk.everything(route):
                assert len(sheet_rows(desk.send("GET", route, format="xlsx"))) == len(listed), route
                exported += 1
    assert exported >= 10


def test_the_queue_exports_each_case_with_its_supplier_quantity_and_price(desk):
    case = desk.only_case()
    response = desk.send("GET", "/queue/export")
    (row,), purchases = sheet_rows(response), sheet_rows(response, 1)
    (order,) = case["orders"]
    expected = [order["supplier"], order["quantity"], float(order["unit_price"])]
    assert [row["Supplier"], row["Quantity"], row["Unit price"]] == expected
    assert [[line["Supplier"], line["Quantity"], line["Unit price"]] for line in purchases] == [expected]
    assert isinstance(row["Opened"], datetime | date)
