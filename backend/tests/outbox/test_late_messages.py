"""Messages that wait through an outage, on a whole desk."""

from datetime import timedelta

import pytest
from dbos import DBOS

from leeway.kinds.disruption.kind import DisruptionKind
from leeway.outbox.sender import Sender
from testkit.bounces import REPORT
from testkit.buying import approval_for, due_items, once_sent, write_routine
from testkit.drafts import rfq
from testkit.folders import stock, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually
from testkit.waiting import once_waiting, try_again

BUSY = "451 4.3.0 Try again later"
LATE_LINE = {"po": "PO-9", "line": 1, "sku": "P-00", "supplier": "Alder", "quantity": 50, "due_on": "2026-02-20"}


def sending_troubles(desk):
    return [trouble["text"] for trouble in desk.get("/today")["troubles"] if trouble["topic"] == "sending"]


def waiting_rfq(desk, mailbox):
    mailbox.replies = [BUSY]
    case = desk.only_case()
    desk.execute(case, [rfq(case)])
    once_waiting(desk, rfq(case))
    return case


def test_a_case_shows_why_its_mail_waits_and_until_when(desk, mailbox, clock):
    case = waiting_rfq(desk, mailbox)
    mail = rfq(desk.case(case))
    assert (mail["status"], "451" in mail["note"], bool(mail["next_try_at"])) == ("sending", True, True)
    assert "Waiting to send 1 message. The mail server answered 451" in sending_troubles(desk)[0]
    eventually(lambda: not DBOS.list_workflows(status=["ENQUEUED", "PENDING"]))
    clock.advance(hours=1)
    assert try_again(desk, clock, mail)["status"] == "sent"
    assert (desk.case(case)["status"], len(mailbox.messages), sending_troubles(desk)) == ("watching", 1, [])


@pytest.mark.parametrize(("change", "reason"), [("day", "was priced on"), ("stock", "no decision is left")])
def test_an_rfq_that_has_gone_out_of_date_is_not_sent(desk, mailbox, clock, folder, change, reason):
    clock.now = clock.now.replace(hour=22)
    case = waiting_rfq(desk, mailbox)
    if change == "day":
        clock.now = clock.now.replace(hour=0) + timedelta(days=1)
    else:
        write_table(folder, "items", stock(1, on_hand=90_000))
        desk.scan()
    delivery = try_again(desk, clock, rfq(case))
    assert (delivery["status"], mailbox.messages) == ("failed", [])
    assert reason in delivery["note"]


def test_a_message_that_cannot_be_checked_fails_and_frees_its_queue(desk, mailbox, clock, monkeypatch):
    case = waiting_rfq(desk, mailbox)
    monkeypatch.setattr(DisruptionKind, "why_not_send_late", lambda *_: 1 / 0)
    assert "could not be compared" in try_again(desk, clock, rfq(case))["note"]
    assert mailbox.messages == []


def test_a_chat_that_is_away_holds_up_no_case(desk, slack, clock):
    slack.replies = [(429, "rate_limited")]
    mail, alert = desk.executed(desk.only_case())["actions"]
    assert (mail["status"], alert["status"]) == ("sent", "sending")
    assert (try_again(desk, clock, alert)["status"], len(slack.posts)) == ("sent", 1)


@pytest.mark.long
def test_a_waiting_order_counts_as_supply_until_it_is_cancelled(tmp_path, clock, mailbox):
    with running_desk(write_routine(tmp_path / "routine", count=1), clock, mailbox.env) as desk:
        mailbox.replies = [BUSY] * 2
        order = desk.post("/buy-list/approve", approval_for(desk))
        (mail,) = desk.get(f"/cases/{order['case_id']}")["actions"]
        assert try_again(desk, clock, mail)["status"] == "sending"
        assert desk.context.plan_cache.refresh().company["purchase_orders"].height == 1
        desk.add_user("vi", "viewer").post(f"/outbox/{mail['id']}/cancel", expect=403)
        desk.post(f"/outbox/{mail['id']}/cancel")
        desk.post(f"/outbox/{mail['id']}/cancel", expect=409)
        clock.advance(minutes=5)
        desk.context.workflows.sweep()
        assert desk.context.plan_cache.refresh().company["purchase_orders"].is_empty()
        (mail,) = desk.get(f"/cases/{order['case_id']}")["actions"]
        assert (mail["status"], mail["cancelled_by"], mailbox.messages) == ("failed", "admin", [])

        desk.post(f"/cases/{order['case_id']}/actions/{mail['id']}/send-again")
        assert (once_sent(desk, order)["state"], len(mailbox.messages)) == ("awaited", 1)


@pytest.mark.long
def test_an_order_is_not_sent_to_an_address_that_has_been_replaced(tmp_path, clock, mailbox):
    folder = write_routine(tmp_path / "routine", count=1)
    with running_desk(folder, clock, mailbox.env) as desk:
        mailbox.replies = [BUSY]
        order = desk.post("/buy-list/approve", approval_for(desk))
        (mail,) = desk.get(f"/cases/{order['case_id']}")["actions"]
        once_waiting(desk, mail)
        write_table(folder, "suppliers", [{"supplier": "Alder", "email": "new@alder.example"}])
        desk.scan_and_accept()
        assert "is now new@alder.example" in try_again(desk, clock, mail)["note"]
    assert mailbox.messages == []


def test_a_chaser_goes_late_only_while_its_line_stands_and_its_bounce_reaches_today(tmp_path, clock, mailbox):
    folder = write_routine(tmp_path / "routine", count=1)
    write_table(folder, "items", due_items(1, on_hand=400))
    write_table(folder, "purchase_orders", [LATE_LINE | {"received_qty": 0}])

    def waiting_chaser():
        mailbox.replies = [BUSY]
        (draft,) = desk.get("/chasers")["items"]
        desk.post("/chasers/send", {"supplier": "Alder", "digest": draft["digest"]})
        (line,) = desk.get("/order-lines")["items"]
        return once_waiting(desk, {"id": line["request"]["action_id"]})

    with running_desk(folder, clock, mailbox.env) as desk:
        chaser = waiting_chaser()
        write_table(folder, "purchase_orders", [LATE_LINE | {"received_qty": 20}])
        desk.scan()
        assert "open quantity" in try_again(desk, clock, chaser)["note"]
        desk.post(f"/outbox/{chaser['id']}/seen")
        assert (sending_troubles(desk), mailbox.messages) == ([], [])

        chaser = waiting_chaser()
        assert try_again(desk, clock, chaser)["status"] == "sent"
        bounce = REPORT.format(action="failed", message_id=mailbox.messages[0]["Message-ID"])
        desk.post_to_inbox(bounce, "message/rfc822")
        (bounced,) = eventually(lambda: desk.get("/outbox")["items"])
        (line,) = desk.get("/order-lines")["items"]
        assert (bounced["id"], line["request"]["delivery"], line["todo"]) == (chaser["id"], "failed", "chase")
        assert sending_troubles(desk) == ["1 message failed, bounced or may not have gone."]


def test_a_workflow_that_0_1_0_left_between_two_tries_resumes(folder, clock, mailbox, monkeypatch):
    """Its first step recorded a wait, and it had changed nothing in the row but the note."""
    try_once, turns = Sender.try_once, []

    async def as_recorded_then_as_now(sender, *turn):
        turns.append(turn)
        return 0.01 if len(turns) == 1 else await try_once(sender, *turn)

    monkeypatch.setattr(Sender, "try_once", as_recorded_then_as_now)
    with running_desk(folder, clock, mailbox.env) as desk:
        case = desk.only_case()
        desk.executed(case, [rfq(case)])
        (workflow,) = DBOS.list_workflows(name="deliver")
        steps = [step["function_name"] for step in DBOS.list_workflow_steps(workflow.workflow_id)]
    assert (steps, workflow.input["args"]) == (["try", "DBOS.sleep", "try"], (rfq(case)["id"], 1))
    assert len(mailbox.messages) == 1
