"""A machine's door. Whether it may move is for the caller to say.

A switch may be stuck, so its level alone proves nothing. The door is proved to be at an end once
that end's switch has been seen to come on, no sooner than the door could have got there.
"""

from dataclasses import dataclass

from cellctl import ensures
from cellctl.checks import Check, blaming, off, on
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.equipment.switchboard import Switchboard
from cellctl.engine.equipment.unit import Unit
from cellctl.engine.tasks.task import Task
from cellctl.ensures import Wording
from cellctl.model.checks.verdicts import Cause, Readings, Verdict
from cellctl.model.equipment import Machine
from cellctl.model.equipment.machines import Door


@dataclass
class _State:
    sent_open: bool | None = None  # the aim of its latest stroke, unless that is in doubt
    due_us: int = 0  # no switch can prove that stroke before this
    is_timed: bool = False  # it began at the other end, so a switch that comes sooner is wrong
    has_arrived: bool = False


class DoorUnit(Unit[_State]):
    kind = "door"

    def __init__(
        self, plane: Backplane, machine: Machine, spec: Door, switchboard: Switchboard
    ) -> None:
        super().__init__(plane, machine.name, machine.label, _State())
        self.spec = spec
        self._switchboard = switchboard
        opened = on(spec.opened)
        shut = on(spec.closed) if spec.closed else off(spec.opened)
        self._switch = {True: opened, False: shut}  # by whether the end is the open one
        self._agree = blaming(~(opened & shut), Cause("door_conflict", self.label))
        if spec.closed:
            opened, shut = opened & off(spec.closed), shut & off(spec.opened)
        self.is_open = blaming(opened, Cause("door_not_open", self.label))
        self.is_shut = blaming(shut, Cause("door_not_shut", self.label))

    def _at(self, is_open: bool) -> Check:
        return self.is_open if is_open else self.is_shut

    def _has_arrived(self, is_open: bool) -> bool:
        return self._state.has_arrived and self._state.sent_open is is_open

    def proofs(self, *, is_open: bool) -> list[Check]:
        """Return the proofs that it is at that end: by its switches now, and by their history."""

        def evaluate(_: Readings) -> Verdict:
            return Verdict(self._has_arrived(is_open), (), Cause("door_unproved", self.label))

        return [
            self._at(is_open),
            Check(f"the door of the {self.label} to be proved", (), evaluate),
        ]

    def beliefs(self) -> tuple[bool | None, bool]:
        return self._state.sent_open, self._state.has_arrived

    def describe(self) -> str:
        for is_open, word in ((True, "open"), (False, "shut")):
            if self._image.passes(self._at(is_open)):
                return word
        if self._state.sent_open is None or self._state.has_arrived:
            return "unknown"
        return "opening" if self._state.sent_open else "shutting"

    @property
    def _due_us(self) -> int:
        """With no switch at the shut end, its time counts from when it was seen to set off."""
        if self._state.sent_open or self.spec.closed:
            return self._state.due_us
        left_us = self._image.changed_us(self.spec.opened) or 0
        return max(self._state.due_us, left_us + self.spec.travel_ms * 1000)

    def audit(self) -> None:
        """Follow a stroke to its end, even through a hold or a stop."""
        state, image = self._state, self._image
        if (aim := state.sent_open) is None:
            return
        if state.has_arrived:
            if image.passes(self._at(not aim)):  # somebody else has moved it
                self._become(_State())
        elif image.passes(self._switch[aim]):
            if self._plane.agenda.has_come(self._due_us):
                if image.passes(self._at(aim)):
                    self._become(_State(aim, has_arrived=True))
            elif state.is_timed:
                self._become(_State())
                expected = f"OFF for {self.spec.shortest_ms} ms after the command"
                found = image.judge(self._switch[aim]).findings
                findings = [each._replace(expected=expected) for each in found]
                self._plane.alarms.raise_fault(Cause("door_early", self.label), findings)

    async def send(self, task: Task, *, is_open: bool, may_go_back: bool) -> None:
        """Return when it is proved to be at that end.

        If it only seems to be there, it proves that by a stroke each way, provided it may go back.
        """
        while True:
            await task.ensure(self._agree, task.acted_us)
            seems_there = self._image.passes(self._switch[is_open])
            if seems_there and (self._has_arrived(is_open) or not may_go_back):
                return await self._work_valve(task, is_open)
            await self._stroke(task, is_open != seems_there)

    async def _stroke(self, task: Task, aim: bool) -> None:
        spec = self.spec
        await task.ensure_all(self._switchboard.proofs_to_set(spec.open, aim))  # before its clock
        is_timed = self._image.passes(self._at(not aim)) and (aim or spec.closed is not None)
        due_us = task.now_us + 1000 * (spec.shortest_ms if is_timed else spec.travel_ms)
        self._state = _State(aim, due_us, is_timed)
        await self._work_valve(task, aim)
        sent_us, travel_us = task.now_us, spec.travel_ms * 1000
        while self._state.sent_open is aim and not self._state.has_arrived:
            if not self._image.passes(self._at(aim)):
                await ensures.require(task, self._at(aim), travel_us, Wording())
            elif self._plane.agenda.has_come(max(sent_us, task.resumed_us) + 3 * travel_us):
                findings = self._image.judge(self._at(aim)).findings  # of a switch that chatters
                await task.fault(Cause("door_not_shut", self.label), findings)
            else:
                await task.pause(f"the door of the {self.label} to have had its time")

    async def _work_valve(self, task: Task, aim: bool) -> None:
        levels = {self.spec.open: aim} | ({self.spec.close: not aim} if self.spec.close else {})
        for name in sorted(levels, key=levels.__getitem__):  # so that two never pull together
            if self._image.value(name) is not levels[name] or not self._state.has_arrived:
                await self._switchboard.set_output(task, name, levels[name])
