"""What a protocol must provide. Timing, queueing and reconnection are the link's business."""

import socket
import struct
import sys
import time
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from cellctl.model.signals import Reading
from cellctl.model.steps.frames import Outcome, Write

RETRY_REFUSED_MS = 1000

_T = TypeVar("_T")


def now_us() -> int:
    """Read the one clock of the live service. `time.monotonic` ticks every 16 ms on Windows."""
    return time.perf_counter_ns() // 1000


def discard_on_close(link: socket.socket) -> None:
    """Have the system drop what is still unsent when the socket closes.

    After an ordinary close it goes on retransmitting, so a write that was given up behind a pulled
    cable would act when the cable came back.
    """
    no_linger = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)


class LinkError(Exception):
    """The connection cannot be trusted any more.

    `phrase` follows the device's endpoint in a message: "closed the connection". It holds nothing
    that differs between attempts, since each distinct phrase is reported. `outcome` is what became
    of the write in progress, if there was one.
    """

    def __init__(self, phrase: str, outcome: Outcome = Outcome.UNKNOWN) -> None:
        super().__init__(phrase)
        self.outcome = outcome


class Sample(NamedTuple):
    """One request's share of a scan."""

    as_of_us: int  # the values are no older than this; for a request, when it was sent
    readings: Mapping[str, Reading]  # may leave out what this connection has already reported


def cut_into_runs(items: Sequence[_T], continues: Callable[[list[_T], _T], bool]) -> list[list[_T]]:
    """Keep the order, and start a new run wherever an item does not continue the last."""
    runs: list[list[_T]] = []
    for item in items:
        if runs and continues(runs[-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def due_for_retry(refused_us: Mapping[_T, int], *, nothing_else: bool) -> _T | None:
    """Pick what the device refused longest ago. One a scan, so that many cannot slow a scan."""
    if not refused_us:
        return None
    oldest = min(refused_us, key=refused_us.__getitem__)
    has_waited = now_us() - refused_us[oldest] >= RETRY_REFUSED_MS * 1000
    # A scan that asked nothing would pass for proof that the device is alive.
    return oldest if has_waited or nothing_else else None


class Driver(Protocol):
    """One connection to one device.

    The link makes one call at a time, and cancels any but `set_up` after the device's `stale_ms`.
    After any exception it closes the driver and makes another, so a late reply never meets a later
    request.
    """

    async def connect(self) -> None:
        """Open the connection. If `set_up` has work to do, also get a first answer: a hello."""

    async def set_up(self) -> None:
        """Do the slow part, such as a handshake or a tag upload, within the link's `SET_UP_MS`.

        Only a device that has answered gets that long, so a silent one is reported promptly and
        a slow one is not taken for dead.
        """

    def read(self, *, explicit: bool) -> AsyncGenerator[Sample, None]:
        """Scan every signal, yielding after each request. The link may write at each yield.

        Without `explicit`, a subscribing driver may leave signals unread, and dates the scan by
        the oldest of their last reads. With it, the device must be asked for every signal.
        """

    def continues(self, run: Sequence[Write], write: Write) -> bool:
        """Say whether the request that carries a run of writes can carry the next one too."""

    async def write(self, writes: Sequence[Write]) -> tuple[Outcome, str] | None:
        """Send one run, so that it acts at most once, and return its outcome and any problem.

        Return None if nothing was done because the device cannot take these writes together.
        `continues` must then cut them into shorter runs, which the link sends next.
        """

    async def close(self) -> None:
        """Release everything, connected or not. What is still unsent must never be sent."""
