"""The keys of `machines:`, and what they become."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import Field

from cellctl.config.sections.robot import Poses
from cellctl.config.specs.names import Names, spoken
from cellctl.config.specs.spec import Spec, default
from cellctl.config.specs.values import WHOLE, Delay, Duration, Text
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment import Holds, Machine, Nest, Pose, Station
from cellctl.model.equipment.machines import Door, ProgramNumber
from cellctl.model.parts.condition import Condition

_WORKABLE = (Condition.RAW, Condition.IN_PROCESS)
_SHORTEST_CYCLE_MS = 1000  # unless the map says, or a tenth of `cycle_ms` is less


class DoorSpec(Spec):
    """A door that the cell opens and shuts."""

    open: Text
    """The output that is on to open it, and off to shut it. It has on_stop: keep."""
    close: Text | None = None
    """The output for the second solenoid of a double valve."""
    opened: Text
    """The input that is on while it is fully open."""
    closed: Text | None = None
    """The input that is on while it is shut. Without it, shutting takes all of travel_ms."""
    travel_ms: Duration = default(Door, "travel_ms")
    """The longest that it takes to open or shut."""
    shortest_ms: Delay | None = None
    """A switch that comes on sooner than this is not believed. By default, travel_ms / 10."""

    def build(self, roles: Roles) -> Door:
        for key in ("open", "close"):
            roles.door(getattr(self, key), self.site, key)
        for key in ("opened", "closed"):
            roles.sensor(getattr(self, key), self.site, key)
        shortest_ms = shortest(self, self.shortest_ms, "travel_ms", self.travel_ms // 10)
        return self.as_model(Door, shortest_ms=shortest_ms)


class ProgramSpec(Spec):
    """The number of the part program, which is written and echoed before each start."""

    select: Text
    """The output that takes the number."""
    echo: Text
    """The input on which the machine repeats the number that it has taken."""
    number: Annotated[int, Field(ge=0), WHOLE]
    """The program to run, unless cell.start gives another."""

    def build(self, roles: Roles) -> ProgramNumber:
        roles.command(self.select, self.site, "select", number=True)
        roles.value(self.select, self.number, self.site, "number")
        roles.sensor(self.echo, self.site, "echo", number=True)
        return self.as_model(ProgramNumber)


class MachineSpec(Spec):
    """A CNC, press, washer or gauge that the robot tends."""

    label: Text = ""
    """What an operator calls it, as in "The ... has an alarm"."""
    nests: list[Text]
    """The stations or nests in it. Their poses are inside it."""
    inside: list[Text] = Field(default_factory=list)
    """Any other poses that are inside it."""
    outside: Text
    """The pose at which the robot waits, clear of the door. It is the only way in and out."""
    door: DoorSpec | None = None
    """Its door, if the cell works one."""
    start: Text
    """The output that is pulsed to start a cycle. It has on_stop: off."""
    pulse_ms: Duration = default(Machine, "pulse_ms")
    """How long that pulse lasts."""
    running: Text
    """The input that is on during a cycle."""
    complete: Text | None = None
    """The input that goes off as a cycle starts, and comes on if it ends properly."""
    alarm: Text | None = None
    """The input that is on while it has an alarm."""
    attention: Text | None = None
    """The input by which it asks for a person, as for a worn tool. The cell is then suspended."""
    robot_clear: Text | None = None
    """The output that tells it that the robot is outside. The engine sets it."""
    program: ProgramSpec | None = None
    """The number of its part program, with its echo."""
    operation: Text = ""
    """What it does to a part, such as op10. By default, its name."""
    cycle_ms: Annotated[Duration, Field(ge=200)]
    """The longest that a part may take."""
    shortest_ms: Delay | None = None
    """An end that comes sooner is not believed. By default 1000, or cycle_ms / 10 if less."""


def shortest(spec: Spec, given_ms: int | None, longest: str, otherwise_ms: int) -> int:
    if given_ms is None:
        return otherwise_ms
    if spec.site.sound(longest) and given_ms >= getattr(spec, longest):
        spec.site.problem(f"needs shortest_ms to be less than {longest}", "shortest_ms")
    return given_ms


def nests_by_name(stations: Mapping[str, Station], *, are_known: bool) -> Names[list[Nest]]:
    """Let a station's name stand for all of its nests."""
    found = {name: list(station.nests.values()) for name, station in stations.items()}
    found |= {nest.name: [nest] for nests in found.values() for nest in nests}
    return Names("station or nest", found, found if are_known else None)


class MachineBuilder:
    def __init__(self, roles: Roles, poses: Poses, nests: Names[list[Nest]]) -> None:
        self._roles = roles
        self._poses = poses
        self._nests = nests
        self._taken: dict[str, Nest] = {}  # each with its machine's operation

    def build(self, specs: Mapping[str, MachineSpec]) -> dict[str, Machine]:
        machines = {name: self._machine(name, spec) for name, spec in specs.items()}
        for name, machine in machines.items():
            self._check_inside(specs[name], machine, machines)
        before: dict[str, set[str]] = defaultdict(set)
        for nest in (
            self._taken.get(n.name, n) for each in self._nests.found.values() for n in each
        ):
            before[nest.operation].update(nest.requires if nest.operation else ())
        _check_order(specs, machines, before)
        # A machine may require another's operation by way of a regrip stand.
        required = set[str]()
        while more := {
            earlier
            for later in (*required, *(machine.operation for machine in machines.values()))
            for earlier in before[later] - required
        }:
            required |= more
        return {n: replace(m, finishes=m.operation not in required) for n, m in machines.items()}

    def fitted(self, station: Station) -> Station:
        """Return the station with its nests as the machines have them."""
        nests = {key: self._taken.get(nest.name, nest) for key, nest in station.nests.items()}
        return replace(station, nests=nests)

    def _machine(self, name: str, spec: MachineSpec) -> Machine:
        roles, site, operation = self._roles, spec.site, spec.operation or name
        roles.machine_start(spec.start, site, "start")
        roles.robot_clear(spec.robot_clear, site, "robot_clear")
        for key in ("running", "complete", "alarm", "attention"):
            roles.sensor(getattr(spec, key), site, key)
        if not spec.nests and site.sound("nests"):
            site.problem("needs at least one nest", "nests")
        nests = tuple(
            self._take(spec, nest, operation)
            for index, each in enumerate(spec.nests)
            for nest in self._nests.find(each, site, "nests", index) or ()
        )
        others = self._poses.path(spec.inside, site, "inside")
        tenth_ms = min(_SHORTEST_CYCLE_MS, (spec.cycle_ms or 0) // 10)
        return spec.as_model(
            Machine,
            name=name,
            label=spec.label or spoken(name),
            operation=operation,
            finishes=True,
            nests=nests,
            inside=frozenset(others).union(*(nest.poses for nest in nests)),
            # The stand-in never leaves the loader: a map with a problem is refused.
            outside=self._poses.find(spec.outside, site, "outside") or Pose(spec.outside, 0),
            door=spec.door.build(roles) if spec.door else None,
            program=spec.program.build(roles) if spec.program else None,
            shortest_ms=shortest(spec, spec.shortest_ms, "cycle_ms", tenth_ms),
        )

    def _take(self, spec: MachineSpec, nest: Nest, operation: str) -> Nest:
        accepts = tuple(each for each in nest.accepts if each in _WORKABLE)
        unfit = {
            "which is in a machine already": nest.name in self._taken,
            f"which holds a {nest.holds} and not one part": nest.holds is not Holds.ONE,
            "where parts arrive or leave by themselves": nest.parts_arrive or nest.parts_leave,
            "which has an operation of its own": bool(nest.operation),
            "which accepts neither a raw part nor one in process": not accepts,
        }
        for reason in filter(unfit.get, unfit):
            spec.site.problem(f'has nest "{nest.name}", {reason}', "nests")
        self._taken[nest.name] = replace(nest, accepts=accepts, operation=operation)
        return self._taken[nest.name]

    def _check_inside(
        self, spec: MachineSpec, machine: Machine, machines: Mapping[str, Machine]
    ) -> None:
        """Whatever else uses a pose inside it would need its door open."""
        uses = {each.outside: f'"outside" of machine "{name}"' for name, each in machines.items()}
        for nests in self._nests.found.values():
            for nest in (
                nest for nest in nests if nest.name not in {n.name for n in machine.nests}
            ):
                uses |= dict.fromkeys(nest.all_poses, f'a pose of nest "{nest.name}"')
        for pose in sorted(machine.inside & uses.keys(), key=lambda pose: pose.number):
            if pose.number:
                spec.site.problem(f'has "{pose.name}" inside it, but that is {uses[pose]}')
        self._poses.clear.append((spec.site, "outside", spec.outside))


def _check_order(
    specs: Mapping[str, MachineSpec],
    machines: Mapping[str, Machine],
    before: Mapping[str, set[str]],
) -> None:
    try:
        TopologicalSorter(before).prepare()
    except CycleError as error:
        circle = error.args[1]
        names = (name for step in circle for name, m in machines.items() if m.operation == step)
        if name := next(names, None):
            specs[name].site.problem(f"can never be first: {' requires '.join(circle[::-1])}")
