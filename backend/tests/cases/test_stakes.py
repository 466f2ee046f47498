"""The figures that the desk adds up over its cases."""

import pytest

from leeway.db.tables.cases import CaseRow
from testkit.companies import backup, customer_order, day, item, line, primary
from testkit.folders import suppliers, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_postgresql_first

PARTS = ("RESIN", "SEAL")


def write_pump(folder):
    folder.mkdir()
    write_table(folder, "items", [item("PUMP", unit_cost=2000), *(item(part, daily_demand=0) for part in PARTS)])
    write_table(folder, "bom", [{"parent": "PUMP", "component": part, "quantity": 1} for part in PARTS])
    write_table(folder, "offers", [primary(1, sku=part) for part in PARTS])
    write_table(folder, "purchase_orders", [line(10, 15, po=part, sku=part) for part in PARTS])
    write_table(folder, "customer_orders", [customer_order(10, 4, sku="PUMP")])
    return folder


def test_a_product_that_lacks_two_components_is_at_stake_once_and_its_blank_demand_is_listed(tmp_path, clock):
    with running_desk(write_pump(tmp_path / "data"), clock) as desk:
        eventually(lambda: len(desk.proposed()) == 2)
        first, second = desk.proposed()
        assert first["cost_of_waiting"] == second["cost_of_waiting"]
        # The second case still has its own spend at stake.
        assert float(desk.get("/dashboard")["at_stake"]) == float(first["cost_of_waiting"]) + float(second["spend"])
        for path in ("/items", "/watch"):
            assert [row["sku"] for row in desk.everything(path, demand="unknown")] == ["PUMP"]


@on_postgresql_first
@pytest.mark.long
def test_a_product_that_lacks_two_components_is_saved_once_unless_at_different_times(tmp_path, clock, database_env):
    folder = write_pump(tmp_path / "data")
    write_table(folder, "suppliers", suppliers())
    write_table(folder, "offers", [offer(sku=part) for part in PARTS for offer in (primary, backup)])
    with running_desk(folder, clock, database_env) as desk:
        eventually(lambda: len(desk.proposed()) == 2)
        first, second = (desk.executed(case) for case in desk.proposed())
        saving = float(first["cost_of_waiting"]) - float(first["expected_cost"])
        assert float(desk.get("/trust")["performance"]["expected_loss_avoided"]) == pytest.approx(saving)

        clock.advance(days=2)
        desk.scan()
        assert desk.case(first)["expected_cost"] != first["expected_cost"]
        assert float(desk.get("/trust")["performance"]["expected_loss_avoided"]) == pytest.approx(saving)

        with desk.context.store.unit_of_work("test") as uow:
            uow.session.get_one(CaseRow, first["id"]).closed_at = day(1)
            uow.session.get_one(CaseRow, second["id"]).opened_at = day(30)
        assert float(desk.get("/trust")["performance"]["expected_loss_avoided"]) == pytest.approx(2 * saving)
