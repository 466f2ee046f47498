"""Every page when things are not as hoped: slow, failing, offline, changed, narrow, or full of hostile names."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from testkit.browser import LAPTOP, PHONE
from testkit.companies import BACKUP
from testkit.staffed_desk import staffed_desk

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)> =1+1 <!channel>"
PROBLEM = {"status": 500, "json": {"title": "Error", "status": 500, "detail": "The disk is full."}}
PAGE_DATA = re.compile(r"/api/(?!dashboard|monitor|inbox/state|updates/count)")


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    with staffed_desk(tmp_path_factory.mktemp("company"), 3, {"BRG-1": {"name": f"{HOSTILE}\n{'W' * 70}"}}) as company:
        yield company


@pytest.fixture(scope="module")
def pages(company):
    """The address of every page that reads data of its own."""
    details = [f"/cases/{company.case('BRG-1')['id']}", "/item?sku=BRG-1", f"/supplier?{urlencode({'name': BACKUP})}"]
    lists = [
        "/queue",
        "/watch",
        "/orders",
        "/items",
        "/suppliers",
        "/results",
        "/trust",
        "/audit",
        "/updates",
        "/inbox",
        "/import",
    ]
    return [*lists, *details, "/settings", "/settings?tab=automation", "/settings?tab=people", "/"]


@pytest.mark.parametrize(
    ("viewport", "theme"),
    [pytest.param(LAPTOP, "dark", marks=pytest.mark.long), (PHONE, "light")],
    ids=["dark", "phone"],
)
def test_every_page_fits_and_is_accessible(company, pages, open_browser, viewport, theme):
    admin = open_browser(company.desk, viewport=viewport, theme=theme)
    for address in [*pages, "/feeds", "/surcharges", "/no-such-page"]:
        admin.navigate(address)
        admin.check_page()


@pytest.mark.long
def test_every_page_says_that_it_is_loading_then_why_it_failed_and_recovers(company, pages, open_browser):
    admin = open_browser(company.desk)
    page = admin.page
    for address in pages:
        stalled = []
        page.route(PAGE_DATA, lambda route, _, stalled=stalled: stalled.append(route))
        # Loading the dashboard again is slow, but Today's data is cached from signing in.
        (page.goto if address in ("/", pages[0]) else admin.navigate)(address)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_role("status", name="Loading").first).to_be_visible()

        page.route(PAGE_DATA, lambda route: route.fulfill(**PROBLEM))
        for route in stalled:
            route.fulfill(**PROBLEM)
        admin.sees("The disk is full.")
        expect(admin.button("Try again").first).to_be_visible()

        page.unroute_all()
        # An event on the stream may have made it recover already.
        admin.button("Try again").evaluate_all("buttons => buttons.forEach((button) => button.click())")
        expect(page.get_by_role("alert")).to_have_count(0)
    admin.ignore_failed_requests()


@pytest.mark.long
def test_an_empty_list_says_why(company, open_browser):
    admin = open_browser(company.desk)
    for address, words in {
        "/queue?view=approval": "Nobody is waiting for a manager",
        "/queue?q=nothing": "No case fits these filters",
        "/watch": "Nothing is being watched",
        "/watch?demand=unknown": "Nothing fits that search",
        "/orders?q=nothing": "No line fits these filters",
        "/items?q=nothing": "No item fits that search",
        "/item?sku=nothing": "There is no sku 'nothing' in items",
        "/suppliers?q=nothing": "No supplier fits that search",
        "/supplier?name=nothing": "No table names this supplier",
        "/trust": "No case has been rated",
        "/audit?q=nothing": "No entry is by or about exactly that name",
        "/cases/C-NOTHING": "There is no case C-NOTHING",
    }.items():
        admin.navigate(address)
        admin.sees(words)
    admin.ignore_failed_requests()


def test_hostile_names_stay_text(company, open_browser):
    admin = open_browser(company.desk)
    case = company.case("BRG-1")
    company.desk.api.post(f"/cases/{case['id']}/comments", {"text": HOSTILE})
    company.desk.api.post("/knowledge/annotate", {"supplier_name": BACKUP, "quality_note": HOSTILE})
    for address in ("/", "/queue", "/items", "/item?sku=BRG-1", f"/cases/{case['id']}"):
        admin.page.goto(address)
        admin.sees(HOSTILE)
    for card in ("Timeline", "Suppliers", "Drafts"):
        expect(admin.card(card)).to_contain_text(HOSTILE)
    expect(admin.page.locator("main :is(script, img)")).to_have_count(0)


@pytest.mark.long
def test_a_newer_version_is_announced_and_never_replaces_the_page(company, open_browser):
    admin = open_browser(company.desk)
    old = company.case("BRG-2")
    admin.open_case(old)
    execute = admin.button("Execute selected")
    expect(admin.card("Suppliers")).to_contain_text(BACKUP)
    place = execute.bounding_box()

    company.change_item("BRG-2", on_hand=20)
    new = company.case("BRG-2")
    banner = admin.page.get_by_role("status").filter(has_text="This case has a newer version")
    expect(banner).to_contain_text(f"The plan is now: {new['recommendation']}")
    expect(admin.page.get_by_role("heading", level=1)).to_have_text(old["title"])
    expect(execute).to_be_disabled()
    assert execute.bounding_box() == place

    admin.button("Show version 2").click()
    expect(admin.page.get_by_role("heading", level=1)).to_have_text(new["title"])
    expect(execute).to_be_enabled()


def test_a_refused_file_is_shown_as_stale_with_its_row_and_column(company, open_browser):
    admin = open_browser(company.desk)
    company.change_item("BRG-3", on_hand="plenty")
    admin.page.get_by_role("link", name="See why").click()
    expect(admin.page.get_by_role("row", name="items.csv")).to_contain_text(re.compile("row 4, column on_hand"))
    admin.check_page()
    company.change_item("BRG-3", on_hand=100)
    expect(admin.page.get_by_text("Stale data.")).to_have_count(0)


@pytest.mark.long
def test_the_desk_stays_readable_while_the_server_is_dead_and_catches_up(company, open_browser):
    bea = open_browser(company.desk, "bea")
    case = company.case("BRG-3")
    bea.open_case(case)
    bea.field("Comment").fill("Typed during the outage.")
    expect(bea.card("Suppliers")).to_contain_text(BACKUP)

    company.desk.kill()
    try:
        bea.sees("Offline.")
        bea.button("Execute selected").click()
        expect(bea.card("Decision").get_by_role("alert")).to_contain_text("cannot be reached")
        expect(bea.field("Comment")).to_have_value("Typed during the outage.")
        bea.go("Suppliers")
        bea.sees("Not available offline")
    finally:
        company.desk.start()

    expect(bea.page.get_by_role("table", name="Suppliers")).to_contain_text(BACKUP)
    expect(bea.page.get_by_text("Offline.")).to_have_count(0)
    assert company.desk.api.case(case)["status"] == "proposed", "an Execute that failed must not be replayed"
    bea.ignore_failed_requests()


@pytest.mark.long
def test_an_export_is_dropped_mapped_corrected_and_saved_and_opens_a_case(company, open_browser):
    admin = open_browser(company.desk)
    admin.go("Import")
    export = "Artikel;Frei;Verbrauch;Kosten\nNEU-1;{};2,5;10\nBRG-1;100;10;10\n"

    def drop(stock):
        file = {"name": "Bestand.csv", "mimeType": "text/csv", "buffer": export.format(stock).encode()}
        admin.page.locator("input[type=file]").set_input_files(file)

    drop("viele")
    admin.page.get_by_label("This holds").select_option("items")
    columns = admin.page.get_by_role("group", name="Columns")
    for column, header in {"SKU": "Artikel", "On hand": "Frei", "Daily demand": "Verbrauch"}.items():
        columns.get_by_label(column).select_option(header)
    expect(admin.page.get_by_role("table", name="Problem rows")).to_contain_text("viele")
    expect(admin.button("Save import")).to_be_disabled()

    drop("5")
    expect(admin.page.get_by_role("table", name="Items and stock, as they will be read")).to_contain_text("2.5")
    admin.check_page()
    admin.button("Save import").click()
    expect(admin.page.get_by_text("Saved, but held back.")).to_be_visible()
    admin.button("Accept it anyway").click()
    admin.page.get_by_role("link", name="See the cases").click()
    expect(admin.rows.filter(has_text="NEU-1")).to_be_visible()
