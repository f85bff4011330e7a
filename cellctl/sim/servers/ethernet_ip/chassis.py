"""The targets behind one host and port, by the route that leads to each."""

from collections import defaultdict
from collections.abc import Sequence

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import EthernetIpDevice
from cellctl.model.devices.ethernet_ip import SLOT_0, Hop
from cellctl.sim.servers.ethernet_ip.cip import RefusalError, Status
from cellctl.sim.servers.ethernet_ip.target import Target
from cellctl.sim.servers.terminals import Terminals

_LONG_LINK = 0x10
_NO_SUCH_LINK = 0x0312


class Chassis:
    def __init__(
        self, devices: Sequence[EthernetIpDevice], cellmap: CellMap, terminals: Terminals
    ) -> None:
        views: defaultdict[bytes, list[EthernetIpDevice]] = defaultdict(list)
        for device in devices:
            views[_encode(device.tag_route)].append(device)
        self._targets = {route: Target(group, cellmap, terminals) for route, group in views.items()}

    @property
    def reachable(self) -> bool:
        return any(target.reachable for target in self._targets.values())

    def target(self, route: bytes) -> Target:
        """Return the target at the end of a route. With no route, that is the one in slot 0."""
        if (target := self._targets.get(route or _encode(SLOT_0))) is None:
            raise RefusalError(Status.NO_CONNECTION, _NO_SUCH_LINK)
        return target


def _encode(route: Sequence[Hop]) -> bytes:
    path = b""
    for port, link in route:
        if isinstance(link, int):
            path += bytes([port, link])
        else:
            path += bytes([port | _LONG_LINK, len(link)]) + link.encode() + bytes(len(link) % 2)
    return path
