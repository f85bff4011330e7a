"""A Logix controller with just the tags that a map names."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

from cellctl.model.signals import Signal, ValueType
from cellctl.sim.servers.ethernet_ip.cip import (
    PAST_THE_END,
    WRONG_TYPE,
    RefusalError,
    Request,
    Status,
    reply,
)
from cellctl.sim.servers.ethernet_ip.memory import Memory, Point
from cellctl.sim.servers.ethernet_ip.strings import String, capacity_for, layout_for
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire.ethernet_ip import BOOLS_IN_A_WORD, KINDS, Kind, Part, Tag
from cellctl.wire.logix_string import LEN, LogixString

_READ, _WRITE, _MASK = 0x4C, 0x4D, 0x4E
_LARGEST_READ = 3900  # bytes, within the largest connection


@dataclass
class Symbol:
    """A tag, a member or a program. All the elements of an array share it."""

    name: str
    kind: Kind | None = None  # None if it has members
    dimensions: tuple[int, ...] = ()
    members: dict[str, "Symbol"] = field(default_factory=dict)  # by lower-case name
    uses: list[tuple[Signal, Tag]] = field(default_factory=list)
    string: LogixString | None = None  # if its members are a string's LEN and DATA

    def walk(self) -> Iterator["Symbol"]:
        yield self
        for member in self.members.values():
            yield from member.walk()


class Tags:
    def __init__(self, tags: Mapping[Signal, Tag], terminals: Terminals) -> None:
        self.root = Symbol("")
        self._terminals = terminals
        self._words: dict[tuple[Part, ...], Memory] = {}
        self._strings: dict[tuple[Part, ...], String] = {}
        for signal, tag in tags.items():
            self._declare(tag).uses.append((signal, tag))
        # Where the map contradicts itself, some signals stay unserved, as on a real controller.
        for symbol in self.root.walk():
            if any(signal.is_text for signal, _ in symbol.uses):
                self._wire_string(symbol)
            elif symbol.uses and not symbol.members:
                self._wire(symbol)

    def handle(self, request: Request) -> bytes:
        service, data = request.service, request.data
        if answer := self._handle_string(request):
            return answer
        if service == _READ:
            kind, words = self._run(request.parts, *struct.unpack("<H", data))
            return reply(service, struct.pack("<H", kind) + b"".join(w.read() for w in words))
        if service == _WRITE:
            code, count = struct.unpack_from("<HH", data)
            kind, words = self._run(request.parts, count)
            if code != kind:
                raise RefusalError(Status.LOGIX, WRONG_TYPE)
            # What follows the values is ignored: pycomm3 appends a second copy of the request.
            values = struct.unpack_from(f"{kind.size}s" * count, data, 4)
            for word, value in zip(words, values, strict=True):
                word.write(value)
        elif service == _MASK:
            kind, [word] = self._run(request.parts, 1)
            # Likewise here, where it always sends eight bytes of the second mask.
            size, *masks = struct.unpack_from(f"<H{kind.size}s{kind.size}s", data)
            if size != kind.size or not kind.has_bits:
                raise RefusalError(Status.LOGIX, WRONG_TYPE)
            now, to_set, to_keep = (int.from_bytes(b, "little") for b in (word.read(), *masks))
            word.write(((now | to_set) & to_keep).to_bytes(size, "little"), to_set | ~to_keep)
        else:
            raise RefusalError(Status.NO_SUCH_SERVICE)
        return reply(service)

    def _handle_string(self, request: Request) -> bytes | None:
        """Answer for a whole string or for a member of one, which can only be read."""
        symbol, tag = self._resolve(request.parts)
        if symbol.string and request.service == _WRITE:
            self._string(tag, symbol.string).write(request.data)
            return reply(_WRITE)
        owner, whole = (symbol, tag) if symbol.string else self._resolve(request.parts[:-1])
        if owner.string is None:
            return None
        if request.service != _READ:
            raise RefusalError(Status.NO_SUCH_SERVICE)
        [count], data = struct.unpack("<H", request.data), self._string(whole, owner.string).read()
        first = tag.element or 0
        if count > (symbol.dimensions[0] - first if symbol.kind is Kind.SINT else 1):
            raise RefusalError(Status.LOGIX, PAST_THE_END)
        if symbol.kind is None:
            return reply(_READ, owner.string.code + data)
        start = LEN.size + first if symbol.kind is Kind.SINT else 0
        value = data[start : start + count * symbol.kind.size]
        return reply(_READ, struct.pack("<H", symbol.kind) + value)

    def _wire_string(self, symbol: Symbol) -> None:
        capacity = capacity_for(max(signal.length for signal, _ in symbol.uses))
        layout = symbol.string = layout_for(capacity)
        symbol.members = {
            "len": Symbol("LEN", Kind.DINT),
            "data": Symbol("DATA", Kind.SINT, (capacity,)),
        }
        for signal, tag in symbol.uses:
            if signal.is_text:
                self._string(self._resolve(tag.word)[1], layout).signals.append(signal)

    def _string(self, tag: Tag, layout: LogixString) -> String:
        return self._strings.setdefault(tag.parts, String(layout, self._terminals))

    def _declare(self, tag: Tag) -> Symbol:
        symbol = self.root
        for name, indexes in tag.parts:
            symbol = symbol.members.setdefault(name.lower(), Symbol(name))
            sizes = zip_longest(symbol.dimensions, (index + 1 for index in indexes), fillvalue=1)
            symbol.dimensions = tuple(map(max, sizes))
        return symbol

    def _wire(self, symbol: Symbol) -> None:
        kind = symbol.kind = _kind_for(symbol)
        if kind is Kind.DWORD:
            symbol.dimensions = (-(-symbol.dimensions[0] // BOOLS_IN_A_WORD),)
        for signal, tag in symbol.uses:
            if kind is Kind.DWORD:
                word, bit = divmod(tag.element or 0, BOOLS_IN_A_WORD)
                tag = tag.at(word)._replace(bit=bit)
            fits = signal.type is None or KINDS[signal.type] is kind or kind is Kind.DWORD
            if fits if tag.bit is None else kind.has_bits and tag.bit < 8 * kind.size:
                self._word(self._resolve(tag.word)[1], kind).add(Point(signal, kind, 0, tag.bit))

    def _resolve(self, parts: tuple[Part, ...]) -> tuple[Symbol, Tag]:
        """Return what a path names, and the path with every index spelled out."""
        symbol, spelled = self.root, []
        for name, indexes in parts:
            if name not in symbol.members:
                raise RefusalError(Status.BAD_PATH)
            symbol = symbol.members[name]
            indexes += (0,) * (len(symbol.dimensions) - len(indexes))
            if any(i >= size for i, size in zip_longest(indexes, symbol.dimensions, fillvalue=0)):
                raise RefusalError(Status.NO_SUCH_OBJECT)
            spelled.append(Part(name, indexes))
        return symbol, Tag(tuple(spelled))

    def _run(self, parts: tuple[Part, ...], count: int) -> tuple[Kind, list[Memory]]:
        symbol, tag = self._resolve(parts)
        if symbol.kind is None or count * symbol.kind.size > _LARGEST_READ:
            raise RefusalError(Status.MORE_TO_COME)
        *row, first = tag.parts[-1].indexes or (0,)
        if first + count > (symbol.dimensions or (1,))[-1]:
            raise RefusalError(Status.LOGIX, PAST_THE_END)
        run = [tag.at(*row, first + n) if n else tag for n in range(count)]
        return symbol.kind, [self._word(each, symbol.kind) for each in run]

    def _word(self, tag: Tag, kind: Kind) -> Memory:
        if tag.parts not in self._words:
            self._words[tag.parts] = Memory(self._terminals, kind.size)
        return self._words[tag.parts]


def _kind_for(symbol: Symbol) -> Kind:
    whole = [signal for signal, tag in symbol.uses if tag.bit is None]
    bits = [tag.bit for _, tag in symbol.uses if tag.bit is not None]
    for signal in whole:
        if signal.type and signal.type is not ValueType.BOOL:
            return KINDS[signal.type]
    if bits:
        return Kind.DINT if max(bits) < 32 else Kind.LINT
    if all(signal.is_bit for signal in whole):
        return Kind.DWORD if len(symbol.dimensions) == 1 else Kind.BOOL
    return Kind.LREAL  # with no type to go by, it must carry both counts and fractions
