"""The simulator's Modbus server, as mbpoll finds it."""

import asyncio
import re
import subprocess
from contextlib import asynccontextmanager
from functools import partial

import pytest

from cellctl.sim.servers import serve
from tests.contract.rig import load
from tests.drivers.support import PATIENCE_S
from tests.peers.base import HOST
from tests.peers.modbus.peer import Libmodbus

COIL, DISCRETE, INPUT, HOLDING = "0", "1", "3", "4"  # as mbpoll numbers the tables


@pytest.fixture(autouse=True)
def _needs_mbpoll(require):
    require(Libmodbus)


class Terminals(dict):
    raw = dict.__getitem__
    receive = dict.__setitem__

    def reachable(self, device):
        return True


async def mbpoll(port, table, offset, *, count=1, write=()):
    words = ["mbpoll", "-1", "-0", "-o", 10, "-p", port, "-t", table, "-r", offset]
    words += [HOST, *write] if write else ["-c", count, HOST]
    output = await asyncio.to_thread(
        subprocess.check_output, [str(word) for word in words], text=True, timeout=PATIENCE_S
    )
    return re.findall(r"^\[\d+\]:\s+(\S+)", output, re.MULTILINE)


@asynccontextmanager
async def serving(terminals, entries, **keys):
    inputs = {name: {"device": "plc"} | entry for name, entry in entries.items()}
    cellmap = load({"plc": {"driver": "modbus", "host": HOST} | keys}, inputs)
    async with serve(cellmap, terminals, free_ports=True) as served:
        yield partial(mbpoll, served.devices["plc"].port)


async def test_mbpoll_reads_and_writes_the_terminals():
    terminals = Terminals(
        lamp=True, horn=False, prox=True, bar=-2, total=0x01020304, speed=0.0, job=0
    )
    entries = {
        "lamp": {"address": "coil:15"},
        "horn": {"address": "coil:16"},
        "prox": {"address": "discrete:1"},
        "bar": {"address": "input:4", "type": "int16"},
        "total": {"address": "holding:10", "type": "uint32"},
        # mbpoll puts the low word of a float first.
        "speed": {"address": "holding:20", "type": "float32", "word_order": "little"},
        "job": {"address": "holding:30"},
    }
    async with serving(terminals, entries) as poll:
        assert await poll(COIL, 14, count=3) == ["0", "1", "0"]
        assert await poll(DISCRETE, 0, count=3) == ["0", "1", "0"]
        assert await poll(f"{INPUT}:hex", 4) == ["0xFFFE"]
        assert await poll(f"{HOLDING}:hex", 10, count=2) == ["0x0102", "0x0304"]
        await poll(COIL, 15, write=[0, 1])
        await poll(f"{HOLDING}:float", 20, write=[12.5])
        await poll(HOLDING, 30, write=[7])
    assert [terminals[name] for name in ("lamp", "horn", "speed", "job")] == [False, True, 12.5, 7]


async def test_mbpoll_finds_pendant_names_where_a_fanuc_controller_has_them():
    terminals = Terminals(fault=True, grip=False, job=-2)
    entries = {
        "fault": {"address": "UO[6]"},
        "grip": {"address": "RO[1]"},
        "job": {"address": "R[5]"},
    }
    async with serving(terminals, entries, profile="fanuc") as poll:
        assert await poll(DISCRETE, 21004, count=3) == ["0", "1", "0"]
        assert await poll(f"{HOLDING}:hex", 4) == ["0xFFFE"]
        await poll(COIL, 10000, write=[1])
    assert terminals["grip"] is True
