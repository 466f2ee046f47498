from concurrent.futures import ThreadPoolExecutor

import pytest

from testkit.drafts import edit, rfq
from testkit.folders import skus, stock, suppliers, write_shortage, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_both_databases
from testkit.waiting import try_again


def statuses(case):
    return {action["type"]: action["status"] for action in case["actions"]}


@on_both_databases
def test_nothing_leaves_before_execute_and_all_that_is_ticked_after(desk, mailbox, slack):
    case = desk.only_case()
    desk.context.scheduler.tick()
    assert statuses(case) == {"email": "draft", "slack": "draft"}
    assert (mailbox.messages, slack.posts) == ([], [])

    assert statuses(desk.executed(case)) == {"email": "sent", "slack": "sent"}
    (mail,) = mailbox.messages
    assert mailbox.recipients == [["quotes@birch.example"]]
    assert mail.get_content().splitlines() == rfq(case)["body"].replace("regards,", "regards,\nadmin").splitlines()
    assert f"http://desk.example/cases/{case['id']}" in slack.posts[0]["blocks"][-1]["text"]["text"]
    assert desk.get("/audit/verify")["intact"]


@on_both_databases
def test_twenty_clicks_at_once_send_once(desk, mailbox, slack):
    case = desk.only_case()
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda _: desk.execute(case), range(20)))
    desk.when(case, "watching")
    desk.execute(case)
    assert (len(mailbox.messages), len(slack.posts)) == (1, 1)
    assert [entry["act"] for entry in desk.everything("/audit")].count("case.executed") == 1


def test_an_unticked_draft_stays_and_can_follow_later(desk, mailbox, slack):
    case = desk.only_case()
    assert statuses(desk.executed(case, [rfq(case)])) == {"email": "sent", "slack": "draft"}
    assert statuses(desk.executed(case)) == {"email": "sent", "slack": "sent"}
    assert (len(mailbox.messages), len(slack.posts)) == (1, 1)


def test_executing_nothing_is_a_deliberate_wait_that_can_be_rated(desk, mailbox):
    case = desk.executed(desk.only_case(), [])
    assert desk.rate(case, "neutral")["rating"]["outcome"] == "neutral"
    assert mailbox.messages == []


def test_an_old_version_is_refused(desk, folder, mailbox):
    old = desk.only_case()
    write_table(folder, "items", stock(on_hand=40))
    desk.scan()
    assert desk.only_case()["version"] == 2
    assert "version 2" in desk.execute(old, expect=409)["detail"]
    desk.execute({**old, "version": 2}, expect=422)
    assert mailbox.messages == []


def test_an_edit_makes_a_new_version_and_the_edited_words_are_sent(desk, mailbox):
    case = desk.only_case()
    assert edit(desk, case, rfq(case), body="Please call me.", to="ana@birch.example") == {"version": 2}
    desk.execute(case, expect=409)
    desk.executed(desk.case(case))
    assert mailbox.recipients == [["ana@birch.example"]]
    assert mailbox.messages[0].get_content().strip() == "Please call me."
    assert desk.get("/trust")["performance"]["share_unedited"] == 0


def test_an_edit_cannot_slip_in_a_header(desk):
    case = desk.only_case()
    assert "not an email address" in edit(desk, case, rfq(case), 422, to="a@b.example\nBcc: c@d.example")["detail"]


def test_with_no_channel_nothing_is_marked_sent(folder, clock):
    with running_desk(folder, clock) as desk:
        assert statuses(desk.executed(desk.only_case())) == {"email": "simulated", "slack": "simulated"}


def test_a_supplier_with_no_address_keeps_its_case_to_decide_and_can_be_put_right(folder, clock, mailbox, slack):
    write_table(folder, "suppliers", suppliers()[:1])
    with running_desk(folder, clock, mailbox.env | slack.env) as desk:
        case = desk.when(desk.execute(desk.only_case()), "proposed")
        assert statuses(case) == {"email": "draft", "slack": "sent"}
        edit(desk, case, rfq(case), to="found@birch.example")
        assert statuses(desk.executed(desk.case(case))) == {"email": "sent", "slack": "sent"}
    assert (mailbox.recipients, len(slack.posts)) == ([["found@birch.example"]], 1)


def test_a_busy_server_is_tried_again_and_a_refusal_is_left_to_a_person(desk, mailbox, slack, clock):
    mailbox.replies = ["451 busy", "451 busy"]
    slack.replies = [(404, "no_service")]
    case = desk.only_case()
    desk.execute(case)
    for _ in range(2):
        try_again(desk, clock, rfq(case))
    case = desk.when(case, "watching")
    assert statuses(case) == {"email": "sent", "slack": "failed"}
    assert "no_service" in case["actions"][1]["note"]
    assert desk.get("/dashboard")["cases"]["undelivered"] == 1

    desk.post(f"/cases/{case['id']}/actions/{case['actions'][1]['id']}/send-again")
    assert statuses(desk.when(case, "watching")) == {"email": "sent", "slack": "sent"}
    assert (len(mailbox.messages), len(slack.posts)) == (1, 1)


def test_a_send_that_may_have_arrived_is_not_repeated(desk, mailbox):
    mailbox.drop = True
    case = desk.executed(desk.only_case())
    assert statuses(case)["email"] == "unknown"
    desk.post(f"/cases/{case['id']}/actions/{rfq(case)['id']}/confirm-sent")
    assert statuses(desk.case(case))["email"] == "sent"
    assert len(mailbox.messages) == 1


@pytest.fixture
def three_cases(desk, folder):
    write_shortage(folder, 3)
    write_table(folder, "suppliers", suppliers(status="delayed", delay_days=5))
    desk.scan()
    return desk.proposed()


def selection(cases):
    return {"cases": [{"id": case["id"], "version": case["version"]} for case in cases]}


@on_both_databases
def test_cases_with_one_cause_share_one_rfq(desk, three_cases, mailbox):
    (group,) = desk.get("/queue/groups")["items"]
    assert (group["cause"], group["cases"]) == ("Alder Works is delayed", 3)
    (preview,) = desk.post("/shared-rfqs/preview", selection(three_cases))
    assert mailbox.messages == []

    desk.post("/shared-rfqs/execute", selection(three_cases))
    assert desk.post("/shared-rfqs/execute", selection(three_cases)) == []
    assert [statuses(desk.when(case, "watching"))["email"] for case in three_cases] == ["sent"] * 3
    (mail,) = eventually(lambda: mailbox.messages)
    assert mail.get_content().splitlines() == preview["body"].splitlines()
    assert all(sku in preview["body"] for sku in skus(3))


@pytest.mark.long
def test_a_shared_rfq_passes_every_cases_gate_or_none(desk, three_cases, folder, mailbox):
    write_table(folder, "items", [*stock(2), stock(3, shortage_cost=100)[2]])
    desk.scan()
    cases = desk.proposed()
    refusal = desk.add_user("bo", "buyer").post("/shared-rfqs/execute", selection(cases), expect=403)
    assert "BRG-3" in refusal["detail"]
    assert desk.proposed() == cases
    assert mailbox.messages == []


@pytest.mark.long
def test_a_shared_rfq_that_failed_can_be_readdressed_by_hand_or_by_the_data(desk, three_cases, folder, mailbox):
    mailbox.replies = ["550 no such user"] * 2
    desk.post("/shared-rfqs/execute", selection(three_cases))
    case = desk.when(three_cases[1], "watching")
    again = f"/cases/{case['id']}/actions/{rfq(case)['id']}/send-again"
    troubled, birch = suppliers(status="delayed", delay_days=5)
    write_table(folder, "suppliers", [troubled, birch | {"email": "new@birch.example"}])
    desk.scan()
    assert {rfq(desk.case(case))["to"] for case in three_cases} == {"new@birch.example"}
    desk.post(again)
    case = desk.when(case, "watching")
    edit(desk, case, rfq(case), 409, body="Other words.")
    edit(desk, case, rfq(case), to="ana@birch.example")
    desk.post(again)
    assert [rfq(desk.when(case, "watching"))["status"] for case in three_cases] == ["sent"] * 3
    assert mailbox.recipients[-1] == ["ana@birch.example"]
    assert all(sku in mailbox.messages[-1].get_content() for sku in skus(3))
