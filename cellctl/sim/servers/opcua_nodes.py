"""The nodes of a simulated OPC UA server, whose values are the simulated cell's."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from asyncua import ua
from asyncua.server.address_space import AddressSpace, AttributeService, AttributeValue, NodeData
from asyncua.ua.attribute_ids import AttributeIds
from asyncua.ua.object_ids import ObjectIds

from cellctl.model.signals import Signal, Value
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire import opcua
from cellctl.wire.modbus import Table
from cellctl.wire.opcua import KINDS, WORDS, Kind

APPLICATION_URI = "urn:cellctl:sim"

_STANDARD_URI = "http://opcfoundation.org/UA/"
_FANUC_TABLES = {
    Table.DISCRETE: (Kind.Boolean, 24_000),
    Table.COIL: (Kind.Boolean, 30_000),
    Table.INPUT: (Kind.UInt16, 4_000),
    Table.HOLDING: (Kind.Int16, 16_384),
}
_READ_AND_WRITE = 3


class _StatusError(Exception):
    """Its argument is the name of the status that the client gets."""


class _Member(NamedTuple):
    signal: Signal
    element: int | None
    bit: int | None


class Variable:
    """One node. A scalar is kept as an array of one, with its signals at element 0."""

    def __init__(
        self, members: Sequence[_Member], table: Table | None, terminals: Terminals
    ) -> None:
        self._terminals = terminals
        self._table = table
        self._members: dict[int, list[_Member]] = {}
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


def _kind_in_map(members: Sequence[_Member]) -> Kind | None:
    wholes = [member.signal for member in members if member.bit is None]
    if declared := next((signal.type for signal in wholes if signal.type), None):
        return KINDS[declared]
    if len(wholes) < len(members):
        return Kind.Int64
    return None if all(signal.is_bit for signal in wholes) else Kind.Double


def _status_for(error: Exception) -> ua.StatusCode:
    name = str(error) if isinstance(error, _StatusError) else "BadDeviceFailure"
    return ua.StatusCode(getattr(ua.status_codes.StatusCodes, name))


class Nodes(AttributeService):
    """Reads and writes the map's nodes itself, because asyncua's server ignores an IndexRange.

    The standard nodes are left out but for a few, since building them all takes seconds.
    """

    def __init__(
        self,
        space: AddressSpace,
        signals: Iterable[tuple[Signal, str | None]],
        terminals: Terminals,
    ) -> None:
        """Serve these signals, each of which comes with its device's profile."""
        super().__init__(space)
        self._variables: dict[ua.NodeId, Variable] = {}
        self._watched: dict[ua.NodeId, tuple[AttributeValue, ua.DataValue | None]] = {}
        by_node: defaultdict[opcua.Node, list[_Member]] = defaultdict(list)
        tables: dict[opcua.Node, Table] = {}
        for signal, profile in signals:
            node, element, bit = opcua.parse(signal.address, profile)
            by_node[node].append(_Member(signal, element, bit))
            if profile == "fanuc" and node in opcua.FANUC_TABLES:
                tables[node] = opcua.FANUC_TABLES[node]
        uris = _namespaces(by_node)
        self._add_standard_nodes(uris)
        for node, members in by_node.items():
            namespace, identifier = node
            index = uris.index(namespace) if isinstance(namespace, str) else namespace
            node_id = ua.NodeId(identifier, index)  # type: ignore[arg-type]
            self._add_variable(
                node_id, str(identifier), Variable(members, tables.get(node), terminals)
            )

    def read(self, params: ua.ReadParameters) -> list[ua.DataValue]:
        return [
            variable.read(wanted.IndexRange)
            if (variable := self._variable(wanted))
            else self._aspace.read_attribute_value(wanted.NodeId, AttributeIds(wanted.AttributeId))
            for wanted in params.NodesToRead
        ]

    async def write(self, params: ua.WriteParameters, user: Any = None) -> list[ua.StatusCode]:
        return [
            variable.write(wanted.IndexRange, wanted.Value.Value or ua.Variant())
            if (variable := self._variable(wanted))
            else _status_for(_StatusError("BadNotWritable"))
            for wanted in params.NodesToWrite
        ]

    def watch(self, wanted: ua.ReadValueId) -> None:
        """Point a monitored item at a hidden node that has only the elements that it wants."""
        if variable := self._variable(wanted):
            name = f"watch {wanted.IndexRange} of {wanted.NodeId.to_string()}"
            wanted.NodeId = ua.NodeId(ua.String(name))
            if wanted.NodeId not in self._watched:
                value = self._add(wanted.NodeId, Value=None).attributes[AttributeIds.Value]
                value.value_callback = partial(_read_part, variable, wanted.IndexRange)
            else:
                value, _ = self._watched[wanted.NodeId]
            self._watched[wanted.NodeId] = value, None

    async def sample(self) -> None:
        """Tell the monitored items what has changed."""
        for node_id, (value, before) in list(self._watched.items()):
            if not value.datachange_callbacks:
                continue
            now = self._sampled(node_id)
            if now != before:
                self._watched[node_id] = value, now
                for handle, notify in list(value.datachange_callbacks.items()):
                    await notify(handle, now)

    def _sampled(self, node_id: ua.NodeId) -> ua.DataValue:
        return self._aspace.read_attribute_value(node_id, AttributeIds.Value)

    def _variable(self, wanted: ua.ReadValueId | ua.WriteValue) -> Variable | None:
        is_value = wanted.AttributeId == AttributeIds.Value
        return self._variables.get(wanted.NodeId) if is_value else None

    def _add_standard_nodes(self, uris: list[str]) -> None:
        self._add(_standard(ObjectIds.Server_NamespaceArray), Value=uris)
        running = ua.Variant(ua.ServerState.Running, ua.VariantType.Int32)
        self._add(_standard(ObjectIds.Server_ServerStatus_State), Value=running)

    def _add_variable(self, node_id: ua.NodeId, name: str, variable: Variable) -> None:
        self._variables[node_id] = variable
        access = ua.Variant(_READ_AND_WRITE, ua.VariantType.Byte)
        node = self._add(
            node_id,
            NodeClass=ua.Variant(ua.NodeClass.Variable, ua.VariantType.Int32),
            DisplayName=ua.LocalizedText(name),
            ValueRank=ua.Variant(1 if variable.is_array else -1, ua.VariantType.Int32),
            AccessLevel=access,
            UserAccessLevel=access,
            DataType=None,
        )
        node.attributes[AttributeIds.DataType].value_callback = lambda *_: ua.DataValue(
            ua.Variant(_standard(variable.kind.value))
        )

    def _add(self, node_id: ua.NodeId, **attributes: object) -> NodeData:
        node = self._aspace[node_id] = NodeData(node_id)
        for name, value in {"NodeId": node_id, **attributes}.items():
            node.attributes[AttributeIds[name]] = AttributeValue(ua.DataValue(ua.Variant(value)))
        return node


def _read_part(variable: Variable, index_range: str | None, *_: object) -> ua.DataValue:
    return variable.read(index_range)


def _standard(number: int) -> ua.NodeId:
    return ua.NodeId(ua.Int32(number))


def _namespaces(nodes: Iterable[opcua.Node]) -> list[str]:
    """List a URI for every index that the map uses, and after those the URIs that it names."""
    named = dict.fromkeys(node.namespace for node in nodes)
    last = max((each for each in named if isinstance(each, int)), default=0)
    uris = [_STANDARD_URI, APPLICATION_URI, *(f"{APPLICATION_URI}:{n}" for n in range(2, last + 1))]
    return uris + [each for each in named if isinstance(each, str) and each not in uris]
