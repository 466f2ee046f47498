import asyncio

import pytest

from leeway.web import event_buffer


async def test_a_stream_gets_each_event_once_however_far_behind_it_is(store, monkeypatch):
    for name, value in {"_BATCH": 4, "_KEPT": 6, "POLL_SECONDS": 0}.items():
        monkeypatch.setattr(event_buffer, name, value)
    buffer = event_buffer.EventBuffer(store)

    def add_events(count):
        with store.unit_of_work("someone") as uow:
            for number in range(count):
                uow.add_event("note", "Something.", "odd" if number % 2 else "even")

    async def ids_after(after, case_id=None):
        ids = []
        for _ in range(20):
            batch = await buffer.after(after, case_id)
            ids += [int(line[4:]) for line in batch.content.splitlines() if line.startswith(b"id: ")]
            after = batch.reached
        return ids

    add_events(10)
    assert await ids_after(10) == []
    add_events(20)
    assert await ids_after(10) == list(range(11, 31))
    assert await ids_after(0, "odd") == list(range(2, 31, 2))
    assert await ids_after(27, "even") == [29]


@pytest.mark.long
async def test_streams_that_ask_at_once_share_one_reading_and_none_gets_stale_events(store, monkeypatch):
    monkeypatch.setattr(event_buffer, "POLL_SECONDS", 0)
    buffer = event_buffer.EventBuffer(store)
    await buffer.after(0, None)
    with store.unit_of_work("someone") as uow:
        uow.add_event("note", "Something.", "case")
    readings, reading = [], type(store).reading
    monkeypatch.setattr(type(store), "reading", lambda self: readings.append(1) or reading(self))

    batches = await asyncio.gather(*(buffer.after(0, None) for _ in range(5)))
    assert [batch.reached for batch in batches] == [1] * 5
    assert len(readings) == 1
