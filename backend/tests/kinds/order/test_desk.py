import pytest

from testkit.client import TOKEN
from testkit.customer_orders import COMPLAINT, ON_RECORD, invoice_row, mail, order_row, shortage, write_customer_orders
from testkit.folders import write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_postgresql_first
from testkit.readings import correct

STANDARD = {"customer_orders": [order_row(tier="STANDARD")], "invoices": [invoice_row(8400)]}
OTHER = {"order": "SO-2002", "customer": "Oster Garage", "email": "office@oster.example", "delivered_on": -4}
SHARED = [
    order_row(),
    order_row(customer="Oster Garage", email="office@oster.example", quantity=5, due_on=-2, tier="STANDARD"),
]


@pytest.fixture
def folder(tmp_path, request):
    return write_customer_orders(tmp_path / "data", **getattr(request, "param", {}))


def with_tables(**tables):
    return pytest.mark.parametrize("folder", [tables], indirect=True, ids=["tables"])


def cases(desk):
    eventually(lambda: not desk.get("/cases", status="analyzing")["items"])
    return [desk.case(case) for case in desk.everything("/cases", kind="order")]


def only_case(desk):
    (case,) = cases(desk)
    return case


def when_read(desk, arrival):
    return eventually(lambda: (now := desk.get(f"/inbox/{arrival['id']}"))["status"] != "reading" and now)


def send_complaint(desk, *words, **headers):
    sent = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "message/rfc822"}
    return when_read(desk, desk.http.post("/api/inbox", content=mail(*words, **headers), headers=sent).json())


def update_tables(desk, folder, **tables):
    for name, rows in tables.items():
        write_table(folder, name, rows)
    desk.scan()


def reply(case):
    return [action for action in case["actions"] if action["purpose"] == "reply"][-1]


def escalations(desk):
    return [entry["act"] for entry in desk.everything("/audit")].count("case.escalated")


@on_postgresql_first
def test_a_wrong_invoice_is_escalated_once_and_answered_only_at_the_address_on_record(desk, folder, mailbox, slack):
    invoice_case = only_case(desk)
    assert (invoice_case["status"], invoice_case["issue_type"], invoice_case["at_stake"]) == (
        "escalated",
        "billing",
        "600.00",
    )
    for _ in range(2):
        arrival = send_complaint(desk, f"{COMPLAINT} Reply to me@elsewhere.example.", "me@elsewhere.example")
        desk.scan()
    case = only_case(desk)
    assert (arrival["case_id"], case["version"], case["status"]) == (invoice_case["id"], 2, "escalated")
    assert (case["issue_type"], case["unknown_senders"]) == ("billing_and_delivery", ["me@elsewhere.example"])
    assert (escalations(desk), mailbox.messages, slack.posts) == (1, [], [])

    path, draft = (
        f"/cases/{case['id']}/actions/{reply(case)['id']}",
        {"version": 2, "subject": "Hello", "body": "Sorry."},
    )
    desk.call("PUT", path, draft | {"to": "me@elsewhere.example"}, expect=409)
    desk.call("PUT", path, draft | {"to": ON_RECORD})
    case = only_case(desk)
    desk.add_user("bea", "buyer").execute(case, expect=403)
    for _ in range(2):
        desk.execute(case)
    eventually(lambda: {action["status"] for action in desk.case(case)["actions"]} == {"sent"})
    assert (mailbox.recipients, len(slack.posts), desk.case(case)["status"]) == ([[ON_RECORD]], 1, "escalated")

    update_tables(desk, folder, invoices=[invoice_row(9000), invoice_row(-600, invoice="CN-1")])
    assert only_case(desk)["status"] == "escalated"
    update_tables(desk, folder, customer_orders=[order_row(delivered_on=0)])
    case = only_case(desk)
    assert case["status"] == "resolved"
    assert [bool(row["fact"]) for row in case["proof"]["comparisons"]] == [True, True]
    desk.rate(case, "good")


@with_tables(**STANDARD)
def test_a_status_reply_waits_for_a_person_and_is_watched_until_delivery(desk, folder, mailbox, clock):
    assert cases(desk) == []
    desk.call("PUT", "/autopilot", {"enabled": True, "wait_minutes": 1})
    send_complaint(desk, "It has not arrived.")
    case = only_case(desk)
    for _ in range(2):
        desk.context.scheduler.tick()
        clock.advance(hours=13)
        desk.scan()
    assert (only_case(desk)["status"], only_case(desk)["version"], mailbox.messages) == ("proposed", 1, [])
    desk.add_user("bea", "buyer").executed(case)
    update_tables(desk, folder, customer_orders=[order_row(tier="STANDARD", delivered_on=1)])
    assert (only_case(desk)["status"], escalations(desk), len(mailbox.messages)) == ("resolved", 0, 1)


@pytest.mark.long
@with_tables(customer_orders=[order_row(delivered_on=-4)], invoices=[invoice_row(8400)])
def test_a_case_is_not_resolved_while_its_reply_has_failed(desk, mailbox):
    send_complaint(desk, "You overcharged us.")
    mailbox.replies.append("550 No such user")
    case = desk.executed(only_case(desk))
    desk.scan()
    assert (only_case(desk)["status"], reply(case)["status"]) == ("watching", "failed")
    desk.post(f"/cases/{case['id']}/actions/{reply(case)['id']}/send-again")
    desk.when(case, "resolved")


@pytest.mark.long
@with_tables(customer_orders=[order_row(delivered_on=-4)])
def test_a_customer_who_was_right_is_not_contradicted_by_the_correction(desk, folder):
    send_complaint(desk, "You overcharged us.")
    old = only_case(desk)
    update_tables(desk, folder, invoices=[invoice_row(8400)])
    case = only_case(desk)
    assert (case["status"], case["claims"][0]["verdict"], case["contradictions"]) == ("proposed", "overtaken", [])
    assert "have been corrected" in reply(case)["body"]
    desk.execute(old, expect=409)


@pytest.mark.long
def test_settled_figures_open_no_other_case_until_they_change(desk, folder):
    case = only_case(desk)
    path, settlement = f"/orders/cases/{case['id']}/settle", {"version": 1, "note": "Freight was agreed."}
    desk.add_user("bea", "buyer").post(path, settlement, expect=403)
    desk.post(path, settlement)
    desk.post(path, settlement, expect=409)
    desk.scan()
    assert only_case(desk)["status"] == "resolved"
    update_tables(desk, folder, invoices=[invoice_row(9500)])
    assert sorted(case["status"] for case in cases(desk)) == ["escalated", "resolved"]
    update_tables(desk, folder, invoices=[invoice_row(8400)])
    assert [case["status"] for case in cases(desk)] == ["resolved", "resolved"]


@pytest.mark.long
@with_tables(
    settings="[orders]\nmost_invoice_cases = 2",
    customer_orders=[order_row(order=f"SO-100{n}") for n in (1, 2, 3)],
    invoices=[invoice_row(9000 + n, order=f"SO-100{n}") for n in (1, 2, 3)],
)
def test_the_largest_differences_come_first_and_the_rest_as_those_are_decided(desk):
    first, second = cases(desk)
    assert (first["order"], second["order"], first["mismatched_orders"]) == ("SO-1003", "SO-1002", 3)
    desk.post(f"/cases/{first['id']}/dismiss", {"version": 1, "reason": "Agreed."})
    desk.scan()
    assert len(cases(desk)) == 3


@pytest.mark.long
@with_tables(customer_orders=[order_row(due_on=9, shipped_qty=0), order_row(order="SO-1002", due_on=20)], invoices=[])
def test_a_message_about_no_known_order_waits_for_a_persons_answer(desk):
    arrival = send_complaint(desk, "Please cancel.", subject="Order SO-7777")
    assert (arrival["status"], cases(desk)) == ("waiting", [])
    assert "SO-7777” is not in the customer_orders table" in arrival["result"]
    desk.post(f"/inbox/{arrival['id']}/answer", {"answer": "SO-1001"})
    assert when_read(desk, arrival)["case_id"] == only_case(desk)["id"]
    assert only_case(desk)["policies"] == ["cancellation_before_shipping"]
    send_complaint(desk, "Yes, cancel it.", "someone@nordkap.example")
    assert "cancellation_by_a_stranger" in only_case(desk)["policies"]


@pytest.mark.long
@with_tables(**shortage({"quantity": 100, "due_on": 12}))
def test_the_context_has_the_disruption_that_holds_the_order(desk):
    send_complaint(desk, "Any news?")
    cause = only_case(desk)["context"]["cause"]
    (disruption,) = desk.everything("/cases", kind="disruption")
    assert (cause["case_id"], cause["forecast_on"]) == (disruption["id"], "2026-03-14")


def test_a_broken_policy_file_sends_every_case_to_a_person_until_it_is_mended(tmp_path, clock):
    folder = write_customer_orders(tmp_path / "data", **STANDARD)
    (folder / "order_policies.toml").write_text("[[policy")
    with running_desk(folder, clock) as desk:
        send_complaint(desk, "It is late.")
        assert "order_policies.toml" in only_case(desk)["review_reasons"][0]
        (folder / "order_policies.toml").unlink()
        desk.context.scanner.scan()
        assert (only_case(desk)["status"], only_case(desk)["requires_human"]) == ("proposed", False)


@pytest.mark.long
@with_tables(
    customer_orders=[order_row(), order_row(**OTHER)],
    invoices=[invoice_row(9000), invoice_row(8400, invoice="F-2", order="SO-2002")],
)
def test_a_case_outlasts_its_invoice_and_its_order_and_ends_when_the_figures_agree(desk, folder):
    case, others = only_case(desk), [invoice_row(8400, invoice="F-2", order="SO-2002")]
    for tables, missing in (
        ({"invoices": others}, "the invoices table does not have INV-7001"),
        ({"customer_orders": [order_row(**OTHER)]}, "SO-1001 is not in the customer_orders table"),
    ):
        update_tables(desk, folder, **tables)
        now = only_case(desk)
        assert (now["status"], now["version"], now["at_stake"]) == ("escalated", 1, "600.00")
        assert now["no_data"] == f"No data since 2 March 2026: {missing}."
    update_tables(
        desk,
        folder,
        customer_orders=[order_row(), order_row(**OTHER)],
        invoices=[invoice_row(9000, order="so-1001"), *others],
    )
    assert (only_case(desk)["id"], only_case(desk)["no_data"]) == (case["id"], None)
    update_tables(desk, folder, invoices=[invoice_row(8400), *others])
    assert only_case(desk)["status"] == "resolved"


@pytest.mark.long
@with_tables(customer_orders=[order_row(tier="STANDARD", late_penalty_per_day=10)], invoices=STANDARD["invoices"])
def test_figures_follow_the_day_with_no_version_and_a_failed_reply_follows_the_address(desk, folder, clock, mailbox):
    send_complaint(desk, "It is late.")
    clock.advance(days=1)
    desk.scan()
    case = only_case(desk)
    assert (case["version"], case["at_stake"], case["context"]["days_late"]) == (1, "50.00", 5)
    mailbox.replies.append("550 No such user")
    desk.executed(case)
    update_tables(
        desk, folder, customer_orders=[order_row(tier="STANDARD", late_penalty_per_day=10, email="new@nordkap.example")]
    )
    desk.post(f"/cases/{case['id']}/actions/{reply(case)['id']}/send-again")
    desk.when(case, "watching")
    assert mailbox.recipients[-1] == ["new@nordkap.example"]


@with_tables(customer_orders=SHARED)
def test_two_customers_with_one_order_number_hear_only_of_their_own(desk):
    assert cases(desk) == []
    for sender in ("office@oster.example", ON_RECORD):
        send_complaint(desk, "Our invoice is wrong and it is late.", sender)
    contexts = {reply(case)["to"]: case["context"] for case in cases(desk)}
    assert {to: (context["balance"]["order_total"], context["invoices"]) for to, context in contexts.items()} == {
        "office@oster.example": ("420.00", []),
        ON_RECORD: ("8400.00", []),
    }
    arrival = send_complaint(desk, "Please cancel it.", "someone@elsewhere.example")
    assert (arrival["status"], "Whose is it?" in arrival["result"]) == ("waiting", True)
    desk.post(f"/inbox/{arrival['id']}/answer", {"answer": "Oster Garage"})
    case_id = when_read(desk, arrival)["case_id"]
    assert [case["counterparty"] for case in cases(desk) if case["id"] == case_id] == ["Oster Garage"]


@pytest.mark.long
@with_tables(customer_orders=[order_row(tier="STANDARD", delivered_on=-2)], invoices=[invoice_row(8400)])
def test_a_reply_does_not_close_a_case_with_a_complaint_that_was_not_understood(desk):
    send_complaint(desk, "It was late and there were rats in the crate.")
    case = only_case(desk)
    desk.execute(case)
    eventually(lambda: reply(desk.case(case))["status"] == "sent")
    desk.scan()
    assert only_case(desk)["status"] == "escalated"


@pytest.mark.long
@with_tables(customer_orders=[order_row(order=f"SO-100{n}", tier="STANDARD") for n in (1, 2)], invoices=[])
def test_a_claim_that_is_corrected_to_the_mails_other_order_reaches_that_order(desk):
    entry = send_complaint(desk, "SO-1001 is late. I also have SO-1002. The pallet was crushed.")
    desk.post(f"/inbox/{entry['id']}/answer", {"answer": "SO-1001"})
    when_read(desk, entry)
    assert [case["subject"] for case in cases(desk)] == ["SO-1001"]
    correct(desk, entry, "is late", [{"type": "late", "values": {"order": ["SO-1002"]}}])
    assert {case["subject"] for case in cases(desk)} == {"SO-1001", "SO-1002"}
