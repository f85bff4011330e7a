"""A machine's stage and door in a recorded cycle."""

from typing import Any

from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Machine
from cellctl.model.steps.events import Kind
from cellctl.recording import RecordedStep


class MachineFollower:
    def __init__(self, cellmap: CellMap, spec: Machine, stage: str) -> None:
        self._signals = cellmap.signals
        self._spec = spec
        self._stage = stage
        self._stroke = "unknown"  # what the door is doing while it is at neither end
        self._stroke_ends_us = 0

    def follow(self, step: RecordedStep) -> None:
        door, now_us = self._spec.door, step.frame.now_us
        for name, raw in step.writes:
            if door and name == door.open:
                self._stroke = "opening" if self._signals[name].to_logical(raw) else "shutting"
                self._stroke_ends_us = now_us + 1000 * door.travel_ms
        if now_us > self._stroke_ends_us:
            self._stroke = "unknown"
        for kind, data in step.events:
            if kind is Kind.STAGE and data["machine"] == self._spec.name:
                self._stage = data["stage"]

    def update(self, status: dict[str, Any]) -> dict[str, Any]:
        """Take the status of a unit that has read the signals, but was never stepped."""
        door = status["door"] if status["door"] in (None, "open", "shut") else self._stroke
        return status | {"stage": str(self._stage), "door": door}
