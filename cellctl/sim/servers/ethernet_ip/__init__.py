"""EtherNet/IP servers whose tags, assemblies and registers show the simulated cell.

They take explicit messages only, and are written here. The one library that pycomm3 can upload
tags from misplaces bit writes in arrays, and has no members or program scope.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import EthernetIpDevice
from cellctl.sim.servers.ethernet_ip.chassis import Chassis
from cellctl.sim.servers.ethernet_ip.session import listen
from cellctl.sim.servers.loopback import by_server, cannot_listen, loopback_for
from cellctl.sim.servers.terminals import Terminals


@asynccontextmanager
async def serve(
    devices: Sequence[EthernetIpDevice], cellmap: CellMap, terminals: Terminals, *, free_ports: bool
) -> AsyncIterator[dict[str, EthernetIpDevice]]:
    """Start a server for each host and port in the map, and yield the devices as served."""
    groups = by_server(devices)
    served: dict[str, EthernetIpDevice] = {}
    async with AsyncExitStack() as stack:
        for (host, port), group in groups.items():
            host, port = loopback_for(host), 0 if free_ports else port
            chassis = Chassis(group, cellmap, terminals)
            try:
                port = await stack.enter_async_context(listen(chassis, host, port))
            except OSError as error:
                raise cannot_listen(group[0].name, host, port, error) from None
            served |= {device.name: replace(device, host=host, port=port) for device in group}
        yield served
