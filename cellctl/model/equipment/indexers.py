"""Index tables. Fields that hold a `str` name a signal, but for the name and the label."""

from dataclasses import dataclass

from cellctl.model.equipment.robot import Pose
from cellctl.model.equipment.stations import Nest


@dataclass(frozen=True, slots=True, kw_only=True)
class Indexer:
    """A table that carries each part on to the next position, and the last back to the first."""

    name: str
    label: str
    positions: tuple[tuple[Nest, ...], ...]  # each with the same number of nests
    riders: tuple[Nest, ...] = ()  # where components are joined to the parts on it
    outside: Pose  # where the robot waits while it turns
    index: str  # output
    pulse_ms: int = 200
    in_position: str
    travel_ms: int = 3000  # the longest that a turn takes
    shortest_ms: int  # one that ends sooner is not believed

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def nests(self) -> tuple[Nest, ...]:
        return tuple(nest for position in self.positions for nest in position)

    @property
    def inside(self) -> frozenset[Pose]:
        return frozenset(pose for nest in (*self.nests, *self.riders) for pose in nest.all_poses)

    @property
    def onward(self) -> dict[str, str]:
        """For each nest, the one to which a turn takes its part."""
        names, width = [nest.name for nest in self.nests], len(self.positions[0])
        return dict(zip(names, names[width:] + names[:width], strict=True))
