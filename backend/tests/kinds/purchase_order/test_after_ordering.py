"""What can happen to an order that has gone: it comes in parts, is declined or withdrawn, or half reaches the ERP."""

import json

import pytest

from leeway.purchasing.responses.following import RequestFollower
from testkit.buying import SECOND_SOURCE, buy_lines, due_items, once_sent, place_order, to_order, write_routine
from testkit.folders import write_table
from testkit.in_process import running_desk
from testkit.loopback import HttpResponse, LoopbackServer
from testkit.machine import eventually
from testkit.supplier_page import PUBLIC_URL, SupplierVisit, link_in


@pytest.fixture
def desk(folder, clock, mailbox):
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        yield desk


def to_come(desk):
    desk.context.plan_cache.current_plan()
    return {line["sku"]: line["open_qty"] for line in desk.everything("/order-lines")}


def task_details(desk):
    return [task["detail"] for section in desk.get("/today")["sections"] for task in section["tasks"]]


@pytest.mark.long
def test_a_line_that_comes_in_parts_is_counted_once_at_each_step(desk, folder, clock):
    order = place_order(desk)
    path, ordered = f"/purchase-orders/{order['case_id']}", to_come(desk)["P-00"]
    items, part = due_items(3), ordered * 0.4

    def count_stock(days, *delivered):
        clock.advance(days=days)
        for item, units in zip(items, delivered, strict=True):
            item["on_hand"] += units - 10 * days
        write_table(folder, "items", items)
        desk.scan()

    desk.post(f"{path}/receive", {"quantity": 5}, expect=422)
    desk.post(f"{path}/receive", {"lines": ["1"], "quantity": ordered + 1}, expect=422)
    for line, quantity in (("1", part), ("2", 4), ("3", part)):
        desk.post(f"{path}/receive", {"lines": [line], "quantity": quantity})
    desk.post(f"/awards/{desk.everything(f'{path}/lines')[2]['award']['id']}/unmatch")
    assert set(to_come(desk).values()) == {ordered}, "the stock figure has none of it yet"

    count_stock(1, part, 4, 0)
    assert to_come(desk) == {"P-00": ordered - part, "P-01": ordered, "P-02": ordered}
    assert desk.get("/order-lines", sku="P-00")["items"][0]["state"] == "part_received"
    count_stock(3, 0, 0, 0)
    assert to_come(desk)["P-01"] == ordered - 4, "use hid so small a part"
    count_stock(3, ordered - part, ordered - 4, 0)
    assert to_come(desk) == {"P-02": ordered}
    assert desk.get("/awards/questions") == []


@pytest.mark.long
def test_a_withdrawn_line_is_cancelled_with_the_supplier_once_and_only_when_a_buyer_sends_it(desk, mailbox):
    order = place_order(desk)
    path, cancellations = f"/purchase-orders/{order['case_id']}", f"/cases/{order['case_id']}/cancellations"
    ordered = to_come(desk)["P-00"]
    desk.post(f"{path}/receive", {"lines": ["1"], "quantity": 10})
    desk.post(f"{path}/withdraw", {"lines": ["1"], "reason": "Not needed"})
    (stale,) = desk.get(cancellations)
    desk.post(f"{path}/withdraw", {"lines": ["2"], "reason": "Not needed"})
    desk.post(cancellations, {"digest": stale["digest"]}, expect=409)
    assert "Has not been told of 2 withdrawn lines" in task_details(desk)

    to_come(desk)
    assert set(to_order(desk)) == {"P-01"}, "the stock figure may lack what came of P-00"

    (draft,) = desk.get(cancellations)
    mailbox.replies.append("550 No such user")
    desk.post(cancellations, {"digest": draft["digest"]})
    (again,) = eventually(lambda: desk.get(cancellations))
    assert "No such user" in again["failure"]
    desk.post(cancellations, {"digest": again["digest"], "to": "al@alder.example"})
    desk.post(cancellations, {"digest": again["digest"]}, expect=409)
    (mail,) = eventually(lambda: mailbox.messages[1:])
    assert (mail["To"], mail["Subject"]) == ("al@alder.example", f"Cancellation of purchase order {order['number']}")
    assert [line for line in mail.get_content().splitlines() if line.startswith("- ")] == [
        f"- Line 1: {ordered - 10:g} of P-00, the rest after your delivery",
        f"- Line 2: {ordered:g} of P-01",
    ]

    desk.post(f"{path}/withdraw", {"reason": "By phone"})
    desk.post(cancellations, {"digest": desk.get(cancellations)[0]["digest"], "send": False})
    assert (desk.get(cancellations), len(mailbox.messages)) == ([], 2)
    assert not any("withdrawn" in detail for detail in task_details(desk))
    RequestFollower(desk.context.store, desk.context.plan_cache).follow()
    assert desk.get("/requests")["items"][0]["awaited_lines"] == 0


def test_an_order_that_never_left_needs_no_cancellation(desk, mailbox):
    mailbox.replies.append("550 No such user")
    order = place_order(desk)
    desk.post(f"/purchase-orders/{order['case_id']}/withdraw", {"reason": "Wrong address"})
    assert desk.get(f"/cases/{order['case_id']}/cancellations") == []


@pytest.mark.long
def test_a_line_that_the_supplier_declines_is_back_on_the_list_for_another_source(desk, mailbox):
    order = place_order(desk)
    SupplierVisit(desk.http, link_in(mailbox.messages[0])).send({1: {"reply": "decline"}})
    (update,) = eventually(lambda: desk.get("/updates")["items"])
    desk.post("/updates/accept", {"updates": [update["id"]]})
    assert set(to_come(desk)) == {"P-01", "P-02"}
    lines = desk.everything(f"/purchase-orders/{order['case_id']}/lines")
    assert [line["is_called_off"] for line in lines] == [True, False, False]
    assert (to_order(desk), buy_lines(desk)["P-00"]["state"]) == ({}, "doubt")
    assert any("declined" in detail for detail in task_details(desk))
    desk.post("/buy-list/edit", {"sku": "P-00", "supplier": SECOND_SOURCE})
    assert set(to_order(desk, SECOND_SOURCE)) == {"P-00"}


class Erp(LoopbackServer):
    """A webhook that keeps each requisition, but for those that `refusals` has an answer for."""

    def __init__(self, refusals):
        super().__init__()
        self.refusals, self.kept = refusals, []

    def respond(self, request):
        sku = json.loads(request.body)["sku"]
        if self.refusals.get(sku):
            return HttpResponse(self.refusals[sku].pop(0))
        self.kept.append(sku)
        return HttpResponse(201)


@pytest.mark.long
def test_an_order_that_half_reaches_the_erp_is_completed_and_no_line_is_posted_twice(tmp_path, clock):
    folder = write_routine(tmp_path / "own", settings='send = "requisition"')
    with Erp({"P-01": [400, 400]}) as erp, running_desk(folder, clock, {"REQUISITION_WEBHOOK_URL": erp.url}) as desk:
        order = place_order(desk)
        for _ in range(2):
            assert (once_sent(desk, order)["state"], erp.kept) == ("unknown", ["P-00"])
            assert (len(to_come(desk)), to_order(desk)) == (3, {})
            assert any("may not have reached" in detail for detail in task_details(desk))
            case = desk.get(f"/cases/{order['case_id']}")
            again = f"/cases/{case['id']}/actions/{case['actions'][0]['id']}/send-again"
            desk.call("POST", again, version=case["version"])
        assert (once_sent(desk, order)["state"], erp.kept) == ("awaited", ["P-00", "P-01", "P-02"])
