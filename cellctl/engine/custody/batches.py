"""Counts the good parts of a batch."""

from collections.abc import Iterable

from cellctl.engine.control.backplane import Backplane
from cellctl.model.kept import BATCH, BatchCount
from cellctl.model.parts.condition import Condition
from cellctl.model.parts.part import Part
from cellctl.model.status import Batch


class Batches:
    def __init__(self, plane: Backplane) -> None:
        self._plane = plane
        self._exits = {name for name, nest in plane.map.nests.items() if nest.is_exit}

    @property
    def count(self) -> BatchCount:
        return BatchCount(**self._plane.kept.get(BATCH, {}))

    def describe(self, parts: Iterable[Part]) -> Batch:
        number, good, ended = self.count
        return Batch(number, good, len(self.in_process(parts)), ended)

    def in_process(self, parts: Iterable[Part]) -> list[Part]:
        """Leave out those that still wait at a feeder, and those that only wait to be taken."""
        nests = self._plane.map.nests
        return [
            part
            for part in parts
            if (nest := nests.get(part.owner or "")) is None
            or part.toward
            or not (nest.parts_arrive or nest.is_exit)
        ]

    def follow(self, old: Part | None, new: Part) -> int:
        """Count a part that has just been put down on its way out. Return its batch."""
        has_come = old and old.owner != new.owner and new.owner in self._exits
        if not has_come or new.uncertain or new.condition is Condition.SUSPECT:
            return new.batch
        count = self.count
        self._put(count._replace(good=count.good + 1), f"part {new.id} is good")
        return count.number

    def end(self) -> None:
        self._put(self.count._replace(ended=True), "the program ended the batch")

    def begin(self, reason: str) -> None:
        """A batch that has made nothing keeps its number."""
        count = self.count
        self._put(BatchCount(count.number + bool(count.good)), reason)

    def _put(self, count: BatchCount, reason: str) -> None:
        if count != self.count and not self._plane.mode.dry:
            self._plane.kept.put(BATCH, count._asdict(), reason)
