"""What a new run of the service has to put right, or to ask, because of how the last one ended."""

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.questions import Questions
from cellctl.engine.custody.records import Records
from cellctl.engine.equipment.units import Equipment
from cellctl.engine.handling.transfers import Transfers
from cellctl.model.cellmap import CellMap
from cellctl.model.checks.verdicts import Cause
from cellctl.model.faults import Finding
from cellctl.model.parts.condition import Condition
from cellctl.model.signals import show
from cellctl.model.steps.events import Kind, Restored
from cellctl.model.steps.start import CycleStart, OpenFault


def first_start(cellmap: CellMap, restored: Restored) -> CycleStart:
    """Return the state of a cell that has read nothing yet, and knows what its journal does."""
    return CycleStart(
        last_event=restored.last_event,
        last_fault=restored.last_fault,
        last_cycle=restored.last_cycle,
        last_part=restored.last_part,
        stale=dict.fromkeys(cellmap.scanned, "not read yet"),
        parts=list(restored.parts),
        memory=restored.memory,
        kept=restored.kept,
        guards=restored.guards,
        # A cause that is still there is raised anew.
        faults=[OpenFault(fault, True, user) for fault, user in restored.faults],
    )


class Startup:
    def __init__(
        self,
        plane: Backplane,
        equipment: Equipment,
        transfers: Transfers,
        questions: Questions,
        records: Records,
        restored: Restored,
    ) -> None:
        self._plane = plane
        self._equipment = equipment
        self._transfers = transfers
        self._questions = questions
        self._records = records
        self._restored: Restored | None = restored
        outputs = (s for s in plane.map.signals.values() if s.is_output and s.on_stop is not None)
        self._unchecked = dict.fromkeys(signal.device for signal in outputs)

    def take_over(self) -> None:
        """Do this once, before the first readings."""
        plane, restored, self._restored = self._plane, self._restored, None
        if restored is None:
            return
        if restored.unfinished_cycle is not None:
            plane.agenda.emit(
                Kind.CYCLE_ENDED, cycle=restored.unfinished_cycle, outcome="interrupted"
            )
        plane.agenda.emit(Kind.STATE, state=str(plane.packml.state))
        for fault, comments in restored.comments.items():
            plane.alarms.comment(fault, *comments)
        now_us = plane.agenda.now_us
        plane.alarms.shelf.restore(
            [s._replace(until_us=now_us + s.until_us) for s in restored.shelved]
        )
        self._transfers.abandon((), "the service ended during the handover")
        if restored.may_be_old and (restored.parts or restored.memory or restored.kept):
            plane.alarms.raise_fault(Cause("journal_restored", ""))
            self._questions.ask("the journal may be a restored copy")
        self._questions.ask("its place has other sensors in this map", restored.rewired)
        sound = {part.id for part in restored.parts if part.condition is not Condition.SUSPECT}
        self._records.report(each for each in restored.duplicates if each.part in sound)
        for unit in self._equipment.units:
            unit.on_boot()
            if restored.may_be_old or unit.name in restored.rewired:
                unit.distrust("what cellctl knew of it may be out of date")

    def finish_the_stop(self) -> bool:
        """Give outputs the `on_stop` levels that a kill kept from them. Say if all have them."""
        plane = self._plane
        if plane.mode.shadowing:
            return True
        for device in list(self._unchecked):
            if device not in plane.image.stale and not plane.permit.is_barred(device):
                del self._unchecked[device]
                self._make_safe(device)
        return not self._unchecked and not plane.outputs.pending

    def _make_safe(self, device: str) -> None:
        plane = self._plane
        findings = [
            Finding(signal.name, signal.source, show(signal.on_stop), show(value))
            for signal in plane.outputs.make_safe(device)
            # The robot's own watchdog has dealt with its part, and reports that.
            if signal.name in plane.map.free_outputs and signal.read_back
            if (value := plane.image.value(signal.name)) is not None
        ]
        if findings:
            plane.alarms.raise_fault(Cause("stop_unfinished", device), findings)
