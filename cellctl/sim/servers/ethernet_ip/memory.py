"""Bytes that show the simulated cell: one word of a tag, an assembly or a register."""

from typing import NamedTuple

from cellctl.model.signals import INTEGER_RANGES, Signal, Value, numeric
from cellctl.sim.servers.ethernet_ip.cip import RefusalError, Status
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire import ethernet_ip
from cellctl.wire.ethernet_ip import Kind, Layout


class Point(NamedTuple):
    signal: Signal
    kind: Layout
    offset: int
    bit: int | None

    @property
    def mask(self) -> int:
        """Its bits, in the whole memory taken as one little-endian number."""
        bits = (1 << 8 * self.kind.size) - 1 if self.bit is None else 1 << self.bit
        return bits << 8 * self.offset


class Memory:
    """Bytes that no signal uses read 0, and keep what is written to them."""

    def __init__(self, terminals: Terminals, size: int = 0) -> None:
        self._terminals = terminals
        self._data = bytearray(size)
        self._points: list[Point] = []

    def add(self, point: Point) -> None:
        self._data = self._data.ljust(point.offset + point.kind.size, b"\0")
        self._points.append(point)
        # A bit is laid over a number that it is part of.
        self._points.sort(key=lambda p: (p.bit is not None, p.offset, p.bit))

    def read(self) -> bytes:
        for signal, kind, offset, bit in self._points:
            raw = self._terminals.raw(signal.name)
            if signal.type is None and bit is None and kind is not Kind.BOOL:
                # The world starts such a signal at False, not knowing it for a number.
                raw = numeric(raw) + 0
            try:
                ethernet_ip.store(kind, bit, self._data, offset, raw)
            except ValueError as error:
                raise ValueError(f'"{signal.name}" needs a type in the map: {error}') from None
        return bytes(self._data)

    def write(self, data: bytes, covered: int = -1) -> None:
        """Take new contents, and tell the simulated cell of each signal with a bit in `covered`."""
        points = sorted((p for p in self._points if p.mask & covered), key=lambda p: p.offset)
        values = [(p.signal, ethernet_ip.decode(p.kind, p.bit, data, p.offset)) for p in points]
        if not all(_fits(signal, raw) for signal, raw in values):
            raise RefusalError(Status.BAD_VALUE)
        self._data[:] = data
        for signal, raw in values:
            self._terminals.receive(signal.name, raw)


def _fits(signal: Signal, raw: Value) -> bool:
    """An R[] is wider than the simulated cell's signal may be."""
    if signal.type not in INTEGER_RANGES:
        return True
    low, high = INTEGER_RANGES[signal.type]
    return low <= numeric(raw) <= high
