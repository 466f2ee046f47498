"""Routine orders are in the buying plan and open no case, and a case drafts only what is due."""

import pytest
from sqlalchemy import select

from leeway.db.tables.audit import EventRow
from leeway.db.tables.cases import CaseRow, ProposalRow
from testkit.companies import BACKUP, PRIMARY, backup, primary
from testkit.folders import order_lines, stock, write_table
from testkit.in_process import running_desk


def purposes(case):
    return [(action["purpose"], action["party"]) for action in case["actions"] if action["status"] == "draft"]


@pytest.mark.long
def test_a_reorder_case_from_before_the_plan_ends_and_says_where_it_went(desk, folder):
    case = desk.only_case()
    with desk.context.store.unit_of_work("test") as uow:
        proposal = uow.session.get(ProposalRow, (case["id"], 1))
        detail = {name: value for name, value in proposal.detail.items() if name != "is_routine"}
        reorder = detail["options"][0] | {"action": "reorder"}
        proposal.detail = detail | {"signals": ["low_stock"], "action": "reorder", "options": [reorder]}
    write_table(folder, "items", stock(on_hand=300))
    write_table(folder, "purchase_orders", order_lines(status="cancelled"))
    desk.scan()
    with desk.context.store.reading() as session:
        assert session.scalars(select(CaseRow.status)).all() == ["resolved"]
        assert any("now in the buying plan" in text for text in session.scalars(select(EventRow.text)))


def test_a_purchase_that_is_not_due_is_drafted_only_when_its_day_is_near(folder, clock):
    write_table(folder, "items", stock(on_hand=200))
    write_table(folder, "offers", [primary(lead_time_days=60), backup()])
    with running_desk(folder, clock) as desk:
        case = desk.only_case()
        assert purposes(case) == [("pull_forward", PRIMARY), ("alert", None)]
        assert "expected on 1 April 2026, needed by 22 March 2026" in case["actions"][0]["body"]
        desk.executed(case)
        clock.advance(days=3)
        write_table(folder, "items", stock(on_hand=170))
        desk.scan()
        assert ("rfq", BACKUP) in purposes(desk.when(case, "proposed"))


def test_an_overdue_line_gets_a_request_for_its_date(folder, clock):
    write_table(folder, "offers", [primary()])
    write_table(folder, "purchase_orders", order_lines(due_on=-40))
    with running_desk(folder, clock) as desk:
        case = desk.only_case()
        assert purposes(case) == [("confirm", PRIMARY), ("alert", None)]
        assert "\n- 500 on order PO-BRG-1, wanted by 12 March 2026\n\nPlease reply" in case["actions"][0]["body"]
