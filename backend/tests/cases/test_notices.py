import pytest
from sqlalchemy import select

from leeway.db.tables.cases import ActionRow
from testkit.folders import write_shortage
from testkit.machine import eventually, on_postgresql_first


def headings(desk, slack):
    """Of all that has been posted once the desk has done its chores."""
    desk.proposed()
    desk.context.scheduler.tick()

    def delivered():
        with desk.context.store.reading() as session:
            return "sending" not in session.scalars(select(ActionRow.status)).all()

    eventually(delivered)
    return [post["blocks"][0]["text"]["text"] for post in slack.posts]


def test_no_notice_goes_until_an_admin_opts_in(desk, folder, clock, slack):
    write_shortage(folder, on_hand=5)
    clock.advance(hours=9)
    desk.scan()
    assert headings(desk, slack) == []


@on_postgresql_first
@pytest.mark.long
def test_a_flood_becomes_a_few_notices_and_one_digest_a_day(desk, folder, clock, slack):
    desk.call("PUT", "/notices", {"enabled": True, "per_hour": 2})
    write_shortage(folder, 12, on_hand=5)
    desk.scan()
    assert [heading.split(":")[0] for heading in headings(desk, slack)] == ["Critical", "Critical"]
    clock.advance(hours=8)
    assert headings(desk, slack)[2:] == ["12 cases to decide on 2 March 2026"]
    assert "And 2 more." in slack.posts[2]["text"]
    clock.advance(hours=8)
    assert len(headings(desk, slack)) == 3


def test_a_request_for_approval_is_always_posted_with_its_link(desk, slack):
    desk.call("PUT", "/notices", {"enabled": True, "per_hour": 0})
    case = desk.only_case()
    for _ in range(2):
        desk.post(f"/cases/{case['id']}/ask-approval", {"version": 1})
        (heading,) = headings(desk, slack)
    assert heading.startswith("admin asks for approval")
    assert slack.posts[0]["blocks"][-1]["text"]["text"] == f"<http://desk.example/cases/{case['id']}|Open in Leeway>"
