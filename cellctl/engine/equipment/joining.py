"""The place at which a component is put onto the part in another nest, and the two become one.

Its prox, if it has one, goes on seeing the component for as long as that assembly lies there.
"""

from collections.abc import Set

from cellctl.checks import Check, equals, part_seated
from cellctl.engine.custody.slot import UNSENSED
from cellctl.engine.equipment.nest import NestUnit
from cellctl.engine.equipment.robot.stance import Move
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause
from cellctl.model.equipment import Nest, Pose
from cellctl.model.faults import Finding
from cellctl.model.parts.condition import Condition
from cellctl.model.parts.part import Part


class JoiningUnit(NestUnit):
    dry_refusal = "A dry cycle cannot join imaginary parts"

    @property
    def _under(self) -> Nest:
        return self._plane.map.nests[str(self.spec.joins)]

    @property
    def _base(self) -> Part | None:
        return self._ledger.at(str(self.spec.joins))

    @property
    def _is_covered(self) -> bool:
        return (base := self._base) is not None and self.spec.operation in base.operations

    def agreement(self) -> Check:
        if self.part:
            return self.seated
        base = self._base
        if self.spec.joins in self._ledger.in_flux or (base and base.uncertain):
            return UNSENSED  # it follows whatever becomes of that part
        return self.seated if self._is_covered else self.vacant()

    def agreement_after_a_hold(self) -> Check | None:
        is_lowered = self._robot.has_lowered_a_part_into(self._under)
        return None if is_lowered else super().agreement_after_a_hold()

    def can_have_a_part(self) -> bool:
        """A component needs a part under it, and the prox sees one that is joined already."""
        return (base := self._base) is not None and not (base.uncertain or self._is_covered)

    def access(self, poses: Set[Pose]) -> list[Check]:
        """Whatever guards the nest under it guards it too."""
        is_here = not poses.isdisjoint(self.spec.poses)
        under = [equals(name, value) for name, value in self._under.access if is_here]
        return [*super().access(poses), *under]

    async def guards_to_load(self, task: Task, part: Part, move: Move) -> list[Check]:
        return [*await super().guards_to_load(task, part, move), part_seated(self._under)]

    async def require_acceptable(self, task: Task, part: Part) -> None:
        await super().require_acceptable(task, part)
        if (base := self._base) is None:
            await self.conflict(task, f"a part in the {self._under.label}", "none")
        if self._is_covered or base.condition is Condition.SUSPECT:
            found = f"through {self.spec.operation} already" if self._is_covered else "suspect"
            finding = Finding("", f"part {base.id}", f"waiting for {self.spec.operation}", found)
            await task.give_up(Cause("wrong_part", self.label), [finding])

    def audit(self) -> None:
        part, base = self.part, self._base
        if part is None or part.uncertain or part.toward or self.is_moving:
            return
        if base is None or self._is_covered:  # or it would be joined to the next one unseen
            self._ledger.doubt(part, "the part that it was to be joined to has gone", ())
        elif not (base.uncertain or base.toward):
            self._ledger.join(part, base, self.spec.operation)

    def after_handover(self) -> None:
        self.audit()
