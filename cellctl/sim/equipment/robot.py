"""The robot's side of the job handshake, as docs/robot.md specifies it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Heartbeat, Pose, Robot
from cellctl.model.robot import handshake
from cellctl.model.robot.handshake import Job, Register, Result, Status
from cellctl.model.settings.simulation import FailureKind
from cellctl.sim.equipment.bulk import Offset
from cellctl.sim.equipment.mechanics import Mechanics
from cellctl.sim.equipment.things import Position
from cellctl.sim.equipment.uop import SimUop
from cellctl.sim.signals.wiring import Wiring
from cellctl.sim.timeline import Timeline, Timer

DISPATCH_MS = 8  # one scan of the robot's own logic
_JOBS = frozenset(Job)


@dataclass
class _Leg:
    left_us: int
    at_end: Callable[[], None]


@dataclass
class _Motion:
    legs: list[_Leg]
    target: Pose
    whole_us: int
    timer: Timer | None = None  # None while the motion is paused


class SimRobot:
    def __init__(
        self,
        cellmap: CellMap,
        robot: Robot,
        heartbeat: Heartbeat,
        timeline: Timeline,
        wiring: Wiring,
        mechanics: Mechanics,
    ) -> None:
        self._map = cellmap
        self._timeline = timeline
        self._wiring = wiring
        self._mechanics = mechanics
        picks = {pick for nest in cellmap.nests.values() for pick in nest.picks}
        clear = [pose for pose in robot.poses.values() if pose not in picks]
        self.home = robot.poses.get("home") or next(iter(clear), None)
        self.at = self.home
        self._start = {self.home.name: 1.0} if self.home else {}  # whereabouts as the job began
        self._left = 0  # the number of the pose that it last set off from
        self.ailments: set[FailureKind] = set()
        self._uop = SimUop(cellmap.uop, wiring, self.scan, self._reset)
        self.visited: deque[str] = deque(maxlen=1000)
        self._motion: _Motion | None = None
        self._jogged = False
        self._lost_heartbeat = True
        self._timeout_us = heartbeat.timeout_ms * 1000
        self._beat_us: int | None = None
        own = [name for name in heartbeat.outputs if cellmap.signals[name].device == robot.device]
        wiring.on((own or heartbeat.outputs)[0], self._on_beat)
        wiring.on(Register.RUN, lambda _: self.scan())
        wiring.on(Register.NUMBER, lambda _: timeline.after(DISPATCH_MS, self.scan))
        wiring.set(Register.VERSION, handshake.VERSION)
        self.scan()

    @property
    def moving(self) -> bool:
        return self._motion is not None and self._motion.timer is not None

    @property
    def held(self) -> bool:
        return not self._wiring.get(Register.RUN)

    @property
    def whereabouts(self) -> dict[str, float]:
        """Every move follows a smoothstep, which is what the grip's margin assumes of a lift."""
        if self.at or (motion := self._motion) is None:
            return {self.at.name: 1.0} if self.at else dict(self._start)
        left_us = sum(leg.left_us for leg in motion.legs)
        if motion.timer:
            left_us += motion.timer.due_us - self._timeline.now_us - motion.legs[0].left_us
        u = max(0, 1 - left_us / max(1, motion.whole_us))
        come = 3 * u**2 - 2 * u**3
        shares = {name: share * (1 - come) for name, share in self._start.items()}
        shares[motion.target.name] = shares.get(motion.target.name, 0) + come
        return shares

    def jog_home(self) -> None:
        lanes = self._mechanics.lanes()
        if any(nest.clamp and nest.clamp.position is not Position.OPEN for nest, _ in lanes):
            # Somebody at the pendant opens the gripper rather than pull at a clamped part.
            for nest, cup in lanes:
                cup.part = None if cup.part == nest.part else cup.part
            for _, cup in lanes:
                self._wiring.set(cup.spec.close, cup.part is not None)
                self._wiring.set(cup.spec.open, cup.part is None)
        self._mechanics.lift_out()
        self._mechanics.bound_for = self._mechanics.standing_at = self.home
        self._mechanics.run_flows()
        self.at, self._jogged = self.home, True
        self.scan()

    def adopt_pose(self) -> Pose | None:
        """Stand where the registers say. A job that is under way begins again from its start."""
        get = self._wiring.number
        self.at = self._map.poses_by_number.get(abs(get(Register.AT)))
        if get(Register.RESULT) // 10 != get(Register.NUMBER) and not self.held:
            self._wiring.preset({Register.ECHO: 0})
        self._mechanics.offset = self._offset()
        self._lost_heartbeat, self._beat_us = False, self._timeline.now_us
        self._uop.assume_started()
        self._watch()
        return self.at

    def _reset(self) -> None:
        self.ailments.discard(FailureKind.ROBOT_FAULT)
        self.scan()

    def _on_beat(self, _value: object) -> None:
        watching, self._beat_us = self._beat_us is not None, self._timeline.now_us
        if not watching:
            self._watch()
            self.scan()

    def _watch(self) -> None:
        assert self._beat_us is not None
        if self._timeline.now_us < self._beat_us + self._timeout_us:
            self._timeline.at(self._beat_us + self._timeout_us, self._watch)
        else:
            self._beat_us, self._lost_heartbeat = None, True
            self.scan()

    def scan(self) -> None:
        if self.held and self._beat_us is not None:
            self._lost_heartbeat = False
        self._jogged &= self.held
        status = self._status()
        ready = status is Status.READY and FailureKind.ROBOT_SILENT not in self.ailments
        pendant_on = FailureKind.PENDANT_ON in self.ailments
        if self._uop.runs(ready=ready, faulted=status is Status.FAULTED, pendant_on=pendant_on):
            self._take_job()
            self._go()
        else:
            self._pause()
        self._wiring.set(Register.STATUS, int(status))
        self._wiring.set(Register.AT, self.at.number if self.at else -self._left)

    def _status(self) -> Status:
        if FailureKind.ROBOT_FAULT in self.ailments:
            return Status.FAULTED
        if self._lost_heartbeat:
            return Status.NO_HEARTBEAT
        if self.held:
            return Status.JOGGED if self._jogged else Status.HELD
        return Status.READY

    def _take_job(self) -> None:
        get = self._wiring.number
        number = int(get(Register.NUMBER))
        if number in (0, get(Register.ECHO)):
            return
        self._pause()
        self._start, self._motion = self.whereabouts, None
        self._wiring.set(Register.ECHO, number)
        target, speed_pct = self._map.poses_by_number.get(get(Register.POSE)), get(Register.SPEED)
        if target is None or get(Register.JOB) not in _JOBS or not 1 <= speed_pct <= 100:
            self._wiring.set(Register.RESULT, number * 10 + Result.REFUSED)
            return
        straight = get(Register.JOB) == Job.MOVE_STRAIGHT
        mechanics, tool = self._mechanics, int(get(Register.TOOL))
        lift = mechanics.lift_of(target) if straight else None
        usual_ms = self._map.sim.straight_ms if straight else self._map.sim.move_ms
        whole_us = self._timeline.duration_us((lift.ms if lift else usual_ms) * 100 / speed_pct)
        mechanics.offset = self._offset()
        mechanics.set_off(self.at, target, tool, straight=straight)
        marks: list[tuple[float, Callable[[], None]]] = [
            (0.25, partial(mechanics.under_way, target))
        ]
        if lift and (share := mechanics.slips_at(lift.at(speed_pct))) is not None:
            marks.append((share, mechanics.slip))
            marks.sort(key=lambda mark: mark[0])
        marks.append((1, partial(self._arrive, number, target)))
        legs, start = [], 0.0
        for end, action in marks:
            legs.append(_Leg(round((end - start) * whole_us), action))
            start = end
        self._motion = _Motion(legs, target, whole_us)

    def _offset(self) -> Offset:
        get = self._wiring.number
        x_mm, y_mm, z_mm = get(Register.X) / 10, get(Register.Y) / 10, get(Register.Z) / 10
        return Offset(x_mm, y_mm, z_mm, get(Register.ANGLE) / 100)

    def _go(self) -> None:
        if (motion := self._motion) and motion.timer is None:
            self._left, self.at = self.at.number if self.at else self._left, None
            due_us = self._timeline.now_us + motion.legs[0].left_us
            motion.timer = self._timeline.at(due_us, lambda: self._end_leg(motion))

    def _pause(self) -> None:
        if (motion := self._motion) and motion.timer:
            motion.legs[0].left_us = motion.timer.due_us - self._timeline.now_us
            motion.timer.cancel()
            motion.timer = None

    def _end_leg(self, motion: _Motion) -> None:
        motion.timer = None
        motion.legs.pop(0).at_end()
        self.scan()

    def _arrive(self, number: int, target: Pose) -> None:
        self._motion, self.at = None, target
        self.visited.append(target.name)
        self._mechanics.arrive(target)
        self._wiring.set(Register.RESULT, number * 10 + Result.DONE)
