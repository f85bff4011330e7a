"""A flip or regrip stand, which is loaded from one side and unloaded from the other.

Since a part cannot come out the way that it went in, it has had the stand's operation as soon as
it lies there. So no stop leaves any doubt about which way round it is.
"""

from cellctl.engine.equipment.nest import NestUnit
from cellctl.engine.equipment.robot.stance import Move
from cellctl.engine.tasks.task import Task
from cellctl.model.equipment import Pose
from cellctl.model.errors import ProgramError
from cellctl.model.parts.condition import Condition
from cellctl.model.parts.part import Part


class RegripUnit(NestUnit):
    def require_the_way(self, move: Move, *, with_a_part: bool) -> None:
        self._require_the_side(move.pose, with_a_part=with_a_part)

    def _require_the_side(self, pose: Pose, *, with_a_part: bool) -> None:
        side = self.spec if with_a_part else self.spec.for_unloading()
        if pose != side.pick:
            verb = "loaded" if with_a_part else "unloaded"
            raise ProgramError(f"the {self.label} is {verb} by {side.pick.name}")

    async def part_to_give(self, task: Task) -> Part:
        if (at := self._robot.at) and at in self.spec.picks:
            self._require_the_side(at, with_a_part=False)
        return await super().part_to_give(task)

    def audit(self) -> None:
        part, operation = self.part, self.spec.operation
        if part is None or part.uncertain or part.toward or operation in part.operations:
            return
        if self.spec.takes(part):
            self._ledger.note_regrip(part, operation)
        elif part.condition is not Condition.SUSPECT:  # somebody has put it there out of turn
            self._ledger.mark(part, Condition.SUSPECT)

    def after_handover(self) -> None:
        self.audit()
