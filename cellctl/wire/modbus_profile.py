"""Modbus addresses on a device whose profile gives them other names."""

from functools import cache

from cellctl.wire import fanuc, modbus
from cellctl.wire.modbus import Address


def pendant_name(text: str, profile: str | None) -> fanuc.Point | None:
    return fanuc.parse(text) if profile == "fanuc" else None


@cache  # the loader asks several times for each signal, and the driver at every connection
def resolve(text: str, profile: str | None) -> Address:
    """Read one of the profile's names or a Modbus address. Raise ValueError with the cause."""
    if point := pendant_name(text, profile):
        return fanuc.table_address(point)
    if fanuc.is_name(text):
        raise ValueError('that is a name on a FANUC pendant; give the device "profile: fanuc"')
    return modbus.parse(text)
