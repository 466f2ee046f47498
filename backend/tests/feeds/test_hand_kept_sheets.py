import csv
import zipfile
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter

from leeway.feeds.formats.blocks import SEARCHED_ROWS
from testkit.exports import ITEMS, cells, read, refusal, utc, warning, write_workbook

STOCK = [["Item", "On hand"], ["A", 10], ["B", 20]]
ORDERS = [["PO", "Item", "Supplier", "Qty", "Due date"], ["P1", "A", "Alder", 5, "2026-03-09"]]
OFFERS = [["Item", "Supplier", "Price", "Lead time"], ["A", "Alder", 2, 7], ["B", "Alder", 3, 7], ["B", "Birch", 4, 2]]


@pytest.fixture(params=["xlsx", "csv"])
def save(request, tmp_path):
    """Saves rows as a workbook, or as the CSV file that a spreadsheet makes of it, and reads the folder."""

    def save_and_read(rows, name="company", files=None):
        if request.param == "xlsx":
            write_workbook(tmp_path / f"{name}.xlsx", Sheet1=rows)
        else:
            width = max(map(len, rows))
            with (tmp_path / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in rows)
        return read(tmp_path, files)

    return save_and_read


def beside(left, right):
    width, height = max(map(len, left)) + 1, max(len(left), len(right))
    left, right = ([*rows, *[[]] * (height - len(rows))] for rows in (left, right))
    return [[*first, *[""] * (width - len(first)), *second] for first, second in zip(left, right, strict=True)]


def periods(reading, table):
    return [(sku, f"{day:%Y-%m}", quantity) for sku, day, quantity in cells(reading, table, "sku", "date", "quantity")]


LAYOUTS = {
    "stacked with titles": [
        ["Stock"],
        *STOCK,
        ["Total", 30],
        [],
        ["Open orders"],
        [],
        *ORDERS,
        [],
        ["Prices"],
        *OFFERS,
    ],
    "stacked with gaps": [*ORDERS, [], [], *STOCK, [], *OFFERS],
    "stacked with no gaps": [*STOCK, *ORDERS, *OFFERS],
    "side by side": beside(beside(STOCK, ORDERS), OFFERS),
    "at different heights": beside([["Alder Works"], [], *STOCK, [], *ORDERS], [[], [], [], [], *OFFERS]),
    "one above two": [*OFFERS, [], *beside([["Stock"], *STOCK], [["Orders"], *ORDERS])],
}


@pytest.mark.parametrize("name", ["company", "items"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.long
def test_several_tables_in_one_sheet_are_each_read(save, layout, name):
    reading = save(LAYOUTS[layout], name)
    assert cells(reading, "items", "sku", "on_hand") == [("A", 10), ("B", 20)]
    assert cells(reading, "purchase_orders", "po", "quantity") == [("P1", 5)]
    assert cells(reading, "offers", "unit_price") == [2, 3, 4]


def test_a_title_tells_apart_the_tables_that_look_alike(save):
    months = ["Item", "2026-01", "2026-02"]
    reading = save(
        [
            *(["Stock"], *STOCK, []),
            *(["Usage"], months, ["A", 1, 2], []),
            *(["Forecast"], months, ["A", 3, 4], []),
            *(["Holidays"], ["From", "To"], ["2026-04-03", "2026-04-06"], []),
            *(["Substitutes"], ["Item", "Substitute"], ["A", "B"], []),
            *(["Units"], ["Unit", "Quantity"], ["Crate", 12]),
        ]
    )
    assert periods(reading, "usage") == [("A", "2026-01", 1), ("A", "2026-02", 2)]
    assert periods(reading, "forecast") == [("A", "2026-01", 3), ("A", "2026-02", 4)]
    assert cells(reading, "closures", "to") == [utc(2026, 4, 6)]
    assert cells(reading, "substitutes", "substitute") == ["B"]
    assert cells(reading, "units", "unit", "quantity") == [("Crate", 12)]


def test_a_spacer_column_or_a_blank_row_splits_nothing(save):
    reading = save([["sku", "on_hand", "", "unit_cost", "safety_stock"], ["A", 1, "", 2, 3], [], ["B", 4]])
    assert cells(reading, "items", "sku", "unit_cost") == [("A", 2), ("B", None)]


def test_a_table_that_is_not_understood_is_named_and_spoils_no_other(save):
    reading = save([*STOCK, [], ["Fuhrpark"], ["Wagen", "Baujahr", "Kilometer"], ["Kombi", 2019, 88000]])
    assert cells(reading, "items", "sku") == ["A", "B"]
    assert "table Fuhrpark is not read" in warning(reading, "unused_file").text


def test_two_counts_of_the_same_items_in_one_sheet_are_not_added_up(tmp_path):
    write_workbook(tmp_path / "stock.xlsx", Sheet1=[["January"], *STOCK, [], ["February"], *STOCK])
    assert "table February and stock.xlsx, sheet Sheet1, table January both hold items" in refusal(tmp_path)


def test_a_bad_cell_in_a_lower_table_is_named_by_its_row_in_the_sheet(tmp_path):
    text = "sku,on_hand\nA,1\n\nOrders\npo,sku,supplier,quantity,due_on\nP1,A,Alder,{},2026-03-09\n"
    assert "table Orders, row 6, column quantity: 'few'" in refusal(tmp_path, {"all.csv": text.format("few")})
    assert "row 6, column due_on: the row has 6 cells" in refusal(tmp_path, {"all.csv": text.format("1,200")})


def test_the_last_table_runs_past_the_rows_that_are_searched(tmp_path):
    stock = "".join(f"S{number},1\n" for number in range(SEARCHED_ROWS + 5))
    reading = read(tmp_path, {"all.csv": f"supplier,email\nAlder,a@alder.example\n\nsku,on_hand\n{stock}"})
    assert reading.company["items"].height == SEARCHED_ROWS + 5


@pytest.mark.parametrize(
    "header",
    [
        [["Item", "Stock", "", "On order"], ["", "On hand", "Safety stock", "Qty"]],
        [["", "In stock", "Safety", "On order"], ["Item", "Qty", "stock", "Qty"]],
        [["Item", "Quantity", "Minimum", "Open"], ["code", "on hand", "stock", "qty"]],
    ],
)
def test_a_header_may_take_two_rows(save, header):
    reading = save([["Stock list"], *header, ["A", 10, 3, 99]], "items")
    assert cells(reading, "items", "sku", "on_hand", "safety_stock") == [("A", 10, 3)]


@pytest.mark.parametrize(
    "header",
    [
        [["Item", 2025, "", 2026], ["", "Nov", "Dec", "Jan"]],
        [["", "2025", "", "2026"], ["Item", "November", "December", "January"]],
        [["Item", "Nov 2025", "Dec 2025", "Jan 2026"], ["code", "Qty", "Qty", "Qty"]],
    ],
)
def test_months_take_their_year_from_the_row_above(save, header):
    reading = save([*header, ["A", 1, 2, 3]], "usage", {"items.csv": ITEMS})
    assert periods(reading, "usage") == [("A", "2025-11", 1), ("A", "2025-12", 2), ("A", "2026-01", 3)]


def test_a_months_value_beside_its_quantity_is_not_usage(save):
    rows = [["Item", "Jan 2026", "", "Feb 2026", ""], ["", "Qty", "Value", "Qty", "Value"], ["A", 1, 50, 2, 100]]
    assert periods(save(rows, "usage", {"items.csv": ITEMS}), "usage") == [("A", "2026-01", 1), ("A", "2026-02", 2)]


def test_months_take_the_titles_year_but_not_that_of_a_printing_date(save):
    table = [["Item", "Jan", "Feb", "Mar"], ["A", 1, 2, 3]]
    reading = save([["Consumption 2025"], ["Printed 2 March 2026"], *table], "report", {"items.csv": ITEMS})
    assert periods(reading, "usage")[0] == ("A", "2025-01", 1)
    assert "taken as 2025" in warning(reading, "assumed").text
    reading = save([["Consumption"], ["Printed March 2, 2026"], *table], "report")
    assert periods(reading, "usage") == []
    assert "year" in warning(reading, "unused_file").text


def test_one_list_may_hold_stock_actuals_and_a_forecast(save):
    header = [["", "", "Actual", "", "Forecast", ""], ["Item", "On hand", "Jan-26", "Feb-26", "Mar-26", "Apr-26"]]
    reading = save([*header, ["A", 9, 1, 2, 3, 4]], "planning")
    assert cells(reading, "items", "on_hand") == [9]
    assert periods(reading, "usage") == [("A", "2026-01", 1), ("A", "2026-02", 2)]
    assert periods(reading, "forecast") == [("A", "2026-03", 3), ("A", "2026-04", 4)]


def test_a_merged_cell_counts_for_each_of_its_rows_but_a_quantity_only_once(tmp_path):
    def write(merge_quantity):
        with xlsxwriter.Workbook(tmp_path / "orders.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row("B1", ORDERS[0])
            for cell_range, value in (("B2:B3", "P1"), ("D2:D3", "Alder"), ("F2:F3", "2026-03-09")):
                sheet.merge_range(cell_range, value)
            sheet.write_column("C2", ["A", "B"])
            sheet.merge_range("E2:E3", "5") if merge_quantity else sheet.write_column("E2", [5, 6])

    write(merge_quantity=False)
    lines = cells(read(tmp_path, {"items.csv": ITEMS}), "purchase_orders", "po", "supplier", "quantity")
    assert lines == [("P1", "Alder", 5), ("P1", "Alder", 6)]
    write(merge_quantity=True)
    assert "row 3, column Qty: 'merged with row 2'" in refusal(tmp_path)


def write_formatted(path, header, values, formats):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", header)
        for column, (value, code) in enumerate(zip(values, formats, strict=True), 1):
            sheet.write(2, column, value, book.add_format({"num_format": code or "General"}))


@pytest.mark.parametrize(
    ("code", "shown"),
    [("000000", "000731"), ("00", "731"), (r"000\-000", "000-731"), ('"R"0000', "R0731"), ("#,##0", "731")],
)
def test_a_part_number_is_what_its_cell_shows(tmp_path, code, shown):
    write_formatted(tmp_path / "items.xlsx", ["sku", "on_hand"], [731, 8], [code, "0000"])
    assert cells(read(tmp_path), "items", "sku", "on_hand") == [(shown, 8)]


@pytest.mark.parametrize(
    "code", ["[$£-809]#,##0.00", '"£"#,##0.00', r"_-[$£-809]* #,##0.00_-;\-[$£-809]* #,##0.00_-", "£0"]
)
def test_a_number_format_gives_a_currency_and_a_percentage(tmp_path, code):
    header = ["sku", "supplier", "unit_price", "lead_time_days", "discount_percent"]
    write_formatted(tmp_path / "offers.xlsx", header, ["A", "Alder", 4, 7, 0.125], [None, None, code, None, "0.0%"])
    assert cells(read(tmp_path, {"items.csv": ITEMS}), "offers", "unit_price", "currency") == [(Decimal("3.5"), "GBP")]


def test_an_opendocument_cell_keeps_its_zeros_and_its_currency(tmp_path):
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    def number(text, value, kind='"float"'):
        return cell(text, f'office:value-type={kind} office:value="{value}"')

    header = "".join(map(cell, ("sku", "supplier", "unit_price", "lead_time_days")))
    offer = number("0073", 73) + cell("Alder") + number("4 €", 4, '"currency" office:currency="EUR"') + number(7, 7)
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in (header, offer))
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"' for prefix in ("office", "table", "text")
    )
    body = f'<office:body><office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "offers.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml", f"<office:document-content {spaces}>{body}</office:body></office:document-content>"
        )
    assert cells(read(tmp_path, {"items.csv": ITEMS}), "offers", "sku", "currency") == [("0073", "EUR")]


def test_an_inventory_template_is_read_with_each_guess_shown(save):
    header = ["For reorder", "Inventory ID", "Name", "Unit price", "Quantity in stock", "Inventory value"]
    header += ["Reorder level", "Reorder time in days", "Quantity in reorder", "Discontinued?", "Shelf", "Notes"]
    rows = [[1, "IN1", "Tape", 4, 25, 100, 29, 13, 50, ""], [0, "IN2", "Glue", 9, 132, 1188, 100, 4, 50, "yes"]]
    reading = save([["My shop"], [], header, *rows], "Book1")
    columns = ("sku", "on_hand", "unit_cost", "reorder_point", "active")
    assert cells(reading, "items", *columns) == [("IN1", 25, 4, 29, None), ("IN2", 132, 9, 100, False)]
    assert "Unit price as unit_cost" in warning(reading, "guessed_column").text
    assert "Reorder time in days is not used" in warning(reading, "unread_column").text


def test_a_stock_list_with_vendors_gives_offers_for_the_items_that_have_none(save):
    header = ["ITEM NO.", "VENDOR", "COST PER ITEM", "STOCK QUANTITY", "DAYS PER REORDER", "ITEM REORDER QUANTITY"]
    rows = [header, ["A", "Cole", 10, 200, 14, 100], ["B", "Cole", 20, 100, 30, 20], ["C", "", 5, 1, "", ""]]
    offers = {"offers.csv": "sku,supplier,unit_price,lead_time_days\nB,Birch,19,3\n"}
    assert cells(save(rows, "Stock control"), "offers", "sku", "lead_time_days") == [("A", 14), ("B", 30)]
    assert cells(save(rows, "Stock control", offers), "offers", "sku", "supplier") == [("B", "Birch"), ("A", "Cole")]


def test_a_stock_value_is_never_taken_for_the_quantity(save):
    reading = save([["Item", "Stock (USD)", "Qty (units)"], ["A", 500, 5]], "items")
    assert cells(reading, "items", "on_hand") == [5]


@pytest.mark.parametrize(
    "rows",
    [
        [["sku", "date", "price"], ["A", "2025M12", 7], ["A", "2026M01", 8]],
        [["sku", "date", "price"], ["A", "Dec 2025", 7], ["A", "Jan 2026", 8]],
        [["Metal", "2025-11", "2025-12", "2026-01"], ["A", "", 7, 8]],
    ],
)
def test_a_months_price_is_dated_on_its_first_day(save, rows):
    reading = save(rows, "prices", {"items.csv": ITEMS})
    assert cells(reading, "prices", "date", "price") == [(utc(2025, 12, 1), 7), (utc(2026, 1, 1), 8)]


def test_an_order_dated_years_before_its_receipt_is_a_doubt(tmp_path):
    lines = "P1,A,Alder,1,2003-09-24,2024-04-01,2024-04-02\nP2,A,Alder,1,2024-01-05,2024-09-01,\n"
    files = {
        "items.csv": ITEMS,
        "purchase_orders.csv": f"po,sku,supplier,quantity,ordered_on,due_on,received_on\n{lines}",
    }
    assert warning(read(tmp_path, files), "dates_reversed").text.endswith("changed places: P1.")


def test_dates_that_a_spreadsheet_half_converted_are_a_doubt(tmp_path):
    lines = [["P1", "A", "Alder", 1, date(2026, 4, 3)], ["P2", "A", "Alder", 1, "25/03/2026"]]
    write_workbook(tmp_path / "orders.xlsx", Sheet1=[ORDERS[0], *lines])
    assert "Check row 2." in warning(read(tmp_path, {"items.csv": ITEMS}), "dates_reversed").text


def test_a_list_of_holidays_closes_each_day(save):
    reading = save([["Date", "Name"], ["2026-04-03", "Good Friday"]], "Holidays 2026", {"items.csv": ITEMS})
    assert cells(reading, "closures", "from", "to") == [(utc(2026, 4, 3), utc(2026, 4, 3))]


def test_rows_of_forecasts_among_the_actuals_are_not_usage(save):
    rows = [["Item", "Measure", "2026-01"], ["A", "Actual", 1], ["A", "Forecast", 3], ["A", "Variance", 2]]
    assert periods(save(rows, "usage", {"items.csv": ITEMS}), "usage") == [("A", "2026-01", 1)]


def test_a_files_year_does_not_overrule_a_column_of_years(save):
    rows = [["Item", "Year", "Jan", "Feb", "Mar"], ["A", 2024, 1, 2, 3], ["A", 2025, 4, 5, 6]]
    reading = save(rows, "usage 2025", {"items.csv": ITEMS})
    assert "its months have no year" in warning(reading, "unused_file").text


def test_a_label_above_the_header_is_no_part_of_it(save):
    assert cells(save([["Supplier", "Alder"], *OFFERS], "offers", {"items.csv": ITEMS}), "offers", "sku") == [*"ABB"]


def test_a_templates_spare_rows_and_the_notes_under_it_are_left_out(save):
    header = ["For reorder", "Inventory ID", "Quantity in stock", "Inventory value"]
    spare = [[0, "", "", 0], ["OK", "", "", 0]]
    reading = save([header, [1, "A", 3, 6], *spare, [], ["Counted by Bo"], ["", "Date:", "2026-03-01"]], "inventory")
    assert cells(reading, "items", "sku") == ["A"]
    assert set(reading.sources["items"][1].row_notes["row"]) == {3, 4, 6, 7}


def test_a_title_does_not_turn_quantities_that_are_due_into_stock(tmp_path):
    files = {"report.csv": "Stock\n\nItem,Supplier,Qty,Due date\nA,Alder,5,2026-03-09\n"}
    assert "report.csv is not read" in refusal(tmp_path, files)
