"""Parts whose condition may have changed unseen. Start is refused until somebody has said."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.slot import Slot
from cellctl.model.errors import RefusedError
from cellctl.model.parts.condition import Condition
from cellctl.model.parts.part import Part


@dataclass
class Questions:
    _plane: Backplane
    _ledger: Ledger
    _slots: Mapping[str, Slot]

    def ask(self, why: str, slots: Container[str | None] | None = None) -> None:
        """A feeder's part is as good as the next, and one at an outfeed is past changing."""
        for part in () if self._plane.mode.dry else self._ledger.parts:
            slot = self._slots.get(part.owner or "")
            is_exempt = slot is not None and (slot.parts_arrive or slot.parts_leave)
            if not part.question and not is_exempt and (slots is None or part.owner in slots):
                self._ledger.question(part, why)

    def follow_forces(self) -> None:
        """While a force hides what its sensor says, the program may skip or repeat any work."""
        plane, mode = self._plane, self._plane.mode
        if not (plane.packml.started and mode.runs_the_program) or mode.dry:
            return
        if misread := plane.image.misread(plane.forces.active):
            mode.note_misled(plane.map.signals[misread[0]].label or misread[0])
        if mode.misled_by:
            self.ask(self._forced)

    def mark(self, part: Part, condition: Condition, why: str) -> None:
        """Take the program's word for a part's condition, unless that may rest on a force."""
        machines = self._plane.map.machines.values()
        if condition is Condition.FINISHED and machines:
            had = {*part.operations, part.begun if part.condition is Condition.IN_PROCESS else ""}
            if not any(machine.finishes and machine.operation in had for machine in machines):
                raise RefusedError(
                    f"no machine has finished part {part.id}, so it cannot be marked"
                )
        if self._plane.mode.misled_by and condition in (Condition.IN_PROCESS, Condition.FINISHED):
            self._ledger.question(self._ledger.mark(part, Condition.SUSPECT), self._forced)
        else:
            self._ledger.mark(part, condition, why)

    @property
    def _forced(self) -> str:
        return f"the program ran while {self._plane.mode.misled_by} was forced"
