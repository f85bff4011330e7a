"""A node of a simulated OPC UA server, whose value is the simulated cell's."""

from collections.abc import Sequence
from typing import NamedTuple

from asyncua import ua

from cellctl.model.signals import Signal, Value
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire.modbus import Table
from cellctl.wire.opcua import KINDS, WORDS, Kind

_FANUC_TABLES = {
    Table.DISCRETE: (Kind.Boolean, 24_000),
    Table.COIL: (Kind.Boolean, 30_000),
    Table.INPUT: (Kind.UInt16, 4_000),
    Table.HOLDING: (Kind.Int16, 16_384),
}


class _StatusError(Exception):
    """Its argument is the name of the status that the client gets."""


class Member(NamedTuple):
    signal: Signal
    element: int | None
    bit: int | None


class Variable:
    """One node. A scalar is kept as an array of one, with its signals at element 0."""

    def __init__(
        self, members: Sequence[Member], table: Table | None, terminals: Terminals
    ) -> None:
        self._terminals = terminals
        self._table = table
        self._members: dict[int, list[Member]] = {}
        for member in members:
            self._members.setdefault(member.element or 0, []).append(member)
        self._unmapped: dict[int, Value] = {}
        self.is_array = any(member.element is not None for member in members)
        self._length = max(2, max(self._members) + 1) if self.is_array else 1
        self._kind = _kind_in_map(members)
        if table:
            self._kind, self._length = _FANUC_TABLES[table]

    @property
    def kind(self) -> Kind:
        """Where the map gives no hint, a number from the simulated cell shows that it is no bit."""
        if self._kind is None and not all(isinstance(self._raw(n), bool) for n in self._members):
            self._kind = Kind.Double
        return self._kind or Kind.Boolean

    def read(self, index_range: str | None) -> ua.DataValue:
        try:
            kind = self.kind
            values = [self._as_served(kind, self._raw(n)) for n in self._elements(index_range)]
        except Exception as error:
            return ua.DataValue(StatusCode=_status_for(error))
        variant_type = ua.VariantType(kind)
        return ua.DataValue(ua.Variant(values if self.is_array else values[0], variant_type))

    def write(self, index_range: str | None, variant: ua.Variant) -> ua.StatusCode:
        try:
            if self._table and not self._table.writable:
                raise _StatusError("BadNotWritable")
            elements = self._elements(index_range)
            if (variant.VariantType.value, bool(variant.is_array)) != (self.kind, self.is_array):
                raise _StatusError("BadTypeMismatch")
            values = variant.Value if self.is_array else [variant.Value]
            if len(values) != len(elements):
                raise _StatusError("BadIndexRangeDataMismatch")
            for element, value in zip(elements, values, strict=True):
                self._receive(element, value)
        except Exception as error:
            return _status_for(error)
        return ua.StatusCode()

    def _elements(self, index_range: str | None) -> range:
        if not index_range:
            return range(self._length)
        first, colon, last = index_range.partition(":")
        if not first.isdecimal() or (colon and not (last.isdecimal() and int(last) > int(first))):
            raise _StatusError("BadIndexRangeInvalid")
        if not self.is_array or int(first) >= self._length:
            raise _StatusError("BadIndexRangeNoData")
        return range(int(first), min(int(last or first) + 1, self._length))

    def _raw(self, element: int) -> Value:
        members = self._members.get(element, [])
        whole = next((signal for signal, _, bit in members if bit is None), None)
        raw = self._terminals.raw(whole.name) if whole else self._unmapped.get(element, False)
        for signal, _, bit in members:
            if bit is not None and self._kind and bit < self._kind.bits:
                others = int(raw) & ~(1 << bit)
                raw = self._kind.same_bits(others | bool(self._terminals.raw(signal.name)) << bit)
        return raw

    def _as_served(self, kind: Kind, raw: Value) -> Value:
        if kind is Kind.Boolean:
            return bool(raw)
        if self._table:
            return kind.same_bits(raw)
        if kind is Kind.String:
            return kind.carry(raw or "")  # an element that no signal uses starts as False
        try:
            return kind.carry(int(raw) if isinstance(raw, bool) else raw)
        except ValueError:
            raise _StatusError("BadOutOfRange") from None

    def _receive(self, element: int, value: Value) -> None:
        self._unmapped[element] = value
        for signal, _, bit in self._members.get(element, ()):
            if bit is not None:
                self._terminals.receive(signal.name, bool(int(value) >> bit & 1))
            elif self._table and signal.type and KINDS[signal.type] in WORDS:
                self._terminals.receive(signal.name, KINDS[signal.type].same_bits(value))
            else:
                self._terminals.receive(signal.name, value)


def _kind_in_map(members: Sequence[Member]) -> Kind | None:
    wholes = [member.signal for member in members if member.bit is None]
    if declared := next((signal.type for signal in wholes if signal.type), None):
        return KINDS[declared]
    if len(wholes) < len(members):
        return Kind.Int64
    return None if all(signal.is_bit for signal in wholes) else Kind.Double


def _status_for(error: Exception) -> ua.StatusCode:
    name = str(error) if isinstance(error, _StatusError) else "BadDeviceFailure"
    return ua.StatusCode(getattr(ua.status_codes.StatusCodes, name))
