"""Text from the drivers to the simulator's servers and back, and from other clients."""

import asyncio

import pytest
from pycomm3 import LogixDriver

from cellctl.model.steps.frames import Outcome
from cellctl.sim import World
from cellctl.sim.servers import serve
from tests.contract.rig import PATIENT_MS, linked, load

MODBUS = {"driver": "modbus", "host": "127.0.0.1"}
OPCUA = {"driver": "opcua", "url": "opc.tcp://127.0.0.1:4840"}
LOGIX = {"driver": "ethernet_ip", "host": "127.0.0.1"}


def cell(device, code, text, length):
    string = {"device": "plc", "type": "string", "length": length}
    devices = {"plc": device | {"stale_ms": PATIENT_MS}}
    return load(devices, {"code": string | {"address": code}}, {"text": string | {"address": text}})


@pytest.mark.parametrize(
    ("device", "code", "text", "length"),
    [
        (MODBUS, "input:3", "holding:3", 245),
        (OPCUA, "ns=2;s=Code", "ns=2;s=Texts;index=2", 9),
        (LOGIX, "Reader.Code", "Texts[2]", 9),
        (LOGIX, "Program:Main.Code", "Text", 1000),
        (LOGIX, "assembly:100:3", "assembly:150:1", 9),
    ],
)
async def test_text_goes_both_ways_whole_or_not_at_all(device, code, text, length):
    cellmap = cell(device, code, text, length)
    world, full = World(cellmap), "\x1d 7".ljust(length, "x")
    async with serve(cellmap, world, free_ports=True) as served, linked(served) as client:
        assert await client.fresh() == {"code": "", "text": ""}
        for value in (full, "A17", ""):
            world.set("code", value)
            assert await client.write(text=value) == [Outcome.DONE]
            assert world.get("text") == value
            assert await client.fresh() == {"code": value, "text": value}
        for misfit in (full + "x", "A\0B", 7):
            assert await client.write(text=misfit) == [Outcome.REJECTED]
        world.receive("code", "A\0B")
        assert await client.fresh() == {"code": None, "text": ""}


async def test_pycomm3_takes_the_simulators_tags_for_strings():
    def visit(port):
        with LogixDriver(f"127.0.0.1:{port}") as driver:
            assert driver.read("Reader.Code").value == "A17"
            assert driver.read("Reader.Code.LEN").value == 3
            assert driver.write("Text", "B18")

    cellmap = cell(LOGIX, "Reader.Code", "Text", 9)
    world = World(cellmap)
    world.set("code", "A17")
    async with serve(cellmap, world, free_ports=True) as served:
        await asyncio.to_thread(visit, served.devices["plc"].port)
    assert world.get("text") == "B18"
