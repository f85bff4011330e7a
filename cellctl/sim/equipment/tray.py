"""What truly lies in the pockets of a tray."""

import math
from collections.abc import Callable, Sequence

from cellctl.model.equipment import Nest
from cellctl.sim.equipment.bulk import Contents, Offset

RAW, FINISHED, EMPTY = "raw", "finished", "empty"


class SimTray(Contents):
    def __init__(self, spec: Nest, catch_mm: float, harm: Callable[[str], None]) -> None:
        self._catch_mm = catch_mm
        self._harm = harm
        self._reached: int | None = None
        self.refit(spec)

    def refit(self, spec: Nest) -> None:
        assert spec.grid is not None
        self.spec, grid = spec, spec.grid
        self._centres = [
            (column * grid.pitch_mm[0], row * grid.pitch_mm[1], 0)
            for row in range(grid.rows)
            for column in range(grid.columns)
        ]
        self.renew(None)

    def renew(self, parts: int | None) -> None:
        """Replace it with one that has parts in its first pockets. By default, as it comes."""
        size, is_fed = len(self._centres), self.spec.parts_arrive
        count = min(size, size * is_fed if parts is None else parts)
        self.load([RAW if is_fed else FINISHED] * count + [EMPTY] * (size - count))

    def load(self, pockets: Sequence[str]) -> None:
        self.pockets = list(pockets)
        self.meddled_with: set[int] = set()  # by a hand, and unknown to anybody else
        self._emptied: int | None = None

    @property
    def has_a_surprise(self) -> bool:
        return self._emptied is not None

    def meddle(self, *, adding: bool) -> int | None:
        """Put a part into the first empty pocket, or take the first raw one. Say which."""
        before = EMPTY if adding else RAW
        if before not in self.pockets:
            return None
        index = self.pockets.index(before)
        self.pockets[index] = FINISHED if adding else EMPTY
        self.meddled_with.add(index)
        self._emptied = self._emptied if adding else index
        return index

    def _under(self, at: Offset) -> int | None:
        reach_mm = max(self._catch_mm, self.spec.window_mm * math.sqrt(3))
        near = (n for n, xyz in enumerate(self._centres) if math.dist(xyz, at[:3]) <= reach_mm)
        return next(near, None)

    def reach(self, at: Offset) -> bool:
        self._reached = self._under(at)
        self._emptied = None if self._emptied == self._reached else self._emptied
        if self._reached is None:
            self._harm(f"the jaws came down between the pockets of the {self.spec.label}")
        return self.has_a_part_in_reach

    @property
    def has_a_part_in_reach(self) -> bool:
        """Whether the pocket that the tool went to last has one."""
        return self._reached is not None and self.pockets[self._reached] != EMPTY

    def lift(self) -> bool:
        if self._reached is None or not self.has_a_part_in_reach:
            return False
        if self.pockets[self._reached] == FINISHED:
            self._harm(f"a finished part was picked from the {self.spec.label} as a raw one")
        self.pockets[self._reached] = EMPTY
        return True

    def lower(self, at: Offset) -> bool:
        self._reached = self._under(at)
        return self._reached is not None and not self.has_a_part_in_reach

    def lay(self, at: Offset, *, crooked: bool) -> None:
        if self._reached is not None:
            self.pockets[self._reached] = FINISHED
