"""Text on servers that other people wrote."""

import pytest

from cellctl.model.steps.frames import Outcome
from tests.contract.rig import PATIENT_MS, linked, load
from tests.peers.ethernet_ip.peer import Adapter
from tests.peers.modbus.peer import Libmodbus
from tests.peers.opcua.peer import CELL, NodeOpcUa


def text_at(peer, address, **keys):
    entry = {"device": "plc", "address": address, "type": "string", "length": 5} | keys
    return load({"plc": peer.device(peer.port) | {"stale_ms": PATIENT_MS}}, {}, {"text": entry})


@pytest.mark.parametrize(
    ("keys", "registers"),
    [
        ({}, [0x4131, 0x3700, 0]),
        ({"byte_order": "little"}, [0x3141, 0x0037, 0]),
        ({"padding": "space"}, [0x4131, 0x3720, 0x2020]),
    ],
)
async def test_modbus_has_two_characters_in_a_register(started, keys, registers):
    peer = started(Libmodbus)
    peer.set_cells("holding:300", [0x5858] * 4)
    async with linked(text_at(peer, "holding:300", **keys)) as client:
        assert await client.fresh() == {"text": None}  # it has six characters
        assert await client.write(text="A17") == [Outcome.DONE]
        assert peer.cells("holding:300", 4) == [*registers, 0x5858]
        assert await client.fresh() == {"text": "A17"}


async def test_an_opcua_string_is_counted_in_characters(started):
    peer = started(NodeOpcUa)
    async with linked(text_at(peer, f"{CELL};s=String")) as client:
        assert await client.write(text="Größ ") == [Outcome.DONE]
        assert peer.ask("get String") == "Größ "
        for given, read in (('"123456"', None), ("null", ""), ('"A17"', "A17")):
            peer.ask(f"set String {given}")
            assert await client.fresh() == {"text": read}


async def test_text_in_an_assembly_leaves_its_neighbours_alone(started):
    peer = started(Adapter)
    peer.ask(f"set 4/300/3/0/Q {int.from_bytes(b'X' * 8)}")
    async with linked(text_at(peer, "assembly:300:1")) as client:
        assert await client.fresh() == {"text": "XXXXX"}
        assert await client.write(text="A17") == [Outcome.DONE]
    assert peer.ask("get 4/300/3/0/Q").to_bytes(8, "little") == b"XA17\0\0XX"
