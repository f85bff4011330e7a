"""What is read as one value: a node, or a range of an array. Also what that value means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from asyncua import ua
from asyncua.ua.attribute_ids import AttributeIds

from cellctl.drivers.driver import cut_into_runs
from cellctl.drivers.opcua.session import attribute
from cellctl.model.signals import Reading, Signal, Value
from cellctl.wire import opcua
from cellctl.wire.opcua import KINDS, WORDS, Kind, Node

MOST_ELEMENTS = 125  # in one range, the unused ones between signals included

_KINDS_BY_NUMBER: dict[object, Kind] = {kind.value: kind for kind in Kind}


class Content(NamedTuple):
    """What a server said of a block, in a form that can be compared."""

    fault: str = ""  # the name of a status that is not good
    type: Any = None
    value: Any = None

    @classmethod
    def of(cls, data: ua.DataValue) -> "Content":
        # A failed sensor still comes with a value, which is often its last good one.
        if data.StatusCode is not None and not data.StatusCode.is_good():
            return cls(data.StatusCode.name)
        variant = data.Value or ua.Variant()
        if variant.VariantType is ua.VariantType.String and variant.Value is None:
            return cls("", variant.VariantType, "")  # a null String is an empty one
        return cls("", variant.VariantType, variant.Value)

    @property
    def kind(self) -> Kind | None:
        return None if self.fault else _KINDS_BY_NUMBER.get(self.type.value)

    @property
    def length(self) -> int | None:
        return len(self.value) if isinstance(self.value, list) else None


class Point(NamedTuple):
    signal: Signal
    element: int | None
    bit: int | None
    either_sign: bool  # FANUC controllers differ on the type of the same 16 bits

    def decode(self, kind: Kind, value: Value) -> Value:
        if self.bit is not None:
            if self.bit >= kind.bits:
                raise ValueError(f"the node is {kind.name}, which has no bit {self.bit}")
            return bool(int(value) >> self.bit & 1)
        self._check(kind)
        if kind is Kind.String:
            return value or ""  # an element of an array may be null too
        word = self._own_word(kind)
        return word.same_bits(value) if word else value

    def encode(self, kind: Kind, raw: Value) -> Value:
        if self.bit is not None:
            raise ValueError("one bit of an integer cannot be written alone")
        self._check(kind)
        if kind is Kind.String:
            return self.signal.to_raw(raw)
        word = self._own_word(kind)
        return kind.same_bits(word.carry(raw)) if word else kind.carry(raw)

    def _own_word(self, kind: Kind) -> Kind | None:
        """Return the map's 16-bit type, where that decides the sign and the node's does not."""
        declared = KINDS[self.signal.type] if self.signal.type else None
        return declared if self.either_sign and kind in WORDS and declared in WORDS else None

    def _check(self, kind: Kind) -> None:
        signal = self.signal
        if signal.type is not None:
            if KINDS[signal.type] is not kind and not self._own_word(kind):
                raise ValueError(f"the node is {kind.name}, but the map says {signal.type}")
        elif kind is Kind.String:
            raise ValueError("the node is String; give the signal type: string and a length")
        elif kind is Kind.Boolean:
            if not signal.is_bit:
                raise ValueError("the node is Boolean, but the map treats it as a number")
        elif signal.invert or signal.debounce_ms:
            raise ValueError(f"the node is {kind.name}, but the map treats it as a bool")


@dataclass(eq=False, slots=True)
class Block:
    node: Node
    points: Sequence[Point]  # in the order of their elements
    node_id: ua.NodeId = field(default_factory=ua.NodeId)
    kind: Kind | None = None
    sliced: bool = False  # the server has shown that it heeds an IndexRange on this node
    obstacle: str = "it has not been looked up"  # why it cannot be read yet
    content: Content | None = None
    asked_us: int = 0  # when the latest request about it was sent

    @property
    def is_array(self) -> bool:
        return self.points[0].element is not None

    @property
    def wanted(self) -> ua.ReadValueId:
        first, last = self.points[0].element or 0, self.points[-1].element or 0
        return attribute(self.node_id, _index_range(first, last) if self.sliced else None)

    def questions(self) -> list[ua.ReadValueId]:
        """Return what to read once, so that `learn` knows how to read and write the block."""
        data_type = attribute(self.node_id, which=AttributeIds.DataType)
        ranges = ("0", "0:1") if self.is_array else ()
        return [data_type, *(attribute(self.node_id, each) for each in ranges)]

    def learn(self, answers: Sequence[Content]) -> None:
        data_type, *probes = answers
        if isinstance(data_type.value, ua.NodeId) and data_type.value.NamespaceIndex == 0:
            self.kind = _KINDS_BY_NUMBER.get(data_type.value.Identifier)
        # Some servers ignore an IndexRange: they give the whole array, and a write replaces it.
        self.sliced = [probe.length for probe in probes] == [1, 2]
        self.obstacle = _refusal(probes[0].fault) if probes and probes[0].fault else ""

    def halves(self, content: Content) -> list["Block"]:
        """Split a range that was refused whole, so that one element too far spoils no other."""
        is_range = self.sliced and self.points[0].element != self.points[-1].element
        if not is_range or not content.fault.startswith(("BadIndexRange", "BadOutOfRange")):
            return []
        middle = len(self.points) // 2
        parts = self.points[:middle], self.points[middle:]
        return [replace(self, points=part, content=None) for part in parts]

    def take(self, content: Content, sent_us: int) -> dict[str, Reading]:
        """Note the answer to a read, and return the readings if it differs from the last."""
        self.asked_us = sent_us
        if content == self.content:
            return {}
        self.content = content
        # A value tells what a derived type or an enumeration is made of, and shows a changed type.
        self.kind = content.kind or self.kind
        return {point.signal.name: self._reading(point, content) for point in self.points}

    def spoiled(self) -> dict[str, Reading]:
        return {point.signal.name: Reading(None, self.obstacle) for point in self.points}

    def encode(self, point: Point, raw: Value) -> Value:
        """Return a raw value as the node takes it. Raise ValueError if it must not be sent."""
        if self.obstacle:
            raise ValueError(self.obstacle)
        if self.kind is None:
            why = self.content and self._reading(point, self.content).problem
            raise ValueError(why or "the node's type is not known")
        if self.is_array and not self.sliced:
            raise ValueError("the server cannot write one element without replacing the others")
        if not self.is_array and self.content and self.content.length is not None:
            raise ValueError("the node is an array; name an element with ;index=")
        return point.encode(self.kind, raw)

    def write_value(self, first: Point, values: list[Value]) -> ua.WriteValue:
        kind = ua.VariantType(self.kind or 0)
        if first.element is None:
            variant, elements = ua.Variant(values[0], kind), None
        else:
            variant = ua.Variant(values, kind)
            elements = _index_range(first.element, first.element + len(values) - 1)
        # The value alone: some PLCs refuse a write that carries a timestamp or a status.
        data = ua.DataValue(variant, StatusCode=None)
        return ua.WriteValue(self.node_id, AttributeIds.Value, elements, data)

    def _reading(self, point: Point, content: Content) -> Reading:
        try:
            if content.fault:
                raise ValueError(_refusal(content.fault))
            if content.value is None:
                raise ValueError("the node has no value")
            if content.kind is None:
                raise ValueError(f"the node is {content.type.name}, not a bool, number or String")
            return Reading(point.decode(content.kind, self._pick(point, content)))
        except ValueError as error:
            return Reading(None, str(error))

    def _pick(self, point: Point, content: Content) -> Any:
        if point.element is None:
            if content.length is not None:
                raise ValueError("the node is an array; name an element with ;index=")
            return content.value
        if content.length is None:
            raise ValueError("the node is not an array")
        first = (self.points[0].element or 0) if self.sliced else 0
        if self.sliced and content.length > (self.points[-1].element or 0) - first + 1:
            raise ValueError("the server gave more elements than were asked for")
        if point.element - first >= content.length:
            raise ValueError(f"the array has no element {point.element}")
        if isinstance(value := content.value[point.element - first], list):
            raise ValueError("the array has more than one dimension")
        return value


def plan(signals: Iterable[Signal], profile: str | None) -> list[Block]:
    groups: defaultdict[tuple[Node, bool], list[Point]] = defaultdict(list)
    for signal in signals:
        node, element, bit = opcua.parse(signal.address, profile)
        either_sign = profile == "fanuc" and node in opcua.FANUC_TABLES
        groups[node, element is None].append(Point(signal, element, bit, either_sign))
    return [Block(node, run) for (node, _), points in groups.items() for run in _runs(points)]


def bar_overlapping_outputs(blocks: Iterable[Block]) -> None:
    """Find one node under both `ns=` and `nsu=`, which the map alone cannot show."""
    owners: dict[tuple[ua.NodeId, int | None], tuple[Block, str]] = {}
    for block in blocks:
        for signal, element, *_ in block.points:
            if not signal.is_output or block.node_id.is_null():
                continue
            other, name = owners.setdefault((block.node_id, element), (block, signal.name))
            if other.node != block.node:
                why = f'the outputs "{name}" and "{signal.name}" are the same node; move one'
                block.obstacle = other.obstacle = why


def _runs(points: Iterable[Point]) -> list[list[Point]]:
    return cut_into_runs(
        sorted(points, key=lambda point: point.element or 0),
        lambda run, point: (point.element or 0) - (run[0].element or 0) < MOST_ELEMENTS,
    )


def _index_range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}:{last}"  # "5:5" is not valid


def _refusal(status: str) -> str:
    if status == "BadNodeIdUnknown":
        return f"the server has no such node ({status})"
    return f"the server reports {status}"
