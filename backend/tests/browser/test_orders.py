"""An order exception, from the customer's mail to the manager's settlement."""

import pytest
from playwright.sync_api import expect

from testkit.browser import PHONE
from testkit.customer_orders import COMPLAINT, ON_RECORD, mail, write_customer_orders
from testkit.machine import eventually
from testkit.processes import ServedDesk

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.long
def test_a_manager_reads_the_evidence_answers_the_customer_and_settles(tmp_path, mailbox, open_browser):
    folder = write_customer_orders(tmp_path / "data")
    with ServedDesk(tmp_path, "serve", folder, "--as-of", "2026-03-02", env=mailbox.env) as desk:
        complaint = mail(f"{COMPLAINT} {MARKUP}", "temp@nordkap.example")
        desk.api.post_to_inbox(complaint)
        (case,) = eventually(
            lambda: [case for case in desk.api.everything("/cases", status="escalated") if case["version"] > 1]
        )
        manager = open_browser(desk)
        manager.open_case(case)
        for row in ("Order total €8,400.00", "Invoiced total €9,000.00", "Days late 4 days", "Priority service yes"):
            expect(manager.card("Cited facts").get_by_role("row", name=row)).to_be_visible()
        expect(manager.card("Policies").get_by_text("Required")).to_have_count(3)  # One for the marked markup.
        manager.sees(f"The reply goes to {ON_RECORD}")
        manager.sees(MARKUP)
        manager.check_page()

        manager.page.set_viewport_size(PHONE)
        manager.button("Execute selected").click()
        assert eventually(lambda: mailbox.recipients) == [[ON_RECORD]]
        manager.button("Settle").click()
        manager.field("What was decided").fill("Credited the difference.")
        manager.submit("Settle")
        expect(manager.card("Decision")).to_contain_text("Resolved: Credited the difference.")
        manager.check_page()
        manager.page.goto("about:blank")
