"""Commands about a fault. None of them moves anything or releases a trap."""

from cellctl.engine.commands.conditions import Conditions
from cellctl.engine.commands.handler import Handler
from cellctl.engine.control.alarms import UNRECORDED
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.control.control import Control
from cellctl.model.commands import AboutFault, Acknowledge, AddComment, Shelve, Unshelve
from cellctl.model.faults import Comment
from cellctl.model.steps.events import Kind
from cellctl.model.steps.start import Shelving


class AboutFaults(Handler[AboutFault]):
    has_own_event = True

    def __init__(self, plane: Backplane, control: Control) -> None:
        super().__init__(plane, control)
        self._alarms = plane.alarms
        self._acknowledging: set[int] = set()  # faults whose acknowledgement is not yet on disk

    def refusal(self, command: AboutFault, conditions: Conditions) -> str | None:
        if isinstance(command, Unshelve):
            return None if self._shelving(command) else f"Fault {command.fault} is not shelved"
        if isinstance(command, AddComment):
            if not 1 <= command.fault <= self._alarms.last_id:
                return f"There is no fault {command.fault}"
            if not command.comment.strip():
                return "The comment is empty"
        elif self._alarms.get(command.fault) is None:
            return f"Fault {command.fault} is not open"
        is_lost = self._alarms.journal_has_failed and self.waits_for_the_disk(command)
        return UNRECORDED if is_lost else None

    def waits_for_the_disk(self, command: AboutFault) -> bool:
        alarm = self._alarms.get(command.fault)
        return not (isinstance(command, Acknowledge) and alarm and alarm.acknowledged)

    def perform(self, command: AboutFault, user: str) -> None:
        alarms, fault, comment = self._alarms, command.fault, command.args.get("comment", "")
        if isinstance(command, Acknowledge):
            if fault in self._acknowledging or not self.waits_for_the_disk(command):
                return
            self._acknowledging.add(fault)
            self._plane.agenda.emit(
                Kind.FAULT_ACKNOWLEDGED, fault=fault, user=user, comment=comment
            )
        elif isinstance(command, AddComment):
            self._plane.agenda.emit(Kind.FAULT_COMMENTED, fault=fault, user=user, comment=comment)
        elif isinstance(command, Shelve) and (alarm := alarms.get(fault)):
            alarms.shelf.add(alarm.fault, user, comment, command.minutes)
        elif entry := self._shelving(command):
            alarms.shelf.remove(entry, user)
        if comment and alarms.get(fault):
            alarms.comment(fault, Comment(user, comment))

    def on_disk(self, command: AboutFault, user: str) -> None:
        if isinstance(command, Acknowledge):
            self._acknowledging.discard(command.fault)
            if alarm := self._alarms.get(command.fault):
                self._alarms.acknowledge(alarm, user)

    def _shelving(self, command: AboutFault) -> Shelving | None:
        """Find a shelving by the fault that was shelved, or by a later one that it covers."""
        alarm = self._alarms.get(command.fault)
        alike = (alarm.fault.code, alarm.fault.message) if alarm else None
        entries = self._alarms.shelf
        return next(
            (e for e in entries if e.fault == command.fault or (e.code, e.message) == alike), None
        )
