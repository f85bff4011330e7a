"""What nests and grippers share: each is one slot, which jaws may close on."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_
from typing import Any, NoReturn, TypeVar

from cellctl.checks import Check, holding, is_open
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.slot import Slot
from cellctl.engine.equipment.jaws import JawsUnit
from cellctl.engine.equipment.robot.robot import Robot
from cellctl.engine.equipment.unit import Unit
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause
from cellctl.model.commands import OpenJaws, Recovery
from cellctl.model.equipment import Jaws, Place
from cellctl.model.faults import Finding
from cellctl.model.parts.part import Part
from cellctl.model.signals import Value
from cellctl.model.status import Answer, PlaceStatus

_State = TypeVar("_State")
_UNJAMMING = "Switch the valve of the jammed {} back to open"


class Holder(Unit[_State], Slot):
    spec: Place

    def __init__(
        self,
        plane: Backplane,
        spec: Place,
        state: _State,
        ledger: Ledger,
        robot: Robot[Any],
        jaws: JawsUnit | None,
    ) -> None:
        super().__init__(plane, spec.name, spec.label, state)
        self._ledger = ledger
        self._robot = robot
        self.jaws = jaws
        self.sharers: Sequence[Holder[Any]] = (self,)  # those whose jaws open with its own

    @property
    def slots(self) -> Sequence[Slot]:
        return (self,)

    def describe(self, part: Part | None) -> PlaceStatus:
        sensed = self._image.judge(self.occupied)
        return PlaceStatus(
            name=self.name,
            label=self.label,
            kind=self.kind,
            part=part,
            problem=None,
            answers=[],
            sensed=sensed.answer if sensed.evidence else None,
            jaws=self.jaws.describe() if self.jaws else None,
        )

    def as_if_occupied(self) -> dict[str, Value]:
        """For a dry cycle, return what its sensors would show of a part."""
        return self.jaws.as_if_holding() if self.jaws else {}

    def jaws_in_reach(self) -> list[Jaws]:
        """Return the jaws that a hand would meet here."""
        return [self.jaws.spec] if self.jaws else []

    async def conflict(self, task: Task, expected: str, observed: str) -> NoReturn:
        finding = Finding("", f"the ledger for {self.name}", expected, observed)
        await task.give_up(Cause("custody_conflict", self.label), [finding])

    async def require_no_part(self, task: Task) -> None:
        if part := self.part:
            await self.conflict(task, "empty", f"holding part {part.id}")

    async def part_to_give(self, task: Task) -> Part:
        """Return its part, which its sensors have just shown."""
        return self.part or await self.conflict(task, "a part", "empty")

    def recoveries(self) -> Iterator[Answer]:
        jaws = self.jaws
        if jaws and jaws.valve_is_shut and not self._robot.works_the_jaws:
            held, others = self._plane.packml.started, set(self.sharers) - {self}
            if any(other.part or not self._image.proves(other.proof_to_open()) for other in others):
                return
            if label := self._unjamming(jaws) if held else self._opening(jaws):
                yield Answer(label, OpenJaws.name, {"place": self.name})

    def _unjamming(self, jaws: JawsUnit) -> str | None:
        """Offer a way on from a trap that only a hand in the jaws could otherwise release."""
        is_blamed = not self._plane.alarms.blamed().isdisjoint(jaws.spec.sensors)
        is_jammed = is_blamed and self._image.proves(jaws.jammed())
        return _UNJAMMING.format(jaws.label) if is_jammed else None

    def _opening(self, jaws: JawsUnit) -> str | None:
        proves = self._image.proves
        if proves(is_open(jaws.spec)) or not proves(self.proof_to_open()):
            return None
        if proves(jaws.jammed()):
            return _UNJAMMING.format(jaws.label)
        if proves(self.vacant()):
            is_claimed = self.part or self.name in self._ledger.in_flux
            return None if is_claimed else f"Open the empty {jaws.label}"
        # With a sure grip, Carry on is the way out. This is for one that is in doubt.
        if (nest := self._robot.stance_for(self.spec).nest) is None or proves(holding(jaws.spec)):
            return None
        return f"Open the {jaws.label}: the {nest.label} holds the part"

    def proof_to_open(self) -> Check:
        """Return the proof that nothing can fall: they are empty or jammed, or a clamp has it."""
        jaws = self.jaws
        assert jaws is not None
        if self._image.proves(jammed := jaws.jammed()):
            return jammed
        stance = self._robot.stance_for(self.spec)
        if (nest := stance.down_in) and nest.clamp and stance.gripper == jaws.spec:
            return holding(nest.clamp) | self.vacant()
        return self.vacant()

    async def recover(self, task: Task, command: Recovery) -> None:
        assert self.jaws is not None  # or it would have offered nothing
        await self.jaws.open(task, reduce(and_, (each.proof_to_open() for each in self.sharers)))
