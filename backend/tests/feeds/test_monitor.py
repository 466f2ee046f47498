import shutil
import sys
import threading
from datetime import timedelta

import pytest
from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import func, select

from leeway.db.schema import metadata
from leeway.db.tables.audit import AuditRow
from leeway.domain.errors import Conflict, RefusedInput
from leeway.feeds.schedule import schedule_feeds
from leeway.feeds.sources import directory
from testkit.exports import ITEMS, put
from testkit.feeds import BOM, health, items, orders, release, stock


def sizes(monitor):
    with monitor.store.reading() as session:
        return {
            name: session.scalar(select(func.count()).select_from(table)) for name, table in metadata().tables.items()
        }


def test_the_last_good_data_survives_a_restart_with_the_folder_gone(store, watch, data):
    first = watch()
    assert (first.poll(), first.company(), health(first, "items").state) == (False, None, "failed")
    put(data, items(5))
    assert first.poll()
    shutil.rmtree(data)
    second = watch()
    assert (second.poll(), stock(second), second.revision()) == (False, [5], first.revision())
    assert health(second, "items").state == "stale"


def test_polling_unchanged_data_adds_nothing_and_old_snapshots_go(store, watch, data, clock):
    monitor = watch()
    for figure in range(3):
        put(data, items(figure) | {"offers.csv": "sku\nA\n"})
        assert monitor.poll()
    before = sizes(monitor)
    put(data, items(2))
    clock.advance(minutes=5)
    assert [monitor.poll(), monitor.poll(), watch().poll()] == [False] * 3
    assert sizes(monitor) == before
    assert before["feed_snapshots"] == 1
    assert health(monitor, "items").checked_at == clock.now


def test_a_refused_file_leaves_its_last_good_data_and_stops_no_other(watch, data):
    monitor = watch()
    put(data, items(5) | orders(1))
    monitor.poll()
    put(data, items(6, "lots") | orders(2))
    assert monitor.poll()
    assert (stock(monitor), monitor.company()["purchase_orders"].height) == ([5], 2)
    assert (health(monitor, "items").state, health(monitor, "purchase_orders").state) == ("stale", "ok")
    assert "row 3, column on_hand" in health(monitor, "items").problem
    put(data, items(5))
    monitor.poll()
    with monitor.store.reading() as session:
        acts = session.scalars(select(AuditRow.act).where(AuditRow.subject == "folder/items").order_by(AuditRow.seq))
        assert list(acts) == ["feed.accepted", "feed.stale", "feed.ok"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open for writing")
def test_a_file_cut_at_a_line_end_waits_for_its_writer(watch, data):
    monitor = watch()
    put(data, items(1, 2))
    monitor.poll()
    with (data / "items.csv").open("w") as file:
        print("sku,on_hand\nS0,7", file=file, flush=True)
        assert (monitor.poll(), stock(monitor)) == (False, [1, 2])
        assert "still being written" in health(monitor, "items").problem
        print("S1,8", file=file)
    assert (monitor.poll(), stock(monitor)) == (True, [7, 8])


def test_a_file_that_keeps_growing_is_not_accepted(watch, data, monkeypatch):
    def append_meanwhile(_seconds):
        with (data / "items.csv").open("a") as file:
            file.write("More,1\n")

    put(data, items(1))
    monitor = watch()
    with monkeypatch.context() as patch:
        patch.setattr(directory, "sleep", append_meanwhile)
        assert not monitor.poll()
    assert (monitor.poll(), stock(monitor)) == (True, [1, 1, 1])


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [(1, 0, "ok"), (3, 1, "ok"), (8, 4, "ok"), (40, 25, "held"), (6, 0, "held"), (40, 9, "held")],
)
@pytest.mark.long
def test_only_a_sudden_loss_of_many_rows_is_held(watch, data, before, after, state):
    monitor = watch()
    for count in (before, after):
        put(data, items(1) | orders(count))
        monitor.poll()
    assert health(monitor, "purchase_orders").state == state
    assert monitor.company()["purchase_orders"].height == (before if state == "held" else after)


def test_a_person_accepts_held_data(store, watch, data):
    monitor = watch()
    for figures in (range(30), [7]):
        put(data, items(*figures))
        monitor.poll()
    release(monitor, "items")
    assert (stock(monitor), monitor.poll(), watch().poll(), health(monitor, "items").state) == ([7], False, False, "ok")
    with pytest.raises(Conflict):
        release(monitor, "items")


def test_a_vanished_table_stays_until_a_person_lets_it_go(watch, data):
    monitor = watch()
    put(data, items(1) | orders(2))
    monitor.poll()
    (data / "purchase_orders.csv").unlink()
    assert (monitor.poll(), health(monitor, "purchase_orders").state) == (False, "held")
    release(monitor, "folder")
    assert monitor.company()["purchase_orders"].is_empty()


def test_a_file_past_its_expected_refresh_is_stale(watch, data, clock):
    monitor = watch("expect_every_hours = { items = 24 }")
    put(data, items(1) | orders(1))
    monitor.poll()
    clock.advance(hours=25)
    monitor.poll()
    assert (health(monitor, "items").state, health(monitor, "purchase_orders").state) == ("stale", "ok")
    put(data, items(2))
    monitor.poll()
    assert health(monitor, "items").state == "ok"


def test_a_stock_figure_keeps_its_age_until_it_changes_or_is_confirmed(watch, data, clock):
    start, monitor = clock.now, watch()

    def hours_at_which_seen(after_hours, *figures):
        clock.advance(hours=after_hours)
        put(data, items(*figures) if figures else {})
        (monitor if figures else watch()).poll()
        return [(seen - start) / timedelta(hours=1) for seen in stock(monitor, "seen_at")]

    assert hours_at_which_seen(0, 5, 5) == [0, 0]
    assert hours_at_which_seen(10, 5, 4) == [0, 10]
    assert hours_at_which_seen(20) == [0, 10]  # A restart is no word from the source.
    assert hours_at_which_seen(1, 5, 4, 3) == [0, 10, 31]  # Nor is one more item a count of the others.
    assert hours_at_which_seen(1, 5, 4, 2) == [32, 10, 32]


def test_data_that_cannot_be_planned_does_not_become_active(watch, data):
    def check(company):
        if company["bom"].height > 1:
            raise RefusedInput("it contains itself")

    monitor = watch(check=check)
    put(data, items(1) | {"bom.csv": f"{BOM}A,B,1\n"})
    monitor.poll()
    put(data, items(2) | {"bom.csv": f"{BOM}A,B,1\nB,A,1\n"})
    monitor.poll()
    assert (stock(monitor), monitor.company()["bom"].height) == ([2], 1)
    assert health(monitor, "bom").problem == "bom.csv: it contains itself"


def test_an_edit_to_the_settings_needs_no_restart_and_a_bad_one_changes_nothing(watch, data):
    monitor = watch()
    put(data, {"items.csv": "sku;on_hand\nA;1.234\n"})
    assert not monitor.poll()
    put(data, {"leeway.toml": '[data]\nsettle_seconds = 0\ndecimal = ","'})
    assert (monitor.poll(), stock(monitor)) == (True, [1234])
    put(data, {"leeway.toml": '[data]\ndecimel = "."'})
    assert (monitor.poll(), stock(monitor)) == (False, [1234])
    assert "data.decimel" in health(monitor, None).problem


def test_two_monitors_on_one_database_accept_a_file_once(store, watch, data):
    put(data, {"items.csv": ITEMS})
    threads = [threading.Thread(target=watch().poll) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert sizes(watch())["audit"] == 1


def test_each_feed_has_a_job_at_its_own_interval_that_follows_the_settings(watch, data):
    def intervals():
        return {job.id: job.trigger.interval.total_seconds() for job in scheduler.get_jobs()}

    scheduler, polls = BackgroundScheduler(), []
    scheduler.start(paused=True)
    schedule_feeds(scheduler, watch(), lambda: polls.append(1))
    assert intervals()["feed:folder"] == 15
    more = '[data]\nevery_seconds = 5\nfeeds.nas = { kind = "folder", path = "nas", every_seconds = 60 }'
    put(data, {"leeway.toml": more})
    job = scheduler.get_job("feed:folder")
    job.func(*job.args)
    assert (intervals()["feed:folder"], intervals()["feed:nas"], polls) == (5, 60, [1])
    scheduler.shutdown()
