"""The link's promises, over a driver that the test controls."""

import asyncio
import math
import subprocess
import sys
from dataclasses import dataclass

import pytest

from cellctl.drivers import Links, now_us
from cellctl.drivers.driver import LinkError, Sample
from cellctl.model.devices import Device
from cellctl.model.signals import Reading
from cellctl.model.steps.frames import Outcome, Write, WriteResult
from tests.drivers.support import PATIENCE_S, Recorder, cell, running, signal, until

NEVER_MS = 3_600_000  # a scan period that does not come round during a test


@dataclass(frozen=True, kw_only=True)
class FakeDevice(Device):
    stale_ms: int = 2 * PATIENCE_S * 1000

    @property
    def endpoint(self):
        return f"fake:{self.name}"


class Remote:
    """The far end of a fake driver. A step of the driver can be made to wait, or to fail."""

    def __init__(self):
        self.parts = [{"a": False}, {"b": 1}]  # a scan takes one request for each
        self.as_of_us = None
        self.calls = []
        self.written = []
        self.explicit = []
        self.failures = {}
        self.blocked = set()
        self.waiting = None

    async def step(self, name):
        self.calls.append(name)
        self.waiting = name
        await until(lambda: name not in self.blocked)
        self.waiting = None
        if name in self.failures:
            raise self.failures[name]

    async def block(self, name):
        self.blocked.add(name)
        await until(lambda: self.waiting == name)

    async def connect(self):
        await self.step("connect")

    async def set_up(self):
        await self.step("set up")

    async def read(self, *, explicit):
        self.explicit.append(explicit)
        for index, part in enumerate(self.parts):
            await self.step(f"read {index}")
            readings = {name: Reading(raw) for name, raw in part.items()}
            yield Sample(self.as_of_us or now_us(), readings)

    def continues(self, run, write):
        return False

    async def write(self, writes):
        self.written += writes
        await self.step("write")
        return Outcome.DONE, ""

    async def close(self):
        await self.step("close")


@pytest.fixture
def remotes(monkeypatch):
    remotes = {"plc": Remote(), "arm": Remote()}
    monkeypatch.setattr(
        "cellctl.drivers.links.driver_factory", lambda device, _: lambda: remotes[device.name]
    )
    return remotes


@pytest.fixture
def plc(remotes):
    return remotes["plc"]


def one_device(scan_ms=2, **options):
    return cell([FakeDevice(name="plc", **options)], [signal("a"), signal("b")], scan_ms)


async def test_every_scan_is_reported_with_only_what_changed(plc):
    async with running(one_device()) as (_, heard):
        await heard.scans(3)
        plc.parts[1]["b"] = 2
        await heard.scans(3)
    assert [changed for _, _, changed in heard.reads if changed] == [
        {"a": Reading(False), "b": Reading(1)},
        {"b": Reading(2)},
    ]


async def test_a_scan_is_dated_from_before_its_first_request(plc):
    async with running(one_device()) as (_, heard):
        await plc.block("read 0")
        while_waiting_us = now_us()
        plc.blocked.clear()
        await heard.scans()
    assert heard.reads[0][1] <= while_waiting_us


async def test_a_scan_is_no_fresher_than_the_driver_vouches_for(plc):
    plc.as_of_us = 5
    async with running(one_device()) as (_, heard):
        await heard.scans()
    assert heard.reads[0][1] == 5


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
async def test_a_number_that_is_not_finite_is_no_reading(plc, value):
    plc.parts[1]["b"] = value
    async with running(one_device()) as (_, heard):
        await heard.scans(2)
    assert heard.readings["b"] == Reading(None, f"the value is {value}, not a finite number")
    assert heard.reads[1][2] == {}


async def test_a_scan_that_fails_half_way_reports_nothing_and_the_next_has_everything(plc):
    async with running(one_device()) as (_, heard):
        await heard.scans()
        await plc.block("read 0")
        plc.parts[0]["a"] = True
        plc.failures["read 1"] = LinkError("broke")
        plc.blocked.clear()
        await until(lambda: heard.downs)
        assert heard.values["a"] is False
        before = len(heard.reads)
        plc.failures.clear()
        await heard.scans()
    assert heard.reads[before][2] == {"a": Reading(True), "b": Reading(1)}


async def test_a_signal_that_a_new_connection_leaves_out_is_unknown(plc):
    del plc.parts[1]
    async with running(one_device()) as (_, heard):
        await heard.scans()
    assert heard.values == {"a": False, "b": None}


async def test_each_reason_is_reported_once_in_an_outage(plc):
    plc.failures["connect"] = ConnectionRefusedError()
    async with running(one_device()) as (_, heard):
        await until(lambda: plc.calls.count("connect") >= 2)
        plc.failures["connect"] = LinkError("is sulking")
        await until(lambda: len(heard.downs) == 2)
        plc.failures.clear()
        await heard.scans()
        plc.failures["read 0"] = LinkError("is sulking")
        await until(lambda: len(heard.downs) == 3)
    assert heard.downs == [
        ("plc", "fake:plc refused the connection"),
        ("plc", "fake:plc is sulking"),
        ("plc", "fake:plc is sulking"),
    ]


async def test_reconnection_backs_off_and_starts_over_after_a_scan(plc, monkeypatch):
    pauses, sleep = [], asyncio.sleep

    async def note(seconds):
        if seconds >= 0.05:
            pauses.append(seconds)
        if len(pauses) == 7 and "connect" in plc.failures:
            plc.failures.clear()
        await sleep(min(seconds, 0.001))

    monkeypatch.setattr(asyncio, "sleep", note)
    plc.failures["connect"] = OSError()
    async with running(one_device()) as (_, heard):
        await heard.scans()
        plc.failures["read 0"] = OSError()
        await until(lambda: len(pauses) >= 8)
    assert pauses[:8] == [0.05, 0.1, 0.2, 0.4, 0.8, 1, 1, 0.05]


@pytest.mark.parametrize("step", ["connect", "read 1"])
async def test_a_call_that_hangs_takes_the_link_down_and_the_driver_is_closed(plc, step):
    plc.blocked.add(step)
    async with running(one_device(stale_ms=20)) as (_, heard):
        await until(lambda: "close" in plc.calls)
    assert heard.downs == [("plc", "fake:plc did not answer within 20 ms")]


async def test_setting_up_a_session_may_outlast_stale_ms(plc):
    plc.blocked.add("set up")
    async with running(one_device(stale_ms=20)) as (_, heard):
        await plc.block("set up")
        await asyncio.sleep(0.06)
        assert (plc.calls, heard.downs) == (["connect", "set up"], [])
        plc.blocked.clear()
        await heard.scans()


async def test_setting_up_a_session_has_a_bound_of_its_own(plc, monkeypatch):
    monkeypatch.setattr("cellctl.drivers.link.SET_UP_MS", 50)
    plc.blocked.add("set up")
    async with running(one_device(stale_ms=20)) as (_, heard):
        await until(lambda: "close" in plc.calls)
    assert heard.downs == [("plc", "fake:plc did not answer within 50 ms")]


async def test_a_crash_in_a_protocol_library_is_a_link_that_is_down(plc):
    plc.failures = {"read 0": KeyError("tag"), "close": RuntimeError()}
    async with running(one_device()) as (_, heard):
        await until(lambda: heard.downs)
        plc.failures.clear()
        await heard.scans()
    assert heard.downs == [("plc", "fake:plc could not be used: KeyError in its driver")]


async def test_a_hung_device_delays_no_other(remotes):
    remotes["arm"].blocked.add("connect")
    devices = [FakeDevice(name="arm"), FakeDevice(name="plc")]
    async with running(cell(devices, [*map(signal, "ab"), signal("c", device="arm")])) as (
        _,
        heard,
    ):
        await heard.scans(5)
    assert {device for device, _, _ in heard.reads} == {"plc"}


async def test_a_device_without_signals_is_left_alone(remotes):
    devices = [FakeDevice(name="arm"), FakeDevice(name="plc")]
    async with running(cell(devices, [signal("a"), signal("b")])) as (links, heard):
        links.read_soon("arm")
        await heard.scans(3)
    assert remotes["arm"].calls == []


async def test_writes_go_in_order_and_a_scan_follows(plc):
    async with running(one_device(NEVER_MS)) as (links, heard):
        await heard.scans()
        links.send([Write(1, "b", 7), Write(2, "a", True)])
        await heard.scans()
    assert plc.written == [Write(1, "b", 7), Write(2, "a", True)]
    assert heard.outcomes == [(1, Outcome.DONE), (2, Outcome.DONE)]
    assert heard.calls == ["read", "results", "results", "read"]


async def test_a_write_that_answers_a_result_goes_before_the_read_back(plc):
    class Handshaking(Recorder):
        def on_results(self, results):
            if results[0].id == 1:
                self.links.send([Write(2, "a", True)])

    async with running(one_device(NEVER_MS), Handshaking()) as (links, heard):
        await heard.scans()
        plc.calls.clear()
        links.send([Write(1, "b", 7)])
        await heard.scans()
    assert plc.calls[:4] == ["write", "write", "read 0", "read 1"]


async def test_a_write_does_not_wait_for_the_rest_of_a_scan(plc):
    async with running(one_device()) as (links, heard):
        await heard.scans()
        await plc.block("read 0")
        plc.calls.clear()
        links.send([Write(1, "a", True)])
        plc.blocked.clear()
        await heard.scans()
    assert plc.calls[:2] == ["write", "read 1"]


@pytest.mark.parametrize("step", ["connect", "set up", "read 1"])
async def test_a_write_before_the_first_scan_is_unsent_at_once_and_for_good(plc, step):
    async with running(one_device()) as (links, heard):
        await plc.block(step)
        links.send([Write(1, "a", True), Write(0, "b", 1)])
        assert heard.results == []  # not from inside send
        await until(lambda: heard.results)
        plc.blocked.clear()
        await heard.scans(3)
    assert heard.outcomes == [(1, Outcome.UNSENT)]
    assert plc.written == []


async def test_queued_writes_die_with_their_link(plc):
    async with running(one_device()) as (links, heard):
        await heard.scans()
        plc.failures["write"] = LinkError("broke")
        links.send([Write(1, "a", True), Write(2, "b", 2), Write(0, "b", 3)])
        await until(lambda: heard.downs)
        plc.failures.clear()
        await heard.scans(3)
    assert heard.results == [
        WriteResult(1, Outcome.UNKNOWN, "fake:plc broke"),
        WriteResult(2, Outcome.UNSENT, "fake:plc broke"),
    ]
    assert plc.written == [Write(1, "a", True)]
    assert heard.calls.index("down") < heard.calls.index("results")


async def test_a_listener_may_write_from_the_first_scan_but_not_from_on_down(plc):
    class Eager(Recorder):
        def on_read(self, device, sent_us, changed):
            super().on_read(device, sent_us, changed)
            if len(self.reads) == 1:
                self.links.send([Write(1, "a", True)])

        def on_down(self, device, reason):
            self.links.send([Write(2, "a", False)])
            plc.failures.clear()

    async with running(one_device(), Eager()) as (_, heard):
        await until(lambda: heard.results)
        plc.failures["read 0"] = LinkError("broke")
        await until(lambda: len(heard.results) == 2)
        await heard.scans(2)
    assert heard.outcomes == [(1, Outcome.DONE), (2, Outcome.UNSENT)]
    assert plc.written == [Write(1, "a", True)]


@pytest.mark.parametrize("read_only", [False, True])
async def test_a_listener_that_never_stops_writing_does_not_stop_the_scans(plc, read_only):
    class Insistent(Recorder):
        def on_results(self, results):
            self.links.send([Write(results[0].id + 1, "a", True)])

    async with running(one_device(), Insistent(), read_only=read_only) as (links, heard):
        await heard.scans()
        links.send([Write(1, "a", True)])
        await heard.scans(5)


async def test_heartbeats_do_not_pile_up_and_get_no_result(plc):
    async with running(one_device()) as (links, heard):
        await heard.scans()
        await plc.block("read 0")
        links.send([Write(1, "b", 0)])
        for count in range(1, 50):
            links.send([Write(0, "b", count), Write(0, "a", count % 2 == 1)])
        plc.blocked.clear()
        await heard.scans(2)
    assert plc.written == [Write(1, "b", 0), Write(0, "b", 49), Write(0, "a", True)]
    assert heard.outcomes == [(1, Outcome.DONE)]


async def test_read_only_lets_no_write_through(plc):
    async with running(one_device(), read_only=True) as (links, heard):
        await heard.scans()
        links.send([Write(1, "a", True), Write(0, "b", 1)])
        await heard.scans(3)
    assert heard.outcomes == [(1, Outcome.WITHHELD)]
    assert plc.written == []


async def test_read_soon_during_a_scan_gets_another_that_is_sent_later(plc):
    async with running(one_device(NEVER_MS)) as (links, heard):
        await plc.block("read 1")
        asked_us = now_us()
        links.read_soon("plc")
        plc.blocked.clear()
        await heard.scans(2)
    assert heard.reads[1][1] >= asked_us


async def test_only_two_scans_in_a_period_are_early(plc):
    async with running(one_device(NEVER_MS)) as (links, heard):
        await heard.scans()
        for _ in range(20):
            links.read_soon("plc")
            await asyncio.sleep(0.001)
        await until(lambda: len(heard.reads) >= 3)
    assert len(heard.reads) == 3


async def test_the_first_scan_and_those_asked_for_are_explicit(plc):
    async with running(one_device()) as (links, heard):
        await heard.scans(3)
        links.read_soon("plc")
        await heard.scans(3)
    assert plc.explicit[:2] == [True, False]
    assert plc.explicit.count(True) == 2


async def test_cancelling_closes_the_connection_and_settles_every_write(plc):
    async with running(one_device()) as (links, heard):
        await heard.scans()
        links.send([Write(1, "a", True), Write(2, "b", 2)])
        await plc.block("write")
    assert plc.calls[-1] == "close"
    assert heard.outcomes == [(1, Outcome.UNKNOWN), (2, Outcome.UNSENT)]
    assert heard.downs == []


@pytest.mark.parametrize("method", ["on_read", "on_down", "on_results"])
@pytest.mark.parametrize("error", [TimeoutError, ConnectionError, ValueError])
async def test_the_listeners_exception_ends_the_run_and_is_not_a_dead_link(plc, method, error):
    def fail(*_):
        raise error("from the listener")

    heard = Recorder()
    setattr(heard, method, fail)
    if method == "on_down":
        plc.failures["read 0"] = LinkError("broke")
    links = Links(one_device(), heard)
    links.send([Write(1, "a", True)])
    with pytest.raises(error, match="from the listener"):
        await asyncio.wait_for(links.run(), PATIENCE_S)
    assert plc.calls.count("connect") == plc.calls.count("close")
    assert heard.downs == []


def test_a_protocol_library_is_imported_when_a_map_needs_it_and_no_sooner():
    script = """
import sys
from cellctl.drivers import Links
from cellctl.model.cellmap import CellMap
from cellctl.model.devices import ModbusDevice
from cellctl.model.signals import Signal

assert "pymodbus" not in sys.modules
devices = {"plc": ModbusDevice(name="plc", host="127.0.0.1")}
signals = {"a": Signal(name="a", device="plc", address="coil:0", type=None)}
Links(CellMap(path=None, text="", cell="", devices=devices, signals=signals), None)
assert "pymodbus" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
