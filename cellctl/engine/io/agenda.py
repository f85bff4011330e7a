"""The clock of one step, and what the engine wants to be woken for after it."""

from collections import deque
from collections.abc import Callable
from typing import Any

from cellctl.model.steps.calls import Call
from cellctl.model.steps.events import Event, Kind
from cellctl.model.steps.frames import CheckMade, Consulted, Frame
from cellctl.model.steps.start import CycleStart

_DISCARD = deque[object](maxlen=0).append


class Agenda:
    """Wishes last one step: whoever still waits asks again. So a snapshot never holds any."""

    def __init__(self, start: CycleStart) -> None:
        self.last_event = start.last_event
        self.acted_us = start.acted_us  # when the last output, move or dwell ended
        self.begin(Frame(0, logged=start.last_event))
        self.stop_noting()

    def save(self, start: CycleStart) -> None:
        start.last_event, start.acted_us = self.last_event, self.acted_us

    def acted(self, at_us: int | None = None) -> None:
        """Note the end of an action. Older readings say nothing of what it did."""
        self.acted_us = max(self.acted_us, self.now_us if at_us is None else at_us)

    def begin(self, frame: Frame) -> None:
        self.now_us = frame.now_us
        self._logged = frame.logged
        self.answers, self.duplicates = frame.answers, frame.duplicates
        self.events: list[Event] = []
        self.calls: list[Call] = []
        self.checks: list[CheckMade] = []
        self.deadline_us: int | None = None
        self.awaited_reads: dict[str, int] = {}
        self.awaited_event: int | None = None

    def start_noting(self) -> Consulted:
        """Collect what the logic looks at. Whatever answers one of its questions must `note` it."""
        consulted = Consulted([], [])
        self.note: Callable[[object], None] = consulted.found.append
        self.note_signals: Callable[[tuple[str, ...]], None] = consulted.signals.append
        return consulted

    def stop_noting(self) -> None:
        self.note = self.note_signals = _DISCARD

    def emit(self, kind: Kind, /, **data: Any) -> int:
        self.last_event += 1
        self.events.append(Event(self.last_event, kind, data))
        return self.last_event

    def wake_at(self, when_us: int) -> None:
        self.deadline_us = when_us if self.deadline_us is None else min(self.deadline_us, when_us)

    def has_come(self, when_us: int) -> bool:
        """Tell whether it is that late, and if not, ask for a step when it is."""
        if self.now_us < when_us:
            self.wake_at(when_us)
        self.note((when_us, self.now_us >= when_us))
        return self.now_us >= when_us

    def await_read(self, device: str, after_us: int) -> None:
        self.awaited_reads[device] = min(after_us, self.awaited_reads.get(device, after_us))

    def is_logged(self, event: int) -> bool:
        """Tell whether the event is on disk, and if not, ask for a step when it is."""
        if self._logged < event:
            self.awaited_event = min(event, self.awaited_event or event)
        self.note((event, self._logged >= event))
        return self._logged >= event
