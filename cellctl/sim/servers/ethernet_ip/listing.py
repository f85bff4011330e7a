"""The tag list and structure templates, which other clients upload before they read a tag."""

import math
import struct

from cellctl.sim.servers.ethernet_ip.cip import RefusalError, Request, Status, reply
from cellctl.sim.servers.ethernet_ip.tags import Symbol
from cellctl.wire.ethernet_ip import is_program

SYMBOL_CLASS, TEMPLATE_CLASS = 0x6B, 0x6C
LIST_SYMBOLS = 0x55
_GET_LIST, _READ_TEMPLATE = 0x03, 0x4C
_STRUCTURE, _PROGRAM = 0x8000, 0x1068
_FIRST_TEMPLATE = 0x100  # those below are predefined types
_PAGE = 400  # bytes, which with one more entry fit the smallest connection


class Listing:
    def __init__(self, root: Symbol) -> None:
        self._root = root
        structures = [s for s in root.walk() if s.members and s.name and not is_program(s.name)]
        self._structures = dict(enumerate(structures, _FIRST_TEMPLATE))
        self._template_of = {id(symbol): number for number, symbol in self._structures.items()}

    def symbols(self, request: Request) -> bytes:
        scope = self._root.members.get(request.parts[0].name) if request.parts else self._root
        if scope is None:
            raise RefusalError(Status.BAD_PATH)
        page = b""
        for instance, symbol in enumerate(scope.members.values(), 1):
            if len(page) > _PAGE:
                return reply(request.service, page, Status.MORE_TO_COME)
            if instance >= request.instance:
                attributes = self._attributes(symbol)
                page += struct.pack("<I", instance)
                page += b"".join(_one_of(attributes, n) for n in _asked_for(request))
        return reply(request.service, page)

    def template(self, request: Request) -> bytes:
        if (symbol := self._structures.get(request.instance)) is None:
            raise RefusalError(Status.NO_SUCH_OBJECT)
        definition = self._definition(symbol)
        if request.service == _READ_TEMPLATE:
            rest = definition[struct.unpack_from("<I", request.data)[0] :]
            status = Status.MORE_TO_COME if len(rest) > _PAGE else Status.OK
            return reply(request.service, rest[:_PAGE], status)
        if request.service != _GET_LIST:
            raise RefusalError(Status.NO_SUCH_SERVICE)
        attributes = {
            1: symbol.string.handle if symbol.string else struct.pack("<H", request.instance),
            2: struct.pack("<H", len(symbol.members)),
            4: struct.pack("<I", (len(definition) + 26) // 4),  # in words, with a 23-byte header
            5: struct.pack("<I", _element_size(symbol)),
        }
        items = [struct.pack("<HH", n, 0) + _one_of(attributes, n) for n in _asked_for(request)]
        return reply(request.service, struct.pack("<H", len(items)) + b"".join(items))

    def _attributes(self, symbol: Symbol) -> dict[int, bytes]:
        return {
            1: struct.pack("<H", len(symbol.name)) + symbol.name.encode(),
            2: struct.pack("<H", self._type(symbol) | len(symbol.dimensions) << 13),
            **dict.fromkeys((3, 5, 6), bytes(4)),  # addresses and flags inside a real controller
            8: struct.pack("<3I", *(*symbol.dimensions, 0, 0, 0)[:3]),
            10: b"\0",  # external access: read and write
        }

    def _type(self, symbol: Symbol) -> int:
        if is_program(symbol.name):
            return _PROGRAM
        return symbol.kind or _STRUCTURE | self._template_of[id(symbol)]

    def _definition(self, symbol: Symbol) -> bytes:
        layout, offset = b"", 0
        for member in symbol.members.values():
            length = math.prod(member.dimensions) if member.dimensions else 0
            layout += struct.pack("<HHI", length, self._type(member), offset)
            offset += _size(member)
        names = [
            f"Type{self._template_of[id(symbol)]};n",
            *(m.name for m in symbol.members.values()),
        ]
        return layout + "".join(f"{name}\0" for name in names).encode()


def _size(symbol: Symbol) -> int:
    return _element_size(symbol) * math.prod(symbol.dimensions)


def _element_size(symbol: Symbol) -> int:
    layout = symbol.kind or symbol.string
    return layout.size if layout else sum(map(_size, symbol.members.values()))


def _asked_for(request: Request) -> tuple[int, ...]:
    [count] = struct.unpack_from("<H", request.data)
    return struct.unpack_from(f"<{count}H", request.data, 2)


def _one_of(attributes: dict[int, bytes], number: int) -> bytes:
    if number not in attributes:
        raise RefusalError(Status.BAD_VALUE)
    return attributes[number]
