"""The true state of a simulated nest, and of a set of jaws."""

from dataclasses import dataclass, field
from enum import Enum, auto

from cellctl.model.equipment import Jaws, Nest
from cellctl.sim.equipment.bulk import Contents, Offset
from cellctl.sim.timeline import Timer


class Position(Enum):
    OPEN = auto()
    BETWEEN = auto()
    CLOSED = auto()  # stopped by something
    OVERTRAVEL = auto()


class Hold(Enum):
    GOOD = auto()
    DOUBLED = auto()
    TILTED = auto()
    CRUSHING = auto()
    FALSE = auto()  # on no part, though it feels like one


@dataclass(eq=False)
class SimNest:
    spec: Nest
    part: int | None = None  # a serial number of the simulator's own
    crooked: bool = False
    doubled: bool = False
    offset_mm: tuple[float, float] = (0, 0)  # of the part from the taught pose
    clamp: "SimJaws | None" = None
    flow: Timer | None = None
    flow_stopped: bool = False  # its feeder or conveyor has been switched off
    # Of a pile or stack. There, `part` is only the one that the tool is down at.
    contents: Contents | None = None
    brought_to: Offset | None = None  # while that part is not yet, or not at all, one of them

    under: "SimNest | None" = None  # the nest to whose part one that is put here is joined
    joined_to: set[int] = field(default_factory=set)  # the parts that have had one
    is_turning: bool = False  # its table is between two positions
    has_had_a_part: bool = False  # since the robot last set off for it with one

    @property
    def is_covered(self) -> bool:
        return self.under is not None and self.under.part in self.joined_to

    @property
    def shows_a_part(self) -> bool:
        return (self.part is not None or self.is_covered) and not self.is_turning

    def add_to_contents(self, *, crooked: bool = False) -> None:
        """Let a part that the tool has brought become one of many."""
        if self.contents and self.part and self.brought_to:
            self.contents.lay(self.brought_to, crooked=crooked)
        self.brought_to = None

    def yields_part(self) -> bool:
        """Let rising jaws have the part, unless its neighbours keep it."""
        if self.contents and not self.brought_to:
            return self.contents.lift()
        return True


@dataclass(eq=False)
class SimJaws:
    spec: Jaws
    nest: SimNest | None = None  # the one that it is the clamp of
    position: Position = Position.OPEN
    closing: bool = False
    part: int | None = None  # for a gripper. In a nest, both have the part.
    hold: Hold = Hold.GOOD
    jammed: bool = False
    stroke: Timer | None = None
