"""Takes each declared interlock for a fact about the cell, and notes when it is broken."""

from functools import partial

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Pose
from cellctl.model.signals import Value, show
from cellctl.sim.equipment.mechanics import Mechanics
from cellctl.sim.signals.wiring import Wiring


class SimInterlocks:
    def __init__(self, cellmap: CellMap, wiring: Wiring, mechanics: Mechanics) -> None:
        self._interlocks = cellmap.interlocks
        self._wiring = wiring
        self._mechanics = mechanics
        for name in self._interlocks:
            wiring.on(name, partial(self._switched, name, cellmap.signals[name].on_stop))
        mechanics.on_the_way.append(self._robot_moves)

    def _switched(self, name: str, on_stop: Value | None, value: Value) -> None:
        interlock = self._interlocks[name]
        # Nothing may keep an output from its `on_stop` level.
        for bit, level in (
            () if value == on_stop else interlock.on_if if value else interlock.off_if
        ):
            if self._wiring.get(bit) != level:
                harm = f"{name} was set {show(value)} with {bit} {show(not level)}"
                self._mechanics.damage.append(harm)
        self._judge_zones(name)

    def _robot_moves(self, _target: Pose) -> None:
        for name in self._interlocks:
            self._judge_zones(name)

    def _judge_zones(self, name: str) -> None:
        for zone in self._interlocks[name].robot_clear_of:
            if self._wiring.commanded(name) and self._mechanics.is_near(zone.poses):
                self._mechanics.damage.append(f"{name} was on with the robot at the {zone.label}")
