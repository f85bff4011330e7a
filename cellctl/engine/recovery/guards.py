"""Remembers what a program was watching, so that a recovery of its move keeps the same watch."""

from cellctl.checks import Check, equals
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.equipment.units import Equipment
from cellctl.ensures import Watch
from cellctl.model.steps.events import Kind
from cellctl.model.steps.start import CycleStart


class Guards:
    def __init__(self, plane: Backplane, equipment: Equipment, start: CycleStart) -> None:
        self._plane = plane
        self._inputs = start.guards
        self._noted: tuple[Watch, ...] = ()
        # The map itself guards these.
        self._known = {name for slot in equipment.slots.values() for name in slot.sensors}
        self._known |= {name for nest in plane.map.nests.values() for name, _ in nest.access}
        self._known |= {name for each in plane.map.machines.values() for name in each.inputs}
        self._known |= {each.in_position for each in plane.map.indexers.values()}
        self._known |= {nest.swap.present for nest in plane.map.nests.values() if nest.swap}

    def save(self, start: CycleStart) -> None:
        start.guards = self._inputs

    def begin_cycle(self) -> None:
        """A restart looks in the latest cycle only, so one that runs no program says it again."""
        self._noted = ()
        if self._plane.mode.runs_the_program:
            self._inputs = {}
        elif self._inputs:
            self._plane.agenda.emit(Kind.GUARDS, inputs=self._inputs)

    def follow(self, watches: tuple[Watch, ...]) -> None:
        """Note the bit inputs that satisfy these watches."""
        plane = self._plane
        if watches == self._noted or not (plane.mode.runs_the_program and plane.map.robot):
            return
        self._noted = watches
        inputs = {
            name: value
            for watch in watches
            for name in watch.check.signals
            if name not in self._known and not plane.map.signals[name].is_output
            if isinstance(value := plane.image.value(name), bool)
        }
        if inputs != self._inputs:
            self._inputs = inputs
            plane.agenda.emit(Kind.GUARDS, inputs=inputs)

    def checks(self) -> list[Check]:
        signals = self._plane.map.signals
        return [equals(name, value) for name, value in self._inputs.items() if name in signals]
