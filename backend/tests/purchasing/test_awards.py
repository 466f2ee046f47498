"""The item runs out on day 10 and its 500 are due on day 30, so 200 must be bridged."""

import pytest

from leeway.kinds.disruption.detail import planner_detail
from leeway.kinds.disruption.proposals import load_case
from leeway.kinds.disruption.scan.carry_over import with_choice
from leeway.purchasing.award_pricing import AwardPlan
from leeway.purchasing.awards import still_to_order
from testkit.companies import BACKUP, PRIMARY, backup, line, primary
from testkit.folders import write_table
from testkit.quotes import award, of_purpose, on_order, quotes, type_in


@pytest.fixture(autouse=True)
def short(orders):
    orders(due_on=30)


def award_as_planned(desk, case, expect=None):
    desk.post(f"/cases/{case['id']}/award", {"version": case["version"], "as_planned": True}, expect)
    return desk.case(case)


def carried(desk, case):
    """The case's award, priced on the desk's data and clock as they are now."""
    (finding,) = desk.context.plan_cache.refresh(force=True).review.findings
    with desk.context.store.reading() as session:
        before, fresh = load_case(session, case["id"])[1], planner_detail(finding.assessment)
        return with_choice(session, before, fresh, finding.situation, desk.context.store.clock())


@pytest.mark.long
def test_awarding_as_planned_keeps_every_order_of_the_plan(desk, folder, orders, clock):
    write_table(folder, "offers", [primary(lead_time_days=15), backup(available_qty=20)])
    orders(status="cancelled")  # An open line would be pulled in, and not bought again.
    desk.scan()
    case = desk.only_case()
    award_as_planned(desk, case, expect=409)
    type_in(desk, case, PRIMARY, unit_price="11", lead_time_days=2, quantity=40)
    case = desk.when(case, "proposed")
    from_primary = [
        (order["quantity"], order["unit_price"]) for order in case["orders"] if order["supplier"] == PRIMARY
    ]
    assert (len(from_primary), len(case["orders"])) == (2, 3)
    assert quotes(desk, case)["quotes"][0]["planned_quantity"] == sum(quantity for quantity, _ in from_primary)

    awarded = award_as_planned(desk, case)
    assert (awarded["orders"], awarded["spend"]) == (case["orders"], case["spend"])
    assert [
        (requisition["quantity"], requisition["unit_price"]) for requisition in awarded["requisitions"]
    ] == from_primary
    assert [action["party"] for action in of_purpose(awarded, "rfq")] == [BACKUP]

    clock.advance(days=1)
    tomorrow = carried(desk, case)
    assert [order.quantity for order in tomorrow.orders] == [order["quantity"] for order in case["orders"]]
    assert [(requisition.requisition, str(requisition.due_on)) for requisition in tomorrow.requisitions] == [
        (requisition["requisition"], due_on)
        for requisition, due_on in zip(awarded["requisitions"], ("2026-03-05", "2026-03-18"), strict=True)
    ]
    desk.scan()
    desk.executed(desk.when(case, "proposed"))
    assert sorted(listed["counted_quantity"] for listed in quotes(desk, case)["awards"]) == sorted(dict(from_primary))


@pytest.mark.long
def test_a_typed_quantity_is_awarded_whole_or_refused_and_a_lapsed_quote_leaves_approval(desk, folder, clock):
    write_table(folder, "offers", [primary(), primary(40, 1, available_qty=100, min_order_qty=1), backup(pack_size=25)])
    desk.scan()
    case = desk.only_case()
    rush, birch = type_in(desk, case, PRIMARY, unit_price="11", lead_time_days=5), type_in(desk, case, unit_price="11")
    case = desk.when(case, "proposed")
    assert award(desk, case, (birch, 112), expect=422)["version"] == case["version"]
    (order,) = award(desk, case, (rush, 112))["orders"]
    assert (order["quantity"], order["unit_price"]) == (112, "11.00")

    def supersede(quote):
        type_in(desk, case, "CEDAR", unit_price="13", lead_time_days=2)

    def withdraw(quote):
        desk.post(f"/cases/{case['id']}/quotes/{quote['id']}/withdraw")

    def let_its_date_pass(quote):
        clock.advance(days=2)
        assert carried(desk, case) is None
        desk.scan()

    for lapse in (supersede, withdraw, let_its_date_pass):
        quote = type_in(desk, case, "Cedar", unit_price="9", arrives_on="2026-03-03")
        drafted = award(desk, desk.when(case, "proposed"), (quote, 200))
        desk.post(f"/cases/{case['id']}/ask-approval", {"version": drafted["version"], "note": ""})
        lapse(quote)
        case = desk.when(case, "proposed")
        assert (case["requisitions"], of_purpose(case, "requisition", "award")) == ([], [])
        assert desk.get("/queue", view="approval")["items"] == []
        desk.execute(drafted, expect=409)
        award(desk, case, (quote, 200), expect=409)
    assert quotes(desk, case)["awards"] == []


@pytest.mark.long
def test_an_uncertain_match_waits_for_a_person_who_can_make_and_undo_it(desk, orders):
    case, viewer = desk.only_case(), desk.add_user("vi", "viewer")
    quote = type_in(desk, case, unit_price="11")
    unsent = type_in(desk, case, PRIMARY, unit_price="12", lead_time_days=2)
    case = award(desk, desk.when(case, "proposed"), (quote, 200), (unsent, 50))
    desk.executed(case, [action for action in case["actions"] if action["party"] == BACKUP])
    desk.post(f"/cases/{case['id']}/quotes/{unsent['id']}/withdraw")
    assert {action["party"] for action in of_purpose(desk.case(case), "requisition", "award")} == {BACKUP}

    with desk.context.store.reading() as session:
        _, detail, situation = load_case(session, case["id"])
        assert BACKUP not in [
            order.supplier
            for order in still_to_order(session, AwardPlan(detail.plan, detail.requisitions), situation).orders
        ]

    orders(line(210, 3, BACKUP, po="PO-5000"), due_on=30)
    desk.scan()
    (questioned,) = desk.get("/awards/questions")
    path, match = f"/awards/{questioned['id']}", {"lines": [{"po": "PO-5000"}]}
    assert (on_order(desk), desk.case(case)["status"]) == ([210], "needs_answer")
    assert [erp_line["po"] for erp_line in desk.get(f"{path}/lines")] == ["PO-5000", "PO-4471"]

    viewer.post(f"{path}/match", match, expect=403)
    desk.post(f"{path}/match", match)
    assert (on_order(desk), desk.case(case)["status"]) == ([210], "resolved")
    desk.post(f"{path}/unmatch")
    desk.scan()
    assert (on_order(desk), desk.case(case)["status"]) == ([210, 200], "watching")
    desk.post(f"{path}/unmatch", expect=409)
    acts = [(entry["act"], entry["actor"]) for entry in desk.everything("/audit") if entry["act"].startswith("award.")]
    assert acts[:3] == [("award.unmatched", "admin"), ("award.ordered", "admin"), ("award.questioned", "monitor")]
