"""The protocols that a map can name. A new one is a file here, in `_DRIVERS` and `AnyDevice`."""

from typing import Annotated, TypeAlias

from cellctl.config.protocols.base import DeviceSpec, Location
from cellctl.config.protocols.ethernet_ip import EthernetIpSpec
from cellctl.config.protocols.http import HttpSpec
from cellctl.config.protocols.modbus import ModbusSpec
from cellctl.config.protocols.opcua import OpcUaSpec
from cellctl.config.specs.spec import Choice, Site
from cellctl.model.errors import suggest

__all__ = ["AnyDevice", "DeviceSpec", "Location"]

_DRIVERS: dict[str, type[DeviceSpec]] = {
    "modbus": ModbusSpec,
    "opcua": OpcUaSpec,
    "ethernet_ip": EthernetIpSpec,
    "http": HttpSpec,
}


def _by_driver(site: Site) -> type[DeviceSpec] | None:
    driver = site.keys["driver"].value if "driver" in site.keys else None
    if not driver or not isinstance(driver, str):
        site.problem(f'needs "driver"{suggest("", _DRIVERS)}')
        return None
    if driver not in _DRIVERS:
        site.problem(f'has an unknown driver "{driver}"{suggest(driver, _DRIVERS)}', "driver")
    return _DRIVERS.get(driver)


AnyDevice: TypeAlias = Annotated[
    ModbusSpec | OpcUaSpec | EthernetIpSpec | HttpSpec, Choice(_by_driver)
]
