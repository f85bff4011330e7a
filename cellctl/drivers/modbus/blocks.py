"""Which Modbus addresses are read together."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pymodbus.pdu import ModbusPDU, bit_message, register_message

from cellctl.drivers.driver import cut_into_runs
from cellctl.drivers.modbus.connection import Request
from cellctl.model.signals import Reading, Signal
from cellctl.wire import modbus
from cellctl.wire.modbus import MAX_READ_REGISTERS, Address, Table
from cellctl.wire.modbus_profile import resolve

MAX_READ_BITS = 2000

_READS: dict[Table, type[ModbusPDU]] = {
    Table.COIL: bit_message.ReadCoilsRequest,
    Table.DISCRETE: bit_message.ReadDiscreteInputsRequest,
    Table.HOLDING: register_message.ReadHoldingRegistersRequest,
    Table.INPUT: register_message.ReadInputRegistersRequest,
}


class Point(NamedTuple):
    """A signal and where it lies. One request always carries the whole of it."""

    signal: Signal
    address: Address
    end: int  # one past its last offset

    @classmethod
    def of(cls, signal: Signal, profile: str | None) -> "Point":
        address = resolve(signal.address, profile)
        return cls(signal, address, address.offset + modbus.width(signal.type, signal.length))

    @property
    def span(self) -> tuple[int, int]:
        return self.address.offset, self.end


@dataclass(eq=False)
class Block:
    """The points of one read request, in address order, and how that request last fared."""

    points: Sequence[Point]
    data: bytes | None = None  # of the latest reply
    refused_us: int | None = None  # set while the device says that the address does not exist
    table: Table = field(init=False)
    start: int = field(init=False)
    count: int = field(init=False)

    def __post_init__(self) -> None:
        self.table, self.start, _ = self.points[0].address
        self.count = max(point.end for point in self.points) - self.start
        self._points_at: dict[int, list[Point]] = defaultdict(list)  # by place in the block
        for point in self.points:
            for offset in range(*point.span):
                self._points_at[offset - self.start].append(point)

    @cached_property
    def request(self) -> Request:
        return Request.of(_READS[self.table](address=self.start, count=self.count))

    def decode(self, data: bytes) -> dict[str, Reading]:
        """Take a reply's data, and read the points in whose cells it differs from the last."""
        points = self.points if self.data is None else self._touched(self.data, data)
        self.data = data
        return {point.signal.name: self._reading(point, data) for point in points}

    def _touched(self, before: bytes, data: bytes) -> Iterator[Point]:
        cell_bits = 1 if self.table.holds_bits else 16
        differing = int.from_bytes(before, "little") ^ int.from_bytes(data, "little")
        while differing:
            lowest = (differing & -differing).bit_length() - 1
            place = lowest // cell_bits
            yield from self._points_at.get(place, ())
            differing &= -1 << (place + 1) * cell_bits

    def _reading(self, point: Point, data: bytes) -> Reading:
        signal, address, end = point
        place = address.offset - self.start
        if self.table.holds_bits:
            return Reading(bool(data[place // 8] >> place % 8 & 1))
        cells = struct.unpack_from(f">{end - address.offset}H", data, 2 * place)
        return Reading(modbus.decode(signal, address, cells))

    def spoil(self, problem: str) -> dict[str, Reading]:
        self.data = None
        return {point.signal.name: Reading(None, problem) for point in self.points}

    def split(self) -> list["Block"]:
        """Return two halves, or nothing if every point has the same addresses."""
        points = self.points
        cuts = [i for i in range(1, len(points)) if points[i].span != points[i - 1].span]
        # A hole most likely lies between signals, and neighbours are best read at one instant.
        gaps = [i for i in cuts if points[i].address.offset > points[i - 1].end]
        if not cuts:
            return []
        cut = min(gaps or cuts, key=lambda i: abs(2 * i - len(points)))
        return [Block(points[:cut]), Block(points[cut:])]


def plan(points: Iterable[Point]) -> list[Block]:
    """Cover the points with the fewest requests. A round trip costs more than unused addresses."""
    in_order = sorted(points, key=lambda point: (point.address.table, point.span))
    return [Block(run) for run in cut_into_runs(in_order, _within_reach)]


def _within_reach(run: Sequence[Point], point: Point) -> bool:
    start = run[0].address
    limit = MAX_READ_BITS if start.table.holds_bits else MAX_READ_REGISTERS
    return point.address.table is start.table and point.end - start.offset <= limit
