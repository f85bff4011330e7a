"""OPC UA servers whose nodes show the simulated cell.

asyncua's `Server` takes seconds to start, ignores an IndexRange, and cannot lose its cable. So this
file, alone in the simulator, uses asyncua's private parts, and asyncua's minor version is pinned.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import fields
from functools import partial
from typing import Any, NoReturn

import structlog
from asyncua import ua
from asyncua.common.connection import TransportLimits
from asyncua.crypto.security_policies import SecurityPolicyFactory, SecurityPolicyNone
from asyncua.server.address_space import AddressSpace, AttributeService, AttributeValue, NodeData
from asyncua.server.binary_server_asyncio import OPCUAProtocol
from asyncua.server.internal_server import InternalServer
from asyncua.server.internal_session import InternalSession
from asyncua.ua.attribute_ids import AttributeIds
from asyncua.ua.object_ids import ObjectIds
from asyncua.ua.status_codes import StatusCodes

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import Device, OpcUaDevice
from cellctl.model.signals import Signal
from cellctl.sim.servers.loopback import listening
from cellctl.sim.servers.opcua_variable import Member, Variable
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire.modbus import Table
from cellctl.wire.opcua import FANUC_TABLES, Node, Url, parse

SAMPLE_MS = 5

_APPLICATION_URI = "urn:cellctl:sim"
_STANDARD_URI = "http://opcfoundation.org/UA/"
_READ_AND_WRITE = 3
_BINARY_PROFILE = "http://opcfoundation.org/UA-Profile/Transport/uatcp-uasc-uabinary"
# It logs an error for each request that it dislikes.
logging.getLogger("asyncua").setLevel(logging.CRITICAL + 1)
log = structlog.get_logger()


@asynccontextmanager
async def serve(
    devices: Sequence[OpcUaDevice], cellmap: CellMap, terminals: Terminals, host: str, port: int
) -> AsyncIterator[dict[str, Device]]:
    """Serve the devices that share one host and port, and yield them as served."""
    for device in devices:
        # Port 0 asks for a free one, whose only client is given the devices as served.
        if port and (device.user or device.security != "none"):
            log.warning(
                "simulated without its security or login; to reach it, use run --simulate, "
                "or a copy of the map without those keys",
                device=device.name,
            )
    async with _Server(devices, cellmap, terminals).serving(host, port) as url:
        yield {device.name: _as_served(device, url) for device in devices}


def _as_served(device: OpcUaDevice, url: Url) -> OpcUaDevice:
    """Copy all but the security and the login, whose secrets belong to the real cell."""
    return OpcUaDevice(
        **{field.name: getattr(device, field.name) for field in fields(Device)},
        url=str(url),
        subscribe=device.subscribe,
    )


class _Server(InternalServer):
    """One host and port. Several devices of a map may be views of the same one."""

    def __init__(
        self, devices: Sequence[OpcUaDevice], cellmap: CellMap, terminals: Terminals
    ) -> None:
        super().__init__()
        self._names = [device.name for device in devices]
        self._terminals = terminals
        self._connections: list[Any] = []
        self._closing: list[asyncio.Task[Any]] = []
        signals = [(s, d.profile) for d in devices for s in cellmap.signals_by_device[d.name]]
        self.attribute_service = self.nodes = Nodes(self.aspace, signals, terminals)

    def reachable(self) -> bool:
        return all(self._terminals.reachable(name) for name in self._names)

    def create_session(self, name: str, *args: Any, **options: Any) -> InternalSession:
        return _Session(self, self.aspace, self.subscription_service, name, *args, **options)

    @asynccontextmanager
    async def serving(self, host: str, port: int) -> AsyncIterator[Url]:
        sampling = asyncio.create_task(self._sample(), name=f"sampling {self._names[0]}")
        try:
            async with listening(self._connection, host, port) as port:
                url = Url(host, port, "")
                self.add_endpoint(_open_endpoint(url))
                yield url
        finally:
            sampling.cancel()
            await asyncio.wait([sampling, *self._closing])
            # A session with a subscription outlives its connection.
            for session in list(self._external_sessions.values()):
                await session.close_session()
            await asyncio.sleep(0)  # their timers end

    def _connection(self) -> OPCUAProtocol:
        policy = SecurityPolicyFactory(SecurityPolicyNone, ua.MessageSecurityMode.None_)  # type: ignore[no-untyped-call]
        return _Connection(self, [policy], self._connections, self._closing, TransportLimits())

    async def _sample(self) -> NoReturn:
        while True:
            await self.nodes.sample()
            self._closing[:] = [task for task in self._closing if not task.done()]
            for connection in self._connections:
                if connection.transport.has_lost_data and self.reachable():
                    connection.transport.abort()
            await asyncio.sleep(SAMPLE_MS / 1000)


class _Session(InternalSession):
    iserver: _Server

    async def create_monitored_items(
        self, params: ua.CreateMonitoredItemsParameters
    ) -> list[ua.MonitoredItemCreateResult]:
        for item in params.ItemsToCreate:
            self.iserver.nodes.watch(item.ItemToMonitor)
        return await super().create_monitored_items(params)


class _Connection(OPCUAProtocol):
    iserver: _Server
    transport: Any

    def connection_made(self, transport: Any) -> None:
        cable: Any = _Cable(transport, self.iserver.reachable)
        super().connection_made(cable)

    def data_received(self, data: bytes) -> None:
        if self.transport.carries():
            super().data_received(data)


class _Cable:
    """A transport that carries nothing while its device is unreachable.

    Messages are numbered, so a connection that has lost one is of no use afterwards.
    """

    def __init__(self, transport: asyncio.Transport, reachable: Callable[[], bool]) -> None:
        self._transport = transport
        self._reachable = reachable
        self.has_lost_data = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def carries(self) -> bool:
        self.has_lost_data |= not self._reachable()
        return not self.has_lost_data

    def write(self, data: bytes) -> None:
        # asyncio warns of writes to a closed socket, which a subscription goes on making.
        if self.carries() and not self._transport.is_closing():
            self._transport.write(data)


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
        by_node: defaultdict[Node, list[Member]] = defaultdict(list)
        tables: dict[Node, Table] = {}
        for signal, profile in signals:
            node, element, bit = parse(signal.address, profile)
            by_node[node].append(Member(signal, element, bit))
            if profile == "fanuc" and node in FANUC_TABLES:
                tables[node] = FANUC_TABLES[node]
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
            else ua.StatusCode(ua.UInt32(StatusCodes.BadNotWritable))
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


def _namespaces(nodes: Iterable[Node]) -> list[str]:
    """List a URI for every index that the map uses, and after those the URIs that it names."""
    named = dict.fromkeys(node.namespace for node in nodes)
    last = max((each for each in named if isinstance(each, int)), default=0)
    uris = [_STANDARD_URI, _APPLICATION_URI]
    uris += (f"{_APPLICATION_URI}:{n}" for n in range(2, last + 1))
    return uris + [each for each in named if isinstance(each, str) and each not in uris]


def _open_endpoint(url: Url) -> ua.EndpointDescription:
    anonymous = ua.UserTokenPolicy(ua.String("anonymous"), ua.UserTokenType.Anonymous)
    return ua.EndpointDescription(
        EndpointUrl=ua.String(url),
        Server=ua.ApplicationDescription(
            ApplicationUri=ua.String(_APPLICATION_URI),
            ApplicationName=ua.LocalizedText("cellctl sim"),
        ),
        SecurityMode=ua.MessageSecurityMode.None_,
        SecurityPolicyUri=ua.String(SecurityPolicyNone.URI),
        UserIdentityTokens=[anonymous],
        TransportProfileUri=ua.String(_BINARY_PROFILE),
    )
