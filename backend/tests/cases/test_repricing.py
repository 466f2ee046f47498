"""An open case follows the clock and the data, and what a person did to it carries over."""

import pytest
from sqlalchemy import func, select

from leeway.db.tables.cases import ActionRow, ProposalRow
from testkit.companies import BACKUP, SKU, backup, item, primary
from testkit.drafts import edit, rfq
from testkit.folders import stock, suppliers, write_table
from testkit.in_process import running_desk
from testkit.machine import on_both_databases


def days_later(desk, clock, days):
    clock.advance(days=days)
    desk.scan()
    return desk.only_case()


def rows(desk, table):
    with desk.context.store.reading() as session:
        return session.scalar(select(func.count()).select_from(table))


@on_both_databases
def test_yesterdays_version_is_refused_and_todays_is_sent_with_the_edit(desk, clock, mailbox):
    first = desk.only_case()
    assert "reply by 4 March 2026" in rfq(first)["body"]
    edit(desk, first, rfq(first), body=rfq(first)["body"].replace("Kind regards", "Ask for Dana.\n\nKind regards"))
    read = desk.case(first)

    clock.advance(days=2)  # No scan has run since.
    assert "The first delivery would come on 7 March, not 5 March" in desk.execute(read, expect=409)["detail"]
    today = desk.case(first)
    assert today["as_of"].startswith("2026-03-04")
    desk.executed(today)
    (mail,) = mailbox.messages
    assert "reply by 6 March 2026" in mail.get_content()
    assert "Ask for Dana." in mail.get_content()


@pytest.mark.long
def test_quiet_days_leave_one_repricing_and_no_notice(desk, clock, folder, slack):
    write_table(folder, "items", stock(on_hand=170))
    case = days_later(desk, clock, 0)
    desk.call("PUT", "/notices", {"enabled": True, "least_severity": "LOW", "digest_hour": 23})
    desk.post(f"/cases/{case['id']}/ask-approval", {"version": case["version"]})
    desk.context.scheduler.tick()
    before = rows(desk, ProposalRow), rows(desk, ActionRow), len(desk.everything(f"/cases/{case['id']}/timeline"))
    for quarter in range(1, 13):
        clock.advance(hours=6)
        if quarter % 2:
            write_table(folder, "items", stock(on_hand=round(170 - quarter * 2.5)))
        desk.scan()
        desk.context.scheduler.tick()
    now = desk.only_case()
    assert (now["version"] - case["version"], now["on_hand"], now["approval_asked_by"]) == (3, 142, "admin")
    after = rows(desk, ProposalRow), rows(desk, ActionRow), len(desk.everything(f"/cases/{case['id']}/timeline"))
    assert after == (before[0] + 1, before[1], before[2] + 1)


@pytest.mark.long
def test_a_component_used_as_forecast_is_no_news_and_news_names_the_dates_that_moved(folder, clock):
    def counted(on_hand):
        write_table(folder, "items", [*stock(on_hand=on_hand, daily_demand=0), item("PUMP", 0, daily_demand=2)])

    write_table(folder, "bom", [{"parent": "PUMP", "component": SKU, "quantity": 5}])
    counted(220)
    with running_desk(folder, clock) as desk:
        case = desk.only_case()
        counted(180)
        now = days_later(desk, clock, 4)
        assert now["change"].startswith("Priced again on 6 March. Stock went from 220 to 180.")
        assert (now["options"][0]["later_orders"], now["counted_at"][:10]) == (
            case["options"][0]["later_orders"],
            "2026-03-06",
        )
        assert now["options"][0]["later_orders"][0]["quantity"] == 80
        counted(60)
        assert "Stock runs out on 13 March, not 24 March." in days_later(desk, clock, 1)["change"]


def test_a_watched_case_shows_today_and_keeps_what_was_approved(desk, clock, folder):
    case = desk.executed(desk.only_case())
    clock.advance(days=1)
    write_table(folder, "items", stock(on_hand=92))
    desk.scan()
    now = desk.case(case)
    assert (now["status"], now["version"], now["on_hand"], now["actions"]) == ("watching", 1, 92, case["actions"])
    clock.advance(hours=12)
    write_table(folder, "items", stock(on_hand=87))
    desk.scan()
    assert desk.case(case)["counted_at"].startswith("2026-03-03T12")
    with desk.context.store.reading() as session:
        assert session.get(ProposalRow, (case["id"], 1)).baseline["detail"]["on_hand"] == 100


def test_a_chosen_quantity_an_edit_and_a_tick_outlast_a_debate_a_new_day_and_bad_news(desk, clock, folder):
    case = desk.only_case()
    edit(desk, case, rfq(case), subject="Urgent, please")
    desk.call("PUT", f"/cases/{case['id']}/actions/{case['actions'][1]['id']}/tick", {"ticked": False})
    desk.post(f"/cases/{case['id']}/choose", {"version": 2, "orders": [{"supplier": BACKUP, "quantity": 333}]})
    desk.post(f"/cases/{case['id']}/debate", {"version": 3})
    assert desk.only_case()["debated"]
    days_later(desk, clock, 1)
    write_table(folder, "items", stock(on_hand=40))
    now = days_later(desk, clock, 0)
    assert (now["severity"], now["chosen_by"], rfq(now)["subject"]) == ("HIGH", "admin", "Urgent, please")
    assert "- 333 of BRG-1 (Ball bearing), needed by 7 March 2026" in rfq(now)["body"]
    assert [action["ticked"] for action in now["actions"]] == [True, False]

    write_table(folder, "offers", [primary(), backup(available_qty=300)])
    now = days_later(desk, clock, 0)
    assert now["chosen_by"] is None
    assert "The plan that admin chose can no longer be ordered" in now["change"]


def test_a_typed_date_that_has_passed_is_not_sent_until_someone_says_so(desk, clock, mailbox):
    case = desk.only_case()
    edit(desk, case, rfq(case), body=rfq(case)["body"].replace("4 March 2026", "4 March, at the latest"))
    desk.call("PUT", "/autopilot", {"enabled": True})
    now = days_later(desk, clock, 3)
    assert "Leeway would now write" in rfq(now)["note"]
    for _ in range(2):
        desk.context.scheduler.tick()
        clock.advance(minutes=11)
    assert "“4 March”, which has passed" in desk.execute(now, expect=409)["detail"]
    assert mailbox.messages == []
    edit(desk, now, rfq(now))
    desk.executed(desk.case(case))
    assert len(mailbox.messages) == 1


def test_a_request_waits_for_its_address_and_goes_to_the_one_on_file_now(desk, folder, clock, mailbox, slack):
    write_table(folder, "suppliers", [suppliers()[0], {"supplier": BACKUP}])
    case = days_later(desk, clock, 0)
    assert "no address" in desk.execute(case, [rfq(case)], expect=409)["detail"]
    desk.execute(case, case["actions"][1:])
    assert [action["status"] for action in desk.when(case, "proposed")["actions"]] == ["draft", "sent"]

    write_table(folder, "suppliers", [suppliers()[0], {"supplier": BACKUP, "email": "new@birch.example"}])
    case = days_later(desk, clock, 0)
    assert "The address on file for Birch Supply is now new@birch.example" in case["change"]
    desk.executed(case)
    assert (mailbox.recipients, len(slack.posts)) == ([["new@birch.example"]], 1)


@pytest.mark.long
def test_a_message_that_failed_or_was_lost_goes_again_with_todays_date(desk, clock, mailbox):
    mailbox.replies = ["550 no such user"]
    case = desk.executed(desk.only_case())
    again = f"/cases/{case['id']}/actions/{rfq(case)['id']}/send-again"
    for day in (6, 7):
        clock.advance(days=1)
        desk.post(again, expect=409)
        now = desk.case(case)
        assert (rfq(now)["status"], f"reply by {day - 1} March 2026" in rfq(now)["body"]) == ("failed", True)
        mailbox.drop = day == 6
        desk.post(again)
        assert rfq(desk.when(case, "watching"))["status"] == ("unknown" if day == 6 else "sent")
    assert "reply by 6 March 2026" in mailbox.messages[-1].get_content()


def test_autopilot_sends_only_what_is_ticked_and_never_yesterdays_version(desk, clock, mailbox, slack):
    case = desk.only_case()
    desk.call("PUT", f"/cases/{case['id']}/actions/{case['actions'][1]['id']}/tick", {"ticked": False})
    desk.call("PUT", "/autopilot", {"enabled": True})
    desk.context.scheduler.tick()
    clock.advance(days=1)
    desk.context.scheduler.tick()
    assert desk.get("/queue")["items"][0]["status"] == "proposed"
    desk.scan()
    desk.context.scheduler.tick()
    desk.when(case, "watching")
    assert ("reply by 5 March 2026" in mailbox.messages[0].get_content(), slack.posts) == (True, [])


@pytest.mark.long
def test_a_manager_sees_the_buyers_ticks_and_can_decline_and_a_dismissal_can_be_undone(desk, clock):
    case, buyer = desk.only_case(), desk.add_user("bo", "buyer")
    at = f"/cases/{case['id']}"
    buyer.post(f"{at}/ask-approval", {"version": 1, "actions": [rfq(case)["id"]]})
    assert [action["ticked"] for action in desk.case(case)["actions"]] == [True, False]
    buyer.post(f"{at}/decline-approval", {"version": 1, "reason": "No."}, expect=403)
    desk.post(f"{at}/decline-approval", {"version": 1, "reason": "Use the old stock."})
    assert desk.get("/queue", view="approval")["items"] == []
    assert "admin declined" in buyer.execute(case, expect=403)["detail"]

    buyer.post(f"{at}/dismiss", {"version": 1, "reason": "By mistake."})
    clock.advance(days=1)
    desk.scan()
    buyer.post(f"{at}/reopen")
    now = desk.only_case()
    assert (now["closed_at"], "reply by 5 March 2026" in rfq(now)["body"]) == (None, True)
    buyer.post(f"{at}/reopen", expect=409)
