"""A machine's door and cycle, and what would harm it.

It does whatever it is told, so that the harm shows. A real one may have guards of its own.
"""

from collections.abc import Callable
from functools import partial

from cellctl.model.equipment import Machine, Pose
from cellctl.model.settings.simulation import MachineTimes
from cellctl.model.signals import Value
from cellctl.sim.equipment.mechanics import Mechanics
from cellctl.sim.equipment.things import Position
from cellctl.sim.equipment.workshop import Workshop
from cellctl.sim.signals.wiring import Wiring
from cellctl.sim.timeline import Timeline, Timer

USUAL_CYCLE_MS = 5000  # more than the shortest
ECHO_MS = 30


class SimMachine:
    def __init__(
        self,
        spec: Machine,
        times: MachineTimes,
        timeline: Timeline,
        wiring: Wiring,
        mechanics: Mechanics,
        workshop: Workshop,
    ) -> None:
        self.spec = spec
        self._times = times
        self._timeline = timeline
        self._wiring = wiring
        self._mechanics = mechanics
        self._workshop = workshop
        self._door_aim = self._door_at = False if spec.door else None  # True is open
        self._stroke: Timer | None = None
        self._end: Timer | None = None  # while it runs
        self._is_hung = False
        self._is_in_alarm = False
        self._program: Value | None = None
        self.program_due: int | None = None  # if the recipe says which its parts need
        self._show_door()
        wiring.set(spec.complete, bool(self._parts))  # it has finished what a last run left it
        for name in filter(None, (spec.door.open, spec.door.close)) if spec.door else ():
            wiring.on(name, lambda _: self._follow_valve())
        wiring.on(spec.start, self._start)
        if spec.program:
            wiring.on(spec.program.select, self._select)
        if spec.robot_clear:
            wiring.on(spec.robot_clear, lambda _: self._judge_robot_clear())
        mechanics.on_the_way.append(self._robot_moves)

    @property
    def is_running(self) -> bool:
        return self._end is not None

    @property
    def _parts(self) -> list[int]:
        nests = (self._mechanics.nests[nest.name] for nest in self.spec.nests)
        return [nest.part for nest in nests if nest.part]

    @property
    def _has_the_robot(self) -> bool:
        return self._mechanics.is_near(self.spec.inside)

    def _harm(self, text: str) -> None:
        self._mechanics.damage.append(text.format(self.spec.label))

    def _after(self, ms: float, shortest_ms: int, action: Callable[[], None]) -> Timer:
        """A simulation that is sped up still keeps to the map's limit, by the real clock."""
        floor_us = round(1000 * min(ms, 1.2 * shortest_ms + 50))
        due_us = self._timeline.now_us + max(self._timeline.duration_us(ms), floor_us)
        return self._timeline.at(due_us, action)

    def adopt(self) -> None:
        """Become the machine that the wires show."""
        spec, get = self.spec, self._wiring.get
        if door := spec.door:
            is_open = bool(get(door.opened))
            is_shut = bool(get(door.closed)) if door.closed else not is_open
            self._door_at = self._door_aim = is_open if is_open != is_shut else None
            self._follow_valve()
        self._program = get(spec.program.echo) if spec.program else None
        if get(spec.running):
            self._run()

    # The door

    def _follow_valve(self) -> None:
        door, get = self.spec.door, self._wiring.get
        assert door is not None
        aim = bool(get(door.open))
        if aim == self._door_aim or (door.close and get(door.close) == aim):
            return
        if aim and self.is_running:
            self._harm("the door of the {} was opened in mid-cycle")
        if not aim and self._has_the_robot:
            self._harm("the door of the {} was shut on the robot")
        self._door_aim, self._door_at = aim, None
        self._show_door()
        if self._stroke:
            self._stroke.cancel()
        ms = self._times.door_ms
        ms = (door.shortest_ms + door.travel_ms) // 2 if ms is None else ms
        self._stroke = self._after(ms, door.shortest_ms, self._end_stroke)

    def _end_stroke(self) -> None:
        self._door_at = self._door_aim
        self._show_door()

    def _show_door(self) -> None:
        if door := self.spec.door:
            self._wiring.set(door.opened, self._door_at is True)
            self._wiring.set(door.closed, self._door_at is False)

    # The robot

    def _robot_moves(self, _target: Pose) -> None:
        if not self._has_the_robot:
            return
        if self.spec.door and self._door_at is not True:
            self._harm("the robot hit the door of the {}")
        if self.is_running:
            self._harm("the robot went into the {} in mid-cycle")
        if not self._mechanics.keeps_to(self.spec.inside | {self.spec.outside}):
            self._harm("the robot went through the side of the {}")
        self._judge_robot_clear()

    def _judge_robot_clear(self) -> None:
        name = self.spec.robot_clear
        if name and self._wiring.commanded(name) and self._has_the_robot:
            self._harm("the {} was told that the robot was clear, with the robot inside")

    # The cycle

    def _select(self, number: Value) -> None:
        assert self.spec.program is not None
        self._program = number
        self._timeline.after(ECHO_MS, partial(self._wiring.set, self.spec.program.echo, number))

    def _start(self, is_pressed: Value) -> None:
        spec = self.spec
        is_permitted = spec.robot_clear is None or self._wiring.get(spec.robot_clear)
        if not (is_pressed and is_permitted) or self.is_running or self._is_in_alarm:
            return
        if self._has_the_robot:
            self._harm("the {} was started with the robot inside")
        if spec.door and self._door_at is not False:
            self._harm("the {} was started with its door open")
        asked = self._wiring.commanded(spec.program.select) if spec.program else None
        if self._program != asked or self.program_due not in (None, self._program):
            self._harm("the {} ran the wrong program")
        if not self._parts:
            self._harm("the {} was started without a part")
        for nest in (self._mechanics.nests[each.name] for each in spec.nests):
            is_loose = nest.clamp is not None and nest.clamp.position is not Position.CLOSED
            if nest.part and (is_loose or nest.crooked or nest.doubled):
                self._harm("the {} was started on a part that was not seated and clamped")
            if nest.part:
                self._workshop.begin(nest.part, nest.spec, spec)
        self._wiring.set(spec.complete, False)
        self._run()

    def _run(self) -> None:
        spec, ms = self.spec, self._times.cycle_ms
        if ms is None:
            ms = min(spec.shortest_ms + USUAL_CYCLE_MS, (spec.shortest_ms + spec.cycle_ms) // 2)
        self._wiring.set(spec.running, True)
        self._end = self._after(ms, spec.shortest_ms, self._finish)

    def _finish(self) -> None:
        if not self._is_hung:
            self._workshop.end(self._parts, self.spec)
            self._wiring.set(self.spec.complete, True)
            self._halt()

    def _halt(self) -> None:
        if self._end:
            self._end.cancel()
        self._end = None
        self._wiring.set(self.spec.running, False)

    # Failures

    def set_alarm(self, is_on: bool) -> None:
        self._is_in_alarm = is_on
        self._wiring.set(self.spec.alarm, is_on)
        if is_on:
            self._halt()

    def set_hung(self, is_hung: bool) -> None:
        self._is_hung = is_hung
        if not is_hung and self._end and self._end.due_us <= self._timeline.now_us:
            self._finish()

    def set_attention(self, is_on: bool) -> None:
        self._wiring.set(self.spec.attention, is_on)
