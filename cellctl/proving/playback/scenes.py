"""The cell as the overview draws it, at each moment of a recorded cycle."""

from dataclasses import dataclass
from typing import Any

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.control.packml import State
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.memory import Store
from cellctl.engine.equipment.units import Equipment
from cellctl.model.cellmap import CellMap
from cellctl.model.checks.verdicts import Sample
from cellctl.model.kept import tray_key
from cellctl.model.status import FaultStatus, FindingStatus, PlaceStatus, RobotStatus
from cellctl.model.steps.events import Kind, Restored
from cellctl.model.steps.start import CycleStart, OpenFault
from cellctl.proving.playback.indexers import IndexerFollower
from cellctl.proving.playback.machines import MachineFollower
from cellctl.proving.playback.trays import tray_status
from cellctl.recording import Picture, RecordedStep


@dataclass(frozen=True, slots=True)
class Keyframe:
    """Those fields of a status that the overview needs, from this time until the next."""

    at_us: int
    state: str
    places: list[PlaceStatus]
    robot: RobotStatus | None
    faults: list[FaultStatus]
    units: dict[str, dict[str, Any]]
    recipe: str | None


class Stage:
    """The engine's process image, fed the recorded frames. No engine steps, and no program runs.

    What the engine decided is taken from the recorded events, so it is what happened even if
    today's engine would decide otherwise.
    """

    def __init__(self, cellmap: CellMap, start: CycleStart) -> None:
        plane = Backplane(cellmap, start, State.EXECUTE)
        self._agenda, self.image = plane.agenda, plane.image
        self.picture = Picture.at(start)
        memory = Store({}, plane.record)
        memory.reset(self.picture.memory)  # a stack's count is kept there
        self._equipment = Equipment(plane, Ledger(plane, start, Restored()), memory, start)
        self._recipe = plane.map.recipe.name if plane.map.recipe else None
        self._followers: dict[str, MachineFollower | IndexerFollower] = {
            unit.key: MachineFollower(cellmap, unit.spec, unit.status()["stage"])
            for unit in self._equipment.machines.values()
        }
        for table in self._equipment.indexers.values():
            self._followers[table.key] = IndexerFollower(table.spec, table.status()["stage"])

    def take(self, step: RecordedStep) -> None:
        self._agenda.begin(step.frame)
        self.image.apply(step.frame)
        for kind, data in step.events:
            self.picture.follow(kind, data)
            if kind in (Kind.FORCED, Kind.UNFORCED):
                self.image.force(self.picture.forces)
        for follower in self._followers.values():
            follower.follow(step)

    def sample(self, name: str, now_us: int) -> Sample:
        self._agenda.now_us = now_us
        return self.image.sample(name)

    def keyframe(self, at_us: int) -> Keyframe:
        equipment, picture = self._equipment, self.picture
        places = [slot.describe(picture.part_at(name)) for name, slot in equipment.slots.items()]
        faults = list(map(_status_of, picture.faults.values()))
        units = equipment.statuses()
        units |= {key: follower.update(units[key]) for key, follower in self._followers.items()}
        for name, nest in equipment.nests.items():
            if nest.spec.grid:
                units[nest.key] = tray_status(units[nest.key], picture.kept.get(tray_key(name)))
        robot = equipment.robot.describe()
        return Keyframe(at_us, picture.state, places, robot, faults, units, self._recipe)


def _status_of(open_fault: OpenFault) -> FaultStatus:
    fault = open_fault.fault
    return FaultStatus(
        id=fault.id,
        code=fault.code,
        message=fault.message,
        reaction=str(fault.reaction),
        step=fault.step,
        findings=[FindingStatus(f.source, f.expected, f.observed, "") for f in fault.findings],
        remedy=fault.remedy,
        first_out=fault.first_out,
        active=open_fault.active,
        acknowledged=open_fault.acknowledged_by is not None,
        acknowledged_by=open_fault.acknowledged_by,
        logged=True,
    )
