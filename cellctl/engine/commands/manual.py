"""The commands of Manual mode."""

from dataclasses import dataclass
from typing import TypeAlias

from cellctl.engine.commands.conditions import Conditions
from cellctl.engine.commands.handler import ABORTED, STOP_FIRST, Handler
from cellctl.engine.control.alarms import UNRECORDED
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.equipment.unit import Obstacle
from cellctl.engine.manual.actions import ManualActions
from cellctl.engine.manual.dry import DryRun
from cellctl.engine.manual.upkeep import end_force
from cellctl.model.commands import (
    ManualAction,
    ManualRun,
    Release,
    SetDry,
    SetForce,
    SetMode,
    SetOutput,
    StepOnce,
    Unforce,
)
from cellctl.model.errors import ProgramError, look_up

Switch: TypeAlias = SetMode | SetDry
Forcing: TypeAlias = SetForce | Unforce
Motion: TypeAlias = ManualRun | ManualAction

_NOT_MANUAL = "Switch to Manual mode first"
_CHANGED = "changed the mode or a force meanwhile"


@dataclass
class Switching(Handler[Switch]):
    withdraws = _CHANGED

    _dry_run: DryRun

    def refusal(self, command: Switch, conditions: Conditions) -> str | None:
        plane, mode = self._plane, self._plane.mode
        if isinstance(command, SetMode):
            if command.mode == mode.name:
                return f"The cell is in {mode.name.title()} mode already"
            if plane.forces.active and not self._packml.started:
                names = (plane.map.signals[name].label or name for name in plane.forces.active)
                return f"Remove the force on {', '.join(names)} first"
        elif not mode.manual:
            return _NOT_MANUAL
        elif refusals := [u.dry_refusal for u in conditions.equipment.units if u.dry_refusal]:
            return refusals[0]
        elif command.on == mode.dry:
            return f"Dry cycles are {'on' if mode.dry else 'off'} already"
        return STOP_FIRST if self._packml.started else None

    def needs_readings(self, command: Switch) -> bool:
        return isinstance(command, SetDry) and command.on

    def obstacles(self, command: Switch, conditions: Conditions) -> list[Obstacle]:
        if not self.needs_readings(command):
            return []
        slots, found = conditions.equipment.slots, conditions.for_readings + conditions.doubts
        for part in conditions.ledger.parts:
            label = slot.label if (slot := slots.get(part.owner or "")) else part.owner
            found.append(
                Obstacle(f"A dry cycle needs an empty cell, and part {part.id} is in the {label}")
            )
        return found + conditions.unmet(slot.vacant() for slot in slots.values())

    def perform(self, command: Switch, user: str) -> None:
        dry = isinstance(command, SetDry) and command.on
        self._dry_run.switch(on=dry)
        self._plane.mode.switch(
            manual=isinstance(command, SetDry) or command.mode == "manual", dry=dry
        )
        if isinstance(command, SetMode) and self._packml.allows("stop"):
            self._control.halt("stop")  # Production takes Reset and Start, as after any stop
        self._plane.agenda.wake_at(self._plane.agenda.now_us)  # for the audit of what follows


class ForcingInputs(Handler[Forcing]):
    withdraws = _CHANGED

    def refusal(self, command: Forcing, conditions: Conditions) -> str | None:
        if isinstance(command, SetForce):
            return force_refusal(self._plane) or self._unfit(command)
        is_forced = command.signal in (None, *self._plane.forces.active)
        return None if is_forced else f'"{command.signal}" is not forced'

    def _unfit(self, command: SetForce) -> str | None:
        try:
            signal = look_up("signal", command.signal, self._plane.map.signals)
            for machine in self._plane.map.machines.values():
                if signal.name in machine.inputs:
                    return f'"{signal.name}" cannot be forced: the {machine.label} relies on it'
            if signal.name not in self._plane.map.forceable:
                return f'"{signal.name}" cannot be forced: only a sensor can'
            signal.to_raw(command.value)
        except (ProgramError, ValueError) as error:
            return _sentence(error)
        actual = self._plane.image.actual(signal.name)
        if actual is not None and isinstance(actual, bool) != isinstance(command.value, bool):
            return (
                f'"{signal.name}" takes {"on or off" if isinstance(actual, bool) else "a number"}'
            )
        return None

    def perform(self, command: Forcing, user: str) -> None:
        plane = self._plane
        if isinstance(command, SetForce):
            signal = plane.map.signals[command.signal]
            value = signal.to_logical(signal.to_raw(command.value))
            plane.forces.add(signal.name, value, user, command.minutes)
        else:
            for forced in [command.signal] if command.signal else list(plane.forces.active):
                end_force(plane, forced, user)
        plane.agenda.wake_at(plane.agenda.now_us)  # for the audit of what follows


def force_refusal(plane: Backplane) -> str | None:
    if not plane.mode.manual:
        return _NOT_MANUAL
    if plane.packml.running:
        return "Hold or stop the cell first"
    return UNRECORDED if plane.alarms.journal_has_failed else None


@dataclass
class MovingByHand(Handler[Motion]):
    _actions: ManualActions

    def refusal(self, command: Motion, conditions: Conditions) -> str | None:
        packml = self._packml
        if not self._plane.mode.manual:
            return _NOT_MANUAL
        if packml.allows("clear"):
            return ABORTED
        if packml.running:
            return "A cycle is running: let it end, or press Hold or Stop"
        if isinstance(command, ManualAction):
            return STOP_FIRST if packml.started else None
        if command.hold != (packml.hold_id if packml.started else None):
            return "The cell has moved on since: look at it before you go on"
        return None

    def prepare(self, command: Motion) -> None:
        if self._packml.allows("reset"):
            self._control.halt("reset")

    def obstacles(self, command: Motion, conditions: Conditions) -> list[Obstacle]:
        if isinstance(command, ManualRun):
            return conditions.to_resume if self._packml.started else conditions.to_start
        try:
            proofs = self._actions.plan(command).proofs
        except ProgramError as error:
            return [*conditions.to_move, Obstacle(_sentence(error))]
        found = list(conditions.to_move)
        if isinstance(command, Release):  # its own proof is that nothing can fall
            found += conditions.doubts
        elif not isinstance(command, SetOutput):
            found += conditions.to_touch_parts
        return found + conditions.unmet(proofs)

    def perform(self, command: Motion, user: str) -> None:
        if isinstance(command, ManualAction):
            self._control.start(command)
        else:
            self._plane.mode.set_stepping(isinstance(command, StepOnce))
            (self._control.resume if self._packml.started else self._control.start)()
        self._plane.agenda.wake_at(self._plane.agenda.now_us)  # for the audit of what follows


def _sentence(error: Exception) -> str:
    return str(error)[:1].upper() + str(error)[1:]
