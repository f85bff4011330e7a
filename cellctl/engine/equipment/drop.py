"""A belt or a bin. A part is gone as the jaws let go of it, so only their sensors prove that."""

from typing import Any, NoReturn

from cellctl.checks import Check, blaming, off
from cellctl.engine.equipment.nest import NestUnit
from cellctl.engine.equipment.robot.stance import Move
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause
from cellctl.model.errors import ProgramError
from cellctl.model.parts.part import Part


class DropUnit(NestUnit):
    def status(self) -> dict[str, Any]:
        return {"full": self._image.value(self.spec.full)} if self.spec.full else {}

    async def guards_to_load(self, task: Task, part: Part, move: Move) -> list[Check]:
        # It is not watched on the way down, where it may see the part that is in the jaws.
        if self.spec.full:
            await task.ensure(blaming(off(self.spec.full), Cause("no_room", self.label)))
        return await super().guards_to_load(task, part, move)

    async def part_to_give(self, task: Task) -> NoReturn:
        raise ProgramError(f"the {self.label} is a {self.spec.holds}, so nothing is picked there")

    def audit(self) -> None:
        if (part := self.part) and not part.uncertain:
            self._ledger.deliver(part)

    def after_handover(self) -> None:
        self.audit()
