"""The cell's status, built once for all the pages that are watching, and only while any is.

This shares the event loop with the scan. So the work is done in small pieces, between which a scan
can run, and nothing here waits for a page.
"""

import asyncio
import math
import operator
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import structlog
from pydantic import TypeAdapter

from cellctl.hmi.backend import Backend
from cellctl.hmi.ticks import Ticks
from cellctl.model.status import CellStatus, SignalStatus

LOOK_S = 0.1
LONGEST_LOOK_S = 0.4
REPEAT_S = 0.25  # an unchanged status goes out again at the first look after this
LARGEST_SHARE = 0.1  # of the event loop's time; a huge map is looked at less often instead
PATIENCE_S = 0.04  # a look that is older stops waiting for its moments, so that a fault shows
SIGNALS_AT_ONCE = 32
MOST_PIECES = 8  # of signals, and of pages; beyond that the pieces grow, or a look would never end

_STATUS = TypeAdapter(CellStatus)
_SIGNALS = TypeAdapter(dict[str, SignalStatus])
_MESSAGE = b'data: {"healthy":%s,"tick":%d,"status":%s}\n\n'

Defer = Callable[[Callable[[], None]], object]  # calls its argument at a convenient moment

_T = TypeVar("_T")
log = structlog.get_logger()


@dataclass(eq=False)
class Listener:
    """A slot for one message. A newer one replaces it, so a slow page never works off a queue."""

    signals: bool
    _message: bytes | None = None
    _filled: asyncio.Event = field(default_factory=asyncio.Event)
    _shown: tuple[bytes, bytes] | None = None
    _shown_s: float = -math.inf

    async def next(self) -> bytes | None:
        """Wait for a message. None ends the stream."""
        await self._filled.wait()
        self._filled.clear()
        return self._message

    def offer(self, healthy: bytes, tick: int, status: bytes) -> None:
        now_s = time.monotonic()
        if (healthy, status) != self._shown or now_s - self._shown_s >= REPEAT_S:
            self._shown, self._shown_s = (healthy, status), now_s
            self._message = _MESSAGE % (healthy, tick, status)
            self._filled.set()

    def end(self) -> None:
        self._message = None
        self._filled.set()


class Feed:
    def __init__(self, backend: Backend, ticks: Ticks, defer: Defer = operator.call) -> None:
        self._defer = defer
        self._backend = backend
        self._ticks = ticks
        self._listeners: set[Listener] = set()
        self._looking = False

    @contextmanager
    def listening(self, *, signals: bool) -> Iterator[Listener]:
        listener = Listener(signals)
        self._listeners.add(listener)
        if not self._looking:
            self._looking = True
            asyncio.get_running_loop().call_soon(self._look)
        try:
            yield listener
        finally:
            self._listeners.discard(listener)

    def _look(self) -> None:
        # Looking outlives the last listener by one pause, or reconnecting would set the pace.
        self._looking = bool(self._listeners)
        if self._looking:
            self._defer(partial(self._go_on, self._publish(), time.perf_counter(), 0))

    def _go_on(self, pieces: Iterator[bool], began_s: float, cost_s: float) -> None:
        loop = asyncio.get_running_loop()
        cost_s -= time.perf_counter()
        try:
            more = next(pieces, False)
        except Exception:
            log.exception("the cell's status could not be built")
            more = False
            for listener in self._listeners:
                listener.end()
        cost_s += time.perf_counter()
        if more:
            defer = self._defer if time.perf_counter() - began_s < PATIENCE_S else loop.call_soon
            defer(partial(self._go_on, pieces, began_s, cost_s))
        else:
            next_s = began_s + min(max(LOOK_S, cost_s / LARGEST_SHARE), LONGEST_LOOK_S)
            loop.call_later(next_s - time.perf_counter(), self._look)

    def _publish(self) -> Iterator[bool]:
        """Yield True after each piece of the work."""
        listeners, signals = list(self._listeners), []
        if any(listener.signals for listener in listeners):
            for names in _pieces(self._backend.cellmap().shown, SIGNALS_AT_ONCE):
                signals.append(_SIGNALS.dump_json(self._backend.signals(names))[1:-1])
                yield True
        # What a program shows is large and seldom changes: `showings` says when to fetch it.
        status = replace(self._backend.status(with_signals=False), shown={})
        opening = _STATUS.dump_json(status, exclude={"signals"})[:-1] + b',"signals":{'
        texts = {False: opening + b"}}", True: opening + b",".join(signals) + b"}}"}
        healthy, tick = b"true" if self._backend.healthy() else b"false", self._ticks.now()
        for some in _pieces(listeners, 1):
            yield True
            for listener in some:
                listener.offer(healthy, tick, texts[listener.signals])


def _pieces(items: Sequence[_T], least: int) -> Iterator[Sequence[_T]]:
    size = max(least, math.ceil(len(items) / MOST_PIECES))
    return (items[start : start + size] for start in range(0, len(items), size))
