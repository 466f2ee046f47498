"""On generated companies, at any hour and in any time zone, `analyze` and `plan` say the same."""

import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from leeway.domain.company import Company, CompanyProfile
from leeway.planning import review as review_module
from leeway.planning.buying.engine import plan_items, plan_today, prepare_items
from leeway.planning.catalogue import build_catalogue
from leeway.planning.ordinary_buying import requests_in
from leeway.planning.plan import plan_catalogue, plan_company
from leeway.planning.policy import PlanningPolicy
from leeway.planning.projection import project
from leeway.planning.review import review_catalogue, review_with_plan
from testkit.companies import seen_at, table
from testkit.generated_companies import SUPPLIERS, generate_varied_company
from testkit.sweeps import sweep

POLICY = PlanningPolicy()
SEEDS = range(4)


def company_and_morning(seed):
    """Returns a company whose suppliers have terms, in a zone whose clocks may change, and a morning of that week."""
    rng, firm = random.Random(seed), generate_varied_company(seed, items=16)
    zone = ZoneInfo(rng.choice(["UTC", "America/New_York", "Europe/Berlin", "Pacific/Auckland"]))
    terms = [
        {"supplier": name, "min_order_value": rng.choice([None, 2500]), "freight_fee": rng.choice([None, 90])}
        | {"free_freight_from": 4000}
        for name in SUPPLIERS
    ]
    tables = firm.tables | {"suppliers": pl.concat([firm["suppliers"], table("suppliers", terms)])}
    tables["offers"] = tables["offers"].filter(pl.col("sku") != "P3")
    in_zone = pl.col(pl.Datetime).dt.replace_time_zone(zone.key).dt.convert_time_zone("UTC")
    tables = {name: frame.with_columns(in_zone) for name, frame in tables.items()}
    return Company(tables, CompanyProfile(timezone=zone)), datetime(2026, 3, rng.choice([2, 2, 5, 7]), 8, tzinfo=zone)


def lines_of(orders):
    return Counter((order.supplier, order.quantity, order.order_on) for order in orders)


def check_agreement(seed):
    firm, now = company_and_morning(seed)
    now += timedelta(hours=seed % 4 * 5)
    planned, (reviewed, changes) = plan_company(firm, POLICY, now), review_with_plan(firm, POLICY, now)
    findings = {(finding.assessment.sku, finding.assessment.location): finding for finding in reviewed.findings}
    assert changes == planned.plan.changes
    for key, item in planned.items.items():
        plan, projection = planned.plan_of(item), project(item.situation)
        if key not in findings:
            assert all(order.order_on > now.date() for order in plan.orders), key
        else:
            option = findings[key].assessment.recommended
            listed = [order for order in plan.orders if order.is_in_case or order.order_on <= projection.order_day]
            purchases = [
                purchase.model_copy(update={"order_on": purchase.order_on or projection.order_day})
                for purchase in (*option.orders, *option.later_orders)
            ]
            assert lines_of(listed) == lines_of(purchases), key
            assert set(option.requests) <= set(plan.changes), key
            assert list(option.requests) == sorted(option.requests, key=lambda ask: ask.due_on or date.max)

        (engine_item,) = prepare_items([item.situation])
        timeline, runs_out_at = engine_item.timeline, projection.runs_out_at()
        stock = timeline.stock((due.day, due.line.quantity) for due in timeline.lines if due.day is not None)
        if runs_out_at is not None and runs_out_at > projection.calendar.today_began:
            assert projection.calendar.day(runs_out_at) == timeline.days.date(int((stock < -1e-6).argmax())), key


def check_hours(seed):
    firm, morning = company_and_morning(seed)

    def answer(now):
        planned = plan_company(seen_at(firm, now.astimezone(UTC)), POLICY, now)
        return planned.plan.orders, planned.plan.changes

    assert answer(morning) == answer(morning + timedelta(hours=9, minutes=2))


def check_todays_plan(seed):
    firm, now = company_and_morning(seed)
    situations = [item.situation for item in plan_company(firm, POLICY, now).items.values()]
    nothing = [()] * len(situations)
    for situation, short, whole in zip(
        situations, plan_today(situations, nothing), plan_items(situations, nothing), strict=True
    ):
        day = project(situation).order_day
        due, all_due = ([order for order in plan.orders if order.order_on <= day] for plan in (short, whole))
        assert (lines_of(due), requests_in(short)) == (lines_of(all_due), requests_in(whole))


@pytest.mark.parametrize("seed", sweep(SEEDS, in_ci=2))
def test_the_review_holds_the_plans_lines_for_today_and_no_others(seed):
    check_agreement(seed)


@pytest.mark.parametrize("seed", sweep(SEEDS[:2], in_ci=1))
def test_the_hour_of_the_day_changes_no_order(seed):
    check_hours(seed)


@pytest.mark.parametrize("seed", sweep(SEEDS[:2], in_ci=1))
def test_planning_only_today_gives_the_whole_plans_first_day(seed):
    check_todays_plan(seed)


@pytest.mark.parametrize("seed", sweep(SEEDS[:2], in_ci=1))
def test_a_large_company_still_gets_every_line_to_pull_in_or_confirm(seed, monkeypatch):
    monkeypatch.setattr(review_module, "_MOST_CHECKED_FOR_EXCESS", -1)
    firm, now = company_and_morning(seed)
    reviewed, changes = review_with_plan(firm, POLICY, now)
    assert "`leeway plan` lists those" in reviewed.warnings[-1]
    whole = plan_company(firm, POLICY, now).changes
    assert changes == tuple(change for change in whole if change.change in ("pull_in", "confirm"))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("items", "on_hand"),
        ("offers", "lead_time_days"),
        ("purchase_orders", "quantity"),
        ("customer_orders", "quantity"),
        ("usage", "quantity"),
        ("suppliers", "delay_days"),
    ],
)
@pytest.mark.long
def test_a_plan_that_is_brought_up_to_date_is_the_plan_made_afresh(name, column):
    firm, morning = company_and_morning(7)
    is_edited = pl.int_range(pl.len()) % 3 == 0
    edited = pl.when(is_edited).then(pl.col(column).fill_null(0) * 2 + 3).otherwise(column).alias(column)
    changed, evening = firm.with_table(name, firm[name].with_columns(edited)), morning + timedelta(hours=9)
    earlier = plan_company(firm, POLICY, morning)
    catalogue = build_catalogue(changed, POLICY, evening, earlier.catalogue.predicted)
    updated = plan_catalogue(catalogue, review_catalogue(catalogue), earlier)
    assert updated.plan == plan_company(changed, POLICY, evening).plan
    assert updated.plan.orders != earlier.plan.orders
