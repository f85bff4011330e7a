"""An index table. It keeps apart from the robot, and carries the ledger's parts round with it.

A turn counts if its switch was seen to go off and come on again, no sooner than the table could
have. After any other, the nests' sensors decide where it stands, and if they cannot, a person.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from cellctl.checks import Check, blaming, on
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.control.packml import State
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.equipment.machine.machine import MachineUnit
from cellctl.engine.equipment.nest import NestUnit
from cellctl.engine.equipment.robot.robot import Robot
from cellctl.engine.equipment.switchboard import Switchboard
from cellctl.engine.equipment.unit import Need, Obstacle, Question, Unit
from cellctl.engine.tasks import writing
from cellctl.engine.tasks.task import Task, Work
from cellctl.model.checks.verdicts import Cause, Verdict, observed
from cellctl.model.commands import Declaration, SetOutput, TableTurned
from cellctl.model.equipment import Indexer, Pose
from cellctl.model.errors import RefusedError
from cellctl.model.faults import Finding
from cellctl.model.kept import indexer_key
from cellctl.model.signals import Value
from cellctl.model.status import Answer
from cellctl.model.steps.start import CycleStart

STEADY_MS = 100  # for which its switch must be on, besides the debounce of its nests


class Stage(StrEnum):
    STILL = "still"
    ASKED = "asked"  # its output is being pulsed
    TURNING = "turning"
    ARRIVING = "arriving"  # its switch is on again, and not yet steady
    UNSURE = "unsure"  # nobody knows whether it has turned


@dataclass
class _State:
    stage: str = Stage.STILL
    since_us: int = 0
    has_turned: bool = False  # when it last came to rest


class IndexerUnit(Unit[_State]):
    kind = "indexer"
    dry_refusal = "A dry cycle cannot carry imaginary parts round a table"
    hears = (TableTurned,)

    def __init__(
        self,
        plane: Backplane,
        spec: Indexer,
        ledger: Ledger,
        robot: Robot[Any],
        nests: Sequence[NestUnit],
        machines: Sequence[MachineUnit],
        switchboard: Switchboard,
    ) -> None:
        """`nests` are its own and its riders, and `machines` those that work on its parts."""
        super().__init__(plane, spec.name, spec.label, _State())
        self.spec = spec
        self._ledger = ledger
        self._robot = robot
        self._nests = {nest.name: nest for nest in nests}
        self._machines = machines
        self._switchboard = switchboard
        self._inside = spec.inside
        self._in_position = blaming(
            on(spec.in_position), Cause("table_not_in_position", spec.label)
        )
        signals = (plane.map.signals[name] for nest in nests for name in nest.sensors)
        self._steady_us = 1000 * (STEADY_MS + max((s.debounce_ms for s in signals), default=0))

    @property
    def _stage(self) -> str:
        return self._state.stage

    def beliefs(self) -> str:
        return self._stage

    def status(self) -> dict[str, Any]:
        return {"stage": str(self._stage), "in_position": self._image.value(self.spec.in_position)}

    def restore(self, start: CycleStart) -> None:
        super().restore(start)
        self._ledger.set_moving(self._nests.keys(), is_moving=self._stage != Stage.STILL)

    def on_boot(self) -> None:
        if self._plane.kept.get(indexer_key(self.name)):
            self._enter(Stage.UNSURE)

    def distrust(self, why: str) -> None:
        self._enter(Stage.UNSURE)

    def _enter(self, stage: Stage, *, has_turned: bool = False) -> None:
        is_moving = stage is not Stage.STILL
        self._become(_State(stage, self._plane.agenda.now_us, has_turned))
        self._ledger.set_moving(self._nests.keys(), is_moving=is_moving)
        self._plane.kept.put(indexer_key(self.name), is_moving, f"it is {stage}")

    def _come_to_rest(self, reason: str, *, has_turned: bool) -> None:
        if has_turned:
            self._ledger.carry(self.name, self.spec.onward, reason)
        self._enter(Stage.STILL, has_turned=has_turned)
        self._plane.agenda.wake_at(self._plane.agenda.now_us)  # for the audit of its parts

    # What it does, whatever the cell does

    def audit(self) -> None:
        level, stage = self._image.value(self.spec.in_position), self._stage
        if stage == Stage.STILL:
            if level is False and not self._plane.mode.shadowing:
                self._doubt("ON, as no turn was asked for")
        elif stage == Stage.ASKED:
            self._follow_the_pulse(level)
        elif stage == Stage.TURNING:
            self._follow_the_turn(level)
        elif stage == Stage.ARRIVING and not level:
            self._doubt("steadily ON")
        elif self._is_steady():
            if stage == Stage.ARRIVING:
                self._come_to_rest(f"the {self.label} was seen to turn", has_turned=True)
            elif len(borne_out := self._borne_out()) == 1:
                self._come_to_rest("its sensors show that it has turned", has_turned=borne_out[0])

    def _follow_the_pulse(self, level: object) -> None:
        plane = self._plane
        pulsed_us = max(self._state.since_us, plane.packml.resumed_us)  # a hold keeps it back
        limit_us = pulsed_us + 1000 * (self.spec.pulse_ms + plane.map.ensure_ms)
        if level is False:
            self._enter(Stage.TURNING)
        elif level is None or (
            plane.packml.state is not State.HELD and plane.agenda.has_come(limit_us)
        ):
            self._doubt("OFF as it turns")

    def _follow_the_turn(self, level: object) -> None:
        agenda, spec, since_us = self._plane.agenda, self.spec, self._state.since_us
        if level and agenda.now_us >= since_us + 1000 * spec.shortest_ms:
            self._enter(Stage.ARRIVING)
            self._is_steady()
        elif level:
            self._doubt(f"OFF for {spec.shortest_ms} ms or more")
        elif level is None or agenda.has_come(since_us + 1000 * spec.travel_ms):
            self._doubt(f"ON within {spec.travel_ms} ms")

    def _doubt(self, expected: str) -> None:
        self._enter(Stage.UNSURE)
        self._is_steady()
        sample = self._image.sample(self.spec.in_position)
        if self._plane.packml.running and sample.signal.device not in self._image.stale:
            finding = Finding(sample.signal.name, sample.signal.source, expected, observed(sample))
            cause = Cause("table_unproved", self.label)
            self._plane.alarms.raise_fault(cause, [finding], release=self._in_position)

    def _is_steady(self) -> bool:
        """Tell whether it has stood in position for a while. If not, ask for a step when it has."""
        image, name = self._image, self.spec.in_position
        steady_us = (image.changed_us(name) or 0) + self._steady_us
        return bool(image.value(name)) and all(
            [image.is_read_after(device, steady_us) for device in self._plane.map.scanned]  # noqa: C419 (ask all)
        )

    def _borne_out(self) -> list[bool]:
        """Return those of False, for no turn, and True, for one, that every sensor agrees with."""
        onward = self.spec.onward
        full = {name for name in onward if self._ledger.at(name)}
        if not full or not self._ledger.in_flux.isdisjoint(self._nests):
            return [False]  # it makes no difference, or it cannot have turned under the robot

        def shows(names: Set[str]) -> bool:
            nests = (self._nests[name] for name in onward)
            proofs = (nest.occupied if nest.name in names else nest.vacant() for nest in nests)
            return all(map(self._image.truly_proves, proofs))

        patterns = {False: full, True: {onward[name] for name in full}}
        return [has_turned for has_turned, names in patterns.items() if shows(names)]

    # What people say

    def question(self) -> Question | None:
        if self._stage != Stage.UNSURE or not self._image.passes(self._in_position):
            return None
        answers = [
            Answer(
                f"The {self.label} {text}", TableTurned.name, {"place": self.name, "turned": is_so}
            )
            for is_so, text in ((True, "has turned by one position"), (False, "has not turned"))
        ]
        text = f"The {self.label} may have turned, and its sensors cannot tell"
        return Question(self.spec.nests[0].name, text, answers)

    def declaration_refusal(self, command: Declaration) -> str | None:
        if self._stage != Stage.UNSURE:
            return f"The {self.label} is in no doubt"
        return None if self.question() else f"Get the {self.label} into position first"

    def declare(self, command: Declaration, user: str) -> None:
        self._come_to_rest(f"{user} said that it had turned", has_turned=command.args["turned"])

    def to_start(self, offers: Sequence[Answer]) -> Iterator[Need]:
        yield self._in_position
        if self._stage not in (Stage.STILL, Stage.UNSURE):
            yield Obstacle(f"The {self.label} may still be turning", passing=True)

    def to_resume(self) -> Iterator[Need]:
        if self._stage == Stage.UNSURE:
            yield self._in_position
            yield Obstacle(f"Say whether the {self.label} has turned", not self._is_steady())

    # The robot's visits

    def access(self, poses: Set[Pose]) -> list[Check]:
        return [] if self._inside.isdisjoint(poses) else [self._in_position]

    def to_travel(self, origins: Set[Pose], target: Pose) -> list[Check]:
        is_entering = target in self._inside and self._inside.isdisjoint(origins)
        return [self._is_at_rest()] if is_entering else []

    def _is_at_rest(self) -> Check:
        cause = Cause("table_not_in_position", self.label)
        return Check(
            f"the {self.label} at rest",
            (),
            lambda _: Verdict(self._stage == Stage.STILL, (), cause),
        )

    async def before_travel(self, task: Task, origins: Set[Pose], target: Pose) -> None:
        if not self._inside.isdisjoint({*origins, target}):
            self.claim(task)

    # What a program or a person may ask

    def manual_actions(self) -> Iterator[tuple[str, SetOutput]]:
        yield f"Turn the {self.label}", SetOutput(output=self.spec.index, value=True)

    def proofs_to_set(self, name: str, value: Value) -> list[Check]:
        """Return what the sensors must show first, or raise if no reading would do."""
        if not value:
            return []
        if self._robot.may_be_at(self._inside):
            raise RefusedError(f"the robot is not clear of the {self.label}, so it may not turn")
        for part in filter(None, (nest.part for nest in self._nests.values())):
            if part.toward or part.owner not in self.spec.onward:
                raise RefusedError(f"part {part.id} is not settled on the {self.label}")
        return [
            self._in_position,
            *(machine.is_still for machine in self._machines),
            *(nest.agreement() for nest in self._nests.values()),
            *self._switchboard.proofs_to_set(name, value),
        ]

    async def set_output(self, task: Task, name: str, value: Value) -> None:
        writing.to_raw(self._plane.map.signals[name], value)
        if value:
            await self.turn(task)

    async def pulse(self, task: Task, name: str, width_us: int, first: Work) -> None:
        await self.turn(task)

    async def turn(self, task: Task) -> None:
        """Return when it has turned. If it is found not to have, Resume tries again."""
        self.claim(task)
        for machine in self._machines:
            machine.claim(task)
        while True:
            signal = await writing.prepare_pulse(task, self.spec.index)
            await task.ensure_all([self._is_at_rest()])
            await task.ensure_all(proofs := self.proofs_to_set(signal.name, True))
            self._plane.kept.put(indexer_key(self.name), True, "a turn is about to be asked for")
            await task.until_logged()
            await task.ensure_all([self._is_at_rest(), *proofs])
            self._enter(Stage.ASKED)
            await writing.pulse(task, signal, self.spec.pulse_ms * 1000, proofs)
            while self._stage != Stage.STILL:
                await task.pause(f"the {self.label} to turn")
            if self._state.has_turned:
                return await task.ensure_all([nest.agreement() for nest in self._nests.values()])

    def on_stop(self) -> None:
        if self._stage == Stage.STILL and self._plane.kept.get(indexer_key(self.name)):
            self._enter(Stage.STILL)  # the turn was never asked for
