import pytest

from testkit.companies import BACKUP
from testkit.folders import stock, write_table
from testkit.machine import on_postgresql_first


def after(desk, clock, minutes):
    clock.advance(minutes=minutes)
    desk.context.scheduler.tick()


@pytest.fixture
def armed(desk, clock):
    case = desk.only_case()
    desk.call("PUT", "/autopilot", {"enabled": True})
    after(desk, clock, 0)
    assert desk.case(case)["autopilot_at"] == "2026-03-02T00:10:00Z"
    return case


def test_it_is_off_until_an_admin_turns_it_on(desk, clock):
    case = desk.only_case()
    desk.add_user("mia", "manager").call("PUT", "/autopilot", {"enabled": True}, expect=403)
    after(desk, clock, 0)
    after(desk, clock, 60)
    assert desk.case(case)["status"] == "proposed"


@on_postgresql_first
def test_it_executes_after_its_wait_and_not_before(desk, clock, armed, mailbox):
    after(desk, clock, 9)
    assert desk.case(armed)["status"] == "proposed"
    after(desk, clock, 1)
    assert desk.when(armed, "watching")["executed_by"] == "autopilot"
    assert len(mailbox.messages) == 1


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/cases/{id}/stop-autopilot", None),
        ("/autopilot/halt", None),
        ("/cases/{id}/snooze", {"until": "2026-03-09T00:00:00Z"}),
        ("/cases/{id}/ask-approval", {"version": 1}),
        ("/knowledge/annotate", {"supplier_name": BACKUP, "quality_note": "Failed audit", "uncertainty": "HIGH"}),
    ],
)
@pytest.mark.long
def test_any_buyer_can_keep_it_from_executing(desk, clock, armed, path, body):
    desk.add_user("bo", "buyer").post(path.format(**armed), body)
    after(desk, clock, 11)
    after(desk, clock, 11)
    assert (desk.case(armed)["status"], desk.case(armed)["autopilot_at"]) == ("proposed", None)


def test_a_new_version_starts_the_wait_again(desk, clock, armed, folder):
    after(desk, clock, 9)
    write_table(folder, "items", stock(on_hand=40))
    desk.scan()
    desk.only_case()
    after(desk, clock, 2)
    assert desk.only_case()["autopilot_at"] == "2026-03-02T00:21:00Z"
