"""The keys of a tray's grid and its swap, and what they become."""

from typing import Annotated

from pydantic import Field

from cellctl.config.specs.spec import Spec, default
from cellctl.config.specs.values import WHOLE, Duration, Flag, Number, Text
from cellctl.config.wiring.roles import Roles
from cellctl.model.equipment import Grid, Swap
from cellctl.model.robot.handshake import MAX_OFFSET_MM

MOST_POCKETS = 1000


class GridSpec(Spec):
    """The pockets of a tray. They are numbered from 1, a row at a time, from the taught one."""

    rows: Annotated[int, Field(ge=1, le=MOST_POCKETS), WHOLE]
    """How many rows it has."""
    columns: Annotated[int, Field(ge=1, le=MOST_POCKETS), WHOLE]
    """How many pockets each row has."""
    pitch_mm: list[Number]
    """From column to column along x, and from row to row along y. Either may be negative."""

    def build(self, window_mm: float) -> Grid | None:
        site = self.site
        if site.broken or not all(isinstance(mm, float) for mm in self.pitch_mm):
            return None
        if len(self.pitch_mm) != 2:
            site.problem("takes two values for pitch_mm, as in [90, 70]", "pitch_mm")
            return None
        grid = self.as_model(Grid)
        pitches = zip(self.pitch_mm, (self.columns, self.rows), strict=True)
        if grid.size > MOST_POCKETS:
            site.problem(f"has {grid.size:,} pockets; the most is {MOST_POCKETS:,}")
        elif any(count > 1 and abs(mm) <= 2 * window_mm + 1 for mm, count in pitches):
            least = f"{2 * window_mm + 1:g} mm"
            site.problem(f"needs pitch_mm of more than {least} to tell pockets apart", "pitch_mm")
        elif max(map(abs, grid.offset_mm(grid.size))) + window_mm > MAX_OFFSET_MM:
            site.problem(f"reaches past the robot's largest offset, {MAX_OFFSET_MM} mm", "pitch_mm")
        return grid


class SwapSpec(Spec):
    """The signals of a drawer, by which the cell notices that it has been swapped."""

    present: Text
    """The input that is on while the tray is in its place."""
    lock: Text | None = None
    """The output that locks it there while the robot is at it. It has on_stop: keep."""
    lamp: Text | None = None
    """The output that is on while it should be swapped. It has on_stop: keep."""
    shortest_ms: Duration = default(Swap, "shortest_ms")
    """A tray that is back sooner than this has not been swapped."""
    confirm: Flag = False
    """Have the operator confirm every swap on the HMI."""

    def build(self, roles: Roles) -> Swap:
        roles.sensor(self.present, self.site, "present")
        roles.lock(self.lock, self.site, "lock")
        roles.lamp(self.lamp, self.site, "lamp")
        return self.as_model(Swap)
