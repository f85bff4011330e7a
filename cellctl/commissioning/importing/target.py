"""The device that points are imported for, and what its map holds already."""

from contextlib import suppress

from cellctl.commissioning.importing.points import Family
from cellctl.config.protocols import DeviceSpec
from cellctl.config.protocols.ethernet_ip import EthernetIpSpec
from cellctl.config.protocols.modbus import ModbusSpec
from cellctl.config.protocols.opcua import OpcUaSpec
from cellctl.config.wiring.claims import Cells, Claims
from cellctl.config.wiring.signals import Wiring

_SPECS: dict[Family, type[DeviceSpec]] = {
    Family.MODBUS: ModbusSpec,
    Family.OPCUA: OpcUaSpec,
    Family.LOGIX: EthernetIpSpec,
}
NEEDS = {
    Family.FANUC: "profile: fanuc",
    Family.MODBUS: "driver: modbus",
    Family.OPCUA: "driver: opcua",
    Family.LOGIX: "driver: ethernet_ip",
}


class Owners:
    """Who has each address. A word and one of its bits are different points."""

    def __init__(self) -> None:
        self._bits, self._words = Claims(), Claims()

    def of(self, cells: Cells) -> str | None:
        return self._like(cells).owner(cells)

    def overlaps(self, cells: Cells) -> bool:
        return bool(self._bits.owner(cells) or self._words.owner(cells))

    def add(self, cells: Cells, owner: str) -> None:
        for cell, mask in cells.items():  # one at a time, since inputs may overlap in part
            self._like(cells).claim({cell: mask}, owner)

    def _like(self, cells: Cells) -> Claims:
        return self._bits if all(mask.bit_count() == 1 for mask in cells.values()) else self._words


class Target:
    def __init__(self, name: str, spec: DeviceSpec) -> None:
        self.name = name
        self.spec = spec
        self.names: set[str] = set()
        self.mapped = Owners()

    @classmethod
    def assumed(cls, name: str, family: Family) -> "Target":
        """Without a map, take the device that such addresses are usually for."""
        if family is Family.FANUC:
            return cls(name, ModbusSpec.model_construct(profile="fanuc"))
        return cls(name, _SPECS[family].model_construct())

    @classmethod
    def in_map(cls, name: str, wiring: Wiring) -> "Target":
        devices = wiring.devices.found
        target = cls(name, devices[name])
        signals = wiring.signals
        target.names = set(signals)
        taken = [(s.device, s.address, s.type, s.length, s.name) for s in signals.values()]
        taken += [
            (device, spec.signature.address, spec.signature.type, 1, "the signature")
            for device, spec in devices.items()
            if spec.signature
        ]
        for device, address, value_type, length, owner in taken:
            # Two entries under `devices` may reach the same controller.
            if device in devices and devices[device].identity() == target.spec.identity():
                with suppress(ValueError):  # which validating the result will report
                    location = devices[device].locate(address, value_type, length)
                    target.mapped.add(location.cells, owner)
        return target

    @property
    def family(self) -> Family:
        return Family.FANUC if self.spec.profile == "fanuc" else self._native

    def takes(self, family: Family) -> bool:
        return family is self.family or family is self._native is not Family.LOGIX

    @property
    def _native(self) -> Family:
        return next(family for family, spec in _SPECS.items() if isinstance(self.spec, spec))
