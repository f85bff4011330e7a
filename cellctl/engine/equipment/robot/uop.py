"""A FANUC's User Operator Panel signals, as far as the map has them. They join either protocol."""

from collections.abc import Callable

from cellctl.checks import Check, on
from cellctl.engine.control.backplane import Backplane
from cellctl.engine.tasks import writing
from cellctl.engine.tasks.task import Task
from cellctl.model.checks.verdicts import Cause, is_unread
from cellctl.model.faults import Finding
from cellctl.model.robot.uop import PULSE_MS
from cellctl.model.signals import Value

ROBOT_FAULTED = "robot_faulted"  # the code of the fault, and the key of its alarm


class UopSignals:
    def __init__(self, plane: Backplane, device: str, answer_ms: int) -> None:
        self._plane = plane
        self._names = plane.map.uop
        self._device = device
        self._answer_us = 1000 * answer_ms
        hold = self._names.hold
        self.permit: dict[str, Value] = {hold: plane.map.signals[hold].to_raw(True)} if hold else {}

    def _reads(self, name: str | None, level: bool) -> bool:
        return name is not None and self._plane.image.value(name) is level

    def _finding(self, name: str | None, expected: str, observed: str) -> Finding:
        return Finding(str(name), self._plane.map.signals[str(name)].source, expected, observed)

    @property
    def pendant_is_on(self) -> bool:
        return self._reads(self._names.tp_enabled, True)

    @property
    def shows_a_fault(self) -> bool:
        return self._reads(self._names.fault, True)

    def trouble(self) -> tuple[str, Finding] | None:
        # Whoever holds the pendant sees its faults, and causes one by releasing the deadman.
        if self._names.tp_enabled and self.pendant_is_on:
            return "pendant_on", self._finding(self._names.tp_enabled, "OFF", "ON")
        if self._names.fault and self.shows_a_fault:
            return ROBOT_FAULTED, self._finding(self._names.fault, "OFF", "ON")
        return None

    def paused(self) -> Finding | None:
        """Return the evidence, if the robot's program is known not to be running."""
        name = self._names.prog_running
        return self._finding(name, "ON", "OFF") if self._reads(name, False) else None

    def reset_fault(self) -> None:
        """Pulse the reset. The robot is held meanwhile, so this moves nothing."""
        plane, name = self._plane, self._names.fault_reset
        if name is None or self.pendant_is_on:
            return
        if plane.alarms.are_acknowledged and not plane.permit.is_barred(self._device):
            edge = plane.outputs.send(name, plane.map.signals[name].to_raw(True))
            plane.outputs.end_pulse(edge, PULSE_MS * 1000)

    async def start(self, task: Task, ready: Check, has_permit: Callable[[], bool]) -> None:
        """Start the robot's program if it is not running, unless a hold comes first."""

        async def comes(check: Check, code: str = "robot_not_running") -> bool:
            # Its fault has no release, since nothing can pass while the robot is held.
            image, since_us = task.image, task.now_us
            limit_us = since_us + self._answer_us
            while has_permit():
                if (verdict := image.judge(check, since_us)).passed:
                    return True
                is_late = self._plane.agenda.has_come(limit_us)
                if is_late and not is_unread(image.judge(check, limit_us)):
                    await task.fault(Cause(code, ""), verdict.findings)
                else:
                    await task.pause("the robot to start")
            return False

        names = self._names
        if names.start is None or not await comes(ready) or self._reads(names.prog_running, True):
            return
        if names.cmd_enabled and not await comes(on(names.cmd_enabled), "robot_not_remote"):
            return
        await writing.pulse(task, self._plane.map.signals[names.start], PULSE_MS * 1000)
        if names.prog_running:
            await comes(on(names.prog_running))
