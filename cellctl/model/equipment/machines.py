"""Machines that the robot tends. Fields that hold a `str` name a signal, unless they say not."""

from dataclasses import dataclass

from cellctl.model.equipment.robot import Pose
from cellctl.model.equipment.stations import Nest, Workpiece


@dataclass(frozen=True, slots=True, kw_only=True)
class Door:
    open: str  # output
    close: str | None = None  # output, for the second solenoid of a double valve
    opened: str
    closed: str | None = None
    travel_ms: int = 3000  # the longest that a stroke takes
    shortest_ms: int  # a switch that comes on sooner is not believed


@dataclass(frozen=True, slots=True, kw_only=True)
class ProgramNumber:
    select: str  # output
    echo: str
    number: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Machine:
    """A CNC, press, washer or gauge."""

    name: str
    label: str
    operation: str  # the name of what it does to a part. Machines that do the same share it
    finishes: bool  # no other machine requires that operation first
    nests: tuple[Nest, ...]
    inside: frozenset[Pose]  # its nests' poses among them
    outside: Pose  # the way in and out
    door: Door | None = None
    start: str  # output
    pulse_ms: int = 200
    running: str
    complete: str | None = None
    alarm: str | None = None
    attention: str | None = None
    robot_clear: str | None = None  # output
    program: ProgramNumber | None = None
    cycle_ms: int  # the longest that a part may take
    shortest_ms: int  # an end that comes sooner is not believed

    def __hash__(self) -> int:
        return hash(self.name)

    def takes(self, part: Workpiece) -> bool:
        """Tell whether this machine's operation is due on the part."""
        return any(nest.takes(part) for nest in self.nests)

    @property
    def inputs(self) -> tuple[str, ...]:
        switches = (self.door.opened, self.door.closed) if self.door else ()
        own = (self.running, self.complete, self.alarm, self.attention)
        return tuple(filter(None, (*switches, *own, self.program.echo if self.program else None)))

    @property
    def outputs(self) -> tuple[str, ...]:
        valves = (self.door.open, self.door.close) if self.door else ()
        own = (self.start, self.robot_clear, self.program.select if self.program else None)
        return tuple(filter(None, (*valves, *own)))
