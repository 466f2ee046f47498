"""What a case's mails say to suppliers, how its quotes compare, and what happens when nobody answers."""

from datetime import date
from decimal import Decimal
from io import BytesIO

import pytest
from python_calamine import CalamineWorkbook

from leeway.domain.order_units import OrderUnit
from leeway.planning.working_days import Closure, WorkingDays
from leeway.purchasing.fallbacks import reply_by_day
from leeway.purchasing.reminders.last_days import LastDayAlerts
from leeway.purchasing.request_quantities import rounded_up
from leeway.purchasing.settings import PurchasingPolicy
from testkit.buying import place_order, write_routine
from testkit.companies import BACKUP, PRIMARY, backup, day, history, line, primary
from testkit.drafts import edit, rfq
from testkit.folders import stock, suppliers, write_shortage, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_both_databases
from testkit.quotes import award, of_purpose, quotes, type_in
from testkit.supplier_mail import mail, post
from testkit.supplier_page import PUBLIC_URL, SupplierVisit, link_in

BUYING = '\n[buying]\nship_to = "Goods In\\n1 Mill Lane"\nterms = "Net 30"\n'
BOX = {"unit": "BOX", "unit_size": 12}


def add_settings(folder, text):
    file = folder / "leeway.toml"
    file.write_text(file.read_text() + text)


def overdue(desk):
    desk.context.plan_cache.current_plan()
    return next(section["tasks"] for section in desk.get("/today")["sections"] if section["name"] == "overdue")


def remind(desk, mailbox, task):
    before = len(mailbox.messages)
    desk.post("/reminders/send", {"supplier": task["title"], "digest": task["reminder_digest"]})
    return eventually(lambda: mailbox.messages[before:])[0]


def days_later(desk, clock, days):
    clock.advance(days=days)
    desk.scan()
    desk.proposed()


@pytest.mark.parametrize(
    ("today", "last_day", "expected"),
    [(2, None, 4), (5, None, 10), (7, None, 12), (2, 4, 3), (5, 10, 6), (2, 2, 2), (7, 10, 10)],
)
def test_reply_by_is_a_working_day_before_the_last_day_if_there_is_one(today, last_day, expected):
    monday = date(2026, 3, 9)
    working_days = WorkingDays(weekdays=(0, 1, 2, 3, 4), closures=(Closure(first_day=monday, last_day=monday),))
    last_day = last_day and date(2026, 3, last_day)
    assert reply_by_day(date(2026, 3, today), working_days, 2, last_day) == date(2026, 3, expected)


@pytest.mark.parametrize(
    ("unit", "needed", "asked"),
    [
        (OrderUnit(), 113.2, 114),
        (OrderUnit(stock_unit="EA"), 200.0000001, 200),
        (OrderUnit(unit="BOX", size=12, stock_unit="EA"), 200, 17),
        (OrderUnit(stock_unit="kg"), 113.25, 113.25),
        (OrderUnit(unit="t", size=1000, stock_unit="kg"), 113.2, 0.114),
        (OrderUnit(unit="25 kg", size=25, stock_unit="kg"), 113.2, 5),
    ],
)
def test_only_a_measure_is_asked_for_in_fractions(unit, needed, asked):
    assert rounded_up(unit, needed) == asked


@pytest.mark.long
def test_every_mail_of_a_case_is_in_the_suppliers_unit_and_agrees_with_its_page(folder, clock, mailbox):
    add_settings(folder, BUYING)
    write_table(folder, "items", stock(unit="EA"))
    boxed = [backup(price, supplier_sku="B-77", min_order_qty=least, **BOX) for price, least in ((144, 1), (140, 40))]
    write_table(folder, "offers", [primary(), *boxed])
    boxed_line = line(50, 30, po="PO-9", supplier_sku="A-1", **BOX)
    write_table(folder, "purchase_orders", [boxed_line, *history(PRIMARY), *history(BACKUP)])
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        case = desk.only_case()
        (asked,), reply_by = rfq(case)["request"]["lines"], rfq(case)["request"]["reply_by"]
        assert reply_by == "2026-03-04" < case["orders"][0]["order_on"]
        assert case["orders"][0]["arrives_on"][:10] < asked["due_on"] <= case["stockout_at"][:10]
        desk.executed(case)
        text = mailbox.messages[0].get_content().replace("\r", "")
        assert "- 17 BOX of BRG-1 (Ball bearing), your part number B-77, needed by" in text
        assert "\n  We count one BOX as 12 EA\n  Please also price 40 BOX\n" in text
        assert "Ship to: Goods In, 1 Mill Lane\nTerms: Net 30\nPlease reply by 4 March 2026." in text
        assert "Kind regards,\nadmin\n" in text
        assert PRIMARY not in text
        page = SupplierVisit(desk.http, link_in(mailbox.messages[0])).open().text
        assert all(words in page for words in ("17 BOX", "price 40 BOX", "Goods In, 1 Mill Lane", "Net 30"))

        subject, sender = f"Re: {rfq(case)['subject']}", rfq(case)["to"]
        assert "does not clearly give one" in str(post(desk, mail("We can offer $132 each.", subject, sender)))
        post(desk, mail("We can offer 20 boxes at $132 per box.", subject, sender))
        desk.scan()
        case = desk.only_case()
        (quote,) = quotes(desk, case)["quotes"]
        assert (Decimal(quote["terms"]["unit_price"]), quote["terms"]["quantity"]) == (11, 240)
        (note,) = of_purpose(award(desk, case, (quote, 204)), "award")
        assert "- 17 BOX of BRG-1 (Ball bearing), your part number B-77, at $132.00 per BOX, to arrive" in note["body"]

        write_table(folder, "suppliers", [suppliers()[0] | {"status": "down"}, suppliers()[1]])
        desk.scan()
        (cancellation,) = of_purpose(desk.only_case(), "cancellation")
        left = cancellation["request"]["lines"][0]["quantity"]
        assert left == int(left) > 0
        assert f"- {50 - left:.0f} of the 50 BOX on order PO-9, your part number A-1" in cancellation["body"]


@pytest.mark.long
def test_quotes_compare_on_total_cost_beside_the_listed_offer_and_doing_nothing(folder, clock):
    late_record = history("Cedar", days_late=(0, 6, 9, 12))
    write_table(folder, "purchase_orders", [line(500, 30), *history(PRIMARY), *history(BACKUP), *late_record])
    write_table(folder, "suppliers", [suppliers()[0], suppliers()[1] | {"freight_fee": 40}])
    with running_desk(folder, clock) as desk:
        case = desk.only_case()
        assert quotes(desk, case)["costs"] == []
        breaks = [{"from_quantity": 150, "unit_price": "11.50"}]
        type_in(desk, case, unit_price="11.90", fee="25", lead_time_days=3, breaks=breaks, valid_until="2026-03-20")
        type_in(desk, case, "Cedar", unit_price="10.50", lead_time_days=9)
        case = desk.only_case()
        compared = quotes(desk, case)
        costs = {(cost["supplier"], cost["basis"]): cost for cost in compared["costs"]}
        assert list(costs) == [(BACKUP, "quote"), (BACKUP, "listed"), ("Cedar", "quote"), (None, "nothing")]
        best, listed, late, nothing = costs.values()
        assert [best[name] for name in ("unit_price", "fees", "freight")] == ["11.50", "25.00", "40.00"]
        assert Decimal(best["to_pay"]) == Decimal("11.50") * int(best["quantity"]) + 65
        assert (best["valid_until"], listed["unit_price"], late["on_time_rate"]) == ("2026-03-20", "12.00", 0.25)
        assert Decimal(late["buying_cost"]) < Decimal(best["buying_cost"]) < Decimal(late["shortage_cost"])
        assert [quote["option"]["expected_cost"] for quote in compared["quotes"]] == [
            best["total_cost"],
            late["total_cost"],
        ]
        assert nothing["total_cost"] == case["cost_of_waiting"]
        workbook = desk.send("GET", f"/cases/{case['id']}/quotes", format="xlsx").content
        totals = [
            row[-1] for row in CalamineWorkbook.from_filelike(BytesIO(workbook)).get_sheet_by_index(0).to_python()
        ]
        assert totals == ["Total extra cost", *(float(cost["total_cost"]) for cost in costs.values())]


@on_both_databases
@pytest.mark.long
def test_a_silent_supplier_is_reminded_by_a_person_and_the_last_day_is_told_once(
    tmp_path, clock, mailbox, slack, database_env
):
    folder = write_shortage(tmp_path / "two", 2)
    with running_desk(folder, clock, mailbox.env | slack.env | PUBLIC_URL | database_env) as desk:
        context, cases = desk.context, desk.proposed()
        alerts = LastDayAlerts(context.store, context.plan_cache, PurchasingPolicy(), "http://desk.example")
        desk.post("/shared-rfqs/execute", {"cases": [{"id": case["id"], "version": case["version"]} for case in cases]})
        for case in cases:
            desk.when(case, "watching")
        (first,) = mailbox.messages
        days_later(desk, clock, 2)
        assert overdue(desk) == []

        days_later(desk, clock, 1)
        (task,) = overdue(desk)
        alerts.send_due()
        context.scheduler.tick()
        assert (task["detail"], len(mailbox.messages), slack.posts) == ("No answer on 2 RFQs, due 4 March", 1, [])
        desk.add_user("vi", "viewer").post("/reminders/send", {"supplier": BACKUP, "digest": "x"}, 403)
        reminder = remind(desk, mailbox, task)
        assert (reminder["In-Reply-To"], reminder["Subject"]) == (first["Message-ID"], f"Re: {first['Subject']}")
        desk.post("/reminders/send", {"supplier": BACKUP, "digest": task["reminder_digest"]}, 409)
        assert overdue(desk) == []

        days_later(desk, clock, 4)
        *last_days, again = overdue(desk)
        assert sorted(task["title"] for task in last_days) == ["Last day for BRG-1", "Last day for BRG-2"]
        for _ in range(2):
            alerts.send_due()
        context.workflows.sweep()
        assert [entry["act"] for entry in desk.everything("/audit")].count("message.released") == 2 + 1 + 2
        assert "no answer from Birch Supply" in eventually(lambda: slack.posts)[0]["text"]

        page = SupplierVisit(desk.http, link_in(reminder))
        page.send({1: {"reply": "quote", "price": "11", "lead_time_days": "2"}, 2: {"reply": "later"}})
        eventually(lambda: [quote for case in cases for quote in quotes(desk, case)["quotes"]])
        desk.post("/reminders/send", {"supplier": BACKUP, "digest": again["reminder_digest"]}, 409)
        (draft,) = desk.everything("/reminders")
        assert draft["body"].count("\n- BRG-") == 1


def test_an_unconfirmed_order_is_reminded_of_until_it_is_confirmed_anywhere(tmp_path, clock, mailbox):
    folder = write_routine(tmp_path / "routine", count=2)
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        place_order(desk)
        (order,) = desk.everything("/requests")
        asked = [entry["asked"] for entry in desk.get(f"/requests/{order['action_id']}")["lines"]]
        cells = {name: asked[0][name] for name in ("po", "line", "sku")}
        confirmed = line(asked[0]["quantity"], 30, order["supplier"], confirmed_on=day(1), **cells)
        write_table(folder, "purchase_orders", [confirmed])
        days_later(desk, clock, 4)
        (task,) = overdue(desk)
        assert task["detail"] == "No answer on 1 line, due 5 March"

        mailbox.replies = ["550 no such user"]
        desk.post("/reminders/send", {"supplier": task["title"], "digest": task["reminder_digest"]})
        (draft,) = eventually(lambda: desk.everything("/reminders"))
        assert ("550" in draft["failure"], overdue(desk)[0]["reminder_digest"]) == (True, None)
        assert [entry["sku"] in draft["body"] for entry in asked] == [False, True]
        again = {"supplier": draft["supplier"], "digest": draft["digest"]}
        desk.post("/reminders/send", again | {"to": "not an address"}, 422)
        desk.post("/reminders/send", again | {"to": "jo@alder.example"})
        reminder = eventually(lambda: mailbox.messages[1:])[0]
        SupplierVisit(desk.http, link_in(reminder)).confirm_all()
        days_later(desk, clock, 4)
        assert overdue(desk) == []


def test_a_reminder_does_not_repeat_lines_that_a_person_edited(folder, clock, mailbox):
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        case = desk.only_case()
        edit(desk, case, rfq(case), body=rfq(case)["body"].replace("- 200", "- 250"))
        assert desk.get(f"/requests/{rfq(case)['id']}")["link"] == "edited"
        desk.executed(desk.case(case))
        days_later(desk, clock, 3)
        text = remind(desk, mailbox, overdue(desk)[0]).get_content()
        assert ("200 " in text, "/respond/" in text, "no answer yet" in text) == (False, False, True)
