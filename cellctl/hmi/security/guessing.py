"""Slows the guessing of passwords, without ever locking an account.

Only an address that has itself just failed is made to wait. So whatever is tried from elsewhere,
the right password at the panel is taken at once.
"""

import asyncio
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import NamedTuple, TypeVar

from fastapi import HTTPException

_FREE_FAILURES = 4  # gloves miss keys
LONGEST_WAIT_S = 60
_MEMORY_S = 15 * 60
_MOST_REMEMBERED = 1024  # of each: addresses, names, and where users have logged in
MOST_QUEUED_FROM_ONE = 8
MOST_ADDRESSES_QUEUED = 32

_KEPT = 16  # failures of one name or address; fewer than this already earn the longest wait
_K = TypeVar("_K")
_V = TypeVar("_V")


class _Failure(NamedTuple):
    at_s: float
    name: str


class Guesses:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._by_address: dict[str, list[_Failure]] = {}
        self._by_name: dict[str, list[_Failure]] = {}
        self._homes: dict[tuple[str, str], None] = {}  # a name, and where it has logged in

    def is_home(self, name: str, address: str) -> bool:
        return (name, address) in self._homes

    def wait_s(self, name: str, address: str) -> int:
        """Return how long this address must still wait before it may try this name."""
        if not (own := self._recent(self._by_address, address)):
            return 0
        count = len(own)
        if not self.is_home(name, address):
            count = max(count, len(self._recent(self._by_name, name)))
        if count <= _FREE_FAILURES:
            return 0
        pause_s = min(1 << (count - _FREE_FAILURES - 1), LONGEST_WAIT_S)
        return max(0, math.ceil(pause_s - (self._clock() - own[-1].at_s)))

    def failed(self, name: str, address: str) -> None:
        failure = _Failure(self._clock(), name)
        for table, key in ((self._by_address, address), (self._by_name, name)):
            _remember(table, key, [*self._recent(table, key), failure][-_KEPT:])

    def succeeded(self, name: str, address: str) -> None:
        _remember(self._homes, (name, address), None)
        if own := self._by_address.get(address):
            # Only this name's are forgiven, or a viewer could log in between guesses at another.
            own[:] = [failure for failure in own if failure.name != name]

    def _recent(self, table: dict[str, list[_Failure]], key: str) -> list[_Failure]:
        since_s = self._clock() - _MEMORY_S
        return [failure for failure in table.get(key, []) if failure.at_s > since_s]


def _remember(table: dict[_K, _V], key: _K, value: _V) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > _MOST_REMEMBERED:
        del table[next(iter(table))]


class Turns:
    """A hash takes 64 MiB and a core, and anyone may ask for one, so logins take turns.

    Each address has one place in line, and a user at a familiar address goes to its head.
    """

    def __init__(self) -> None:
        self._queued: Counter[str] = Counter()
        self._places: dict[str, asyncio.Lock] = {}
        self._line = asyncio.Lock()
        self._hashing = asyncio.Lock()

    @asynccontextmanager
    async def take(self, address: str, *, familiar: bool) -> AsyncIterator[None]:
        crowded = len(self._queued) >= MOST_ADDRESSES_QUEUED and not familiar
        if crowded or self._queued[address] >= MOST_QUEUED_FROM_ONE:
            raise HTTPException(429, "Too many logins at once; try again.", {"Retry-After": "1"})
        place = self._places.setdefault(address, asyncio.Lock())
        line = nullcontext() if familiar else self._line
        self._queued[address] += 1
        try:
            async with place, line, self._hashing:
                yield
        finally:
            self._queued[address] -= 1
            if not self._queued[address]:
                del self._queued[address], self._places[address]
