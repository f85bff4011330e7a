"""The keys that a map lacks, may have, and would let its cell notice a failure by."""

from collections.abc import Iterator
from typing import NamedTuple

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Gripper, Holds, Jaws, Machine, Nest
from cellctl.model.settings.simulation import FailureKind
from cellctl.proving.trials.results import Failure

_K = FailureKind
_OF_A_NEST: dict[str, tuple[str, ...]] = {
    _K.STRAY_PART: ("watch_ms",),
    _K.DOUBLED: ("doubled",),
    _K.TILTED: ("seated",),
    _K.MISSEAT: ("seated",),
}
_OF_JAWS: dict[str, tuple[str, ...]] = {
    _K.SHIFT: ("position",),
    _K.STICK: ("beam", "finger"),
    _K.FALSE_GRIP: ("beam",),
    _K.JAM: ("opened",),
}
_SECOND_OPINION = ("beam", "finger")


class Addition(NamedTuple):
    kind: str  # nest, gripper, machine, door of machine or swap of tray
    name: str
    key: str


def additions(cellmap: CellMap, failure: Failure) -> Iterator[Addition]:
    kind, name = failure.kind, failure.target
    match FailureKind(kind).target if kind in list(FailureKind) else "":
        case "nest":
            nest = cellmap.nests[name]
            yield from _of_nest(nest, _OF_A_NEST.get(kind, ()))
            tables = [table for table in cellmap.indexers.values() if nest in table.nests]
            for later in (each for table in tables for each in table.nests if each.operation):
                yield from _of_nest(later, _OF_A_NEST.get(kind, ()))
            # Jaws can tell only if they are the next to touch the part.
            if kind in (_K.DOUBLED, _K.TILTED) and not (
                nest.parts_leave or nest.operation or tables
            ):
                for gripper in cellmap.grippers.values():
                    yield from _of_jaws(gripper, ("position",))
        case "tray":
            lacking = (k for k in ("lock", "confirm") if not getattr(cellmap.nests[name].swap, k))
            yield from (Addition("swap of tray", name, key) for key in lacking)
        case "gripper" | "jaws":
            yield from _of_jaws(cellmap.jaws[name], _OF_JAWS.get(kind, _SECOND_OPINION))
        case "machine" if kind == _K.MACHINE_ALARM:
            yield from _of_machine(cellmap.machines[name], ("complete", "alarm"))
        case "output" if machine := cellmap.machines_by_output.get(name):
            if machine.door and name in (machine.door.open, machine.door.close):
                yield from _beside(cellmap, machine.door.opened)
        case "input":
            yield from _beside(cellmap, name)


def _beside(cellmap: CellMap, sensor: str) -> Iterator[Addition]:
    """Yield what would contradict a sensor that lies."""
    for nest in cellmap.nests.values():
        if sensor == nest.present:
            yield from _of_nest(nest, ("seated",))
    for gripper in cellmap.grippers.values():
        if sensor in gripper.sensors:
            yield from _of_jaws(gripper, _SECOND_OPINION)
    for machine in cellmap.machines.values():
        if sensor == machine.running:
            yield from _of_machine(machine, ("complete",))
        elif machine.door and sensor == machine.door.opened and not machine.door.closed:
            yield Addition("door of machine", machine.name, "closed")


def _of_nest(nest: Nest, keys: tuple[str, ...]) -> Iterator[Addition]:
    if nest.holds is not Holds.ONE:  # only a camera can see what lies there
        keys = ("camera",) if nest.part else ()
    elif nest.present is None:  # the others are no use without it
        keys = ("present",)
    elif not nest.poses:
        keys = tuple(key for key in keys if key != "watch_ms")
    return (Addition("nest", nest.name, key) for key in keys if not getattr(nest, key))


def _of_jaws(jaws: Jaws, keys: tuple[str, ...]) -> Iterator[Addition]:
    if isinstance(jaws, Gripper):  # a clamp must have its switches, and takes none of the others
        for key in keys:
            if not getattr(jaws, key) and not (jaws.vacuum and key in ("position", "opened")):
                yield Addition("gripper", jaws.name, key)


def _of_machine(machine: Machine, keys: tuple[str, ...]) -> Iterator[Addition]:
    return (Addition("machine", machine.name, key) for key in keys if not getattr(machine, key))
