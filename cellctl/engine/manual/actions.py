"""One output, move or stroke of the jaws: what forbids it, and how it is carried out.

An action runs as a cycle of its own, through the verbs that a program uses. So it is watched,
journaled and replayable, and a refusal here only says early and plainly what they would.
"""

from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from cellctl.checks import Check, is_open
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.questions import Questions
from cellctl.engine.equipment.gripper import GripperUnit
from cellctl.engine.equipment.holder import Holder
from cellctl.engine.equipment.jaws import JawsUnit
from cellctl.engine.equipment.nest import NestUnit
from cellctl.engine.equipment.robot import paths
from cellctl.engine.equipment.robot.stance import Stance
from cellctl.engine.equipment.units import Equipment
from cellctl.engine.handling.handling import Handling
from cellctl.engine.tasks import writing
from cellctl.engine.tasks.task import Task, Work
from cellctl.model.commands import Grip, ManualAction, MoveTo, SetOutput
from cellctl.model.errors import ProgramError, look_up
from cellctl.model.signals import Value


class Plan(NamedTuple):
    proofs: list[Check]  # what the sensors must show first
    run: Work


@dataclass
class ManualActions:
    _plane: Backplane
    _equipment: Equipment
    _handling: Handling
    _questions: Questions

    async def run(self, task: Task, command: ManualAction) -> None:
        task.phases.begin("manual", command.name)
        plan = self.plan(command)
        for proof in plan.proofs:
            await task.ensure(proof)
        await plan.run(task)

    def plan(self, command: ManualAction) -> Plan:
        """Raise ProgramError with the reason if no reading could make this permissible."""
        robot, stance = self._equipment.robot, self._equipment.robot.stance()
        if not robot.is_at_a_pose:
            raise ProgramError(
                "The robot is at no taught pose: choose a recovery, or jog it to one"
            )
        if isinstance(command, SetOutput):
            return self._set_output(stance, command.output, command.value)
        if robot.works_the_jaws:
            raise ProgramError("This robot leads: move it and its jaws from the pendant")
        if isinstance(command, MoveTo):
            return self._move(stance, command)
        holder = look_up("nest or gripper", command.args["place"], self._equipment.holders)
        if (jaws := holder.jaws) is None:
            raise ProgramError(f"The {holder.label} has no clamp")
        if isinstance(command, Grip):
            return self._grip(robot.stance_for(holder.spec), jaws)
        return self._release(holder, jaws)

    def _set_output(self, stance: Stance, name: str, value: Value) -> Plan:
        plane, signal = self._plane, writing.free_output(self._plane.map, name)
        writing.to_raw(signal, value)
        if (owner := self._equipment.owner_of(name)) is not self._equipment.switchboard:
            return Plan(
                owner.proofs_to_set(name, value), lambda t: owner.set_output(t, name, value)
            )
        # Any output that no machine has may yet shut a door or start a spindle.
        for machine in plane.map.machines.values():
            if stance.at in machine.inside:
                raise ProgramError(f"The robot is in the {machine.label}: move it away first")
        for nest in plane.map.nests.values():
            if stance.nest == nest or (nest.access and stance.at in nest.all_poses):
                raise ProgramError(f"The robot is at the {nest.label}: move it away first")

        async def act(task: Task) -> None:
            if plane.image.value(name) != value or not signal.read_back:
                noted = plane.agenda.last_event
                self._questions.ask(f"{signal.label or name} was set by hand")
                if plane.agenda.last_event > noted:
                    await task.until_logged()
            await owner.set_output(task, name, value)
            plane.mode.note_set_by_hand(name, value)

        return Plan(owner.proofs_to_set(name, value), act)

    def _move(self, stance: Stance, command: MoveTo) -> Plan:
        cellmap, robot = self._plane.map, self._equipment.directed_robot()
        pose = look_up("pose", command.pose, cellmap.poses)
        gripper = stance.gripper or next(iter(cellmap.grippers.values()), None)
        if command.gripper is not None:
            named = look_up("gripper", command.gripper, {**cellmap.tools, **cellmap.grippers})
            gripper = cellmap.gripper_of(named.tool)
        entered = cellmap.nest_picked_at(pose)
        nest = self._equipment.nests[entered.name] if entered else None
        if nest and not (nest.is_sensed or nest.spec.holds.swallows):
            raise ProgramError(f"Only the program knows where to aim in the {nest.label}")
        paths.require_a_way(cellmap, stance, pose, gripper)
        move = robot.plan(pose, gripper, robot.slow_pct)
        move = robot.along_its_line(move) if move.straight else move
        proofs = robot.proofs_to_set_off(pose) + robot.guards_of_access(pose)
        for each, cup in self._equipment.lanes(entered, gripper) if entered and gripper else ():
            is_loaded = any(other.part for other in cup.sharers)
            each.require_the_way(move, with_a_part=is_loaded)
            proofs += [each.vacant()] if is_loaded and not cup.part else _to_enter(each, cup)

        async def act(task: Task) -> None:
            robot.keep_its_tool()
            await self._handling.move(task, move)

        return Plan(proofs, act)

    def _grip(self, stance: Stance, jaws: JawsUnit) -> Plan:
        if stance.nest and jaws.spec in (stance.gripper, stance.nest.clamp):
            raise ProgramError("Gripping in a nest hands a part over: step the program to do that")

        async def act(task: Task) -> None:
            await self._handling.grip(task, jaws)
            await task.ensure(jaws.shut(), task.acted_us)

        return Plan([], act)

    def _release(self, holder: Holder[Any], jaws: JawsUnit) -> Plan:
        proofs = []
        for each, its_jaws in zip(holder.sharers, jaws.gang, strict=True):
            if part := each.part:
                raise ProgramError(f"Opening the {jaws.label} would drop part {part.id}")
            # The valve of jammed jaws must not stay on for whoever frees them.
            jammed = its_jaws.jammed(part_way=True)
            proofs.append(jammed if self._plane.image.passes(jammed) else each.vacant())
        proof = reduce(and_, proofs)
        return Plan([proof], lambda task: jaws.open(task, proof))


def _to_enter(nest: NestUnit, gripper: GripperUnit) -> list[Check]:
    if (part := gripper.part) is None:
        return [is_open(gripper.spec)]
    if other := nest.part:
        raise ProgramError(f"Part {part.id} would hit part {other.id} in the {nest.label}")
    if objection := nest.spec.objection(part):
        raise ProgramError(f"The {nest.label} takes no part that is {objection[1]}")
    return [nest.vacant(), *([is_open(nest.jaws.spec)] if nest.jaws else [])]
