"""The tested configuration, as the record keeps it.

Each field is named here rather than dumped from the map, so that the format outlives changes to
the model. Hosts, users and key files are left out: a simulated trial never used them.
"""

from typing import Any

from cellctl.model.cellmap import CellMap
from cellctl.model.devices import Device, EthernetIpDevice, HttpDevice, ModbusDevice, OpcUaDevice
from cellctl.model.equipment import Gripper, Indexer, Jaws, Machine, Nest
from cellctl.model.equipment.interlocks import Interlock
from cellctl.model.equipment.margin import Margin
from cellctl.model.signals import Signal
from cellctl.proving.record.production import grid_of, recipe_of, setting_of
from cellctl.proving.record.redaction import program_name

_DRIVERS = {
    ModbusDevice: "modbus",
    OpcUaDevice: "opcua",
    EthernetIpDevice: "ethernet_ip",
    HttpDevice: "http",
}


def configuration(cellmap: CellMap) -> dict[str, Any]:
    robot, reject = cellmap.robot, cellmap.reject
    return {
        "map": cellmap.path.name,
        "program": program_name(cellmap),
        "scan_ms": cellmap.scan_ms,
        "ensure_ms": cellmap.ensure_ms,
        "devices": [_device(device) for device in cellmap.devices.values()],
        "signals": [_signal(cellmap.signals[name]) for name in cellmap.shown],
        "robot": robot and {"device": robot.device, "recovery_speed_pct": robot.recovery_speed_pct},
        "grippers": [_gripper(gripper, cellmap) for gripper in cellmap.grippers.values()],
        "nests": [_nest(nest) for nest in cellmap.nests.values()],
        "machines": [_machine(machine) for machine in cellmap.machines.values()],
        "tools": [
            {"name": tool.name, "label": tool.label, "cups": [cup.name for cup in tool.cups]}
            for tool in cellmap.tools.values()
        ],
        "indexers": [_indexer(indexer) for indexer in cellmap.indexers.values()],
        "recipes": [recipe_of(recipe) for recipe in cellmap.recipes.values()],
        "settings": [setting_of(setting) for setting in cellmap.settings.values()],
        "interlocks": [
            *(_interlock(*each, manual_only=False) for each in cellmap.interlocks.items()),
            *(_interlock(*each, manual_only=True) for each in cellmap.manual_interlocks.items()),
        ],
        "reject": reject and {"path": [p.name for p in reject.path], "over": reject.over.name},
    }


def _device(device: Device) -> dict[str, Any]:
    return {
        "name": device.name,
        "driver": _DRIVERS[type(device)],
        "profile": device.profile,
        "stale_ms": device.answer_ms if isinstance(device, HttpDevice) else device.stale_ms,
    }


def _signal(signal: Signal) -> dict[str, Any]:
    return {
        "name": signal.name,
        "label": signal.label or signal.name,
        "device": signal.device,
        "address": signal.address,
        "output": signal.is_output,
        "debounce_ms": signal.debounce_ms,
    }


def _jaws(jaws: Jaws) -> dict[str, Any]:
    return {
        "name": jaws.name,
        "label": jaws.label,
        "sensors": {role: name for role, name in jaws.signals.items() if name not in jaws.outputs},
        "travel_ms": jaws.travel_ms,
        "dwell_ms": jaws.dwell_ms,
    }


def _gripper(gripper: Gripper, cellmap: CellMap) -> dict[str, Any]:
    margin = gripper.margin and _margin(gripper.margin, cellmap)
    return _jaws(gripper) | {"tool": gripper.tool, "margin": margin}


def _margin(margin: Margin, cellmap: CellMap) -> dict[str, Any]:
    return {
        "mass_kg": margin.mass_kg,
        "force_n": margin.force_n,
        "friction": margin.friction,
        "hold_n": round(margin.hold_n, 3),
        "lifts": [
            {
                "nest": nest.name,
                "required_n": round(margin.required_n(nest.lift), 3),
                "safe_speed_pct": margin.safe_speed_pct(nest.lift, 100),
            }
            for nest in cellmap.nests.values()
            if nest.lift
        ],
    }


def _nest(nest: Nest) -> dict[str, Any]:
    sensors = {"present": nest.present, "seated": nest.seated, "doubled": nest.doubled}
    sensors |= {"full": nest.full}
    if at := nest.locate:
        sensors |= {"x": at.x, "y": at.y, "angle": at.angle}
    return {
        "name": nest.name,
        "label": nest.label,
        "holds": str(nest.holds),
        "sensors": {role: name for role, name in sensors.items() if name},
        "access": dict(nest.access),
        "accepts": [str(condition) for condition in nest.accepts],
        "requires": list(nest.requires),
        "window_mm": nest.window_mm,
        "window_deg": nest.window_deg,
        "lift": nest.lift and {"height_mm": nest.lift.height_mm, "ms": nest.lift.ms},
        "clamp": nest.clamp and _jaws(nest.clamp),
        "reject_via": [pose.name for pose in nest.reject_via],
        "fed_by": list(nest.fed_by),
        "operation": nest.operation or None,
        "gang": list(nest.gang),
        "joins": nest.joins,
        "regrip": [pose.name for pose in nest.regrip],
        "tray": _tray(nest),
    }


def _tray(nest: Nest) -> dict[str, Any] | None:
    if nest.grid is None:
        return None
    swap = nest.swap
    signals = {"present": swap.present, "lock": swap.lock, "lamp": swap.lamp} if swap else {}
    return {
        "grid": grid_of(nest.grid),
        "signals": {role: name for role, name in signals.items() if name},
        "swap": swap and {"shortest_ms": swap.shortest_ms, "confirm": swap.confirm},
        "empty_in_a_row": nest.empty_in_a_row,
    }


def _indexer(indexer: Indexer) -> dict[str, Any]:
    return {
        "name": indexer.name,
        "label": indexer.label,
        "positions": [[nest.name for nest in position] for position in indexer.positions],
        "outside": indexer.outside.name,
        "signals": {"index": indexer.index, "in_position": indexer.in_position},
        "pulse_ms": indexer.pulse_ms,
        "travel_ms": indexer.travel_ms,
        "shortest_ms": indexer.shortest_ms,
    }


def _machine(machine: Machine) -> dict[str, Any]:
    door, program = machine.door, machine.program
    signals = {
        "start": machine.start,
        "running": machine.running,
        "complete": machine.complete,
        "alarm": machine.alarm,
        "attention": machine.attention,
        "robot_clear": machine.robot_clear,
    }
    if door:
        signals |= {"door_open": door.open, "door_close": door.close}
        signals |= {"door_opened": door.opened, "door_closed": door.closed}
    if program:
        signals |= {"program_select": program.select, "program_echo": program.echo}
    return {
        "name": machine.name,
        "label": machine.label,
        "operation": machine.operation,
        "nests": [nest.name for nest in machine.nests],
        "inside": sorted(pose.name for pose in machine.inside),
        "outside": machine.outside.name,
        "signals": {role: name for role, name in signals.items() if name},
        "door": door and {"travel_ms": door.travel_ms, "shortest_ms": door.shortest_ms},
        "program": program and program.number,
        "pulse_ms": machine.pulse_ms,
        "cycle_ms": machine.cycle_ms,
        "shortest_ms": machine.shortest_ms,
    }


def _interlock(output: str, interlock: Interlock, *, manual_only: bool) -> dict[str, Any]:
    return {
        "output": output,
        "manual_only": manual_only,
        "on_if": dict(interlock.on_if),
        "off_if": dict(interlock.off_if),
        "robot_clear_of": [zone.label for zone in interlock.robot_clear_of],
    }
