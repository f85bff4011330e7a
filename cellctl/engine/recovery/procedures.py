"""Carries out a recovery, as a cycle of its own: watched, slow, journaled and replayable."""

from dataclasses import dataclass
from functools import reduce
from operator import and_

from cellctl import ensures
from cellctl.checks import Check, has_let_go, holding, is_open
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.equipment.gripper import GripperUnit
from cellctl.engine.equipment.robot import lifting
from cellctl.engine.equipment.units import Equipment
from cellctl.engine.handling.handling import Handling
from cellctl.engine.handling.handover import Handover
from cellctl.engine.handling.transfers import Transfers
from cellctl.engine.recovery.guards import Guards
from cellctl.engine.tasks.task import Task
from cellctl.model.commands import CarryOn, ClearJaws, Recovery, Reject


@dataclass
class Procedures:
    _ledger: Ledger
    _equipment: Equipment
    _transfers: Transfers
    _handling: Handling
    _guards: Guards

    async def run(self, task: Task, command: Recovery) -> None:
        task.phases.begin("recover", command.name)
        grippers = self._equipment.grippers
        match command:
            case CarryOn():
                await self._carry_on(task)
            case ClearJaws():
                await self._clear_jaws(task, grippers[command.place], command.part)
            case Reject():
                await self._get_clear(task)
                await self._handling.reject(task, grippers[command.place], self._held_now(task))
            case _:
                unit = next(u for u in self._equipment.units if u.name == command.args["place"])
                await unit.recover(task, command)

    async def _carry_on(self, task: Task) -> None:
        interrupted = self._transfers.abandoned_handovers
        if in_hand := self._transfers.in_hand():
            await self._finish_with_the_jaws(task, in_hand)
        await self._get_clear(task)
        # What cannot be proved stays uncertain, and becomes a question for the operator.
        for handover in interrupted():
            if handover.taker.is_sensed and (await ensures.look(task, handover.taken())).passed:
                for same in interrupted():
                    if same.part_id == handover.part_id:
                        same.conclude()

    async def _clear_jaws(self, task: Task, gripper: GripperUnit, lost: int | None) -> None:
        if part := self._ledger.find(lost or 0):
            self._ledger.confirm(part, None, "written off")
        others = [cup.vacant() for cup in gripper.sharers if cup is not gripper]
        if all(map(task.image.proves, others)):  # or they keep the parts that they have
            await gripper.jaws.open(task, reduce(and_, others, gripper.vacant()))
        for handover in self._transfers.abandoned_handovers():  # so the audit sees what has stayed
            at_rest_us = handover.at_rest_us(self._transfers.abandoned_us)
            await ensures.look(task, handover.kept(), since_us=at_rest_us)
        await self._get_clear(task)

    async def _finish_with_the_jaws(self, task: Task, handovers: list[Handover]) -> None:
        """Go on in their direction if the tool has every part, and else just let go."""
        first, tool = handovers[0], handovers[0].gripper
        proves, slow_pct = task.image.proves, self._equipment.directed_robot().slow_pct
        gripped = [handover for handover in handovers if proves(handover.gripper.occupied)]
        can_lift = lifting.safe_speed_pct(tool.spec, first.nest.spec, slow_pct)
        goes_on = first.picking and gripped == handovers and can_lift
        for handover in gripped:
            if (clamp := handover.nest.jaws) is None:
                continue
            if goes_on and not proves(is_open(clamp.spec)):
                await clamp.open(task, handover.gripper.occupied)
            elif not (goes_on or proves(holding(clamp.spec))):
                await clamp.switch(task, closing=True)
        if goes_on:
            return
        if not all(proves(is_open(cup.spec)) for cup in tool.jaws.gang):
            proof = self._handling.proof_that_nothing_falls(tool.jaws, handovers)
            empty = reduce(and_, (has_let_go(cup.spec) for cup in tool.jaws.gang))
            await tool.jaws.open(task, proof if gripped else empty)
        for handover in handovers:
            if not handover.picking and proves(handover.nest.occupied):
                await task.ensure(has_let_go(handover.gripper.spec) & handover.nest.seated)

    async def _get_clear(self, task: Task) -> None:
        if not (robot := self._equipment.directed_robot()).is_clear:
            await robot.get_clear(task, self._held_now(task) + self._guards.checks())

    def _held_now(self, task: Task) -> list[Check]:
        """Return a watch for each part that is held for sure."""
        held = (gripper.occupied for gripper in self._equipment.grippers.values())
        return list(filter(task.image.proves, held))
