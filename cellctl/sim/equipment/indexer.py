"""An index table. It turns whenever it is told to, so that the harm shows."""

from collections.abc import Sequence

from cellctl.model.equipment import Indexer, Pose
from cellctl.model.signals import Value
from cellctl.sim.equipment.machine import SimMachine
from cellctl.sim.equipment.mechanics import Mechanics
from cellctl.sim.signals.wiring import Wiring
from cellctl.sim.timeline import Timeline


class SimIndexer:
    def __init__(
        self,
        spec: Indexer,
        timeline: Timeline,
        wiring: Wiring,
        mechanics: Mechanics,
        machines: Sequence[SimMachine],
    ) -> None:
        self.spec = spec
        self._timeline = timeline
        self._wiring = wiring
        self._mechanics = mechanics
        self._positions = [[mechanics.nests[n.name] for n in each] for each in spec.positions]
        self._nests = [mechanics.nests[nest.name] for nest in (*spec.nests, *spec.riders)]
        names = {nest.name for nest in spec.nests}
        self._machines = [m for m in machines if any(n.name in names for n in m.spec.nests)]
        self._inside = spec.inside
        self.is_turning = self._is_jammed = self._is_stuck = False
        self.turns = 0
        wiring.set(spec.in_position, True)
        wiring.on(spec.index, self._start)
        mechanics.on_the_way.append(self._judge_the_robot)

    def _judge_the_robot(self, _target: Pose | None = None) -> None:
        if self.is_turning and self._mechanics.is_near(self._inside):
            self._mechanics.damage.append(f"the {self.spec.label} turned with the robot at it")

    def _start(self, is_pressed: Value) -> None:
        if not is_pressed or self.is_turning:
            return
        spec = self.spec
        self._set_turning(True)
        self._judge_the_robot()
        for machine in (machine for machine in self._machines if machine.is_running):
            self._mechanics.damage.append(f"the {spec.label} turned under the {machine.spec.label}")
        # A simulation that is sped up still keeps to the map's limit, by the real clock.
        ms = (spec.shortest_ms + spec.travel_ms) // 2
        turn_us = max(
            self._timeline.duration_us(ms), 1000 * min(ms, spec.shortest_ms * 6 // 5 + 50)
        )
        self._timeline.at(self._timeline.now_us + turn_us, self._arrive)

    def _arrive(self) -> None:
        self._is_stuck = self._is_jammed
        if self._is_stuck:
            return
        for track in zip(*self._positions, strict=True):
            lies = [(nest.part, nest.crooked, nest.doubled) for nest in track]
            for nest, lie in zip(track, lies[-1:] + lies[:-1], strict=True):
                nest.part, nest.crooked, nest.doubled = lie
        self.turns += 1
        self._set_turning(False)

    def _set_turning(self, is_turning: bool) -> None:
        self.is_turning = is_turning
        for nest in self._nests:
            nest.is_turning = is_turning
        self._wiring.set(self.spec.in_position, not is_turning)

    def set_jammed(self, is_jammed: bool) -> None:
        self._is_jammed = is_jammed
        if self._is_stuck and not is_jammed:
            self._arrive()
