"""Grippers and clamps. Fields that hold a `str` name a signal."""

from dataclasses import dataclass

from cellctl.model.equipment.margin import Margin
from cellctl.model.equipment.stacking import Fingers


@dataclass(frozen=True, slots=True, kw_only=True)
class Position:
    """A measurement of where the jaws are, and what it reads in each state."""

    input: str
    empty: float  # closed on nothing
    open: float  # at least this far is open
    part: tuple[float, float]  # closed on one part that lies right
    tolerance: float = 0.5  # around `empty`

    @property
    def stroke(self) -> float:
        return abs(self.open - self.empty)


@dataclass(frozen=True, slots=True, kw_only=True)
class Current:
    input: str
    hold: float  # a motor that presses on a part draws at least this
    crush: float | None = None  # from here on it is too much


@dataclass(frozen=True, slots=True, kw_only=True)
class Vacuum:
    input: str
    hold: float  # a sealed cup reaches this level
    empty: float  # an open cup does not pass this one


@dataclass(frozen=True, slots=True, kw_only=True)
class Jaws:
    """Anything that closes on a part: a gripper, or the clamp or chuck of a nest."""

    name: str  # `jaws`; a clamp is named after its nest, `fixture.left.clamp`
    label: str
    close: str  # output
    open: str | None = None  # output, for the second solenoid of a double valve
    wide: str | None = None  # output that makes the jaws open further
    opened: str | None = None
    closed: str | None = None
    overtravel: str | None = None  # on when the jaws have closed on nothing
    finger: str | None = None  # on while a part presses on it
    beam: str | None = None  # on while anything is between the jaws; for a clamp, its nest's prox
    position: Position | None = None
    current: Current | None = None
    vacuum: Vacuum | None = None
    travel_ms: int = 1000  # the longest that opening or closing takes
    dwell_ms: int = 100  # how long the jaws ring after that
    steady_ms: int = 20  # how long the evidence of a grip must then stay the same

    def __hash__(self) -> int:
        return hash(self.name)  # of every field, it would cost more than the checks that it keys

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(name for name in (self.close, self.open, self.wide) if name)

    def solenoids(self, *, closing: bool) -> dict[str, bool]:
        """Return the levels of a stroke. Off comes before on, so that two never pull together."""
        levels = {self.close: closing} | ({self.open: not closing} if self.open else {})
        return dict(sorted(levels.items(), key=lambda item: item[1]))

    @property
    def signals(self) -> dict[str, str]:
        """What is read to judge the jaws, by field: their sensors, and their valve's read-back."""
        bits = ("opened", "closed", "overtravel", "finger", "beam", "close", "open")
        gauges = {"position": self.position, "current": self.current, "vacuum": self.vacuum}
        named = {role: gauge.input for role, gauge in gauges.items() if gauge}
        return named | {role: name for role in bits if (name := getattr(self, role))}

    @property
    def sensors(self) -> frozenset[str]:
        return frozenset(self.signals.values())


@dataclass(frozen=True, slots=True, kw_only=True)
class Gripper(Jaws):
    """Jaws, or a suction cup, on the robot. Or a tool that has several of those."""

    tool: int = 1  # the robot's tool frame
    margin: Margin | None = None
    fingers: Fingers | None = None
    members: tuple["Gripper", ...] = ()  # of a tool with several, which has no sensors itself
    gang: tuple[str, ...] = ()  # of one of those: all of them, which open and close together

    __hash__ = Jaws.__hash__

    @property
    def cups(self) -> tuple["Gripper", ...]:
        """What holds one part each: the cups of a tool that has several, and else itself."""
        return self.members or (self,)
