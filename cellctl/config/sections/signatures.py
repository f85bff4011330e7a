"""Builds each device's signature, with the signals that read it."""

from contextlib import suppress
from dataclasses import replace

from cellctl.config.protocols import DeviceSpec
from cellctl.config.protocols.base import SignatureSpec
from cellctl.config.wiring.devices import Devices
from cellctl.config.wiring.signals import misfit
from cellctl.model.devices.signature import Signature
from cellctl.model.signals import Signal, ValueType


def build_signatures(devices: Devices) -> dict[str, Signature]:
    built = {
        name: _signature(name, device, device.signature, devices)
        for name, device in devices.found.items()
        if device.signature and device.signature.site.sound("address", "value", "type")
    }
    return {name: signature for name, signature in built.items() if signature}


def _signature(
    name: str, device: DeviceSpec, spec: SignatureSpec, devices: Devices
) -> Signature | None:
    site = spec.site
    if spec.type is ValueType.STRING:
        site.problem("is a whole number, so its type cannot be string", "type")
        return None
    try:
        location = device.locate(spec.address, spec.type)
    except ValueError as error:
        site.problem(f'has address "{spec.address}": {error}', "address")
        return None
    signal = Signal(
        name=f"{name}.signature",
        device=name,
        address=spec.address,
        type=location.type,
        label="signature",
        word_order=spec.word_order,
    )
    if location.type is ValueType.BOOL:
        site.problem("is one bit, which half of all devices would match; use a register", "address")
    elif spec.value == 0:
        site.problem("has the value 0, which is what an unused address reads", "value")
    elif why := misfit(signal, spec.value):
        site.problem(f"cannot have that value: {why}", "value")
    elif output := devices.written.owner(devices.cells_of(name, location)):
        site.problem(f"lies in {output}, so it would prove nothing", "address")
    elif problem := device.order_problem(location.type, site.keys.keys()):
        site.problem(problem, "address")
    neighbours = {}
    for side, steps in (("lower", -1), ("higher", 1)):
        with suppress(ValueError):  # not every address has neighbours
            address = device.register_after(spec.address, steps)
            device.locate(address, spec.type)
            neighbours[side] = replace(signal, name=f"{signal.name}.{side}", address=address)
    return Signature(signal, spec.value, neighbours)
