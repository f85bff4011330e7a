"""The map as the page draws it: the body of `GET /api/map`. It names no host and no secret."""

from dataclasses import dataclass

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Machine, Nest, Station
from cellctl.model.equipment.stacking import Fingers, PartSize, Spot
from cellctl.model.signals import Signal
from cellctl.proving.gantry import Gantry

_MOST_SLOTS = 2000  # a panel's browser would take too long to draw more


@dataclass(frozen=True, slots=True)
class PatternLayout:
    size: int
    layers: int
    part_mm: PartSize
    slots: list[Spot] | None  # in the order of filling; None if there are too many to draw


@dataclass(frozen=True, slots=True, kw_only=True)
class NestLayout:
    name: str
    label: str
    approach: str | None  # a robot that leads tells no poses
    pick: str | None
    retreat: str | None
    via: list[str]  # the poses from here to the start of the reject path
    parts_arrive: bool
    parts_leave: bool
    clamp: str | None  # its label
    present: str | None  # the input
    holds: str  # one, pile or stack
    window_mm: float
    look: str | None  # the pose at which its camera takes pictures
    pattern: PatternLayout | None


@dataclass(frozen=True, slots=True)
class StationLayout:
    name: str
    label: str
    machine: bool  # drawn with a housing, since a nest has a clamp or an access condition
    nests: list[NestLayout]


@dataclass(frozen=True, slots=True, kw_only=True)
class MachineLayout:
    name: str
    label: str
    operation: str
    nests: list[str]
    inside: list[str]  # poses
    outside: str
    door: bool  # whether it has one, which a null in its status does not tell
    robot_clear: bool


@dataclass(frozen=True, slots=True)
class GripperLayout:
    name: str
    label: str
    tool: int
    fingers: Fingers | None


@dataclass(frozen=True, slots=True)
class RejectLayout:
    path: list[str]
    over: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SignalLayout:
    name: str
    label: str  # empty if the map gives none
    device: str
    address: str
    output: bool
    bit: bool
    length: int  # the most characters of a string; 0 for any other signal
    handshake: bool  # a register of the robot's job handshake, or a heartbeat


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    cell: str
    scan_ms: int
    stations: list[StationLayout]
    machines: list[MachineLayout]
    grippers: list[GripperLayout]
    poses: list[str]
    reject: RejectLayout | None
    signals: list[SignalLayout]
    has_robot: bool  # one that cellctl moves
    robot_leads: bool  # one whose own program moves it, so that its pose is never known
    gantry: bool  # under simulation, /api/gantry answers


def layout_of(cellmap: CellMap) -> Layout:
    robot, reject = cellmap.robot, cellmap.reject
    return Layout(
        cell=cellmap.cell,
        scan_ms=cellmap.scan_ms,
        stations=[_station(station) for station in cellmap.stations.values()],
        machines=[_machine(machine) for machine in cellmap.machines.values()],
        grippers=[
            GripperLayout(g.name, g.label, g.tool, g.fingers) for g in cellmap.grippers.values()
        ],
        poses=list(robot.poses) if robot else [],
        reject=RejectLayout([p.name for p in reject.path], reject.over.name) if reject else None,
        signals=[_signal(cellmap.signals[name], cellmap) for name in cellmap.shown],
        has_robot=robot is not None,
        robot_leads=cellmap.robot_led is not None,
        gantry=Gantry.of(cellmap) is not None,
    )


def _station(station: Station) -> StationLayout:
    nests = station.nests.values()
    machine = any(nest.clamp or nest.access for nest in nests)
    return StationLayout(station.name, station.label, machine, [_nest(nest) for nest in nests])


def _machine(machine: Machine) -> MachineLayout:
    return MachineLayout(
        name=machine.name,
        label=machine.label,
        operation=machine.operation,
        nests=[nest.name for nest in machine.nests],
        inside=sorted(pose.name for pose in machine.inside),
        outside=machine.outside.name,
        door=machine.door is not None,
        robot_clear=machine.robot_clear is not None,
    )


def _nest(nest: Nest) -> NestLayout:
    approach, pick, retreat = [pose.name for pose in nest.poses] or (None, None, None)
    return NestLayout(
        name=nest.name,
        label=nest.label,
        approach=approach,
        pick=pick,
        retreat=retreat,
        via=[pose.name for pose in nest.reject_via],
        parts_arrive=nest.parts_arrive,
        parts_leave=nest.parts_leave,
        clamp=nest.clamp.label if nest.clamp else None,
        present=nest.present,
        holds=str(nest.holds),
        window_mm=nest.window_mm,
        look=nest.camera.look if nest.camera else None,
        pattern=_pattern(nest),
    )


def _pattern(nest: Nest) -> PatternLayout | None:
    pattern, part = nest.pattern, nest.part
    if pattern is None or part is None:
        return None
    drawn = pattern.size <= _MOST_SLOTS
    slots = [pattern.slot(index, part) for index in range(pattern.size)] if drawn else None
    return PatternLayout(pattern.size, pattern.layers, part, slots)


def _signal(signal: Signal, cellmap: CellMap) -> SignalLayout:
    return SignalLayout(
        name=signal.name,
        label=signal.label,
        device=signal.device,
        address=signal.address,
        output=signal.is_output,
        bit=signal.is_bit,
        length=signal.length,
        handshake=signal.name in cellmap.registers or signal.name in cellmap.beats,
    )
