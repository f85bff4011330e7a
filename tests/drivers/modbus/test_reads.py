"""Reads against a scripted peer. The bytes are worked out from the Modbus specification."""

import asyncio
import logging
import socket

import pytest

from cellctl.drivers.modbus.blocks import Block
from cellctl.model.devices import ModbusDevice
from cellctl.model.signals import Reading
from tests.drivers.modbus.scripted import SILENCE, Frame, HangUp, linked, listening
from tests.drivers.support import cell, running, signal, until

LEVEL = [signal("level", "holding:10", "uint16")]
READ_LEVEL = "03 000a 0001"
NO_SUCH_ADDRESS = Reading(None, "the device answered with Modbus exception 2 (illegal address)")


async def test_a_request_is_framed_with_the_unit_and_a_counting_transaction_id():
    async with linked(LEVEL, {READ_LEVEL: "03 02 0007"}, unit=17) as (_, heard, peer):
        await heard.scans()
    assert peer.frames[0] == bytes.fromhex("0001 0000 0006 11 03 000a 0001")
    assert peer.frames[1] == bytes.fromhex("0002 0000 0006 11 03 000a 0001")


async def test_all_four_tables_are_read_raw_and_outputs_too():
    signals = [
        signal("c3", "coil:3", is_output=True),
        signal("c4", "coil:4"),
        signal("c12", "coil:12"),
        signal("d", "10001", invert=True),
        signal("i", "input:4", "int16", scale=0.01),
        signal("h", "holding:256", "uint16"),
        signal("h0", "holding:258.0"),
        signal("h1", "holding:258.1"),
        signal("h15", "holding:258.15"),
    ]
    script = {
        "01 0003 000a": "01 02 01 02",
        "02 0000 0001": "02 01 01",
        "04 0004 0001": "04 02 fffe",
        "03 0100 0003": "03 06 fffe 1111 8002",
    }
    async with linked(signals, script) as (_, heard, _):
        bits = {"c3": True, "c4": False, "c12": True, "d": True}
        in_registers = {"h0": False, "h1": True, "h15": True}
        assert heard.values == bits | in_registers | {"i": -2, "h": 65534}
        assert all(isinstance(heard.values[name], bool) for name in bits | in_registers)


@pytest.mark.parametrize(
    ("kind", "word_order", "byte_order", "data", "value"),
    [
        ("uint32", "big", "big", "1234 5678", 0x12345678),
        ("uint32", "little", "big", "5678 1234", 0x12345678),
        ("uint32", "big", "little", "3412 7856", 0x12345678),
        ("uint32", "little", "little", "7856 3412", 0x12345678),
        ("int32", "little", "big", "fffe ffff", -2),
        ("float32", "big", "big", "c020 0000", -2.5),
        ("float32", "little", "little", "0000 20c0", -2.5),
        ("float32", "big", "big", "7fc0 0000", None),
        ("float32", "big", "big", "7f80 0000", None),
    ],
)
async def test_32_bit_values_are_read_in_every_order(kind, word_order, byte_order, data, value):
    signals = [signal("x", "input:0", kind, word_order=word_order, byte_order=byte_order)]
    async with linked(signals, {"04 0000 0002": f"04 04 {data}"}) as (_, heard, _):
        assert heard.values == {"x": value}


async def test_padding_after_the_last_bit_is_ignored():
    signals = [signal("a", "coil:0"), signal("b", "coil:1")]
    async with linked(signals, {"01 0000 0002": "01 01 fc"}) as (_, heard, _):
        assert heard.values == {"a": False, "b": False}


async def test_the_largest_reads_are_carried():
    signals = [signal("a", "coil:0"), signal("b", "coil:1999")]
    signals += [signal("c", "input:0", "uint16"), signal("d", "input:124", "uint16")]
    script = {
        "01 0000 07d0": "01 fa" + "00" * 249 + "80",
        "04 0000 007d": "04 fa" + "0000" * 124 + "0009",
    }
    async with linked(signals, script) as (_, heard, _):
        assert heard.values == {"a": False, "b": True, "c": 0, "d": 9}


async def test_a_block_that_has_not_changed_is_not_decoded(monkeypatch):
    decoded, decode = [], Block.decode
    monkeypatch.setattr(Block, "decode", lambda *args: decoded.append(1) or decode(*args))
    async with linked(LEVEL, {READ_LEVEL: "03 02 0007"}) as (_, heard, peer):
        await heard.scans(3)
        peer.answer(READ_LEVEL, "03 02 0008")
        await heard.scans(3)
    assert (len(decoded), heard.values) == (2, {"level": 8})


@pytest.mark.parametrize(
    ("reply", "phrase"),
    [
        ("03 00", "answered a read with the wrong amount of data"),
        ("03 02 00", "answered a read with the wrong amount of data"),
        ("03 04 0007", "answered a read with the wrong amount of data"),
        ("03 04 0007 0008", "answered a read with the wrong amount of data"),
        ("03 02 0007 00", "answered a read with the wrong amount of data"),
        ("04 02 0007", "answered with the wrong function code"),
        ("84 02", "answered with the wrong function code"),
        ("83 0a", "is a gateway with no path to unit 1"),
        ("83 0b", "is a gateway that got no answer from unit 1"),
        (Frame("0000 0000 0005 01 03 02 0007"), "answered with the wrong transaction id"),
        (Frame("7777 0000 0005 01 03 02 0007"), "answered with the wrong transaction id"),
        (Frame("TID 0000 0005 02 03 02 0007"), "answered for another unit than 1"),
        (Frame("TID 0001 0005 01 03 02 0007"), "sent something that is not Modbus TCP"),
        (Frame("TID 0000 0002 01 83"), "sent something that is not Modbus TCP"),
        (Frame(b"HTTP/1.1 400 Bad Request".hex()), "sent something that is not Modbus TCP"),
        (HangUp("TID 0000 0005 01 03 02 00"), "closed the connection"),
        (HangUp(""), "closed the connection"),
    ],
)
async def test_a_reply_that_does_not_fit_gives_no_reading_and_costs_the_connection(reply, phrase):
    async with linked(LEVEL, {READ_LEVEL: reply}) as (_, heard, peer):
        assert heard.downs == [("plc", f"127.0.0.1:{peer.port} {phrase}")]
        assert heard.reads == []
        peer.answer(READ_LEVEL, "03 02 0009")
        await heard.scans()
    assert heard.values == {"level": 9}
    assert len(peer.writers) >= 2


async def test_too_few_bits_are_not_made_up_with_zeros():
    signals = [signal("a", "discrete:0"), signal("b", "discrete:8")]
    async with linked(signals, {"02 0000 0009": "02 01 ff"}) as (_, heard, _):
        assert heard.calls == ["down"]


async def test_a_repeated_reply_is_not_taken_for_the_next_request():
    signals = [*LEVEL, signal("far", "holding:1000", "uint16")]
    script = {READ_LEVEL: Frame("TID 0000 0005 01 03 02 0007" * 2), "03 03e8 0001": "03 02 0001"}
    async with linked(signals, script) as (_, heard, _):
        assert heard.values == {"level": 7, "far": 1}


async def test_unit_0_does_not_stand_for_any_unit():
    async with linked(LEVEL, {READ_LEVEL: Frame("TID 0000 0005 02 03 02 0007")}, unit=0) as linking:
        _, heard, peer = linking
        assert heard.downs == [("plc", f"127.0.0.1:{peer.port} answered for another unit than 0")]


async def test_a_reply_that_comes_byte_by_byte_is_read():
    async with listening({READ_LEVEL: SILENCE}) as peer:
        device = ModbusDevice(name="plc", host="127.0.0.1", port=peer.port, stale_ms=20_000)
        async with running(cell([device], LEVEL)) as (_, heard):
            await until(lambda: peer.frames)
            for byte in bytes.fromhex("0001 0000 0005 01 03 02 0007"):
                peer.writers[0].write(bytes([byte]))
                await asyncio.sleep(0.002)
            await until(lambda: heard.calls)
            assert (heard.calls, heard.values) == (["read"], {"level": 7})


@pytest.mark.parametrize(
    "reply", [SILENCE, Frame("TID 0000 0005 01 03"), Frame("TID 0000 0100 01 03 02 0007")]
)
async def test_a_reply_that_never_ends_takes_the_link_down(reply):
    async with linked(LEVEL, {READ_LEVEL: reply}, stale_ms=50) as (_, heard, peer):
        assert heard.downs == [("plc", f"127.0.0.1:{peer.port} did not answer within 50 ms")]


async def test_a_refused_connection_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        device = ModbusDevice(name="plc", host="127.0.0.1", port=port, stale_ms=10_000)
        async with running(cell([device], LEVEL)) as (_, heard):
            await until(lambda: heard.downs)
    assert heard.downs == [("plc", f"127.0.0.1:{port} refused the connection")]


@pytest.mark.parametrize("refusal", ["83 02", "83 03"])
async def test_a_hole_between_signals_spoils_nothing_and_is_remembered(refusal):
    signals = [signal("a", "holding:0", "uint32"), signal("b", "holding:10", "uint16")]
    script = {"03 0000 000b": refusal, "03 0000 0002": "03 04 0001 0002", READ_LEVEL: "03 02 0003"}
    async with linked(signals, script) as (_, heard, peer):
        await heard.scans(3)
    assert heard.reads[0][2] == {"a": Reading(0x10002), "b": Reading(3)}
    assert peer.count("03 0000 000b") == 1


THREE = [signal(name, f"input:{n}", "uint16") for n, name in enumerate("abc")]
MIDDLE_MISSING = {"04 0000 0001": "04 02 0001", "04 0002 0001": "04 02 0003"}


async def test_a_bad_address_spoils_its_signal_alone_and_is_not_asked_every_scan(monkeypatch):
    monkeypatch.setattr("cellctl.drivers.driver.RETRY_REFUSED_MS", 3_600_000)
    async with linked(THREE, MIDDLE_MISSING) as (_, heard, peer):
        await heard.scans(3)
    assert heard.reads[0][2] == {"a": Reading(1), "b": NO_SUCH_ADDRESS, "c": Reading(3)}
    assert peer.count("04 0001 0001") == 1
    assert heard.downs == []


async def test_a_bad_address_is_tried_again_and_the_block_rejoined_when_it_appears(monkeypatch):
    monkeypatch.setattr("cellctl.drivers.driver.RETRY_REFUSED_MS", 5)
    async with linked(THREE, MIDDLE_MISSING) as (_, heard, peer):
        await until(lambda: peer.count("04 0001 0001") >= 3)
        peer.answer("04 0001 0001", "04 02 0002")
        peer.answer("04 0000 0003", "04 06 0001 0002 0003")
        await until(lambda: peer.count("04 0000 0003") >= 3)
    assert [changed for _, _, changed in heard.reads[1:] if changed] == [{"b": Reading(2)}]


async def test_a_scan_asks_the_device_even_when_every_address_is_bad():
    async with linked(LEVEL, {}) as (_, heard, peer):
        await heard.scans(5)
        assert len(peer.frames) >= len(heard.reads)
    assert heard.readings == {"level": NO_SUCH_ADDRESS}


@pytest.mark.parametrize("code", ["01", "04", "06", "7f"])
async def test_another_exception_spoils_the_block_only_while_it_lasts(code):
    good = "04 06 0001 0002 0003"
    async with linked(THREE, {"04 0000 0003": good}) as (_, heard, peer):
        peer.answer("04 0000 0003", f"84 {code}")
        await until(lambda: heard.values == {"a": None, "b": None, "c": None})
        peer.answer("04 0000 0003", good)
        await until(lambda: heard.values == {"a": 1, "b": 2, "c": 3})
    assert set(peer.requests) == {"0400000003"}
    assert heard.downs == []


async def test_pymodbus_logs_nothing(caplog):
    caplog.set_level(logging.DEBUG)
    async with linked(THREE, MIDDLE_MISSING):
        assert [record for record in caplog.records if "pymodbus" in record.name] == []
