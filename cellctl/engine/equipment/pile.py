"""A pile, which has many parts and no prox.

The ledger has only the one part that is being handed over there.
"""

from cellctl.engine.equipment.nest import NestUnit
from cellctl.engine.tasks.task import Task
from cellctl.model.parts.part import Part


class PileUnit(NestUnit):
    dry_refusal = "A dry cycle cannot show a camera imaginary parts"

    async def part_to_give(self, task: Task) -> Part:
        return self.part or await self._draw(task)

    async def _draw(self, task: Task) -> Part:
        """Enter the part that is about to be picked."""
        part = self._ledger.admit(self.name, "chosen")
        self._state.drawn = part.id
        return part

    def audit(self) -> None:
        part = self.part
        if part and not part.uncertain and self.name not in self._ledger.in_flux:
            self._absorb(part)

    def after_handover(self) -> None:
        self.audit()

    def _absorb(self, part: Part) -> None:
        """Let a part that is proved to be here become one of many."""
        if part.id == self._state.drawn:
            self._ledger.confirm(part, None, "put back")
        else:
            self._ledger.deliver(part)
