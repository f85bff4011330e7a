"""One client's TCP connection: its session, and the CIP connections that it has opened."""

import asyncio
import socket
import struct
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import Device, EthernetIpDevice
from cellctl.sim.servers.ethernet_ip.chassis import Chassis
from cellctl.sim.servers.ethernet_ip.cip import RefusalError, Status, reply
from cellctl.sim.servers.ethernet_ip.target import IDENTITY, Target
from cellctl.sim.servers.loopback import listening
from cellctl.sim.servers.terminals import Terminals

_HEADER = struct.Struct("<HHII8sI")  # command, length, session, status, context, options
_LIST_IDENTITY, _REGISTER, _UNREGISTER, _UNCONNECTED, _CONNECTED = 0x63, 0x65, 0x66, 0x6F, 0x70
_BAD_COMMAND, _BAD_DATA, _BAD_SESSION = 0x01, 0x03, 0x64
# What comes before a message: a handle and a timeout, an address item, and its own item's header.
_UNCONNECTED_ITEMS = struct.Struct("<6xHHHHH")
_CONNECTED_ITEMS = struct.Struct("<6xHHHIHHH")  # the address is a connection id; then a sequence
_CONNECTION_MANAGER, _MESSAGE_ROUTER = bytes.fromhex("02 2006 2401"), bytes.fromhex("2002 2401")
_FORWARD_CLOSE, _UNCONNECTED_SEND = 0x4E, 0x52
# For each Forward Open: the client's id for the connection, its serial numbers, the path's length.
_FORWARD_OPENS = {0x54: struct.Struct("<6xI8s17xB"), 0x5B: struct.Struct("<6xI8s21xB")}
_NOT_EXPLICIT = 0x0315


@asynccontextmanager
async def serve(
    group: Sequence[EthernetIpDevice], cellmap: CellMap, terminals: Terminals, host: str, port: int
) -> AsyncIterator[dict[str, Device]]:
    """Serve the devices that share one host and port, and yield them as served."""
    chassis = Chassis(group, cellmap, terminals)
    handles = count(1)
    async with listening(lambda: _Session(chassis, next(handles)), host, port) as port:
        yield {device.name: replace(device, host=host, port=port) for device in group}


class _UnreachableError(Exception):
    """The target's cable is pulled, so the request is neither obeyed nor answered."""


class _Connection(NamedTuple):
    target: Target
    clients_id: int
    serials: bytes


class _Session(asyncio.Protocol):
    def __init__(self, chassis: Chassis, handle: int) -> None:
        self._chassis = chassis
        self._handle = handle
        self.transport: Any = None
        self._received = b""
        self._ids = count(1)
        self._connections: dict[int, _Connection] = {}

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= _HEADER.size and not self.transport.is_closing():
            command, length, session, _, context, _ = _HEADER.unpack_from(self._received)
            if len(self._received) < (end := _HEADER.size + length):
                return
            body, self._received = self._received[_HEADER.size : end], self._received[end:]
            if command == _UNREGISTER:
                self.transport.close()
                return
            try:
                status, body = self._answer(command, session, body)
            except _UnreachableError:
                continue
            except (struct.error, KeyError):
                status, body = _BAD_DATA, b""
            session = self._handle if command == _REGISTER else session
            self.transport.write(
                _HEADER.pack(command, len(body), session, status, context, 0) + body
            )

    def _answer(self, command: int, session: int, body: bytes) -> tuple[int, bytes]:
        if not self._chassis.reachable:
            raise _UnreachableError
        if command == _REGISTER:
            return 0, body
        if command == _LIST_IDENTITY:
            host, port = self.transport.get_extra_info("sockname")[:2]
            item = (
                b"\1\0" + struct.pack(">HH4s8x", 2, port, socket.inet_aton(host)) + IDENTITY + b"\3"
            )
            return 0, struct.pack("<HHH", 1, 0x0C, len(item)) + item
        if command not in (_UNCONNECTED, _CONNECTED):
            return _BAD_COMMAND, b""
        if session != self._handle:
            return _BAD_SESSION, b""
        if command == _UNCONNECTED:
            answer = self._unconnected(body[_UNCONNECTED_ITEMS.size :])
            return 0, _UNCONNECTED_ITEMS.pack(2, 0, 0, 0xB2, len(answer)) + answer
        *_, our_id, _, _, sequence = _CONNECTED_ITEMS.unpack_from(body)
        target, clients_id, _ = self._connections[our_id]
        answer = _reach(target).answer(body[_CONNECTED_ITEMS.size :])
        items = _CONNECTED_ITEMS.pack(2, 0xA1, 4, clients_id, 0xB1, 2 + len(answer), sequence)
        return 0, items + answer

    def _unconnected(self, message: bytes) -> bytes:
        [service] = struct.unpack_from("B", message)
        try:
            if message[1:6] == _CONNECTION_MANAGER:
                return self._manage(service, message[6:])
            return _reach(self._chassis.target(b"")).answer(message)
        except RefusalError as refusal:
            return reply(service, b"", refusal.status, *refusal.extended)

    def _manage(self, service: int, data: bytes) -> bytes:
        if service == _UNCONNECTED_SEND:
            [size] = struct.unpack_from("<2xH", data)
            target = self._chassis.target(data[4 + size + size % 2 + 2 :])
            return _reach(target).answer(data[4 : 4 + size])
        if service == _FORWARD_CLOSE:
            serials = data[2:10]
            self._connections = {n: c for n, c in self._connections.items() if c.serials != serials}
            return reply(service, serials + bytes(2))
        if (layout := _FORWARD_OPENS.get(service)) is None:
            raise RefusalError(Status.NO_SUCH_SERVICE)
        clients_id, serials, words = layout.unpack_from(data)
        path = data[layout.size :][: 2 * words]
        if not path.endswith(_MESSAGE_ROUTER):
            raise RefusalError(Status.NO_CONNECTION, _NOT_EXPLICIT)
        target = _reach(self._chassis.target(path.removesuffix(_MESSAGE_ROUTER)))
        our_id = next(self._ids)
        self._connections[our_id] = _Connection(target, clients_id, serials)
        return reply(service, struct.pack("<II8s10x", our_id, clients_id, serials))


def _reach(target: Target) -> Target:
    if not target.reachable:
        raise _UnreachableError
    return target
