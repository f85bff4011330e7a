"""Steps the tasks of one cycle, always in the order of their creation."""

from collections.abc import Awaitable, Callable

from cellctl import ensures
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.control.control import Control
from cellctl.engine.tasks.phases import IDLE
from cellctl.engine.tasks.single_step import SingleStep
from cellctl.engine.tasks.task import Task
from cellctl.ensures import Watch
from cellctl.model.checks.verdicts import Cause, Verdict


class Scheduler:
    def __init__(
        self,
        plane: Backplane,
        control: Control,
        diagnose: Callable[[Verdict], Cause],
        run: Callable[["Scheduler"], Awaitable[None]],
        cycle: int,
    ) -> None:
        self.cycle = cycle
        self._plane = plane
        self.main = Task(plane, control, diagnose, lambda _: run(self))
        self.single_step = SingleStep(plane, control)
        self.current: Task | None = None  # the one whose code is running
        self.rounds = 0
        self.ended = False

    @property
    def finished(self) -> bool:
        return self.main.stepper.finished

    @property
    def watches(self) -> tuple[Watch, ...]:
        if not self.main.children:
            return self.main.watches
        return tuple(watch for task in self.main.family for watch in task.watches)

    @property
    def step(self) -> str:
        return " + ".join(dict.fromkeys(task.step for task in self.main.leaves))

    @property
    def phase(self) -> str:
        busy = [task.phases.phase for task in self.main.leaves if task.phases.phase != IDLE]
        return " + ".join(dict.fromkeys(filter(None, busy))) if busy else IDLE

    def advance(self) -> None:
        """Look at the watches and, while the cell still runs, let each task take a step."""
        self.rounds += 1
        for task in reversed(self.main.family) if self.main.children else (self.main,):
            if self._plane.packml.running:
                ensures.patrol(task)
        self._step(self.main)
        self.single_step.hold_if_due()

    def _step(self, task: Task) -> None:
        """A forked task begins, and its parent goes on, in the very step that makes them due."""
        plane = self._plane
        while not task.stepper.finished:
            for child in task.children:
                self._step(child)
                if child.stepper.finished:
                    child.phases.end()
            is_waiting = task.children and not all(c.stepper.finished for c in task.children)
            if is_waiting or not plane.packml.running or plane.outputs.proving:
                return
            self.current = task
            cause, self.current = task.stepper.step(task.line), None
            if cause:
                plane.alarms.raise_fault(cause, step=task.step)
            if not task.children:
                return

    def end(self) -> None:
        self.ended = True
        for task in reversed(self.main.family):
            task.stepper.end()
            task.phases.end()
