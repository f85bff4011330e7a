"""A tray that a person pulls out and pushes in, and what would harm the robot meanwhile."""

from collections.abc import Callable

from cellctl.model.equipment import Nest, Pose
from cellctl.sim.equipment.mechanics import Mechanics
from cellctl.sim.signals.wiring import Wiring
from cellctl.sim.timeline import Timeline


class SimDrawer:
    """A tray that has no switch is swapped in no time."""

    def __init__(
        self, spec: Nest, out_ms: int, timeline: Timeline, wiring: Wiring, mechanics: Mechanics
    ) -> None:
        self.spec = spec
        self._out_ms = out_ms
        self._timeline = timeline
        self._wiring = wiring
        self._mechanics = mechanics
        self.is_out = False
        wiring.set(spec.swap.present if spec.swap else None, True)
        mechanics.on_the_way.append(self._robot_moves)

    @property
    def has_the_robot(self) -> bool:
        return self._mechanics.is_near([self.spec.pick])

    def _robot_moves(self, _target: Pose) -> None:
        if self.is_out and self.has_the_robot:
            self._mechanics.damage.append(f"the robot was in the {self.spec.label} as that moved")

    def pull(self, meanwhile: Callable[[], object]) -> bool:
        """Have it out for a while. Return False if it is out already, or locked."""
        swap = self.spec.swap
        if self.is_out or (swap and swap.lock and self._wiring.get(swap.lock)):
            return False
        self.is_out = True
        self._robot_moves(self.spec.pick)
        meanwhile()
        if swap is None:
            self.is_out = False
            return True
        self._wiring.set(swap.present, False)
        # A simulation that is sped up still keeps to the map's limit, by the real clock.
        floor_us = 1000 * min(self._out_ms, swap.shortest_ms + 300)
        out_us = max(self._timeline.duration_us(self._out_ms), floor_us)
        self._timeline.at(self._timeline.now_us + out_us, self._push)
        return True

    def _push(self) -> None:
        assert self.spec.swap is not None
        self.is_out = False
        self._wiring.set(self.spec.swap.present, True)
