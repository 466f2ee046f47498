"""The desk serves the same plan as the command, and keeps it current."""

import pytest

from testkit.command import leeway
from testkit.companies import BACKUP, NOW, PRIMARY, item, line, primary
from testkit.folders import suppliers, write_table


def write_stock(folder, due_stock=30):
    rows = [("DUE", due_stock), ("LATER", 60), ("AMPLE", 300)]
    write_table(folder, "items", [item(sku, on_hand, daily_demand=1, safety_stock=1) for sku, on_hand in rows])


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data"
    write_stock(folder)
    write_table(folder, "suppliers", suppliers())
    write_table(folder, "offers", [primary(sku="DUE"), primary(sku="LATER", supplier=BACKUP), primary(sku="AMPLE")])
    write_table(folder, "purchase_orders", [line(900, 20, sku="AMPLE")])
    (folder / "leeway.toml").write_text("[data]\nsettle_seconds = 0\n")
    return folder


@pytest.mark.long
def test_the_routes_page_and_filter_the_commands_plan_and_follow_each_change(desk, folder, clock):
    def skus(path, **filters):
        return [row["sku"] for row in desk.everything(f"/plan/{path}", limit=1, **filters)]

    printed = leeway("plan", folder, "--as-of", NOW.isoformat(), "--json").json()
    for name in ("orders", "changes", "supplier_orders"):
        assert desk.everything(f"/plan/{name.replace('_', '-')}", limit=2) == printed[name] != []
    assert skus("orders", until="2026-03-02") == skus("orders", q="du alder")[:1] == ["DUE"]
    assert set(skus("orders", supplier=BACKUP)) == {"LATER"}
    assert (set(skus("changes", supplier=PRIMARY)), skus("changes", change="confirm")) == ({"AMPLE"}, [])
    assert desk.get("/plan/item", sku="DUE")["sites"][0]["orders"][0] == printed["orders"][0]
    assert desk.send("GET", "/plan/item", sku="NONE").status_code == 404

    write_stock(folder, due_stock=45)
    clock.advance(hours=1)
    desk.scan()
    assert skus("orders", until="2026-03-02") == []
    assert desk.context.plan_cache.buying_plan().replanned == 1

    desk.post("/overdue-lines/cancel", {"po": "PO-1", "line": None, "sku": "AMPLE"})
    assert skus("changes") == []

    clock.advance(days=1)
    assert desk.get("/plan/item", sku="DUE")["as_of"].startswith("2026-03-03")
