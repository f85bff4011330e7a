"""The verbs that can move or drop a part."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from cellctl import ensures
from cellctl.checks import Check, is_empty
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.ledger import Ledger
from cellctl.engine.custody.transfer import Proof, ProofResult, Stage, Transfer, record_proof
from cellctl.engine.equipment.gripper import GripperUnit
from cellctl.engine.equipment.jaws import JawsUnit
from cellctl.engine.equipment.robot import lifting
from cellctl.engine.equipment.robot.stance import Move
from cellctl.engine.equipment.unit import Unit
from cellctl.engine.equipment.units import Equipment
from cellctl.engine.handling.handover import Handover
from cellctl.engine.handling.rejection import Rejection
from cellctl.engine.handling.transfers import Transfers
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause
from cellctl.model.errors import ProgramError
from cellctl.model.faults import Finding
from cellctl.model.parts.condition import Condition
from cellctl.model.parts.part import EXCEPTION_ROUTE, Part
from cellctl.model.robot.led import Request

LEFT_UNPROVED = "the handover was left before it was proved"


@dataclass
class Handling:
    _plane: Backplane
    _ledger: Ledger
    _equipment: Equipment
    _transfers: Transfers

    async def _begin(self, task: Task, *units: Unit[Any] | None) -> None:
        """Claim these units, and refuse to act after an exception has left a part in doubt."""
        for unit in filter(None, units):
            unit.claim(task)
        transfers = self._transfers
        for handover in transfers.abandoned_handovers():
            at_rest_us = handover.at_rest_us(transfers.abandoned_us)
            verdict = await ensures.look(task, handover.kept(), since_us=at_rest_us)
            if any(part.id == handover.part_id for part in transfers.abandoned_parts()):
                await _give_up_on(task, handover, verdict.findings)

    def _carried(self) -> list[Check]:
        """Return a watch for each gripper that owns a part, but for one that is letting it go."""
        handover = self._transfers.handover
        return [
            gripper.occupied
            for gripper in self._equipment.grippers.values()
            if gripper.part
            if not (handover and handover.gripper is gripper and gripper.jaws.commanded is False)
        ]

    # The robot

    async def move(self, task: Task, move: Move) -> None:
        robot = self._equipment.directed_robot()
        # On the way into or out of a nest, no other task may work the jaws at either end.
        nests = list(filter(None, map(self._plane.map.nest_picked_at, (robot.at, move.pose))))
        tool = self._plane.map.gripper_of(move.tool) if nests else None
        gripper = self._equipment.grippers[tool.name] if tool else None
        clamps = [self._equipment.nests[nest.name].jaws for nest in nests]
        await self._begin(task, robot, gripper.jaws if gripper else None, *clamps)
        entered, guards = robot.nest_entered_by(move), self._carried()
        if entered and gripper:
            nest = self._equipment.nests[entered.name]
            if part := gripper.part:
                guards += await nest.guards_to_load(task, part)
            else:
                guards.append(nest.proof_to_enter_empty(gripper))
        await robot.travel(task, move, guards)

    async def request(self, task: Task, until: Check | None) -> Request | None:
        robot = self._equipment.leading_robot()
        await self._begin(task, robot)
        return await robot.protocol.next_request(task, until, self._carried())

    async def answer(self, task: Task, request: Request, yes: bool | None) -> bool:
        robot = self._equipment.leading_robot()
        robot.claim(task)
        return await robot.protocol.answer(task, request.number, yes)

    # Jaws

    async def _begin_with(self, task: Task, jaws: JawsUnit) -> Handover | None:
        if self._transfers.open:
            task.claim(self._equipment.robot, "the robot, which must stand still in a handover")
        await self._begin(task, jaws)
        return self._transfers.handover

    async def grip(self, task: Task, jaws: JawsUnit) -> None:
        handover, stance = await self._begin_with(task, jaws), self._equipment.robot.stance()
        if stance.nest and jaws.spec in (stance.gripper, stance.nest.clamp):
            ends = handover and (handover.nest.spec, handover.gripper.spec)
            if ends != (stance.nest, stance.gripper):
                raise ProgramError("gripping at a nest changes custody: do it inside cell.handover")
        await jaws.switch(task, closing=True)

    async def release(self, task: Task, jaws: JawsUnit, wide: bool) -> None:
        handover = await self._begin_with(task, jaws)
        proof = self.proof_that_nothing_falls(jaws, handover)
        if handover and jaws is handover.nest.jaws and not lifting.can_bear(handover.gripper.spec):
            findings = lifting.shortfall(handover.gripper.spec, handover.nest.spec, 1)
            await task.give_up(Cause("grip_margin", handover.gripper.label), findings)
        await jaws.switch(task, closing=False, proof=proof, wide=wide)

    def proof_that_nothing_falls(self, jaws: JawsUnit, handover: Handover | None) -> Check | None:
        """Return what must hold for these jaws to open, or raise if they must not."""
        holder = self._equipment.holder_of(jaws)
        if (
            handover
            and holder in (handover.nest, handover.gripper)
            and handover.tool_is_around_the_part
        ):
            return handover.proof_to_open(jaws)
        if part := holder.part:
            raise ProgramError(
                f"opening the {jaws.label} would drop part {part.id}: "
                "release it inside cell.handover, with that tool at the nest's pick pose"
            )
        return holder.vacant()

    # Transfers

    @asynccontextmanager
    async def handover(self, task: Task, source: str, destination: str) -> AsyncIterator[Part]:
        nests, transfers = self._equipment.nests, self._transfers
        giver, taker = self._equipment.holders[source], self._equipment.holders[destination]
        if (source in nests) == (destination in nests):
            raise ProgramError("a handover is between one nest and one gripper")
        self._equipment.robot.claim(task)
        if transfers.open:
            raise ProgramError("a handover cannot begin inside another")
        await self._begin(task, giver.jaws, taker.jaws)
        await task.ensure(giver.occupied, task.acted_us)
        part = await giver.part_to_give(task)
        await taker.require_no_part(task)
        if nest := nests.get(destination):
            await nest.require_acceptable(task, part)
            if not self._equipment.robot.has_seen_empty(nest.spec):
                await nest.conflict(task, "seen empty since the pick", "never empty")
            record_proof(self._plane, part, Proof.RETAINED, ProofResult.SECURE)
        handover = transfers.begin(Handover, part, destination)
        try:
            yield handover.part
            await self._conclude(task, handover)
        finally:
            if handover.stage is Stage.OPEN:
                transfers.abandon([handover], LEFT_UNPROVED)

    async def _conclude(self, task: Task, handover: Handover) -> None:
        taken = handover.taken()
        unproved = await ensures.denied(task, taken | handover.kept(), 0, task.acted_us)
        if handover.denial is not None:
            found = f"not so: {handover.denial}"
            await _give_up_on(
                task, handover, [Finding("", handover.nest.label, "the part in place", found)]
            )
        if unproved is not None or not handover.conclude():
            await _give_up_on(task, handover, self._plane.image.judge(taken).findings)

    def witness(self, seen: bool | None, reason: str) -> None:
        handover = self._transfers.handover
        if handover is None or handover.taker.is_sensed:
            raise ProgramError("cell.witness belongs inside a handover to a pile or stack")
        handover.witness(seen, reason)

    async def reject_in_cycle(self, task: Task, gripper: GripperUnit) -> None:
        await self._begin(task, self._equipment.robot, gripper.jaws)
        if self._transfers.open or not self._equipment.robot.is_clear:
            raise ProgramError("finish the handover and leave the nest before cell.reject")
        if gripper.part is None:
            raise ProgramError(f"the {gripper.label} has no part to reject")
        task.phases.begin("recover", "reject")
        await self.reject(task, gripper, self._carried())

    async def reject(self, task: Task, gripper: GripperUnit, guards: list[Check]) -> None:
        if not self._plane.image.proves(gripper.occupied):
            guards = [*guards, gripper.not_proved_empty()]
        await self._equipment.robot.go_to_reject(task, gripper.spec, guards)
        rejection = self._transfers.begin(Rejection, self._part_to_reject(gripper), EXCEPTION_ROUTE)
        await gripper.jaws.open(task, None)
        await task.ensure(empty := is_empty(gripper.spec))
        if forced := self._plane.image.misread(empty.signals):
            signals = (self._plane.map.signals[name] for name in forced)
            findings = (Finding(s.name, s.source, "its own reading", "forced") for s in signals)
            await _give_up_on(task, rejection, findings)
        rejection.conclude()

    def _part_to_reject(self, gripper: GripperUnit) -> Part:
        """Say which part is about to fall, before empty jaws can be taken to prove anything."""
        for handover in self._transfers.abandoned_handovers():
            if handover.gripper is gripper:
                nest = handover.nest
                left = self._plane.image.proves(nest.vacant()) or (
                    handover.picking and nest.parts_arrive
                )
                # If the nest sees a part too, whether that is this one is for the operator to say.
                self._ledger.withdraw(handover.part, gripper.name if left else nest.name)
        return gripper.part or self._ledger.admit(gripper.name, "in the jaws", Condition.SUSPECT)


async def _give_up_on(task: Task, transfer: Transfer, findings: Iterable[Finding]) -> NoReturn:
    await task.give_up(Cause("custody_uncertain", f"part {transfer.part_id}"), list(findings))
