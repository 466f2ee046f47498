"""The supplier's page on a running desk, from the mail to the answer's effect."""

import gzip
import io
import logging
from contextlib import closing
from decimal import Decimal

import pytest
import xlsxwriter
from sqlalchemy import select

from leeway.db.opening import open_store
from leeway.db.tables.audit import AuditRow
from leeway.operations.backups import back_up, restore
from leeway.outbox.messages import Draft
from leeway.outbox.queue import add_draft, apply_edits, release_message
from leeway.outbox.sent_requests import awaited_requests
from leeway.outbox.supplier_requests import RequestLine, SupplierRequest
from leeway.purchasing.responses.following import RequestFollower
from leeway.purchasing.responses.page import SupplierPage
from leeway.purchasing.responses.server import REQUESTS_PER_LINK, WRONG_LINKS_PER_ADDRESS
from leeway.supply import plan_cache
from leeway.supply.reconciliation import reconcile
from testkit.companies import BACKUP, PRIMARY, backup, day, line, primary
from testkit.drafts import rfq
from testkit.folders import skus, stock, write_shortage, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_both_databases
from testkit.quotes import award, of_purpose, quotes
from testkit.supplier_mail import mail, post
from testkit.supplier_page import PUBLIC_URL, SupplierVisit, form_values, link_in

LINES = 6


def iso(number):
    return day(number).date().isoformat()


def order_line(number, **cells):
    return line(500, 10, po="PO-4471", line=str(number), sku=f"BRG-{number}", unit_price=10) | cells


@pytest.fixture
def desk(tmp_path, clock, mailbox, database_env):
    """A desk with six lines of 500 due on day 10. BRG-6 runs out on that day, and the others last much longer."""
    folder = write_shortage(tmp_path / "data", LINES)
    write_table(folder, "items", [*stock(LINES - 1, on_hand=900), stock(LINES)[-1]])
    write_table(folder, "purchase_orders", [order_line(number) for number in range(1, LINES + 1)])
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL | database_env) as client:
        client.mailbox = mailbox
        yield client


def ask(desk, *numbers, body=None, on=10, sort="order", **fields):
    """Mails the supplier about those lines, and returns the mail."""
    terms = {"quantity": 500, "due_on": day(on).date(), "unit_price": 10, "currency": "USD"} | fields
    lines = [RequestLine(po="PO-4471", line=str(number), sku=f"BRG-{number}", **terms) for number in numbers]
    request = SupplierRequest(supplier=PRIMARY, sort=sort, lines=lines)
    words = {"to": "sales@alder.example", "subject": f"Lines {numbers}", "body": "Please send:\n- 500 of each"}
    before = len(desk.mailbox.messages)
    with desk.context.store.unit_of_work("bea") as uow:
        row = add_draft(
            uow.session, Draft(type="email", purpose=sort, party=PRIMARY, request=request, **words), None, 0, 0
        )
        apply_edits(row, None, body)
        release_message(uow, row)
    return eventually(lambda: desk.mailbox.messages[before:])[0]


def visit(desk, sent):
    return SupplierVisit(desk.http, link_in(sent))


def detail_path(sent):
    return f"/requests/{sent['Message-ID'].strip('<').partition('@')[0]}"


def outcomes(desk, sent):
    """Returns each line's outcome, once the desk has taken the answers in."""

    def filed():
        lines = desk.get(detail_path(sent))["lines"]
        return all(entry["outcome"] or not entry["answer"] for entry in lines) and lines

    return [entry["outcome"] and entry["outcome"]["state"] for entry in eventually(filed)]


def on_order(desk, number):
    rows = desk.context.plan_cache.refresh().company["purchase_orders"].filter(line=str(number), po="PO-4471")
    return [(row["quantity"], ((row["eta"] or row["due_on"]) - day(0)).days) for row in rows.to_dicts()]


def audit_actions(desk):
    with desk.context.store.reading() as session:
        return list(session.scalars(select(AuditRow.act)))


def awaited(desk):
    with desk.context.store.reading() as session:
        return [request.awaited_lines for request in awaited_requests(session)]


def moved(to, **more):
    return {"reply": "change", "date1": iso(to), **more}


@on_both_databases
def test_each_answer_is_taken_or_goes_to_the_buyer_with_its_consequence(desk):
    sent = ask(desk, *range(1, 7))
    page = visit(desk, sent)
    assert "Confirm all 6 lines" in page.open().text
    assert (awaited(desk), "request.answered" in audit_actions(desk)) == ([6], False)

    split = moved(10, quantity1="300", quantity2="220", date2=iso(20))
    answers = {2: moved(12), 3: split, 4: moved(10, price="10,5"), 5: {"reply": "decline"}, 6: moved(11)}
    for _ in range(2):
        assert "We have your answer" in page.send(answers, note="<b>Sorry</b>").text
    assert outcomes(desk, sent) == ["taken", "taken", *["for_buyer"] * 4]
    assert [(request["lines"], request["awaited_lines"]) for request in desk.everything("/requests")] == [(6, 0)]
    assert [audit_actions(desk).count(action) for action in ("request.answered", "update.accepted")] == [1, 1]
    assert (on_order(desk, 2), on_order(desk, 3), awaited(desk)) == ([(500, 12)], [(500, 10)], [])
    assert [entry["title"] for entry in desk.everything("/inbox")] == [f"Answer to: {sent['Subject']}"]

    desk.scan()
    updates = {update["change"]["line"]: update for update in desk.everything("/updates")}
    assert {number: update["change"]["kind"] for number, update in updates.items()} == {
        "3": "split",
        "4": "price",
        "5": "cancellation",
        "6": "date",
    }
    assert [updates[number]["effect"]["added_spend"] for number in "34"] == ["200.00", "250.00"]
    assert updates["6"]["change"]["notes"] == ["Unless more is ordered, BRG-6 runs 10 short."]
    slip = updates["6"]["effect"]
    assert (slip["without"]["stockout_at"], slip["accepted"]["shortage_after_reorder"]) == (None, 10)
    assert Decimal(slip["accepted"]["cost_of_waiting"]) > Decimal(slip["without"]["cost_of_waiting"])
    shown = page.open().text
    assert "&lt;b&gt;Sorry" in shown
    assert "short" not in shown

    desk.post("/updates/accept", {"updates": [updates["3"]["id"], updates["4"]["id"]]})
    assert on_order(desk, 3) == [(300, 10), (220, 20)]
    company = desk.context.supply.company
    assert company["purchase_orders"].drop_nulls("confirmed_on")["line"].sort().to_list() == ["1", "4"]
    assert not company.records_confirmations

    page.send({6: {"reply": "confirm"}})
    assert outcomes(desk, sent)[5] == "taken"
    assert [update["change"]["line"] for update in desk.everything("/updates")] == ["5"]


def test_answers_that_wait_together_share_one_replan_and_an_early_one_is_priced(desk, monkeypatch):
    context, mails = desk.context, [ask(desk, number) for number in range(1, 5)]
    page = SupplierPage(context.store)  # As a server of its own has it, which wakes no desk.
    for sent, to in zip(mails, (12, 12, 12, 2), strict=True):
        page.submit(visit(desk, sent).token, {"1.reply": "change", "1.quantity1": "500", "1.date1": iso(to)})
    replans = []
    monkeypatch.setattr(plan_cache, "reconcile", lambda *arguments: replans.append(1) or reconcile(*arguments))
    context.workflows.sweep()
    assert [outcomes(desk, sent)[0] for sent in mails] == ["taken"] * 3 + ["for_buyer"]
    assert (on_order(desk, 3), len(replans)) == ([(500, 12)], 1)
    (early,) = desk.everything("/updates")
    daily_holding = 10 * context.supply.policy.holding_percent_a_year / 100 / 365
    assert early["effect"]["added_holding"] == f"{500 * 8 * daily_holding:.2f}"


def test_a_restore_keeps_only_the_links_that_are_known_to_work_still(folder, clock, mailbox, tmp_path):
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        desk.mailbox, settings = mailbox, desk.context.settings
        mails = [ask(desk, 1), ask(desk, 2)]
        file = back_up(settings, clock, tmp_path, overwrite=False).file
        desk.post(f"{detail_path(mails[0])}/revoke")

    def statuses_after_restore(settings):
        restore(settings, clock, file, overwrite=True)
        store = open_store(settings, clock)
        with closing(store.database):
            return [SupplierPage(store).show(link_in(sent).rpartition("/")[2]).status_code for sent in mails]

    assert statuses_after_restore(settings) == [410, 200]
    assert statuses_after_restore(settings.model_copy(update={"leeway_home": tmp_path / "new"})) == [410, 410]


@pytest.mark.long
def test_small_moves_do_not_add_up_even_once_the_erp_has_followed(desk, clock):
    first = ask(desk, 1)
    visit(desk, first).send({1: moved(12)})
    assert outcomes(desk, first) == ["taken"]
    write_table(desk.context.folder, "purchase_orders", [order_line(1, due_on=12), *map(order_line, range(2, 7))])
    desk.scan()
    clock.advance(hours=1)
    second = ask(desk, 1, on=12, sort="change", change="confirm")
    visit(desk, second).send({1: moved(13)})
    assert outcomes(desk, second) == ["for_buyer"]

    desk.post("/updates/accept", {"updates": [desk.everything("/updates")[0]["id"]]})
    clock.advance(hours=1)
    visit(desk, second).send({1: moved(14)})
    assert (outcomes(desk, second), on_order(desk, 1)) == (["taken"], [(500, 14)])

    clock.advance(hours=1)
    pull_in = ask(desk, 1, on=5, quantity=200, sort="change", change="pull_in")
    assert "written again" in visit(desk, first).open().text
    visit(desk, pull_in).confirm_all()
    assert (outcomes(desk, pull_in), on_order(desk, 1)) == (["taken"], [(200, 5), (300, 14)])


def test_a_line_that_has_closed_or_gone_is_handled_plainly(desk):
    sent = ask(desk, 1, 2)
    others = [order_line(1, received_qty=500, status="closed"), *map(order_line, range(3, 7))]
    write_table(desk.context.folder, "purchase_orders", others)
    desk.scan_and_accept()
    visit(desk, sent).send({1: moved(11), 2: moved(11)})
    assert outcomes(desk, sent) == ["unused", "unused"]
    assert [entry["status"] for entry in desk.everything("/inbox")] == ["waiting"]

    write_table(desk.context.folder, "purchase_orders", [*others, order_line(2)])
    desk.scan()
    RequestFollower(desk.context.store, desk.context.plan_cache).follow()
    desk.context.workflows.sweep()
    eventually(lambda: on_order(desk, 2) == [(500, 11)])
    page = visit(desk, sent).open().text
    assert "has since been received or closed" in page
    assert "1.reply" not in form_values(page)


def test_bad_entries_and_ended_links_change_nothing(desk, clock):
    sent, other = ask(desk, 1, 2), ask(desk, 3)
    page = visit(desk, sent)
    typed = {"reply": "change", "quantity1": "1,200", "date1": "03/04/2026", "price": '"><i>'}
    refused = page.send({2: typed})
    assert refused.status_code == 422
    assert {f"2.{name}": value for name, value in typed.items()}.items() <= form_values(refused.text).items()
    assert (refused.text.count('class="error"'), "Write 1200 or 1.2" in refused.text) == (3, True)
    assert "BRG-3" not in refused.text
    assert (refused.headers["referrer-policy"], refused.headers["cache-control"]) == ("no-referrer", "no-store")
    assert desk.http.post(page.path, data={"note": "x" * 2**21}).status_code == 413

    desk.add_user("val", "viewer").post(f"{detail_path(sent)}/revoke", expect=403)
    desk.post(f"{detail_path(sent)}/revoke")
    assert (page.open().status_code, page.confirm_all().status_code) == (410, 410)
    assert desk.get(detail_path(sent))["link"] == "revoked"

    guesses = [
        desk.http.get(f"/respond/{number}").status_code for number in range(2 * WRONG_LINKS_PER_ADDRESS.amount + 1)
    ]
    assert set(guesses) == {404, 429}
    assert visit(desk, other).open().status_code == 200
    clock.advance(days=31)
    assert visit(desk, other).confirm_all().status_code == 410
    assert any(page.open().status_code == 429 for _ in range(2 * REQUESTS_PER_LINK.amount + 1))
    assert sorted(awaited(desk)) == [1, 2]

    assert "/respond/" in ask(desk, 4, body="Dear Al,\nPlease send:\n- 500 of each").get_content()
    assert "/respond/" not in ask(desk, 4, body="Please send:\n- 400 of each").get_content()


def test_a_reply_by_mail_ends_the_wait_and_its_quoted_token_is_kept_nowhere(desk, caplog, tmp_path):
    caplog.set_level(logging.INFO, "leeway")
    sent, other = ask(desk, 1, 2), ask(desk, 3)
    page = visit(desk, sent)
    page.open()
    desk.http.get(f"/api{page.path}")
    quoted = "".join(f"> {text}\n" for text in sent.get_content().splitlines())
    post(desk, mail(f"PO-4471 line 1 will arrive on 20 March.\n\n{quoted}", In_Reply_To=sent["Message-ID"]))
    assert [update["change"]["line"] for update in desk.everything("/updates")] == ["1"]
    assert awaited(desk) == [1, 1]
    post(desk, mail(f"I will ring you. {link_in(other)}", In_Reply_To=other["Message-ID"]))
    assert awaited(desk) == [1]

    workbook = io.BytesIO()
    with xlsxwriter.Workbook(workbook) as book:
        book.add_worksheet().write_string(0, 0, link_in(other))
    post(desk, mail("Our notes.", files=[("notes.xlsx", workbook.getvalue())]))
    assert [desk.get(detail_path(message))["link"] for message in (sent, other)] == ["live", "revoked"]

    page.send({}, note=f"See {link_in(sent)}")
    outcomes(desk, sent)
    backup_file = back_up(desk.context.settings, desk.context.store.clock, tmp_path, overwrite=False).file
    files = [file.read_bytes() for file in desk.context.settings.leeway_home.iterdir() if file.is_file()]
    logged = [str(vars(record)) for record in caplog.records if record.name.startswith("leeway")]
    everything = b"".join([*files, gzip.decompress(backup_file.read_bytes()), *map(str.encode, logged)])
    assert b"I will ring you" in everything
    assert [token for token in (page.token, visit(desk, other).token) if token[4:20].encode() in everything] == []


def test_a_shared_rfq_is_quoted_in_boxes_with_breaks_and_its_award_confirmed(tmp_path, clock, mailbox):
    folder = write_shortage(tmp_path / "data", 2)
    in_boxes = [backup(120, sku=sku, unit="BOX", supplier_sku=f"B-{sku}") for sku in skus(2)]
    write_table(folder, "items", stock(2, unit="EA"))
    write_table(folder, "units", [{"unit": "BOX", "quantity": 10}])
    write_table(folder, "offers", [*(primary(sku=sku) for sku in skus(2)), *in_boxes])
    with running_desk(folder, clock, mailbox.env | PUBLIC_URL) as desk:
        cases = desk.proposed()
        desk.post("/shared-rfqs/execute", {"cases": [{"id": case["id"], "version": case["version"]} for case in cases]})
        (sent,) = eventually(lambda: mailbox.messages)
        page = visit(desk, sent)
        shown = page.open().text
        assert (shown.count("Price per BOX"), "120" in form_values(shown).values(), PRIMARY in shown) == (
            2,
            False,
            False,
        )
        quoted, declined = sorted(cases, key=lambda case: shown.index(f"B-{case['sku']}"))
        terms = {"price": "115", "lead_time_days": "3", "break_quantity1": "15", "break_price1": "105,5"}
        page.send({1: terms | {"valid_until": iso(7)}, 2: {"reply": "decline"}})
        eventually(lambda: all(quotes(desk, case)["quotes"] for case in cases))
        desk.scan()
        desk.proposed()
        assert (quotes(desk, declined)["quotes"][0]["terms"], awaited(desk)) == (None, [])
        (quote,) = quotes(desk, quoted)["quotes"]
        assert quote["terms"]["breaks"] == [{"from_quantity": 150, "unit_price": "10.55"}]
        assert (quote["supplier"], quote["terms"]["unit_price"], quote["standing"]) == (BACKUP, "11.50", True)

        case = award(desk, desk.case(quoted), (quote, 200))
        assert Decimal(of_purpose(case, "requisition")[0]["payload"]["unit_price"]) == Decimal("10.55")
        desk.execute(case, of_purpose(case, "requisition", "award"))
        acceptance = eventually(lambda: mailbox.messages[1:])[0]
        assert "Deliver 20 BOX by 5 March 2026" in visit(desk, acceptance).open().text
        visit(desk, acceptance).confirm_all()
        assert outcomes(desk, acceptance) == ["taken"]


def test_with_no_public_address_a_mail_has_no_link_and_says_how_to_reply(folder, clock, mailbox):
    with running_desk(folder, clock, mailbox.env) as desk:
        desk.mailbox = mailbox
        text = ask(desk, 1).get_content()
        assert ("/respond/" in text, "reply to this mail" in text) == (False, True)
        assert desk.get(f"/requests/{rfq(desk.only_case())['id']}")["link"] == "no_address"
