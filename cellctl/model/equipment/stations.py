"""Stations and their nests. Fields that hold a `str` name a signal."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, TypeAlias

from cellctl.model.equipment.jaws import Gripper, Jaws
from cellctl.model.equipment.margin import Lift
from cellctl.model.equipment.robot import Pose
from cellctl.model.equipment.stacking import Camera, PartSize, Pattern, Reach
from cellctl.model.errors import ProgramError, suggest
from cellctl.model.parts.condition import Condition


@dataclass(frozen=True, slots=True, kw_only=True)
class Locator:
    """Inputs that say how far a nest's part lies from the taught pose."""

    x: str | None = None  # mm
    y: str | None = None
    angle: str | None = None  # degrees


class Workpiece(Protocol):
    """What a nest asks of a part."""

    @property
    def condition(self) -> Condition: ...

    @property
    def operations(self) -> tuple[str, ...]: ...

    @property
    def begun(self) -> str: ...


class Holds(StrEnum):
    ONE = "one"
    PILE = "pile"  # many parts, as they fell
    STACK = "stack"  # many parts, in a pattern, and counted


@dataclass(frozen=True, slots=True, kw_only=True)
class Nest:
    """The place of one part, or of a pile or stack of them."""

    name: str  # `fixture.left`, or just `infeed` where the station has one nest
    label: str
    present: str | None  # None only where it holds many parts
    holds: Holds = Holds.ONE
    seated: str | None = None  # on only while the part lies correctly
    doubled: str | None = None  # on while there is more than one part
    access: tuple[tuple[str, bool], ...] = ()  # what inputs show while the robot may be here
    accepts: tuple[Condition, ...] = tuple(Condition)
    requires: tuple[str, ...] = ()  # the operations that a part must have had
    operation: str = ""  # of the machine that it is in
    locate: Locator | None = None
    window_mm: float = 0  # how far from the pick pose, on each axis, the tool may go in
    window_deg: float = 0
    lift: Lift | None = None
    watch_ms: int = 0  # into a load's descent, for which its sensors cannot see the carried part
    reject_via: tuple[Pose, ...] = ()  # the way from here to the start of the reject path
    poses: tuple[Pose, ...] = ()  # approach, pick and retreat; a robot that leads tells us none
    clamp: Jaws | None = None
    parts_arrive: bool = False  # a feeder or a person puts parts here
    parts_leave: bool = False  # a conveyor or a person takes them away
    part: PartSize | None = None  # this and the rest, only where it holds many
    camera: Camera | None = None
    reach: Reach | None = None
    pattern: Pattern | None = None

    def __hash__(self) -> int:
        return hash(self.name)  # of every field, it would cost more than the checks that it keys

    @property
    def approach(self) -> Pose:
        return self._pose(0)

    @property
    def pick(self) -> Pose:
        return self._pose(1)

    @property
    def retreat(self) -> Pose:
        return self._pose(2)

    def _pose(self, index: int) -> Pose:
        if not self.poses:
            raise ProgramError(f"the robot leads, so the {self.label} has no poses")
        return self.poses[index]

    @property
    def sensors(self) -> frozenset[str]:
        """The signals that show what lies here, its clamp's among them."""
        own = frozenset(filter(None, (self.present, self.seated, self.doubled)))
        return own | self.clamp.sensors if self.clamp else own

    def takes(self, part: Workpiece) -> bool:
        return self.objection(part) is None

    def objection(self, part: Workpiece) -> tuple[str, str] | None:
        """Return what a part should be to come here, and what it is instead."""
        if part.condition not in self.accepts:
            return " or ".join(self.accepts), str(part.condition)
        if missed := [name for name in self.requires if name not in part.operations]:
            return f"through {' and '.join(self.requires)}", f"not through {' or '.join(missed)}"
        if self.operation in part.operations:
            return f"waiting for {self.operation}", f"through {self.operation} already"
        if self.operation and part.begun:
            return f"waiting for {self.operation}", f"part way through {part.begun}"
        return None

    def nest(self, which: str | int | None = None) -> "Nest":
        """Return this nest, so that a nest can stand wherever a station can."""
        if which is not None:
            raise ProgramError(f'"{self.name}" is already a nest, so it has no nest "{which}"')
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class Station:
    """One or several nests. A station with one nest lends that nest's poses."""

    name: str
    label: str
    nests: Mapping[str, Nest]  # by short name, `left`; a lone nest is under the station's name

    def __hash__(self) -> int:
        return hash(self.name)  # of every field, it would cost more than the checks that it keys

    def nest(self, which: str | int | None = None) -> Nest:
        """Return a nest by its name in the map. The name may be left out if there is just one."""
        if which is None and len(self.nests) == 1:
            return next(iter(self.nests.values()))
        if which is None:
            names = ", ".join(self.nests)
            raise ProgramError(f'station "{self.name}" has several nests; name one of {names}')
        if (key := str(which)) not in self.nests:
            hint = suggest(key, self.nests)
            raise ProgramError(f'station "{self.name}" has no nest "{key}"{hint}')
        return self.nests[key]

    @property
    def approach(self) -> Pose:
        return self.nest().approach

    @property
    def pick(self) -> Pose:
        return self.nest().pick

    @property
    def retreat(self) -> Pose:
        return self.nest().retreat


Place: TypeAlias = Nest | Gripper  # what can own a part; no two share a name


def jaws_of(place: Place) -> Jaws | None:
    """Return what closes on a part there: the gripper itself, or the nest's clamp."""
    return place.clamp if isinstance(place, Nest) else place
