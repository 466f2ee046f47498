import csv
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from io import BytesIO

import pytest
from pypdf import PdfReader

from testkit.buying import (
    SECOND_SOURCE,
    approval_for,
    buy_lines,
    due_items,
    offers_for,
    once_sent,
    place_order,
    to_order,
    write_routine,
)
from testkit.companies import day, line
from testkit.folders import write_table
from testkit.in_process import running_desk
from testkit.machine import on_both_databases
from testkit.supplier_mail import mail


def on_order(desk):
    supply = desk.context.plan_cache.refresh()
    return supply.company["purchase_orders"]["quantity"].sum()


def case_of(desk, order):
    return desk.get(f"/cases/{order['case_id']}")


@on_both_databases
@pytest.mark.parametrize("folder", ['ship_to = "1 Mill Lane"\nterms = "Net 30"'], indirect=True)
def test_two_buyers_and_a_double_click_order_once_and_the_queue_stays_empty(desk, mailbox):
    bea, ben = desk.add_user("bea", "buyer"), desk.add_user("ben", "buyer")
    quantity, approval = sum(to_order(desk).values()), approval_for(bea)
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda buyer: buyer.send("POST", "/buy-list/approve", approval), [bea, bea, ben]))
    assert sorted(reply.status_code for reply in replies) in ([200, 200, 409], [200, 409, 409])
    (order,) = desk.everything("/purchase-orders")
    assert once_sent(desk, order)["state"] == "awaited"

    (message,) = mailbox.messages
    (attachment,) = message.iter_attachments()
    text = PdfReader(BytesIO(attachment.get_content())).pages[0].extract_text()
    assert all(words in text for words in (order["number"], "1 Mill Lane", "Net 30", order["buyer"], "P-02"))
    assert (message["To"], to_order(desk), on_order(desk)) == ("sales@alder.example", {}, quantity)
    assert {view for view, count in desk.get("/dashboard")["cases"].items() if count} == {"all"}
    desk.rate({"id": order["case_id"]}, "good", 409)


def test_an_order_whose_data_has_changed_is_refused_and_the_new_one_is_in_the_suppliers_terms(desk, folder, mailbox):
    approval = approval_for(desk)
    write_table(folder, "offers", offers_for(3, unit_price=11))
    desk.scan()
    assert "has changed" in desk.post("/buy-list/approve", approval, 409)["detail"]
    assert (mailbox.messages, desk.everything("/purchase-orders")) == ([], [])

    write_table(folder, "exchange_rates", [{"currency": "EUR", "rate": 2}])
    boxes = {"currency": "EUR", "unit": "box", "unit_size": 12, "pack_size": 1, "unit_price": 50, "supplier_sku": "A/7"}
    write_table(folder, "offers", offers_for(3, **boxes))
    desk.scan()
    review = desk.get("/buy-list/review", supplier="Alder", currency="EUR")
    assert Decimal(review["at_stake"]) == 2 * Decimal(review["order_total"])
    once_sent(desk, desk.post("/buy-list/approve", approval_for(desk, currency="EUR")))
    count = review["purchase_order"]["lines"][0]["quantity"] / 12
    assert f"{count:g} box of P-00 (Part 0), part number A/7, at €50.00" in mailbox.messages[0].get_body().get_content()


def test_neither_splitting_nor_a_typed_price_gets_round_a_limit_and_a_manager_approves_what_is_current(
    desk, folder, clock, mailbox
):
    line_value = to_order(desk)["P-00"] * 10
    bea, max_ = desk.add_user("bea", "buyer", limit=str(line_value * 2.5)), desk.add_user("max", "manager")
    bea.post("/buy-list/edit", {"sku": "P-00", "unit_price": "0.01"})
    bea.post("/buy-list/approve", approval_for(bea), 403)
    bea.post("/buy-list/reset", {"sku": "P-00"})
    for sku in ("P-01", "P-02"):
        bea.post("/buy-list/skip", {"sku": sku, "reason": "Later"})
    place_order(bea)
    clock.advance(days=1)
    assert "With your recent" in bea.post("/buy-list/approve", approval_for(bea), 403)["detail"]

    order = place_order(bea, ask_manager=True, note="Please")
    assert [entry["id"] for entry in max_.everything("/queue", view="approval")] == [order["case_id"]]
    assert (buy_lines(desk)["P-01"]["state"], len(mailbox.messages)) == ("waiting", 1)
    bea.post("/buy-list/edit", {"sku": "P-01", "quantity": 1000}, 409)
    read = case_of(max_, order)
    bea.execute(read, expect=403)
    max_.execute(read, [], expect=422)
    write_table(folder, "purchase_orders", [line(900, 3, "Alder", "PO-7", sku="P-02")])
    desk.context.monitor.poll()
    assert "P-02 is no longer on it" in max_.execute(read, expect=409)["detail"]
    clock.advance(days=1)
    desk.scan()
    max_.executed(case_of(max_, order))
    body = mailbox.messages[1].get_body().get_content()
    assert ("P-01" in body, "P-02" in body, "11 March" in body) == (True, False, True)


@pytest.mark.parametrize("folder", ["manager_from = 1000"], indirect=True)
def test_buyers_orders_add_up_to_the_amount_from_which_a_manager_approves(desk):
    bea, ben = desk.add_user("bea", "buyer"), desk.add_user("ben", "buyer")
    for sku in ("P-00", "P-01", "P-02"):
        desk.post("/buy-list/edit", {"sku": sku, "quantity": 20})
    place_order(bea)
    assert (to_order(desk), "ordered today" in buy_lines(desk)["P-00"]["warnings"][0]) == ({}, True)
    ben.post("/buy-list/edit", {"sku": "P-00", "quantity": 50, "is_added": True})
    assert "lately ordered $600" in ben.post("/buy-list/approve", approval_for(ben), 403)["detail"]


@pytest.mark.long
def test_an_order_that_was_not_sent_is_no_supply_and_holds_its_lines_until_it_goes_or_is_withdrawn(desk, mailbox):
    planned = to_order(desk)
    mailbox.replies += ["550 No such user"] * 2
    order = place_order(desk)
    assert (order["state"], on_order(desk), buy_lines(desk)["P-00"]["state"]) == ("not_sent", 0, "not_sent")
    assert desk.get("/buy-list/summary")["not_sent"] == 1
    desk.post(f"/purchase-orders/{order['case_id']}/withdraw", {"reason": "Wrong address"})
    assert (to_order(desk), case_of(desk, order)["status"]) == (planned, "resolved")

    order = place_order(desk)
    desk.post(f"/cases/{order['case_id']}/actions/{case_of(desk, order)['actions'][0]['id']}/send-again")
    assert (once_sent(desk, order)["state"], len(mailbox.messages)) == ("awaited", 1)
    assert on_order(desk) == sum(planned.values())


@pytest.mark.long
def test_a_supplier_with_no_address_gets_a_pdf_by_hand_and_a_typed_address_is_remembered(desk, mailbox):
    desk.post("/buy-list/edit", {"sku": "P-00", "supplier": SECOND_SOURCE})
    order = place_order(desk, SECOND_SOURCE)
    assert (order["needs_sending_by_hand"], mailbox.messages, on_order(desk) > 0) == (True, [], True)
    assert desk.http.get(order["pdf"], headers=desk.headers).content.startswith(b"%PDF")
    for sku, options in (("P-01", {"send_to": "z@zelkova.example"}), ("P-02", {})):
        desk.context.store.clock.advance(minutes=1)
        desk.post("/buy-list/edit", {"sku": sku, "supplier": SECOND_SOURCE})
        place_order(desk, SECOND_SOURCE, **options)
    assert mailbox.recipients == [["z@zelkova.example"]] * 2


def test_a_requisition_is_one_file_for_each_line_and_the_erps_number_matches_them_all(tmp_path, clock):
    folder, inbox = write_routine(tmp_path / "own", settings='send = "requisition"'), tmp_path / "erp"
    inbox.mkdir()
    with running_desk(folder, clock, {"REQUISITION_FOLDER": inbox}) as desk:
        order = place_order(desk)
        rows = [
            row for file in sorted(inbox.glob("REQ-*.csv")) for row in csv.DictReader(file.read_text().splitlines())
        ]
        assert (
            ",".join(rows[0]) == "requisition,sku,location,supplier,quantity,unit_price,fee,currency,due_on,case,quote"
        )
        quantity = sum(float(row["quantity"]) for row in rows)
        entered = [line(float(row["quantity"]), 16, "Alder", "4711", sku=row["sku"]) for row in rows]
        write_table(folder, "purchase_orders", entered)
        desk.scan()
        assert (once_sent(desk, order)["state"], on_order(desk)) == ("question", quantity)
        desk.call("PUT", f"/purchase-orders/{order['case_id']}/erp-number", {"erp_number": "4711"})
        assert (once_sent(desk, order)["state"], on_order(desk)) == ("done", quantity)
        assert case_of(desk, order)["status"] == "resolved"


def test_a_line_marked_received_counts_until_the_stock_figure_has_it(desk, folder, clock):
    quantity, order = to_order(desk)["P-00"], place_order(desk)
    clock.advance(days=1)
    desk.post(f"/purchase-orders/{order['case_id']}/receive", {"lines": ["9"]}, 404)
    desk.post(f"/purchase-orders/{order['case_id']}/receive", {})
    assert (on_order(desk), to_order(desk)) == (3 * quantity, {})
    write_table(folder, "items", due_items(3, on_hand=100 + quantity))
    desk.scan()
    assert (on_order(desk), once_sent(desk, order)["state"]) == (0, "done")


@pytest.mark.long
def test_a_suppliers_new_date_applies_to_a_line_that_only_leeway_has_and_follows_it_into_the_erp(desk, folder):
    quantity, order = to_order(desk)["P-00"], place_order(desk)
    slip = mail(f"Order {order['number']} line 1 will be delivered on 11 March 2026.", sender="sales@alder.example")
    desk.inbox_entry(desk.post_to_inbox(slip).json())
    (update,) = desk.everything("/updates")
    desk.post("/updates/accept", {"updates": [update["id"]]})

    def promised():
        lines = desk.context.plan_cache.refresh().company["purchase_orders"]
        return lines.filter(sku="P-00").select("po", "quantity", "eta").rows()

    assert promised() == [(order["number"], quantity, day(9))]
    write_table(folder, "purchase_orders", [line(quantity, 7, "Alder", "4711", sku="P-00")])
    desk.scan()
    assert promised() == [("4711", quantity, day(9))]
