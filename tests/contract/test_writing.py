"""What every driver's writes do to a server that we did not write."""

import math

import pytest

from cellctl.model.steps.frames import Outcome, Write
from tests.contract.rig import OUTPUTS, STORED, linked, map_of, write_counts, writes_since
from tests.peers.base import REGISTERS

pytestmark = pytest.mark.slow(but="modbus")

WRITTEN = {
    "out_bit_1": True,
    "out_int16": -12345,
    "out_int32": -123456789,
    "out_float32": -1234.5625,
    "register_3": 32767,
}


def contents(peer):
    return {name: peer.get(name) for name in STORED}


async def test_connecting_scanning_and_closing_write_nothing(peer):
    before = write_counts(peer)
    async with linked(map_of(peer, peer.port)) as client:
        await client.fresh()
    assert writes_since(peer, before) == {}


async def test_a_write_lands_once_disturbs_no_neighbour_and_reads_back(peer):
    async with linked(map_of(peer, peer.port)) as client:
        # After the first scan, so that a driver that wrote back what it last read would show.
        for name, value in {"out_bit_0": True, "register_2": 2, "register_4": -4}.items():
            peer.set(name, value)
        for name, value in [*WRITTEN.items(), ("out_bit_1", False), ("out_bit_1", False)]:
            expected, landed = contents(peer) | {name: value}, peer.writes(name)
            assert await client.write(**{name: value}) == [Outcome.DONE]
            assert (await client.fresh())[name] == value
            assert contents(peer) == expected
            assert peer.writes(name) == landed + 1


async def test_a_write_leaves_the_other_outputs_unwritten(peer):
    before = write_counts(peer)
    async with linked(map_of(peer, peer.port)) as client:
        assert await client.write(**WRITTEN) == [Outcome.DONE] * len(WRITTEN)
        await client.fresh()
    assert writes_since(peer, before) == dict.fromkeys(WRITTEN, 1)


async def test_a_run_of_registers_lands_in_place(peer):
    job = {name: 100 * n - 250 for n, name in enumerate(REGISTERS)}
    async with linked(map_of(peer, peer.port)) as client:
        assert await client.write(**job) == [Outcome.DONE] * len(job)
        assert job.items() <= (await client.fresh()).items()
    assert job.items() <= contents(peer).items()


async def test_two_writes_to_one_output_in_a_batch_both_land_in_order(peer):
    landed = peer.writes("out_int16")
    async with linked(map_of(peer, peer.port)) as client:
        client.links.send([Write(1, "out_int16", 11), Write(2, "out_int16", 22)])
        assert await client.outcomes_of([1, 2]) == [Outcome.DONE, Outcome.DONE]
    assert (peer.get("out_int16"), peer.writes("out_int16")) == (22, landed + 2)


async def test_a_bit_of_a_word_keeps_what_the_device_put_in_the_others(peer):
    if "out_word_bit" not in peer.points:
        pytest.skip(f"{peer.name} cannot write one bit of a word")
    async with linked(map_of(peer, peer.port, outputs=["out_word_bit"])) as client:
        for word, bit, result in [(0x1234, True, 0x123C), (0x7FFF, False, 0x7FF7)]:
            peer.set("out_word", word)
            assert await client.write(out_word_bit=bit) == [Outcome.DONE]
            assert peer.get("out_word") == result


async def test_a_value_that_does_not_fit_is_rejected_and_the_next_write_goes_out(peer):
    misfits = [
        ("out_int16", 32768),
        ("out_int16", -32769),
        ("out_int16", 1.5),
        ("out_int32", 2**31),
        ("out_float32", 1e39),
        ("out_float32", math.nan),
        ("out_bit_0", 2),
    ]
    before = write_counts(peer)
    async with linked(map_of(peer, peer.port)) as client:
        for name, value in misfits:
            assert await client.write(**{name: value}) == [Outcome.REJECTED], (name, value)
        assert writes_since(peer, before) == {}
        assert await client.write(out_int16=5) == [Outcome.DONE]
    assert all(result.problem for result in client.results[:-1])
    assert client.downs == []


async def test_a_write_to_a_bad_address_is_rejected_alone(peer):
    async with linked(map_of(peer, peer.port, outputs=["missing", *OUTPUTS])) as client:
        assert await client.write(missing=1, out_int32=2) == [Outcome.REJECTED, Outcome.DONE]
    assert peer.get("out_int32") == 2
    assert client.downs == []


async def test_read_only_sends_no_write_at_all(peer):
    before = write_counts(peer)
    async with linked(map_of(peer, peer.port), read_only=True) as client:
        client.links.send([Write(0, "register_0", 1)])  # a heartbeat
        assert await client.write(**WRITTEN) == [Outcome.WITHHELD] * len(WRITTEN)
        await client.fresh()
    assert writes_since(peer, before) == {}
