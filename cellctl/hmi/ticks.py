"""Stamps on what the page is shown, by which a command proves that it was sent just now."""

import secrets
import time
from collections.abc import Callable

_OLDEST_MS = 3000


class Ticks:
    """Milliseconds from a random origin, so that another run's tick is never a fresh one."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._origin = secrets.randbelow(2**52)  # JavaScript counts exactly up to 2**53

    def now(self) -> int:
        return self._origin + int(self._clock() * 1000)

    def is_fresh(self, tick: str) -> bool:
        try:
            return 0 <= self.now() - int(tick) <= _OLDEST_MS
        except ValueError:
            return False
