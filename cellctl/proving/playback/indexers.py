"""An index table's stage in a recorded cycle.

The events say only whether it is at rest. Its switch and its faults tell the rest.
"""

from typing import Any

from cellctl.engine.equipment.indexer import Stage
from cellctl.model.equipment import Indexer
from cellctl.model.kept import indexer_key
from cellctl.model.steps.events import Kind
from cellctl.recording import RecordedStep


class IndexerFollower:
    def __init__(self, spec: Indexer, stage: str) -> None:
        self._spec = spec
        self._stage = stage

    def follow(self, step: RecordedStep) -> None:
        for kind, data in step.events:
            if kind is Kind.KEPT and data["key"] == indexer_key(self._spec.name):
                self._stage = Stage.ASKED if data["value"] else Stage.STILL
            elif kind is Kind.FAULT_RAISED and self._is_doubted_by(data):
                self._stage = Stage.UNSURE

    def _is_doubted_by(self, fault: dict[str, Any]) -> bool:
        signals = (finding["signal"] for finding in fault["findings"])
        return fault["code"] == "table_unproved" and self._spec.in_position in signals

    def update(self, status: dict[str, Any]) -> dict[str, Any]:
        """Take the status of a unit that has read the signals, but was never stepped."""
        is_in_position = status["in_position"]
        if self._stage != Stage.STILL and is_in_position is None:
            self._stage = Stage.UNSURE
        elif self._stage == Stage.ASKED and not is_in_position:
            self._stage = Stage.TURNING
        elif self._stage == Stage.TURNING and is_in_position:
            self._stage = Stage.ARRIVING
        return status | {"stage": str(self._stage)}
