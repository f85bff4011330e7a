"""The simulated cell behind real sockets, on loopback only. One file for each protocol."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import Device, EthernetIpDevice, HttpDevice, ModbusDevice, OpcUaDevice
from cellctl.sim.servers.terminals import Terminals

__all__ = ["Terminals", "serve"]


@asynccontextmanager
async def serve(
    cellmap: CellMap, terminals: Terminals, *, free_ports: bool
) -> AsyncIterator[CellMap]:
    """Serve every device, and yield a copy of the map whose devices point at the servers.

    Raise InputError, with nothing left open, if an address cannot be used.
    """
    served: dict[str, Device] = {}
    hinted = _with_numbers_hinted(cellmap)
    async with AsyncExitStack() as stack:
        if devices := [d for d in cellmap.devices.values() if isinstance(d, ModbusDevice)]:
            from cellctl.sim.servers import modbus

            servers = modbus.serve(devices, cellmap, terminals, free_ports=free_ports)
            served |= await stack.enter_async_context(servers)
        if servers_ua := [d for d in cellmap.devices.values() if isinstance(d, OpcUaDevice)]:
            from cellctl.sim.servers import opcua

            serving = opcua.serve(servers_ua, hinted, terminals, free_ports=free_ports)
            served |= await stack.enter_async_context(serving)
        if targets := [d for d in cellmap.devices.values() if isinstance(d, EthernetIpDevice)]:
            from cellctl.sim.servers import ethernet_ip

            listening = ethernet_ip.serve(targets, hinted, terminals, free_ports=free_ports)
            served |= await stack.enter_async_context(listening)
        if services := [d for d in cellmap.devices.values() if isinstance(d, HttpDevice)]:
            from cellctl.sim.servers import http

            answering = http.serve(services, terminals, free_ports=free_ports)
            served |= await stack.enter_async_context(answering)
        # A device that nothing serves is an error here, or the copy would lead to the real one.
        yield replace(cellmap, devices={name: served[name] for name in cellmap.devices})


def _with_numbers_hinted(cellmap: CellMap) -> CellMap:
    """Keep a server from taking an untyped input for a bit, where `sim:` shows it to be a number.

    A numeric level tells `Signal.is_bit` so without naming a type, which would narrow the values.
    """
    signals = dict(cellmap.signals)
    numbers = [name for name, value in cellmap.sim.inputs.items() if not isinstance(value, bool)]
    numbers += [
        name for name, copy in cellmap.sim.follow.items() if not signals[copy.output].is_bit
    ]
    for name in numbers:
        if signals[name].type is None:
            signals[name] = replace(signals[name], on_hold=0)
    return replace(cellmap, signals=signals)
