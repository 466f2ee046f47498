from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from leeway.clock import wall_clock
from leeway.db.tables.identities import IdentityRow
from leeway.web.today.morning_mail import MorningMail
from testkit.in_process import running_desk
from testkit.machine import eventually, on_both_databases
from testkit.waiting import once_waiting, try_again

PATH = "/me/morning-mail"


def subscribe(user, address, expect=None, **choice):
    return user.call("PUT", PATH, {"enabled": True, "address": address, **choice}, expect)


def send_due(desk):
    """Runs the task in two processes at once, and waits until the outbox is empty."""
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: MorningMail(desk.context).send_due(), range(2)))
    desk.context.workflows.sweep()
    eventually(lambda: not desk.get("/outbox")["items"])


@on_both_databases
@pytest.mark.long
def test_it_goes_once_a_working_day_at_the_companys_hour(folder, clock, mailbox, database_env):
    (folder / "leeway.toml").write_text('[company]\ntimezone = "America/Chicago"\n')
    with running_desk(folder, clock, mailbox.env | database_env) as desk:
        bea = desk.add_user("bea", "buyer")
        subscribe(bea, "bea@company.example")
        counts = []
        # Friday at 06:59, 07:00 and 19:00, Saturday, and Monday at 07:00, after the clocks have changed.
        for moment in ((6, 12, 59), (6, 13, 0), (7, 1, 0), (7, 15, 0), (9, 12, 0)):
            clock.now = datetime(2026, 3, *moment, tzinfo=UTC)
            subscribe(bea, "bea@company.example")
            send_due(desk)
            counts.append(len(mailbox.messages))
    assert counts == [0, 1, 1, 1, 2]


def test_it_lists_the_readers_own_work_and_goes_only_to_users_who_want_it(desk, mailbox):
    case = desk.only_case()
    users = {name: desk.add_user(name, "buyer") for name in ("ann", "bea", "cy", "di", "ed")}
    for address in ("bea@elsewhere.example", "bea@company.example, x@company.example", "bea"):
        subscribe(users["bea"], address, expect=422)
    subscribe(desk.add_user("vi", "viewer"), "vi@company.example", expect=403)
    for name in ("ann", "bea", "cy", "di"):
        subscribe(users[name], f"{name}@company.example", hour=0)
    subscribe(users["cy"], "cy@company.example", enabled=False)
    desk.call("PATCH", "/users/di", {"active": False})
    desk.post(f"/cases/{case['id']}/assign", {"assignee": "ann"})
    send_due(desk)
    bodies = {mail["To"]: mail.get_content() for mail in mailbox.messages}
    assert bodies.keys() == {"ann@company.example", "bea@company.example"}
    assert f"http://desk.example/cases/{case['id']}" in bodies["ann@company.example"]
    assert case["id"] not in bodies["bea@company.example"]


def test_one_that_waits_is_not_sent_once_its_reader_has_turned_it_off(desk, mailbox, clock):
    mailbox.replies = ["451 busy"]
    subscribe(desk, "boss@company.example", hour=0)
    MorningMail(desk.context).send_due()
    desk.context.workflows.sweep()
    mail = once_waiting(desk, desk.get("/outbox")["items"][0])
    subscribe(desk, "boss@company.example", enabled=False)
    assert (try_again(desk, clock, mail)["status"], mailbox.messages) == ("failed", [])


def test_with_passwords_off_only_those_whom_the_provider_vouches_for_get_it(desk, mailbox, monkeypatch):
    for name in ("linked", "removed", "unlinked"):
        subscribe(desk.add_user(name, "buyer"), f"{name}@company.example", hour=0)
    subscribe(desk, "admin@company.example", hour=0)
    desk.post(f"/cases/{(case := desk.only_case())['id']}/assign", {"assignee": "unlinked"})
    with desk.context.store.database.writing() as session:
        for name, hours_left in (("linked", 1), ("removed", -1)):
            until = wall_clock() + timedelta(hours=hours_left)
            times = {"valid_until": until, "next_check_at": until, "signed_in_at": until}
            names = {"id": name, "subject": name, "user": name, "full_name": name, "address": name}
            session.add(IdentityRow(issuer="https://id.example", **names, **times))
    monkeypatch.setitem(vars(desk.context.settings), "leeway_passwords", False)
    send_due(desk)
    (mail,) = mailbox.messages
    assert (mail["To"], case["id"] in mail.get_content()) == ("linked@company.example", True)
