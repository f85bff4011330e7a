"""What Manual mode looks after on every step: forces, dry cycles, and outputs set by hand."""

from dataclasses import dataclass

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.questions import Questions
from cellctl.engine.manual.actions import interlocks
from cellctl.engine.manual.dry import DryRun
from cellctl.model.checks.verdicts import Cause


@dataclass
class Upkeep:
    _plane: Backplane
    _questions: Questions
    _dry_run: DryRun

    def review(self, *, is_idle: bool) -> None:
        for signal in self._plane.forces.expired():
            end_force(self._plane, signal, "")
        self._questions.follow_forces()
        self._dry_run.follow(is_idle=is_idle)
        _watch_outputs(self._plane)


def end_force(plane: Backplane, signal: str, user: str) -> None:
    """A program that is running may have planned on the forced value, so hold it."""
    plane.forces.remove(signal, user)
    if plane.packml.running:
        plane.alarms.raise_fault(Cause("force_ended", plane.map.signals[signal].label or signal))


def _watch_outputs(plane: Backplane) -> None:
    """Stop when an output that was set by hand loses its interlock, if a stop would undo it."""
    if plane.image.stale:  # the lost link is the fault, and stops the cell by itself
        return
    for name, value in list(plane.mode.set_by_hand.items()):
        if plane.map.signals[name].on_stop in (None, value):
            continue
        for interlock in interlocks(plane.map, name, value):
            verdict = plane.image.judge(interlock)
            if not verdict.passed and name in plane.mode.set_by_hand:
                plane.alarms.raise_fault(verdict.cause, verdict.findings)
