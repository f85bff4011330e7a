"""What the engine remembers across restarts besides its parts. `model/kept.py` has the keys."""

from typing import Any

from cellctl.engine.io.agenda import Agenda
from cellctl.model.steps.events import Kind
from cellctl.model.steps.start import CycleStart


class Kept:
    """Each key has one writer. A change is journaled in the same step as whatever caused it."""

    def __init__(self, agenda: Agenda, start: CycleStart) -> None:
        self._agenda = agenda
        self._values = dict(start.kept)

    def save(self, start: CycleStart) -> None:
        start.kept = dict(self._values)

    def get(self, key: str, default: Any = None) -> Any:
        return self._values.get(key, default)

    def put(self, key: str, value: Any, reason: str) -> None:
        if key not in self._values or repr(value) != repr(self._values[key]):  # 1 is not True
            self._values[key] = value
            self._agenda.emit(Kind.KEPT, key=key, value=value, reason=reason)
