import asyncio
from functools import partial

import pytest

from cellctl.service import lull as module
from cellctl.service.lull import ROOM_S, Lull


async def settle():
    for _ in range(6):
        await asyncio.sleep(0)


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(module, "LONGEST_WAIT_S", 3600)


@pytest.mark.usefixtures("patient")
async def test_with_little_room_each_scan_that_ends_in_rest_lets_one_piece_run():
    rest_s, done = 0, []
    lull = Lull(lambda: rest_s)
    for piece in "ab":
        lull.call(partial(done.append, piece))
    lull.on_scan()  # and the link goes on to write
    await settle()
    assert done == []
    rest_s = ROOM_S / 2
    for expected in (["a"], ["a", "b"], ["a", "b"]):
        lull.on_scan()
        await settle()
        assert done == expected


@pytest.mark.usefixtures("patient")
async def test_pieces_follow_each_other_until_the_next_scan_is_near():
    done = []
    lull = Lull(lambda: (2.5 - len(done)) * ROOM_S)
    for piece in "abc":
        lull.call(partial(done.append, piece))
    await settle()
    assert done == ["a", "b"]


@pytest.mark.usefixtures("patient")
async def test_a_long_piece_waits_for_the_start_of_a_lull():
    done = []
    lull = Lull(lambda: 2 * ROOM_S)
    lull.call(partial(done.append, "commit"), room_s=3 * ROOM_S)
    await settle()
    assert done == []
    lull.on_scan()
    await settle()
    assert done == ["commit"]


async def test_work_is_done_when_the_links_never_rest():
    done = asyncio.Event()
    Lull(lambda: 0).call(done.set)
    await asyncio.wait_for(done.wait(), 20)
