"""What every driver reads from a server that we did not write."""

import pytest

from tests.contract.rig import INPUTS, Client, linked, map_of, until_quiet
from tests.drivers.support import running, until
from tests.peers.base import REGISTERS

pytestmark = pytest.mark.slow(but="modbus")

# Each number has bytes that all differ, and a sign where it can, so any mix-up changes it.
VALUES = {
    "bit_0": True,
    "bit_1": False,
    "bit_2": True,
    "bit_3": True,
    "int16": -12345,
    "uint16": 54321,
    "int32": -123456789,
    "float32": -1234.5625,
    **{name: 1000 * n - 3001 for n, name in enumerate(REGISTERS)},
}
LOWEST = {"int16": -32768, "uint16": 0, "int32": -2147483648, "float32": -(2.0**127)}
HIGHEST = {"int16": 32767, "uint16": 65535, "int32": 2147483647, "float32": 2.0**127}


def put(peer, values):
    for name, value in values.items():
        peer.set(name, value)


def typed(values, names):
    """Python takes True for 1 and 1.0, but a check does not."""
    return {name: (type(values[name]), values[name]) for name in names}


async def test_the_first_scan_has_every_kind_of_value(peer):
    put(peer, VALUES)
    async with linked(map_of(peer, peer.port)) as client:
        _, _, first = client.reads[0]
    assert typed({name: raw for name, (raw, _) in first.items()}, VALUES) == typed(VALUES, VALUES)


async def test_changes_arrive_unasked(peer):
    async with linked(map_of(peer, peer.port)) as client:
        for values in (VALUES, LOWEST, HIGHEST, {"bit_0": False, "bit_1": True}):
            put(peer, values)
            await client.sees(values)
    assert client.downs == []


@pytest.mark.slow
async def test_a_device_whose_values_rest_stays_fresh(peer):
    async with linked(map_of(peer, peer.port)) as client:
        for _ in range(3):
            latest_us = client.reads[-1][1]
            await until(lambda latest_us=latest_us: client.reads[-1][1] > latest_us)
    assert [changed for _, _, changed in client.reads[1:] if changed] == []


async def test_a_bit_of_a_word_counts_from_the_least_significant(peer):
    async with linked(map_of(peer, peer.port, inputs=["word", "word_bit"])) as client:
        for word, bit in [(0x0008, True), (0x7FF7, False)]:
            peer.set("word", word)
            assert (await client.fresh())["word_bit"] is bit


async def test_a_read_that_was_asked_for_has_everything_that_happened_before(peer):
    async with linked(map_of(peer, peer.port)) as client:
        for count in range(1, 11):
            values = {"int32": count, "bit_0": count % 2 == 1}
            put(peer, values)
            assert values.items() <= (await client.fresh()).items()


async def test_a_bad_address_spoils_that_signal_alone(peer):
    put(peer, VALUES)
    async with linked(map_of(peer, peer.port, inputs=["missing", *INPUTS])) as client:
        assert VALUES.items() <= client.values.items()
        peer.set("register_7", 7)
        await client.sees({"register_7": 7})
    assert [name for name, raw in client.values.items() if raw is None] == ["missing"]
    assert client.readings["missing"].problem
    assert client.downs == []


async def test_a_device_that_is_down_at_start_up_is_reported_and_then_found(peer, closed_proxy):
    put(peer, VALUES)
    cellmap = map_of(peer, closed_proxy.port)
    async with running(cellmap, Client()) as (_, client):
        await until(lambda: client.downs)
        await until_quiet()
        assert client.reads == []
        await closed_proxy.listen()
        await client.sees(VALUES)
    assert client.downs == [("plc", f"{cellmap.devices['plc'].endpoint} refused the connection")]
