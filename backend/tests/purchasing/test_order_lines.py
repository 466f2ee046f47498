"""Open orders: states, dates needed, what is held up, and asking each supplier once."""

import pytest

from testkit.buying import place_order, write_routine
from testkit.companies import BACKUP, PRIMARY, backup, customer_order, item, line, primary
from testkit.folders import order_lines, stock, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_postgresql_first
from testkit.supplier_page import PUBLIC_URL, SupplierVisit, link_in


def by_order(desk, **filters):
    return {line["po"]: line for line in desk.everything("/order-lines", **filters)}


def drafts(desk, **selection):
    return desk.post("/order-lines/drafts", selection)["drafts"]


def send(desk, read, expect=None, **selection):
    messages = [{name: draft[name] for name in ("supplier", "digest", "to", "body")} for draft in read]
    return desk.post("/order-lines/send", {**selection, "messages": messages}, expect)


def statuses(line):
    return [(change["change"], change["status"]) for change in line["changes"]]


def case_purposes(desk):
    return {action["purpose"] for action in desk.only_case()["actions"]}


@pytest.fixture
def unneeded(desk, folder):
    """Two suppliers with lines that nothing will use, and one overdue line."""
    write_table(folder, "items", [item(sku, 1000, daily_demand=0) for sku in ("BRG-1", "A", "B")])
    lines = [line(40, 20, po="PO-A", sku="A", unit_price=10), line(60, 20, BACKUP, "PO-B", "B", unit_price=10)]
    write_table(folder, "purchase_orders", [*lines, *order_lines(due_on=-2)])
    desk.scan_and_accept()


@pytest.fixture
def pull_in_case(folder):
    """The case's plan is to ask for the line sooner."""
    write_table(folder, "items", stock(on_hand=200))
    write_table(folder, "offers", [primary(lead_time_days=60), backup()])


@pytest.mark.long
def test_each_line_has_its_state_and_a_company_without_confirmations_is_not_called_unconfirmed(desk, orders):
    others = [
        line(5, -1, po="LATE"),
        line(5, 0, po="TODAY"),
        line(5, 9, po="MOVED", eta=12),
        line(5, 9, po="PART", received_qty=2),
        line(5, "9999-12-31", po="UNDATED"),
        line(5, 9, po="UNLISTED", sku="NOT-AN-ITEM"),
        line(5, -9, po="DRAFT", status="unreleased"),
        line(5, 9, po="DONE", received_qty=5),
    ]
    orders(*others)
    desk.scan_and_accept()
    lines = by_order(desk, limit=2)
    states = {"LATE": "overdue", "MOVED": "moved", "PART": "part_received", "UNDATED": "undated", "DRAFT": "unreleased"}
    plain = ("PO-4471", "TODAY", "UNLISTED")
    assert {po: line["state"] for po, line in lines.items()} == states | dict.fromkeys(plain, "open")
    assert (lines["TODAY"]["confirmed"], lines["PART"]["open_qty"], lines["LATE"]["overdue_days"]) == (None, 3, 1)
    assert (lines["UNDATED"]["promised_on"], lines["UNDATED"]["todo"]) == (None, "chase")
    assert (lines["UNLISTED"]["needed_on"], lines["UNLISTED"]["is_need_known"]) == (None, False)
    assert not desk.get("/order-lines/summary")["records_confirmations"]

    orders(*others, confirmed_on=-1)
    desk.scan_and_accept()
    assert set(by_order(desk, state="unconfirmed")) == {"TODAY", "UNLISTED"}
    assert list(by_order(desk, state="confirmed", q="ball 4471")) == ["PO-4471"]
    assert list(by_order(desk, sort="promised"))[:4] == ["DRAFT", "LATE", "TODAY", "PO-4471"]
    desk.get("/order-lines", q="x" * 501, expect=422)


@pytest.mark.long
def test_a_line_holds_up_only_the_orders_and_builds_that_wait_for_it(desk, folder):
    write_table(
        folder, "items", [item(on_hand=10, daily_demand=0), item("PUMP", source="make"), item("A", 50, daily_demand=10)]
    )
    write_table(folder, "bom", [{"parent": "PUMP", "component": "BRG-1", "quantity": 2}])
    write_table(folder, "production_orders", [{"order": "WO-1", "sku": "PUMP", "quantity": 5, "due_on": 6}])
    wanted = [(10, 2, "FROM-STOCK"), (15, 4, "SHORT"), (10, 12, "SECOND"), (10, 25, "IN-TIME")]
    write_table(folder, "customer_orders", [customer_order(*order, customer="Oak") for order in wanted])
    steady = [line(100, 2, po="A-1", sku="A"), line(100, 9, po="A-2", sku="A")]
    write_table(folder, "purchase_orders", [line(30, 10, po="FIRST"), line(15, 20, po="NEXT"), *steady])
    desk.scan_and_accept()
    lines = by_order(desk)

    def held(po):
        return [(order["order"], order["is_build"], order["quantity"]) for order in lines[po]["holds_up"]]

    assert (held("FIRST"), held("NEXT")) == ([("SHORT", False, 15), ("WO-1", True, 10)], [("SECOND", False, 5)])
    assert (lines["FIRST"]["needed_on"], lines["FIRST"]["late_days"]) == ("2026-03-06", 6)
    assert [lines[po]["needed_on"] for po in ("A-1", "A-2")] == ["2026-03-07", "2026-03-17"]
    assert set(by_order(desk, holding_up=True)) == {"FIRST", "NEXT"}
    assert desk.get("/order-lines/held", id=lines["FIRST"]["id"])["items"] == lines["FIRST"]["holds_up"]


@pytest.mark.long
def test_a_change_goes_to_the_delivery_that_it_is_for(desk, folder):
    write_table(folder, "items", [item(on_hand=0, daily_demand=0)])
    write_table(folder, "customer_orders", [customer_order(50, 12)])
    write_table(folder, "purchase_orders", [line(50, 300, unit_price=10), line(50, 10, unit_price=10)])
    desk.scan_and_accept()
    first, second = desk.everything("/order-lines", sort="promised")
    assert (statuses(first), statuses(second)) == ([], [("cancel", "to_ask")])


@on_postgresql_first
def test_each_supplier_gets_one_message_as_it_was_read_and_is_not_asked_again(desk, unneeded, mailbox, clock):
    alder, birch = read = sorted(drafts(desk), key=lambda draft: draft["supplier"])
    assert (alder["lines"], alder["gate"]["at_stake"], birch["subject"]) == (2, "400.00", "Changes to order PO-B")
    assert "Please cancel the following:\n\n- 40 of A on order PO-A, due on 22 March 2026" in alder["body"]
    send(desk, [alder, birch | {"digest": "stale"}], 409)
    assert desk.get("/order-lines/summary")["awaited"] == 0

    birch["body"] += "\nSorry for the trouble."
    send(desk, read)
    send(desk, read, 409)
    eventually(lambda: all(line["request"]["delivery"] == "sent" for line in by_order(desk).values()))
    bodies = sorted(mail.get_content().replace("\r\n", "\n") for mail in mailbox.messages)
    assert all(sent.startswith(draft["body"]) for sent, draft in zip(bodies, read, strict=True))
    assert [entry["act"] for entry in desk.everything("/audit", subject=BACKUP)] == ["change.asked"]
    assert drafts(desk, remind=True, confirm_others=True) == []
    assert not desk.everything("/chasers")[0]["due"]

    clock.advance(days=4)
    lines = by_order(desk)
    assert (statuses(lines["PO-B"]), lines["PO-B"]["todo"]) == ([("cancel", "unanswered")], "awaited")
    assert [draft["subject"] for draft in drafts(desk)] == ["Overdue: order PO-BRG-1"]
    (reminder,) = drafts(desk, filter={"supplier": BACKUP}, remind=True)
    assert reminder["subject"] == "Reminder: Changes to order PO-B"


def test_a_change_is_held_to_the_buyers_limit_and_a_chaser_is_not(desk, unneeded):
    bea = desk.add_user("bea", "buyer", limit="100")
    (refused,) = drafts(bea, filter={"supplier": BACKUP})
    assert "your own limit" in refused["refusal"]
    send(bea, [refused], 403, filter={"supplier": BACKUP})
    without = [by_order(desk)[po]["id"] for po in ("PO-A", "PO-B")]
    send(bea, drafts(bea, without=without), without=without)
    assert list(by_order(desk, todo="awaited")) == ["PO-BRG-1"]


def test_a_line_that_was_edited_out_or_failed_to_go_is_still_to_ask_for(desk, unneeded, mailbox):
    (alder,) = drafts(desk, filter={"supplier": PRIMARY})
    body = "\n".join(text for text in alder["body"].splitlines() if "PO-A" not in text)
    send(desk, [alder | {"body": body.replace("500 of", "All of")}], filter={"supplier": PRIMARY})
    eventually(lambda: mailbox.messages)
    assert {po: line["todo"] for po, line in by_order(desk, supplier=PRIMARY).items()} == {
        "PO-A": "move",
        "PO-BRG-1": "awaited",
    }
    mailbox.replies.append("550 No such user")
    send(desk, drafts(desk, filter={"supplier": BACKUP}), filter={"supplier": BACKUP})
    eventually(lambda: desk.get("/order-lines/summary")["not_sent"] == 1)
    assert by_order(desk)["PO-B"]["todo"] == "move"


@pytest.mark.long
def test_what_the_page_asks_for_or_declines_leaves_the_case(pull_in_case, desk, clock):
    assert "pull_forward" in case_purposes(desk)
    selection = {"lines": [by_order(desk)["PO-BRG-1"]["id"]]}
    desk.post("/order-lines/decline", selection | {"reason": " "}, 422)
    desk.post("/order-lines/decline", selection | {"reason": "They never can"})
    assert "pull_forward" not in case_purposes(desk)
    clock.advance(days=1)
    desk.scan()
    (change,) = by_order(desk, todo="declined")["PO-BRG-1"]["changes"]
    assert (change["declined_by"], change["declined_reason"], drafts(desk)) == ("admin", "They never can", [])

    desk.post("/order-lines/restore", selection)
    assert "pull_forward" in case_purposes(desk)
    send(desk, drafts(desk))
    assert "pull_forward" not in case_purposes(desk)


def test_an_order_of_leeways_is_listed_as_unconfirmed_and_once_only_when_the_erp_shows_it(tmp_path, clock):
    folder = write_routine(tmp_path / "routine", count=1)
    with running_desk(folder, clock) as desk:
        place_order(desk)
        (ordered,) = desk.everything("/order-lines")
        assert (ordered["in_erp"], ordered["state"], ordered["todo"]) == (False, "unconfirmed", "awaited")

        shown = {name: ordered[name] for name in ("po", "line", "sku", "supplier", "quantity", "due_on")}
        write_table(folder, "purchase_orders", [shown])
        desk.scan_and_accept()
        assert [(line["po"], line["in_erp"]) for line in desk.everything("/order-lines")] == [(ordered["po"], True)]


@pytest.mark.long
def test_a_change_that_a_case_asked_for_is_awaited(pull_in_case, desk):
    case = desk.executed(desk.only_case())
    awaited = by_order(desk)["PO-BRG-1"]
    assert (statuses(awaited), awaited["request"]["case_id"]) == ([("pull_in", "awaited")], case["id"])
    assert drafts(desk) == []


def test_the_supplier_answers_on_the_link_and_the_lines_follow(folder, clock, mailbox):
    write_table(folder, "items", stock(on_hand=5000))
    write_table(folder, "purchase_orders", [line(5, -2, po="LATE"), line(6, "9999-12-31", po="UNDATED")])
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        send(desk, drafts(desk))
        (mail,) = eventually(lambda: mailbox.messages)
        new_date = {"reply": "change", "date1": "2026-03-20"}
        answer = SupplierVisit(desk.http, link_in(mail)).send({1: new_date, 2: new_date})
        assert answer.status_code == 200, answer.text
        lines = by_order(desk)
        assert all(line["request"]["answered_at"] for line in lines.values())
        assert (drafts(desk), statuses(lines["UNDATED"])) == ([], [("confirm", "answered")])
