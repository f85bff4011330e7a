"""Every change of every signal, with no debounce, and when each device could not be believed."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cellctl.engine.io.liveness import Liveness
from cellctl.model.cellmap import CellMap
from cellctl.model.signals import Numeric, Reading, Value
from cellctl.model.steps.frames import WriteResult

_KEPT_CHANGES = 20_000  # of one signal: a noisy gauge changes at every scan, all through lunch


class Change(NamedTuple):
    # When the scan that showed it came back. A write can overtake a scan of several requests, so
    # by the time of sending, its effect could seem to come before it.
    at_us: int
    value: Numeric  # logical
    gap_us: int  # since the scan before was sent, so it happened no more than this much earlier


class Trace:
    """A listener of the links, which may run on another thread."""

    def __init__(self, cellmap: CellMap, now_us: Callable[[], int]) -> None:
        self._map = cellmap
        self._now_us = now_us
        self._lock = threading.Lock()
        self._liveness = Liveness(cellmap)
        self._readings: dict[str, Reading] = {}
        self._changes: dict[str, deque[Change]] = defaultdict(lambda: deque(maxlen=_KEPT_CHANGES))
        self._read_us: dict[str, int] = {}
        self._up_since_us: dict[str, int] = {}
        self._down: dict[str, str] = {}
        self.results: dict[int, WriteResult] = {}

    def on_read(self, device: str, sent_us: int, changed: Mapping[str, Reading]) -> None:
        with self._lock:
            now_us, previous_us = self._now_us(), self._read_us.get(device, sent_us)
            self._read_us[device] = sent_us
            for name, reading in changed.items():
                before, self._readings[name] = self._readings.get(name), reading
                if before and reading.raw is not None and reading.raw != before.raw:
                    value = self._map.signals[name].to_logical(reading.raw)
                    if not isinstance(value, str):  # a string is no point of a checkout
                        self._changes[name].append(Change(now_us, value, now_us - previous_us))
            if self._liveness.follow(device, sent_us, changed):
                self._down.pop(device, None)
                if sent_us - previous_us >= self._map.devices[device].stale_ms * 1000:
                    self._up_since_us[device] = sent_us
                self._up_since_us.setdefault(device, sent_us)
            elif reason := self._liveness.frozen(device):
                self._lose(device, reason)

    def on_down(self, device: str, reason: str) -> None:
        with self._lock:
            self._liveness.forget(device)
            self._lose(device, reason)

    def on_results(self, results: Sequence[WriteResult]) -> None:
        self.results.update({result.id: result for result in results})

    def _lose(self, device: str, reason: str) -> None:
        self._down[device] = reason
        self._up_since_us.pop(device, None)

    def down(self, device: str) -> str | None:
        return self._down.get(device)

    def up_since_us(self, device: str) -> int | None:
        """Return since when the device has been read without a break, if it is being read."""
        return self._up_since_us.get(device)

    def is_read_after(self, device: str, after_us: int) -> bool:
        with self._lock:
            return device in self._up_since_us and self._read_us[device] > after_us

    def reading(self, name: str) -> Reading:
        with self._lock:
            return self._readings.get(name, Reading(None, "it has not been read"))

    def value(self, name: str) -> Value | None:
        raw = self.reading(name).raw
        return None if raw is None else self._map.signals[name].to_logical(raw)

    def changes(self, name: str, since_us: int) -> list[Change]:
        with self._lock:
            return [change for change in self._changes.get(name, ()) if change.at_us > since_us]
