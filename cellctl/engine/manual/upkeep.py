"""What Manual mode looks after on every step: forces and dry cycles."""

from dataclasses import dataclass

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.custody.questions import Questions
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


def end_force(plane: Backplane, signal: str, user: str) -> None:
    """A program that is running may have planned on the forced value, so hold it."""
    plane.forces.remove(signal, user)
    if plane.packml.running:
        plane.alarms.raise_fault(Cause("force_ended", plane.map.signals[signal].label or signal))
