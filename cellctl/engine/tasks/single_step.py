"""Manual mode's Step: the cell holds before an action, and each press lets every task take one."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from cellctl.engine.control.backplane import Backplane
from cellctl.engine.control.control import Control
from cellctl.engine.tasks.task import Task
from cellctl.ensures import Watch

_T = TypeVar("_T")


class SingleStep:
    def __init__(self, plane: Backplane, control: Control) -> None:
        self._plane = plane
        self._control = control
        self._waiting: dict[Task, str] = {}  # with the action that each would take
        self._acting: set[Task] = set()
        self._holds = 0

    @property
    def next_action(self) -> str | None:
        is_due = self._waiting and not self._acting
        return " and ".join(self._waiting.values()) if is_due else None

    async def act(
        self, task: Task, action: str | None, begin: Callable[[Task], Awaitable[_T]]
    ) -> _T:
        """Wait for Step if the action has a name. No single step holds in the middle of it."""
        if action:
            await self._wait_for_step(task, action)
            task.note_action()
        self._acting.add(task)
        try:
            return await begin(task)
        finally:
            self._acting.remove(task)

    async def _wait_for_step(self, task: Task, action: str) -> None:
        """Step must prove again all that led up to the action."""
        if not self._plane.mode.stepping:
            return
        holds, self._waiting[task] = self._holds, action
        try:
            with task.guarded_by(*map(Watch, filter(task.image.passes, task.relied_on()))):
                while self._plane.mode.stepping and self._holds == holds:
                    await task.pause("Step")
        finally:
            del self._waiting[task]

    def hold_if_due(self) -> None:
        if self._waiting and not self._acting and self._plane.packml.running:
            self._holds += 1
            self._control.hold(stepping=True)
