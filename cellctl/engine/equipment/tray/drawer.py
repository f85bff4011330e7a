"""The switch, lock and lamp of a tray that a person swaps while the cell runs.

Only a tray that was waiting to be swapped is taken to have been. If any other could have been, the
cell asks: a drawer that was only looked into would otherwise have its finished parts made again.
"""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any

from cellctl.checks import Check, blaming, on
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.control.packml import State
from cellctl.engine.equipment.robot.robot import Robot
from cellctl.engine.equipment.tray.pockets import Pockets
from cellctl.engine.equipment.unit import Unit
from cellctl.engine.tasks import writing
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause
from cellctl.model.equipment import Nest, Pose, Swap


@dataclass
class _State:
    is_unseen: bool = False  # the service has started, and has not read its signals yet
    away_us: int | None = None  # since when its switch has been off or unknown
    out_us: int | None = None  # since when that has been plainly off
    is_awaited: bool = False  # the robot is about to come, or on its way
    lock: bool | None = None  # the levels last written, since the latest stop
    lamp: bool | None = None


class Drawer(Unit[_State]):
    kind = "drawer"

    def __init__(
        self, plane: Backplane, tray: Nest, swap: Swap, pockets: Pockets, robot: Robot[Any]
    ) -> None:
        super().__init__(plane, tray.name, tray.label, _State())
        self._swap = swap
        self._pockets = pockets
        self._robot = robot
        self._poses, self._pick = frozenset(tray.poses), tray.pick
        self.is_in = blaming(on(swap.present), Cause("tray_out", tray.label))

    @property
    def is_back(self) -> bool:
        """Whether it is in, and its latest absence has been accounted for."""
        return self._state.away_us is None and not self._state.is_unseen

    def beliefs(self) -> bool:
        return self.is_back

    def describe(self) -> dict[str, Any]:
        swap, value = self._swap, self._image.value
        return {"present": value(swap.present), "locked": value(swap.lock) if swap.lock else None}

    def on_boot(self) -> None:
        self._state = _State(is_unseen=True)

    def on_stop(self) -> None:
        """A stop drops any write that is still due."""
        self._state = replace(self._state, is_awaited=False, lock=None, lamp=None)

    def _change(self, **changes: Any) -> None:
        self._become(replace(self._state, **changes))

    # Swaps

    def audit(self) -> None:
        swap, state = self._swap, self._state
        present = self._image.value(swap.present)
        locked = self._image.value(swap.lock) if swap.lock else False
        if state.is_unseen:
            if present is None or locked is None:
                return
            self._change(is_unseen=False)
            if not (present and locked):
                self._pockets.ask("it was not locked while cellctl was off")
        now_us = self._plane.agenda.now_us
        if not present:
            out_us = None if present is None else state.out_us or now_us
            if state.away_us is None or out_us != state.out_us:
                self._change(away_us=state.away_us or now_us, out_us=out_us)
        elif state.away_us is not None:
            self._account_for(now_us - state.away_us, now_us - (state.out_us or now_us), locked)
            self._change(away_us=None, out_us=None)
        self._show(locked)

    def _account_for(self, away_us: int, out_us: int, locked: object) -> None:
        shortest_us = self._swap.shortest_ms * 1000
        if out_us >= shortest_us and self._pockets.load.spent and not locked:
            if not self._swap.confirm:
                return self._pockets.fill(None, "it was swapped")
            return self._pockets.ask("it has been out")
        if out_us >= shortest_us:
            return self._pockets.ask("it was pulled out before the robot had finished with it")
        return self._pockets.ask("its switch could not be read") if away_us >= shortest_us else None

    # The lock and the lamp

    def _show(self, locked: object) -> None:
        swap, state = self._swap, self._state
        if self._plane.mode.shadowing or self._image.stale:
            return
        if locked and state.lock is not False and self._may_be_unlocked():
            self._write(swap.lock, False)
            self._change(lock=False)
        spent = self._pockets.load.spent
        if swap.lamp and state.lamp != spent:
            if state.lamp is not None or self._image.value(swap.lamp) != spent:
                self._write(swap.lamp, spent)
            self._change(lamp=spent)

    def _write(self, name: str | None, level: bool) -> None:
        assert name is not None
        self._plane.outputs.set_once(name, self._plane.map.signals[name].to_raw(level))

    def _may_be_unlocked(self) -> bool:
        """A robot that only waits above it must not keep it from being swapped."""
        robot = self._robot
        if self._state.is_awaited:
            return False
        if not robot.may_be_at(self._poses):
            return True
        return robot.is_clear and (
            self._pockets.load.spent or self._plane.packml.state is not State.EXECUTE
        )

    def access(self, poses: Set[Pose]) -> list[Check]:
        if self._pick not in poses:
            return []
        return [self.is_in, *([on(self._swap.lock)] if self._swap.lock else [])]

    async def before_travel(self, task: Task, origins: Set[Pose], target: Pose) -> None:
        lock = self._swap.lock
        if lock is None or target not in self._poses or not self._image.passes(self.is_in):
            return
        self._change(is_awaited=True)
        if not (self._state.lock and self._image.value(lock)):
            await task.until_logged()  # a restart trusts the pockets of a tray that it finds locked
            self._change(lock=True)
            await writing.set_and_prove(task, lock, True)

    async def after_travel(self, task: Task, origins: Set[Pose]) -> None:
        if self._state.is_awaited:
            self._change(is_awaited=False)
