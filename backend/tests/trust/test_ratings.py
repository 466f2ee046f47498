"""Who may rate, and what later evidence does to a rating."""

from decimal import Decimal

import pytest

from leeway.trust.ledger import Judgement, Ledger, RatedDecision, save_rating, withdraw_rating
from leeway.trust.policy import TrustPolicy
from testkit.folders import stock, write_shortage, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_postgresql_first


def to_rate(desk):
    return {line["id"] for line in desk.everything("/queue", view="to_rate")}


@on_postgresql_first
@pytest.mark.long
def test_a_stockout_withdraws_ratings_that_rested_on_the_suggestion_or_on_nothing(folder, clock, slack, database_env):
    def count_stock(days_later, on_hand):
        clock.advance(days=days_later)
        write_table(folder, "items", stock(4, on_hand=on_hand))
        desk.scan()

    with running_desk(write_shortage(folder, 4), clock, slack.env | database_env) as desk:
        early, accepted, dissenting, unrated = (desk.execute(case, []) for case in desk.proposed())
        desk.rate(early, "good")
        count_stock(3, 300)
        assert to_rate(desk) == {accepted["id"], dissenting["id"], unrated["id"]}
        desk.rate(accepted, "good")
        desk.rate(dissenting, "neutral")
        assert desk.threshold() == 66_000

        desk.call("PUT", "/notices", {"enabled": True})
        count_stock(10, 0)
        cases = [desk.case(case) for case in (early, accepted, dissenting, unrated)]
        assert [case["rating"] and case["rating"]["outcome"] for case in cases] == [None, None, "neutral", None]
        assert {case["proof"]["suggested_outcome"] for case in cases} == {"bad"}
        assert (desk.threshold(), to_rate(desk)) == (50_000, {case["id"] for case in cases})
        logged = desk.everything("/audit", subject=accepted["id"])
        (entry,) = [entry for entry in logged if entry["act"] == "case.rating_overturned"]
        assert entry["details"]["rating"]["rated_by"] == "admin"
        assert "is withdrawn" in desk.everything(f"/cases/{accepted['id']}/timeline")[0]["text"]
        eventually(lambda: sum("Rating withdrawn" in post["text"] for post in slack.posts) == 2)

        desk.rate(accepted, "good")
        desk.rate(dissenting, "neutral")
        count_stock(2, -20)
        assert (desk.threshold(), to_rate(desk)) == (58_000, {early["id"], unrated["id"]})


def test_a_rating_needs_the_authority_of_the_one_before_and_earns_only_within_its_authors(folder, clock):
    with running_desk(write_shortage(folder, 2), clock) as desk:
        capped, buyer = desk.add_user("cy", "buyer", limit="1000"), desk.add_user("bo", "buyer")
        manager = desk.add_user("mia", "manager")
        first, second = (buyer.execute(case, []) for case in desk.proposed())

        assert capped.rate(first, "good")["rating"]["unconfirmed"]
        assert (desk.threshold(), to_rate(desk)) == (50_000, {first["id"]})
        buyer.rate(first, "good")
        assert (desk.threshold(), to_rate(desk)) == (58_000, set())
        buyer.rate(first, "bad")
        capped.rate(first, "neutral", expect=403)

        manager.rate(second, "neutral")
        desk.call("PATCH", "/users/mia", {"role": "buyer"})
        for person in (capped, buyer, manager):
            for outcome in ("good", "neutral", "bad"):
                assert "only a manager" in person.rate(second, outcome, expect=403)["detail"]
        assert desk.rate(second, "good")["rating"]["rated_by"] == "admin"


def test_a_step_is_taken_back_even_from_an_imported_threshold(store):
    ledger = Ledger("disruption", TrustPolicy())
    decision = RatedDecision(
        kind="disruption", case_id="C-1", subject="BRG-1", counterparty=None, at_stake=Decimal(20_000)
    )
    with store.unit_of_work("mia") as uow:
        save_rating(
            uow, ledger, decision, Judgement(outcome="good", by_manager=True, unconfirmed=False, suggested=None), ""
        )
        ledger.restart_at(uow.session, Decimal(58_000))
        assert withdraw_rating(uow, ledger, "C-1", "Stock ran out.") == 50_000
