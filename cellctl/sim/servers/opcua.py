"""OPC UA servers whose nodes show the simulated cell."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import fields
from typing import Any, NoReturn

import structlog
from asyncua import ua
from asyncua.common.connection import TransportLimits
from asyncua.crypto.security_policies import SecurityPolicyFactory, SecurityPolicyNone
from asyncua.server.binary_server_asyncio import OPCUAProtocol
from asyncua.server.internal_server import InternalServer
from asyncua.server.internal_session import InternalSession

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import Device, OpcUaDevice
from cellctl.sim.servers.loopback import cannot_listen, loopback_for
from cellctl.sim.servers.opcua_nodes import APPLICATION_URI, Nodes
from cellctl.sim.servers.terminals import Terminals
from cellctl.wire.opcua import Url, parse_url

SAMPLE_MS = 5

_BINARY_PROFILE = "http://opcfoundation.org/UA-Profile/Transport/uatcp-uasc-uabinary"
# It logs an error for each request that it dislikes.
logging.getLogger("asyncua").setLevel(logging.CRITICAL + 1)
log = structlog.get_logger()


@asynccontextmanager
async def serve(
    devices: Sequence[OpcUaDevice], cellmap: CellMap, terminals: Terminals, *, free_ports: bool
) -> AsyncIterator[dict[str, OpcUaDevice]]:
    """Start a server for each host and port in the map, and yield the devices as served."""
    groups: defaultdict[tuple[str, int], list[OpcUaDevice]] = defaultdict(list)
    for device in devices:
        host, port, _ = parse_url(device.url)
        groups[loopback_for(host) if host == "localhost" else host, port].append(device)
        if not free_ports and (device.user or device.security != "none"):
            log.warning(
                "simulated without its security or login; to reach it, use run --simulate, "
                "or a copy of the map without those keys",
                device=device.name,
            )
    served: dict[str, OpcUaDevice] = {}
    async with AsyncExitStack() as stack:
        for (host, port), group in groups.items():
            host, port = loopback_for(host), 0 if free_ports else port
            try:
                url = await stack.enter_async_context(
                    _Server(group, cellmap, terminals).listening(host, port)
                )
            except OSError as error:
                raise cannot_listen(group[0].name, host, port, error) from None
            served |= {device.name: _as_served(device, url) for device in group}
        yield served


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
    async def listening(self, host: str, port: int) -> AsyncIterator[Url]:
        listener = await asyncio.get_running_loop().create_server(self._connection, host, port)
        url = Url(host, listener.sockets[0].getsockname()[1], "")
        self.add_endpoint(_open_endpoint(url))
        sampling = asyncio.create_task(self._sample(), name=f"sampling {url}")
        try:
            yield url
        finally:
            sampling.cancel()
            listener.close()
            await asyncio.sleep(0)  # a client accepted just now gets its transport
            for connection in list(self._connections):
                connection.transport.abort()
            await asyncio.sleep(0)  # the transports close their sockets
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


def _open_endpoint(url: Url) -> ua.EndpointDescription:
    anonymous = ua.UserTokenPolicy(ua.String("anonymous"), ua.UserTokenType.Anonymous)
    return ua.EndpointDescription(
        EndpointUrl=ua.String(url),
        Server=ua.ApplicationDescription(
            ApplicationUri=ua.String(APPLICATION_URI),
            ApplicationName=ua.LocalizedText("cellctl sim"),
        ),
        SecurityMode=ua.MessageSecurityMode.None_,
        SecurityPolicyUri=ua.String(SecurityPolicyNone.URI),
        UserIdentityTokens=[anonymous],
        TransportProfileUri=ua.String(_BINARY_PROFILE),
    )
