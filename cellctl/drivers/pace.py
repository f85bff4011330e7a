"""When a link scans."""

import asyncio
from collections.abc import Callable

EXTRA_SCANS = 2  # in one period: enough to read a write back, and for the check that follows it


class Pace:
    """A fixed grid of scans, and a few early ones on request.

    A scan that is due is a flag and not a count, so those that a slow device misses are dropped.
    """

    def __init__(self, scan_ms: int, wake: Callable[[], None]) -> None:
        """`wake` is called whenever a scan on the grid falls due."""
        self._period_s = scan_ms / 1000
        self._wake = wake
        self._timer: asyncio.TimerHandle | None = None
        self.due = False  # a scan on the grid has yet to start
        self._extras = 0
        self.asked = False  # somebody waits for a scan that has not started yet

    def start(self) -> None:
        self._tick(asyncio.get_running_loop().time())

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def ask(self) -> None:
        self.asked = True

    @property
    def ready(self) -> bool:
        return self.due or (self.asked and self._extras > 0)

    @property
    def until_due_s(self) -> float:
        return max(0, self._timer.when() - asyncio.get_running_loop().time()) if self._timer else 0

    def begin_scan(self) -> bool:
        """Use up the turn, and return whether this scan was asked for."""
        if not self.due:
            self._extras -= 1
        asked, self.asked, self.due = self.asked, False, False
        return asked

    def _tick(self, planned_s: float) -> None:
        loop = asyncio.get_running_loop()
        # A timer may fire late, or on Windows early. Counting from the plan keeps the grid.
        missed = max(0, (loop.time() - planned_s) // self._period_s)
        next_s = planned_s + (missed + 1) * self._period_s
        self._timer = loop.call_at(next_s, self._tick, next_s)
        self.due, self._extras = True, EXTRA_SCANS
        self._wake()
