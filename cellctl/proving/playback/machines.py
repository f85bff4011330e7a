"""A machine's stage and door in a recorded cycle.

No event says when either changes, so they are worked out from the writes, the faults and the
ledger. That cannot show when the engine ceased to doubt a machine: here it is `unsure` until the
cell next works its door or its part is dealt with.
"""

from typing import Any

from cellctl.engine.equipment.machine.cycle import Stage
from cellctl.model.cellmap import CellMap
from cellctl.model.equipment import Machine
from cellctl.model.parts.condition import Condition
from cellctl.model.steps.events import Kind
from cellctl.recording import Picture, RecordedStep

_DOUBTS = ("machine_not_started", "machine_unasked")  # a later doubt shows in its parts


class MachineFollower:
    def __init__(self, cellmap: CellMap, spec: Machine, stage: str) -> None:
        self._signals = cellmap.signals
        self._spec = spec
        self._stage = stage
        self._stroke = "unknown"  # what the door is doing while it is at neither end
        self._stroke_ends_us = 0

    def follow(self, step: RecordedStep, picture: Picture) -> None:
        spec, door, now_us = self._spec, self._spec.door, step.frame.now_us
        for name, raw in step.writes:
            if name == spec.start and self._signals[name].to_logical(raw):
                self._stage = Stage.STARTING
            elif door and name == door.open:
                self._stage = Stage.IDLE
                self._stroke = "opening" if self._signals[name].to_logical(raw) else "shutting"
                self._stroke_ends_us = now_us + 1000 * door.travel_ms
        if now_us > self._stroke_ends_us:
            self._stroke = "unknown"
        if step.events:
            self._follow_events(step, picture)

    def _follow_events(self, step: RecordedStep, picture: Picture) -> None:
        parts = (picture.part_at(nest.name) for nest in self._spec.nests)
        suspect = [part.condition is Condition.SUSPECT for part in parts if part and part.begun]
        if not suspect:
            self._stage = Stage.IDLE
        elif self._stage == Stage.STARTING and not all(suspect):
            self._stage = Stage.RUNNING
        elif (self._stage == Stage.RUNNING and all(suspect)) or self._is_doubted_in(step):
            self._stage = Stage.UNSURE

    def _is_doubted_in(self, step: RecordedStep) -> bool:
        return any(
            finding["signal"] in self._spec.inputs
            for kind, data in step.events
            if kind is Kind.FAULT_RAISED and data["code"] in _DOUBTS
            for finding in data["findings"]
        )

    def update(self, status: dict[str, Any]) -> dict[str, Any]:
        """Take the status of a unit that has read the signals, but was never stepped."""
        door = status["door"] if status["door"] in (None, "open", "shut") else self._stroke
        return status | {"stage": str(self._stage), "door": door}
